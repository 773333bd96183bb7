"""Saved answers in JSON: from SWPC's feeds, JSOC and HEK, or a table that pandas wrote."""

import json
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from flared.domain.nesting import TOO_DEEP, check_nesting
from flared.domain.scale import TRUE_SCALE_SINCE
from flared.domain.tables import FLARES, FLUX
from flared.sources.files.contents import Contents, ForeignFileError
from flared.sources.files.conventions import Conventions
from flared.sources.files.delimited import text_of
from flared.sources.files.packing import Member
from flared.sources.files.tables import read_fields
from flared.sources.parsed import Parsed
from flared.sources.swpc import parsers

MAX_BYTES = 250 * 10**6


class _Feed(NamedTuple):
    kind: str
    fields: set[str]
    parse: Callable[[bytes], Parsed]


_FEEDS = (
    _Feed("SWPC's X-ray flux", {"time_tag", "satellite", "flux", "energy"}, parsers.parse_flux),
    _Feed("SWPC's flare list", {"begin_time", "max_time", "max_class"}, parsers.parse_flares),
    _Feed("SWPC's events, for their regions", {"type", "max_datetime"}, parsers.parse_events),
    _Feed("SWPC's regions", {"observed_date", "region"}, parsers.parse_regions),
    _Feed("SWPC's forecasts", {"date", "m_class_1_day"}, parsers.parse_probabilities),
)
_HEK_FIELDS = [
    *("event_starttime", "event_peaktime", "event_endtime"),
    *("fl_goescls", "ar_noaanum", "frm_name"),
]


def read_json(member: Member, conventions: Conventions) -> Contents:
    if len(member.content) > MAX_BYTES:
        raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB for JSON; split it")
    # A feed's file that was saved while it was being rewritten may be padded with NULs.
    text = text_of(member.content).read().rstrip("\0 \r\n")
    path = member.path
    match _document(text):
        case {"status": int(), "error": error}:
            raise ForeignFileError(f"it is an error from JSOC: {reprlib.repr(error)}")
        case {"primekeys": _}:
            raise ForeignFileError("it is JSOC's description of a series, and holds no records")
        case {"status": 0, "count": 0} | [] | {"result": []}:
            raise ForeignFileError("it is an answer with no records")
        case {"status": _, "keywords": list(keywords)} as answer:
            return _jsoc(path, keywords, answer.get("recinfo"), conventions)
        case {"result": list(events)} as answer if _are_objects(events):
            return _hek(path, events, conventions, has_more=bool(answer.get("overmax")))
        case [{"xrays": {"primary": _}}, *_]:
            raise ForeignFileError("it says which satellite is primary, and holds no observations")
        case [dict(first), *_] as rows if _are_objects(rows):
            if feed := next((it for it in _FEEDS if it.fields <= first.keys()), None):
                return _swpc(path, feed, text, rows, conventions)
            return read_fields(path, rows, conventions)
        case dict(columns) if _are_objects(list(columns.values())):
            return read_fields(path, columns, conventions)
    raise ForeignFileError("it is JSON, but no answer of SWPC, JSOC or HEK, and no table")


def _document(text: str) -> Any:
    try:
        document = json.loads(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    except json.JSONDecodeError as error:
        if error.pos == len(text) or error.msg.startswith("Unterminated") or text[-1] not in "]}":
            raise ValueError(
                f"the JSON is cut short after {len(text):,} characters; fetch it again"
            ) from None
        raise ValueError(f"it is not valid JSON: {error}") from None
    check_nesting(document, _inside, len(text))
    return document


def _inside(value: Any) -> list[Any]:
    values = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [it for it in values if isinstance(it, dict | list)]


def _are_objects(values: list[Any]) -> bool:
    return all(isinstance(it, dict) for it in values)


def _swpc(
    path: Path, feed: _Feed, text: str, rows: list[dict[str, Any]], conventions: Conventions
) -> Contents:
    parsed = feed.parse(text.encode())
    table = parsed.records.table
    contents = Contents(path, feed.kind, taken={"time scale": "UTC"}, records=[parsed.records])
    if table in (FLUX, FLARES):
        # The feeds' parsers know only today's satellites.
        if (parsed.rows["time"] < TRUE_SCALE_SINCE).any():
            return read_fields(path, rows, conventions)
        contents.taken["flux scale"] = "true"
    contents.note(parsed.skipped, "skipped as rows that cannot be read")
    if table is FLUX:
        contents.note(len(parsed.stamps) - len(parsed.rows), "skipped as dropouts")
    if table is FLARES:
        contents.note(len(rows) - parsed.skipped - len(parsed.rows), "skipped as not yet peaked")
    return contents


def _jsoc(path: Path, keywords: list[Any], records: Any, conventions: Conventions) -> Contents:
    try:
        cells = {str(it["name"]): list(it["values"]) for it in keywords}
        cells |= {"record": [it["name"] for it in records]} if records else {}
    except (KeyError, TypeError):
        cells = {}
    if len(set(map(len, cells.values()))) != 1:
        raise ValueError("JSOC's answer lacks a name or some values of a keyword")
    if "HARPNUM" not in cells and "record" not in cells:
        raise ForeignFileError("it holds JSOC records without a HARPNUM, so they are not SHARP's")
    return read_fields(path, cells, conventions)


def _hek(
    path: Path, events: list[dict[str, Any]], conventions: Conventions, *, has_more: bool
) -> Contents:
    if not any("fl_goescls" in it for it in events):
        raise ForeignFileError("it is an answer with no flares of HEK's")
    cells = {name: [it.get(name) for it in events] for name in _HEK_FIELDS}
    contents = read_fields(path, cells, conventions)
    contents.kind = "HEK's flares" + (", one page of several" if has_more else "")
    return contents
