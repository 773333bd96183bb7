"""flared's own forecasts and alerts as tables, and back."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from flared.domain.alerts import Alert
from flared.domain.forecasts import SAMPLE_COLUMNS, Forecasts, Scope
from flared.domain.rows import ROW_SCHEMA, row_table
from flared.domain.targets import FlareClass, Targets, Window
from flared.domain.times import format_time
from flared.sources.files.contents import Contents
from flared.sources.files.sheet import Sheet
from flared.store.alerts import ALERT
from flared.store.forecasts import Schedule

# A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
LIKE_A_FORMULA = r"^([=+\-@\t\r'])"

_MORE = {"schedule": "string", "version": "string", "nrt": "int64"}
_PLACE = ("latitude", "longitude")
_MARKS = ("test", "simulated", "late", "expired")
_WORDS = ("id", "episode", "kind", "state", "subject")
_ISSUE = ["issued_at", "schedule", "model", "version"]

FORECAST_SCHEMA = pa.schema(
    [*ROW_SCHEMA, *_MORE.items(), *dict.fromkeys(_PLACE, "float64").items()]
)
ALERT_SCHEMA = pa.schema(
    dict.fromkeys(("made_at", *_WORDS, "class", "severity", "time", "summary"), "string")
    | dict.fromkeys(_MARKS, "bool")
    | {"evidence": "string"}
)


def forecast_table(issues: Iterable[tuple[Schedule, Forecasts]]) -> pa.Table:
    """The published rows, and those that had no answer, with all else that the store keeps."""
    alike: dict[tuple[Schedule, str, str, Targets], list[Forecasts]] = {}
    for schedule, it in issues:
        alike.setdefault((schedule, it.model, it.version, it.targets), []).append(it)
    tables = []
    for (schedule, model, version, targets), batch in alike.items():
        samples = pd.concat([it.samples for it in batch], ignore_index=True)
        probability = np.concatenate([it.probability for it in batch])
        rows = row_table(Forecasts(model, version, targets, samples, np.zeros_like(probability)))
        more = samples.assign(schedule=schedule, version=version)[[*_MORE, *_PLACE]]
        more = more.take(np.arange(len(rows)) // np.prod(targets.shape))
        more["probability"] = probability.ravel()
        columns = dict(zip(rows.column_names, rows.columns, strict=True))
        columns |= {name: pa.array(more[name], from_pandas=True) for name in more}
        tables.append(pa.table(columns).cast(FORECAST_SCHEMA))
    return pa.concat_tables(tables).sort_by("issued_at")


def read_forecasts(sheet: Sheet, contents: Contents) -> None:
    if "schedule" not in sheet:
        raise ValueError("it holds forecast rows that were replayed or printed, and not exported")
    issued_at = sheet.times("issued_at")
    rows = pd.DataFrame(
        {
            "issued_at": issued_at,
            **{it: _unguarded(sheet, it) for it in ("model", "version", "basis", "drivers")},
            **{it: sheet.text(it) for it in ("schedule", "scope", "noaa")},
            **{it: sheet.whole_numbers(it).fillna(0).astype("int64") for it in ("nrt", "harp")},
            **{it: sheet.numbers(it) for it in (*_PLACE, "probability")},
            **{it: sheet.times(it) - issued_at for it in ("start", "end")},
            "class": sheet.each("class", lambda it: FlareClass.parse(it).flux, np.nan),
        }
    )
    for name, words in {"schedule": get_args(Schedule), "scope": get_args(Scope)}.items():
        sheet.check(name, ~rows[name].isin(words), f"write {' or '.join(words)}")
    for name in ("issued_at", "class"):
        sheet.check(name, rows[name].isna(), "every row needs one")
    sheet.check("start", ~rows["start"].between(0, rows["end"], "left"), "it is no window")
    sheet.check("noaa", ~rows["noaa"].str.fullmatch(r"[0-9 ]*"), "write numbers and spaces")
    sheet.check("probability", (rows["probability"] - 0.5).abs() > 0.5, "write 0 to 1")
    contents.forecasts = rows.astype(dict.fromkeys(("issued_at", "start", "end"), "int64"))


def issues_in(rows: pd.DataFrame) -> Iterator[tuple[int, Schedule, Forecasts]]:
    """What ``read_forecasts`` gave, as the store takes it: one for each time and model."""
    arrays = {name: rows[name].to_numpy() for name in rows}
    subject = rows.groupby(["scope", "nrt", "harp", "noaa"], sort=False).ngroup().to_numpy()
    issues: dict[Any, Any] = rows.groupby(_ISSUE).indices
    for (issued_at, schedule, model, version), at in issues.items():
        sample = pd.factorize(subject[at])[0]
        first = at[np.unique(sample, return_index=True)[1]]
        fluxes, flare_class = np.unique(arrays["class"][at], return_inverse=True)
        edges = np.column_stack([arrays["start"][at], arrays["end"][at]])
        spans, window = np.unique(edges, axis=0, return_inverse=True)
        targets = Targets.of(map(FlareClass, fluxes), (Window(*it) for it in spans.tolist()))
        probability = np.full((len(first), *targets.shape), np.nan)
        probability[sample, flare_class, window.ravel()] = arrays["probability"][at]
        samples = {it: arrays[it][first] for it in (*SAMPLE_COLUMNS, "basis")}
        drivers: list[list[str]] = [it.split("; ") if it else [] for it in arrays["drivers"][first]]
        frame = pd.DataFrame({**samples, "drivers": drivers})
        yield int(issued_at), schedule, Forecasts(model, version, targets, frame, probability)


def alert_table(messages: Iterable[tuple[int, Alert]]) -> pa.Table:
    """What a webhook got, and when each message was made."""
    rows = [
        it.as_json() | {"made_at": format_time(made_at), "evidence": json.dumps(it.evidence)}
        for made_at, it in messages
    ]
    return pa.Table.from_pylist(rows, ALERT_SCHEMA)


def read_alerts(sheet: Sheet, contents: Contents) -> None:
    rows = pd.DataFrame(
        {
            **{it: _unguarded(sheet, it) for it in (*_WORDS, "class", "summary", "evidence")},
            **{it: sheet.times(it) for it in ("made_at", "time")},
            **{it: sheet.choice(it, {"true": 1, "false": 0}) == 1 for it in _MARKS},
        }
    )
    for place, row in enumerate(rows.to_dict("records")):
        try:
            fields = {"level": FlareClass.parse(row["class"]), "text": ""}
            bare = ALERT.validate_python(row | fields | {"evidence": json.loads(row["evidence"])})
            text = row["summary"].removeprefix(bare.summary)
            contents.alerts.append((int(row["made_at"]), replace(bare, text=text)))
        except (ValueError, RecursionError):
            remedy = "this row is not an alert as flared exported it"
            sheet.check("id", np.arange(len(rows)) == place, remedy)


def _unguarded(sheet: Sheet, name: str) -> "pd.Series[str]":
    """Free text, as it was before a file in CSV guarded it from spreadsheets."""
    if name not in sheet:
        raise ValueError(f"there is no {name} column")
    guard = "'" if sheet.frame.index.name == "line" else ""
    codes, distinct = pd.factorize(sheet.frame[name])
    texts = np.array([*(str(it).strip(" ").removeprefix(guard) for it in distinct), ""], object)
    return pd.Series(texts[codes], sheet.frame.index, object)
