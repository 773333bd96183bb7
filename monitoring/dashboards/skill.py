"""For the researcher: each model's last 90 days, and the drift of its inputs."""

from grafana_foundation_sdk.builders import dashboard

from monitoring.dashboards import parts

_CYCLE = 'schedule="cycle", scope="$scope", class="$class", window="$window"'
_DAILY = 'schedule="daily", scope="disk", class="$class", window="2h-26h"'
_SKILL = (
    "Brier skill over 90 days: 0 for always forecasting the period's own rate, 1 for perfection."
)


def skill() -> dashboard.Dashboard:
    scored = 'flared_scored_days{schedule="cycle"}'
    gain = parts.colours("red", {0: "green"})
    return (
        parts.board(
            "skill", "How good the forecasts have been, and whether their inputs drift.", "90d"
        )
        .with_variable(parts.choice("instance", "flared_build_info"))
        .with_variable(parts.choice("scope", scored, "disk"))
        .with_variable(parts.choice("class", scored, "M1"))
        .with_variable(parts.choice("window", scored, "0h-24h"))
        .with_panel(
            parts.bars("Skill", _ranked("brier_skill", _CYCLE), "none", 8)
            .description(_SKILL)
            .thresholds(gain)
            .decimals(2)
        )
        .with_panel(
            parts.bars(
                "Lead over the official model", _ranked("brier_skill_lead", _CYCLE), "none", 8
            )
            .description("On the forecasts that both made. flared verify says if it may be luck.")
            .thresholds(gain)
            .decimals(2)
        )
        .with_panel(
            parts.bars("Skill beside SWPC", _ranked("brier_skill", _DAILY), "none", 8)
            .description("Forecasts for the disk, issued at 22:00 for the next UT day.")
            .thresholds(gain)
            .decimals(2)
        )
        .with_panel(parts.figures("Days scored", _by_model("scored_days"), width=8))
        .with_panel(
            parts.figures("Events observed", _by_model("observed_events"), width=8).decimals(1)
        )
        .with_panel(
            parts.figures("Events expected", _by_model("expected_events"), width=8).decimals(1)
        )
        .with_panel(
            parts.lines("Skill over time", _by_model("brier_skill"), "none").description(_SKILL)
        )
        .with_panel(
            parts.marked(
                parts.lines("Calibration slip", _by_model("calibration_slip"), "none"),
                parts.colours("transparent", {-3: "red", 3: "red"}),
            ).description("Observed minus expected events, in standard errors. Needs 28 days.")
        )
        .with_panel(
            parts.marked(
                parts.lines(
                    "Input drift", {"{{keyword}}": _series("input_drift_decades")}, "none", 8
                ),
                parts.colours("transparent", {-0.6: "red", 0.6: "red"}),
            ).description(
                "log₁₀ of each keyword's size in the last week over its size in training."
            )
        )
        .with_panel(
            parts.lines(
                "The most often missing keyword",
                {"{{period}}": f"max by (period) ({_series('input_missing_ratio')})"},
                parts.SHARE,
                8,
            ).min(0)
        )
        .with_panel(
            parts.lines(
                "Flares with a region number",
                {"{{period}}": _series("flares_with_region_ratio")},
                parts.SHARE,
                8,
            ).min(0)
        )
    )


def _series(metric: str, *matchers: str) -> str:
    labels = ", ".join(['instance="$instance"', *matchers])
    return f"flared_{metric}{{{labels}}}"


def _by_model(metric: str) -> dict[str, str]:
    return {"{{model}}": _series(metric, _CYCLE)}


def _ranked(metric: str, contest: str) -> dict[str, str]:
    return {"{{model}}": f"sort_desc({_series(metric, contest)})"}
