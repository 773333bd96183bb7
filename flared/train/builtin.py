"""The built-in estimators."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_estimators(register: Register) -> None:
    register("svm", "flared.train.estimators.svm:SupportVectorMachine")
    register("tsf", "flared.train.estimators.forest:TimeSeriesForest")
    register("naive-bayes", "flared.train.estimators.bayes:NaiveBayes")
