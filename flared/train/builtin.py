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
    register("knn", "flared.train.estimators.neighbours:NearestNeighbours")
    register("mlp", "flared.train.estimators.linear:Perceptron")
    register("lr", "flared.train.estimators.linear:Logistic")
    register("ridge", "flared.train.estimators.linear:Ridge")
    register("dt", "flared.train.estimators.trees:DecisionTree")
    register("rf", "flared.train.estimators.trees:RandomForest")
    register("rotation-forest", "flared.train.estimators.trees:RotationForest")
    register("lstm", "flared.train.estimators.neural:Lstm")
    register("rnn", "flared.train.estimators.neural:Rnn")
    register("gcn", "flared.train.estimators.neural:Gcn")
    register("naive-bayes", "flared.train.estimators.bayes:NaiveBayes")
    register("one-rule", "flared.train.estimators.one_rule:OneRule")
    register("polynomial-svm", "flared.train.estimators.polynomial:PolynomialSvm")
