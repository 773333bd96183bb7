"""A stand-in for a drop-in source, which runs in a worker."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from flared.config.sources import SourceSettings
from flared.domain.errors import DataError
from flared.domain.tables import TABLES, Coverage, Records, Table
from flared.plugin.dropins import DropIns
from flared.plugin.importing import WorkerRegistry
from flared.plugin.limits import Limits
from flared.plugin.registry import Kind
from flared.plugin.shelf import Build
from flared.plugin.sources import Delivery, Fault, Skipped, SourceContext
from flared.store.state import State

# Tables are compared by identity, so they cross between processes by name.
_BY_NAME = {it.name: it for it in TABLES}

Parcel = tuple[str, pd.DataFrame] | Coverage | Skipped | Fault


class IsolatedSource:
    """The deadline applies to each delivery."""

    def __init__(self, drop_ins: DropIns, kind: Kind, name: str, context: SourceContext) -> None:
        build, settings = drop_ins.build(kind, name), drop_ins.settings
        host = partial(_Host, build, name, context.settings, settings.state_dir)
        self._worker = drop_ins.worker(build, host, Limits.of(name, settings))
        table, self.interval, self.stale_after, self._newest = self._worker.call("describe")
        self.table = _BY_NAME[table]

    def fetch(self) -> Iterator[Delivery]:
        parcel, self._newest = self._worker.call("first")
        while parcel is not None:
            yield Records(_BY_NAME[parcel[0]], parcel[1]) if isinstance(parcel, tuple) else parcel
            parcel, self._newest = self._worker.call("next")

    def newest(self) -> int | None:
        return self._newest


class _Host:
    def __init__(self, build: Build, name: str, settings: SourceSettings, state_dir: Path) -> None:
        state = State(state_dir)
        context = SourceContext(settings, state.observations, state.clock)
        self._source = WorkerRegistry.of(build).factory("sources", name)(context)
        self._deliveries: Iterator[Delivery] | None = None

    def describe(self) -> tuple[str, int, int, int | None]:
        source = self._source
        if int(source.interval) < 1:
            raise DataError("a source's interval must be 1 second or more")
        return _name(source.table), int(source.interval), int(source.stale_after), self._newest()

    def first(self) -> tuple[Parcel | None, int | None]:
        self._deliveries = iter(self._source.fetch())
        return self.next()

    def next(self) -> tuple[Parcel | None, int | None]:
        if self._deliveries is None:
            raise DataError("its worker ended in the middle of a fetch")
        for delivery in self._deliveries:
            return _plain(delivery), self._newest()
        return None, self._newest()

    def _newest(self) -> int | None:
        newest = self._source.newest()
        return None if newest is None else int(newest)


def _name(table: Table) -> str:
    if table not in TABLES:
        raise DataError(f"a source's table must be one of flared's: {', '.join(_BY_NAME).upper()}")
    return table.name


def _plain(delivery: object) -> Parcel:
    match delivery:
        case Records(table, rows):
            texts = {name: str for name, dtype in table.values.items() if dtype == "object"}
            return _name(table), table.conform(rows).astype(texts)
        case Coverage(start, end, min_flux):
            return Coverage(int(start), int(end), float(min_flux))
        case Skipped(count):
            return Skipped(int(count))
        case Fault(message):
            return Fault(str(message))
    raise DataError(f"a source yields Records or Coverage, not {type(delivery).__name__}")
