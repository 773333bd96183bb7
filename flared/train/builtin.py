"""The built-in samplers and estimators."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_samplers(register: Register) -> None:
    register("drop-minor", "flared.train.sampling.thinning:DropMinor")
    register("undersample", "flared.train.sampling.thinning:Undersample")
    register("tomek", "flared.train.sampling.tomek:Tomek")
    register("timegan", "flared.train.sampling.timegan:TimeGan")


@hookimpl
def register_estimators(register: Register) -> None:
    register("svm", "flared.train.estimators.svm:SupportVectorMachine")
    register("tsf", "flared.train.estimators.forest:TimeSeriesForest")
    register("naive-bayes", "flared.train.estimators.bayes:NaiveBayes")
