"""The routes that look back: past forecasts and alerts, a page at a time."""

from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlencode

from flask import Blueprint, Response, jsonify, request
from pydantic import Field, create_model

from flared.config.documents import validate
from flared.config.fields import Section, Time
from flared.domain.errors import ConfigError
from flared.domain.joining import joined
from flared.domain.rows import row_dicts
from flared.domain.times import DAY, format_time
from flared.service.filters import FILTERS, narrowed, single_values
from flared.service.station import Station

MAX_DAYS = 366
MAX_FORECASTS = 60
MAX_ALERTS = 1000

# ``from`` cannot be the name of an attribute. The filters check their own values.
_FIELDS: dict[str, Any] = {
    **dict.fromkeys(FILTERS, (Any, None)),
    **dict.fromkeys(("from", "to"), (Time | None, None)),
}
_HistoryQuery = create_model("HistoryQuery", __base__=Section, **_FIELDS)


class _AlertQuery(Section):
    limit: Annotated[int, Field(ge=1, le=MAX_ALERTS)] = 100
    before: str | None = None
    open: bool = False


def history_routes(station: Station, mark: Mapping[str, bool]) -> Blueprint:
    routes, state = Blueprint("history", __name__), station.state

    @routes.get("/api/v1/forecast/history")
    def forecasts() -> Response:
        given = single_values(request.args, "from", "to", "model")
        query = dict(validate(_HistoryQuery, given, "the query"))
        first, last = _period(query["from"], query["to"], int(state.clock()))
        model = given.get("model", station.settings.forecast.official)
        rest = None
        if beyond := state.forecasts.issue_time(model, first, last, skip=MAX_FORECASTS):
            rest, last = {"from": format_time(beyond), "to": format_time(last)}, beyond - 1
        filters = {it: request.args.getlist(it) for it in FILTERS}
        batches = joined(state.forecasts.between(first, last, model=model))
        rows = row_dicts(narrowed(batches, filters))
        return _page([row | dict(mark) for row in rows], rest)

    @routes.get("/api/v1/alerts")
    def alerts() -> Response:
        query = validate(_AlertQuery, single_values(request.args), "the query")
        if query.open:
            if query.model_fields_set != {"open"}:
                raise ConfigError("open=true lists every standing alert; drop limit and before")
            return _page(state.alerts.standing()[::-1], None)
        if query.before is not None and not state.alerts.has(query.before):
            raise ConfigError("before: no alert has that id; take one from an earlier answer")
        found = state.alerts.recent(query.limit + 1, query.before)
        page = found[: query.limit]
        return _page(page, {"before": page[-1]["id"]} if len(found) > len(page) else None)

    return routes


def _period(first: int | None, last: int | None, now: int) -> tuple[int, int]:
    last = now if last is None else last
    first = last - DAY if first is None else first
    if first > last:
        raise ConfigError(f"from is after to, which is {format_time(last)}")
    if last - first > MAX_DAYS * DAY:
        raise ConfigError(f"ask for at most {MAX_DAYS} days: narrow from and to")
    return first, last


def _page(items: list[dict[str, Any]], rest: Mapping[str, str] | None) -> Response:
    """``rest`` holds the parameters that change for the next page, if there is one."""
    reply = jsonify(items)
    if rest:
        query = urlencode({**request.args.to_dict(flat=False), **rest}, doseq=True)
        reply.headers["Link"] = f'<?{query}>; rel="next"'
    return reply
