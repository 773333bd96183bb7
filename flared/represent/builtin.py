"""The built-in representations."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_representations(register: Register) -> None:
    register("vlt", "flared.represent.vectors:LastValues")
    register("vstat", "flared.represent.vectors:Statistics")
    register("ss", "flared.represent.sequences:Sequences")
    register("intervals", "flared.represent.intervals:Intervals")
    register("relief", "flared.represent.relief:Relief")
