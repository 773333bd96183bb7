"""The vector models' sweep, beside a plain scikit-learn script. It imports the archive first."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
import pandas as pd

from benchmarks.harness.cases import Bench, Case, Figure, Race
from benchmarks.system import usual_sweep
from benchmarks.system.commands import Flared, cut_archive
from flared.compare.archive import archive_partitions
from flared.compare.comparison import compare, regime_entries, sharp_recipes
from flared.compare.partitions import Pair, Request, paired
from flared.compare.results import Results
from flared.compare.sweep import Sweep
from flared.compare.workers import Workers
from flared.config.settings import Settings
from flared.domain.targets import FlareClass
from flared.domain.times import parse_time
from flared.plugin.models import ModelContext
from flared.plugin.registry import Registry
from flared.store.state import State
from flared.train.workshop import Workshop

_ALL = tuple(usual_sweep.ESTIMATORS)
# Both sides fit scikit-learn's perceptron, which takes most of flared's time.
_OTHERS = tuple(it for it in _ALL if it != "mlp")
_QUICK_PERIOD = "2012-01-20", "2012-03-10"


def cases(bench: Bench) -> Iterator[Case]:
    with TemporaryDirectory() as scratch:
        folder, archive = Path(scratch), bench.archive
        if bench.quick:
            archive = cut_archive(archive, folder / "archive", *_QUICK_PERIOD)
        flared = Flared(folder / "state", bench)
        took = flared.run("import", archive)
        yield Figure("The whole archive imported", took.wall, "s", limit=20)
        context = ModelContext(Registry.built_in(), bench.runtime)
        workshop = Workshop(State(flared.state_dir).observations, context)
        inputs = [it.input for it in sharp_recipes(["svm-vstat"])]
        for share, estimators in bench.sizes((0.1, _ALL), (0.2, _OTHERS), quick=(0.2, ("lr",))):
            request = Request.of(inputs, FlareClass.parse("M1"), 0, parse_time("2016-01-01"), share)
            pairs = paired(archive_partitions(workshop, request))
            names = [f"{it}-{way}" for it in estimators for way in usual_sweep.REPRESENTATIONS]
            but = "" if estimators == _ALL else ", no perceptron"
            yield Race(
                work=f"Sweep of {len(names)} vector models{but}",
                size=f"{len(pairs)} pairs, {share:.0%} of the hours",
                baseline="a scikit-learn script",
                ours=partial(_sweep, names, pairs, folder, bench),
                theirs=partial(usual_sweep.sweep, estimators, pairs),
                check=_compare,
                target=3 if estimators == _ALL else None,
                once=True,
            )


def _sweep(names: list[str], pairs: Sequence[Pair], folder: Path, bench: Bench) -> pd.DataFrame:
    workers = Workers(
        Settings.model_construct(state_dir=folder, plugin_dirs=[], device=bench.device)
    )
    sweep = Sweep(Results(Path(mkdtemp(dir=folder))), workers)
    return compare(regime_entries(sharp_recipes(names), ["undersampled"]), pairs, sweep).scores


def _compare(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    """A feature's last bit can tip a tree's split or a threshold, so a few scores move a little."""
    wanted = theirs.set_index(["model", "pair"])
    apart = (ours.set_index(["model", "pair"]).loc[wanted.index, wanted.columns] - wanted).abs()
    np.testing.assert_array_less(apart.median(), 0.002)
    np.testing.assert_array_less(apart.max(), 0.1)
