"""The source of Grafana's dashboards. ``python -m monitoring.dashboards`` writes their JSON."""

from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from monitoring.dashboards.forecasts import forecasts
from monitoring.dashboards.health import health
from monitoring.dashboards.skill import skill

FOLDER = Path(__file__).parents[1] / "grafana" / "dashboards"


def rendered() -> dict[Path, str]:
    files = {}
    for builder in (forecasts, skill, health):
        board = builder().build()
        for number, panel in enumerate(board.panels or [], start=1):
            panel.id_val = number
        files[FOLDER / f"{builder.__name__}.json"] = JSONEncoder(indent=2).encode(board) + "\n"
    return files
