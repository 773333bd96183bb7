"""For the duty forecaster. Its queries merge any number of daemons with loaded history."""

from grafana_foundation_sdk.builders import common, dashboard, timeseries
from grafana_foundation_sdk.models.common import ScaleDistribution

from monitoring.dashboards import parts

_TARGET = 'class="$class", window="$window"'
_REGIONS = f'flared_region_probability{{model="$model", {_TARGET}}}'
_REGION = "{{noaa}} (HARP {{harp}})"


def forecasts() -> dashboard.Dashboard:
    disk = 'flared_disk_probability{model="$model", window="$window"}'
    age = (
        "min by (basis) (flared_forecast_basis_info * on (instance, model) group_left () "
        '(time() - flared_forecast_issued_timestamp_seconds{model="$model"}))'
    )
    return (
        parts.board("forecasts", "Flare probabilities, the X-ray flux, regions and alerts.", "3d")
        .with_variable(parts.choice("model", "flared_disk_probability", "consensus"))
        .with_variable(parts.choice("class", "flared_disk_probability", "M1"))
        .with_variable(parts.choice("window", "flared_disk_probability", "0h-24h"))
        .with_panel(
            parts.figures(
                "Whole disk, $window", {"{{class}}+": f"avg by (class) ({disk})"}, parts.SHARE, 10
            )
        )
        .with_panel(
            parts.figures(
                "SWPC, this UT day",
                {"{{class}}+": 'avg by (class) (flared_swpc_probability{days_ahead="0"})'},
                parts.SHARE,
            )
        )
        .with_panel(
            parts.figures("Basis and age", {"{{basis}}": age}, "s", 5).no_value("No forecast")
        )
        .with_panel(
            parts.figures("The Sun", {"is": "max(flared_simulated)"}, width=3).mappings(
                parts.words({0: ("real", "green"), 1: ("SIMULATED", "purple")})
            )
        )
        .with_panel(
            _chances(
                "$class or stronger on the disk, beside SWPC",
                {
                    "{{model}} {{origin}}": _held(
                        f'flared_disk_probability{{model="$model", {_TARGET}}}', "model, origin"
                    ),
                    "SWPC, UT day +{{days_ahead}}": _held(
                        'flared_swpc_probability{class="$class"}', "days_ahead"
                    ),
                },
            ).description("SWPC forecasts C1, M1 and X1 for UT days; flared's windows move.")
        )
        .with_panel(_flux())
        .with_panel(
            _chances(
                "$class or stronger, by region",
                {f"{_REGION} {{{{origin}}}}": f"{_held(_REGIONS, 'harp, noaa, origin')} > 0.01"},
            ).description("Regions over 1%.")
        )
        .with_panel(
            parts.bars(
                "The likeliest regions now",
                {_REGION: f"sort_desc(topk(10, avg by (harp, noaa) ({_REGIONS})))"},
                parts.SHARE,
            )
            .min(0)
            .max(1)
        )
        .with_panel(
            parts.states(
                "Alerts",
                {
                    "{{kind}} {{class}}": "max by (kind, class) "
                    "(max_over_time(flared_alert_active[$__interval]))"
                },
                {0: (" ", "transparent"), 1: ("in force", "red")},
            ).interval("1m")
        )
        .with_panel(
            _chances(
                "$class or stronger on the disk, by model",
                {
                    "{{model}} {{origin}}": _held(
                        f"flared_disk_probability{{{_TARGET}}}", "model, origin"
                    )
                },
            )
        )
    )


def _held(selector: str, labels: str) -> str:
    """Loaded history has a point each cycle, which is further apart than Prometheus looks back."""
    return f"avg by ({labels}) (last_over_time({selector}[$__interval]))"


def _chances(title: str, queries: dict[str, str]) -> timeseries.Panel:
    return parts.lines(title, queries, parts.SHARE).interval("15m").min(0).max(1)


def _flux() -> timeseries.Panel:
    peaks = "max by (band) (max_over_time(flared_xray_flux_watts_per_square_meter[$__interval]))"
    panel = (
        parts.lines("X-ray flux, with lines at C1, M1 and X1", {"{{band}}": peaks}, "sci")
        .interval("1m")
        .line_width(1)
        .axis_label("W/m²")
        .axis_soft_min(1e-8)
        .axis_soft_max(1e-3)
        .scale_distribution(common.ScaleDistributionConfig().type(ScaleDistribution.LOG).log(10))
    )
    return parts.marked(
        panel, parts.colours("transparent", {1e-6: "blue", 1e-5: "orange", 1e-4: "red"})
    )
