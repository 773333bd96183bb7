"""The built-in preprocessing steps."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_preprocessors(register: Register) -> None:
    register("interpolate", "flared.preprocess.gaps:Interpolate")
    register("arcsinh", "flared.preprocess.scaling:Arcsinh")
    register("log", "flared.preprocess.scaling:Log")
    register("zscore", "flared.preprocess.scaling:ZScore")
    register("fpcknn", "flared.preprocess.fpcknn:Fpcknn")
    register("lsbzm", "flared.preprocess.lsbzm:Lsbzm")
