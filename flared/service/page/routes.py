"""``GET /``"""

from flask import Blueprint, Response, render_template

from flared.domain.times import format_time, parse_time
from flared.service import wording
from flared.service.page import disk, flux, words
from flared.service.page.chances import swpc_day
from flared.service.page.status import status
from flared.service.station import Station

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_FILTERS = (
    *(wording.age, wording.percent, wording.position, format_time, parse_time, swpc_day),
    *(words.basis, words.hours, words.size, words.tone, words.utc),
)


def page_routes(station: Station) -> Blueprint:
    routes = Blueprint("page", __name__, template_folder="templates", static_folder="static")
    for function in _FILTERS:
        routes.add_app_template_filter(function)

    @routes.get("/")
    def page() -> Response:
        box = f"0 0 {flux.MINUTES} {flux.HEIGHT}"
        html = render_template("status.html", **status(station), flux_box=box, radius=disk.RADIUS)
        return Response(html, headers={"Content-Security-Policy": _POLICY})

    return routes
