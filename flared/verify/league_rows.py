"""The league table for scripts."""

import math
from typing import Any

from flared.verify.league import Record, Standing
from flared.verify.scores import Estimate


def league_rows(standings: list[Standing]) -> list[dict[str, Any]]:
    """Plain values for JSON, with None for whatever is undefined."""
    return [
        {
            **dict(
                zip(("schedule", "scope", "class", "window"), map(str, it.contest), strict=True)
            ),
            "model": it.model,
            "rank": it.rank,
            **_record(it.own),
            "expected_event_days": it.calibration.expected,
            "calibration_slip": it.calibration.slip,
            "reliability": [point._asdict() for point in it.calibration.reliability],
            "paired": it.paired
            and {
                **_record(it.paired.model),
                "official_skill": _estimate(it.paired.official.skill),
                "lead": _estimate(it.paired.lead),
                "verdict": it.paired.verdict,
            },
        }
        for it in standings
    ]


def _record(record: Record) -> dict[str, Any]:
    return {**vars(record), "skill": _estimate(record.skill)}


def _estimate(estimate: Estimate | None) -> dict[str, float | None] | None:
    if estimate is None:
        return None
    return {name: None if math.isnan(it) else it for name, it in estimate._asdict().items()}
