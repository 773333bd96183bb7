"""A forecast in the two formats of CCMC's Flare Scoreboard.

Its classes are C, M and X, and flared's always mean that class or stronger.
"""

import math
import re
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

from flask import Blueprint, Response, abort, jsonify, request

from flared.config.documents import suggest, validate
from flared.config.fields import Section, Time, WindowName
from flared.domain.errors import ConfigError
from flared.domain.forecasts import Outlook
from flared.domain.targets import FlareClass, Window
from flared.domain.times import format_time
from flared.service.current import current_forecasts
from flared.service.filters import single_values
from flared.service.station import Station
from flared.service.wording import position

_CLASSES = {letter: FlareClass.parse(letter) for letter in "CMX"}


@dataclass(frozen=True)
class Submission:
    """One model's outlooks of one issue time, for some of its windows."""

    model: str
    outlooks: list[Outlook]
    windows: tuple[Window, ...]
    simulated: bool

    @property
    def issued_at(self) -> int:
        return self.outlooks[0].issued_at

    @property
    def method(self) -> str:
        name = re.sub(r"[^\w-]", "_", self.model, flags=re.ASCII)
        return f"{'SIMULATED_' * self.simulated}flared_{name}"

    def answers(self, window: Window) -> list[tuple[Outlook, dict[str, float]]]:
        """Each outlook that has an answer in the window, with its probabilities by letter."""
        answers = [(it, _by_letter(it, window)) for it in self.outlooks]
        return [(outlook, chances) for outlook, chances in answers if chances]


class _Query(Section):
    model: str | None = None
    at: Time | None = None
    window: WindowName | None = None


def scoreboard_routes(station: Station) -> Blueprint:
    routes = Blueprint("scoreboard", __name__)

    def requested() -> Submission:
        settings = station.settings.forecast
        query = validate(_Query, single_values(request.args), "the query")
        model = query.model or settings.official
        batches = current_forecasts(station.state, settings, station.forecaster.cards, query.at)
        found = {it.model: it for it in batches}
        if model not in found:
            abort(404, f"{model} has no forecast for that time; {suggest(model, list(found))}")
        windows = found[model].targets.windows
        if query.window and query.window not in windows:
            raise ConfigError(f"window: choose from {', '.join(map(str, windows))}")
        chosen = (query.window,) if query.window else windows
        submission = Submission(model, list(found[model].outlooks()), chosen, station.simulated)
        if not any(map(submission.answers, chosen)):
            abort(404, f"{model} gave no probability for C1, M1 or X1, the Scoreboard's classes")
        return submission

    @routes.get("/api/v1/scoreboard.json")
    def json() -> Response:
        return jsonify(as_json(requested()))

    @routes.get("/api/v1/scoreboard.xml")
    def xml() -> Response:
        return Response(as_xml(requested()), mimetype="application/xml")

    return routes


def as_json(submission: Submission) -> dict[str, Any]:
    def minute(seconds_after_issue: int) -> str:
        return format_time(submission.issued_at + seconds_after_issue)[:16] + "Z"

    forecasts: dict[str, list[dict[str, Any]]] = {"disk": [], "region": []}
    for window in submission.windows:
        period = {"start_time": minute(window.start), "end_time": minute(window.end)}
        for outlook, chances in submission.answers(window):
            entries = [{"class": letter, "probability": it} for letter, it in chances.items()]
            forecast = {"prediction_window": period, "flare_probabilities": entries}
            forecasts[outlook.scope].append(_region_ids(outlook) | forecast)
    return {
        "forecast_submission": {
            "model": {"short_name": submission.method},
            "issue_time": minute(0),
            "mode": "simulated" if submission.simulated else "forecast",
            "full_disk_forecasts": forecasts["disk"],
            "region_forecasts": forecasts["region"],
        }
    }


def as_xml(submission: Submission) -> bytes:
    """The format holds one window, here the first, and only regions that NOAA has numbered."""
    window, issued_at = submission.windows[0], submission.issued_at
    message = Element("message")
    forecast = SubElement(message, "forecast")
    SubElement(forecast, "method").text = submission.method
    SubElement(forecast, "issuetime").text = format_time(issued_at)
    period = SubElement(forecast, "predictionwindow")
    SubElement(period, "starttime").text = format_time(issued_at + window.start)
    SubElement(period, "endtime").text = format_time(issued_at + window.end)
    for outlook, chances in submission.answers(window):
        if outlook.scope == "disk" or outlook.noaa:
            forecast.append(_group(outlook, chances))
    document: bytes = tostring(message, "utf-8", xml_declaration=True)
    return document


def _by_letter(outlook: Outlook, window: Window) -> dict[str, float]:
    found = {letter: outlook.probabilities.get((it, window)) for letter, it in _CLASSES.items()}
    return {letter: chance for letter, chance in found.items() if chance is not None}


def _region_ids(outlook: Outlook) -> dict[str, Any]:
    ids = [{"type": "NOAA", "number": str(it)} for it in outlook.noaa]
    if outlook.harp:
        ids.append({"type": "HARP", "number": str(outlook.harp)})
    return {"region_ids": ids} if outlook.scope == "region" else {}


def _group(outlook: Outlook, chances: dict[str, float]) -> Element:
    group = Element("group")
    SubElement(group, "forecasttype").text = "Full Disk" if outlook.scope == "disk" else "Region"
    if outlook.noaa:
        region = SubElement(group, "sourceregion")
        for number in outlook.noaa:
            # Four digits, as in SWPC's summaries.
            SubElement(
                region, "id", scheme="NOAA_AR_numbering_scheme"
            ).text = f"{number % 10000:04}"
        if math.isfinite(outlook.latitude + outlook.longitude):
            location = SubElement(region, "location", time=format_time(outlook.issued_at))
            location.text = position(outlook.latitude, outlook.longitude)
    for letter, chance in chances.items():
        entry = SubElement(group, "entry")
        SubElement(entry, "fluxbin", name=letter)
        SubElement(SubElement(entry, "probability"), "value").text = f"{chance:.6f}"
    return group
