"""SVM-VSTAT's prediction, from windows to scores, beside numpy, scipy and scikit-learn."""

from collections.abc import Iterator

from sklearn.svm import SVC

from benchmarks.harness import simulated
from benchmarks.harness.cases import Bench, Case, Race, close
from benchmarks.vstat import statistics
from flared.models.classifier import score
from flared.represent.vectors import Statistics
from flared.train.estimators.svm import SupportVectorMachine


def cases(bench: Bench) -> Iterator[Case]:
    sizes = (1500, (30, 15, 60)), (3000, (20_000, 24, 60))
    for trained_on, shape in bench.sizes(*sizes, quick=(40, (4, 3, 12))):
        yield race(bench, trained_on, shape)


def race(bench: Bench, trained_on: int, shape: simulated.Shape) -> Race:
    vstat = Statistics().prepare(shape[1:], {}, bench.runtime)
    training, windows = simulated.windows((trained_on, *shape[1:])), simulated.windows(shape)
    features, labels = vstat(training), simulated.labels(training)
    graph = bench.runtime.load(SupportVectorMachine().fit(features, labels, seed=0))
    machine = SVC().fit(features.astype(float), labels)
    return Race(
        work="SVM-VSTAT prediction",
        size=f"{simulated.describe(shape)}, {len(machine.support_):,} support vectors",
        baseline="scikit-learn",
        ours=lambda: score(graph, vstat(windows)),
        theirs=lambda: machine.decision_function(statistics(windows)),
        check=close(atol=1e-3),
        target=10,
    )
