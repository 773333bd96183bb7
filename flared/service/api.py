"""The HTTP API. It only reads."""

from typing import Any

from flask import Flask, Response, jsonify, request
from prometheus_client.exposition import choose_encoder
from werkzeug.exceptions import HTTPException

from flared.domain.errors import ConfigError, StoreError
from flared.domain.rows import row_dicts
from flared.service.current import official_forecast
from flared.service.filters import narrowed
from flared.service.history import history_routes
from flared.service.metrics.collectors import collectors
from flared.service.page.routes import page_routes
from flared.service.schedule import Schedule
from flared.service.scoreboard import scoreboard_routes
from flared.service.station import Station

Reply = tuple[dict[str, Any], int]


def create_app(station: Station, schedule: Schedule) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    registry = collectors(station, schedule)
    mark = {"simulated": True} if station.simulated else {}
    app.register_blueprint(page_routes(station))
    app.register_blueprint(history_routes(station, mark))
    app.register_blueprint(scoreboard_routes(station))

    def verdict(problem: str | None) -> Reply:
        if problem:
            return {"ok": False, "error": problem, **mark}, 503
        return {"ok": True, **mark}, 200

    @app.get("/metrics")
    def metrics() -> Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return Response(encode(registry), content_type=content_type)

    @app.get("/api/v1/forecast")
    def forecast() -> list[dict[str, Any]]:
        batches = station.current_forecasts()
        return [
            row | mark for row in row_dicts(narrowed(batches, request.args.to_dict(flat=False)))
        ]

    @app.get("/healthz")
    def healthz() -> Reply:
        stalled = schedule.stalled()
        return verdict(f"stuck: {', '.join(stalled)}" if stalled else None)

    @app.get("/readyz")
    def readyz() -> Reply:
        settings = station.settings.forecast
        missing = not official_forecast(station.current_forecasts(), settings.official)
        return verdict(f"{settings.official} has no current forecast" if missing else None)

    @app.errorhandler(ConfigError)
    def bad_query(error: ConfigError) -> Reply:
        return {"error": " ".join(str(error).split()), **mark}, 400

    @app.errorhandler(StoreError)
    def unusable_store(error: StoreError) -> Reply:
        app.logger.error("cannot answer %s: %s", request.path, error)
        return verdict("the store cannot be read; see the daemon's log")

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        reply = jsonify({"error": error.description, **mark})
        return Response(reply.data, error.code, error.get_headers(), mimetype=reply.mimetype)

    @app.after_request
    def label(response: Response) -> Response:
        response.headers["Cache-Control"] = "no-store"
        response.headers["X-Content-Type-Options"] = "nosniff"
        if station.simulated:
            response.headers["Flared-Simulated"] = "true"
        return response

    return app
