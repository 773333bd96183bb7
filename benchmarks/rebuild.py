"""What ``make models`` does for the tabular models, but into a scratch folder."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.cases import Bench, Case, Figure
from benchmarks.system.commands import Flared

_MODELS = "consensus", "svm-vstat", "tsf-ts", "seminer"


def cases(bench: Bench) -> Iterator[Case]:
    with TemporaryDirectory() as scratch:
        flared = Flared(Path(scratch, "state"), bench)
        options = "--data", bench.archive, "--output", Path(scratch, "models")
        took = flared.run("train", *_MODELS, *options)
    yield Figure("The bundled tabular models rebuilt", took.wall / 60, "min", limit=10)
    yield Figure("The same in CPU time", took.cpu / 60, "min")
