"""History, training and replay as data frames, for notebooks."""

import shutil
import tempfile
import time
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from flared.config.documents import suggest
from flared.config.loading import load_settings
from flared.domain.errors import ConfigError
from flared.domain.rows import row_table
from flared.domain.targets import FlareClass, Targets, Window
from flared.domain.times import parse_interval, parse_time
from flared.forecast.batches import snapshots
from flared.forecast.caveats import caveats
from flared.forecast.issuing import issue
from flared.forecast.lineup import chosen_models
from flared.models.folder import check_replaceable
from flared.plugin.dropins import DropIns
from flared.plugin.models import ModelContext
from flared.plugin.registry import Registry
from flared.plugin.runtime import Runtime
from flared.sources.files.archive import ARCHIVED, archived_tables
from flared.sources.files.conventions import UNSTATED, Conventions
from flared.sources.files.importing import store_files
from flared.sources.files.reading import read_files
from flared.sources.files.summary import summary
from flared.store.observations import END_OF_TIME
from flared.store.state import State
from flared.train.recipe import history_recipe
from flared.train.training import train
from flared.train.workshop import Workshop
from flared.verify.outcomes import Outcomes

Place = str | PathLike[str]
Moment = str | date


class Lab:
    """The configured store, which it only reads, or files in a temporary store of its own.

    Attributes:
        imported: What ``flared import`` would have said of the files.
    """

    def __init__(
        self, *data: Place, config: Place | None = None, conventions: Conventions = UNSTATED
    ) -> None:
        self._settings = load_settings(Path(config) if config else None)
        files = read_files([Path(it).expanduser() for it in data], conventions) if data else []
        folder = self._settings.state_dir
        if files:
            folder = Path(tempfile.mkdtemp(prefix="flared-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        state = State(folder)
        self.imported = "\n".join(summary(files, store_files(files, state))) if files else ""
        self._store = state.observations

    def read(
        self, table: str, start: Moment | None = None, end: Moment | None = None
    ) -> pd.DataFrame:
        """A table of the archive layout as best known now, from ``start`` to before ``end``."""
        if table not in ARCHIVED:
            raise ConfigError(f"there is no table {table!r}; {suggest(table, list(ARCHIVED))}")
        since, until = _time(start, 0), _time(end, END_OF_TIME) - 1
        return archived_tables(self._store, ARCHIVED[table], since, until)[0]

    def train(
        self,
        recipe: Place = "consensus",
        start: Moment | None = None,
        end: Moment | None = None,
        *,
        output: Place = "models",
        changes: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Write the recipe's model folder under ``output``, and return its held-out scores."""
        loaded = history_recipe(str(recipe), changes)
        path = Path(output).expanduser() / loaded.name
        check_replaceable(path)
        with self._registry() as registry:
            workshop = Workshop(self._store, ModelContext(registry, Runtime(self._settings.device)))
            folder = train(loaded, workshop, _time(start, 0), _time(end, int(time.time())))
        folder.write(path)
        scores = dict(folder.manifest.scores)
        since = pd.to_datetime(scores.pop("held_out_from", pd.NaT), utc=True)
        rows = [(*target.split(), it["bss"], it["auc"], since) for target, it in scores.items()]
        return pd.DataFrame(rows, columns=["scope", "class", "bss", "auc", "held_out_from"])

    def replay(
        self,
        start: Moment,
        end: Moment,
        every: str = "24h",
        *,
        models: Place | Sequence[Place] = (),
        classes: str | Sequence[str] = (),
        windows: str | Sequence[str] = (),
    ) -> pd.DataFrame:
        """The rows that would have been issued from ``start`` to ``end``, with their outcomes."""
        first, last, configured = _time(start), _time(end), self._settings.forecast
        if last < first:
            raise ConfigError("end is before start")
        times = np.arange(first, last + 1, _parsed(parse_interval, every))
        targets = Targets.of(
            [_parsed(FlareClass.parse, it) for it in _several(classes)] or configured.classes,
            [_parsed(Window.parse, it) for it in _several(windows)] or configured.windows,
        )
        outcomes = Outcomes(self._store, first, last + max(it.end for it in targets.windows))
        tables = []
        with self._registry() as registry:
            names = _several(models) or [configured.official]
            chosen = chosen_models(names, self._settings, registry)
            for caveat in caveats(self._store, chosen, first, last):
                warnings.warn(caveat, stacklevel=2)
            for snapshot in snapshots(self._store, times):
                for forecasts in (issue(*it, snapshot, targets) for it in chosen.items()):
                    labels = outcomes.labels(forecasts.samples, targets)
                    answered = pa.array(labels[~np.isnan(forecasts.probability)])
                    tables.append(row_table(forecasts).append_column("outcome", answered))
        rows = pa.concat_tables(tables).sort_by("issued_at").to_pandas()
        stamps = {it: pd.to_datetime(rows[it], utc=True) for it in ("issued_at", "start", "end")}
        return rows.assign(**stamps).astype({"harp": "Int64"})

    @contextmanager
    def _registry(self) -> Iterator[Registry]:
        with DropIns(self._settings) as drop_ins:
            yield Registry.built_in(drop_ins)


def _time(moment: Moment | None, default: int = 0) -> int:
    return default if moment is None else _parsed(parse_time, str(moment))


def _several(values: Place | Sequence[Place]) -> list[str]:
    return list(map(str, [values] if isinstance(values, str | PathLike) else values))


def _parsed(parse: Callable[[str], Any], text: str) -> Any:
    try:
        return parse(str(text))
    except ValueError as error:
        raise ConfigError(f"{text!r}: {error}") from None
