"""For the operator: one daemon's feeds, models, sinks and resources."""

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.builders.statetimeline import Panel

from monitoring.dashboards import parts

_HERE = '{instance="$instance"}'
_FIRING = 'count(ALERTS{alertname=~"Flared.*", alertstate="firing"}) or vector(0)'
_UP = {0: ("failing", "red"), 1: ("working", "green")}


def health() -> dashboard.Dashboard:
    age = f"time() - flared_source_newest_timestamp_seconds{_HERE}"
    return (
        parts.board("health", "Whether flared is doing its job.", "24h")
        .with_variable(parts.choice("instance", 'up{job="flared"}'))
        .with_panel(
            parts.figures("Daemon", {"{{instance}}": f"up{_HERE}"}).mappings(
                parts.words({0: ("down", "red"), 1: ("up", "green")})
            )
        )
        .with_panel(
            parts.figures(
                "Running for",
                {
                    "flared {{version}}": f"flared_build_info{_HERE} * on (instance) group_left () "
                    f"(time() - process_start_time_seconds{_HERE})"
                },
                "s",
            )
        )
        .with_panel(
            parts.figures(
                "Health alerts",
                {"firing": _FIRING},
            ).thresholds(parts.colours("green", {1: "red"}))
        )
        .with_panel(
            parts.figures(
                "Store",
                {
                    "size": f"flared_store_size_bytes{_HERE}",
                    "free": f"flared_store_free_bytes{_HERE}",
                },
                "decbytes",
            )
        )
        .with_panel(parts.figures("Age of each feed's newest record", {"{{source}}": age}, "s", 24))
        .with_panel(
            parts.marked(
                parts.lines(
                    "Feed ages, as a share of the age that is stale",
                    {"{{source}}": f"({age}) / flared_source_stale_after_seconds{_HERE}"},
                    parts.SHARE,
                ),
                parts.colours("transparent", {1: "red"}),
            ).min(0)
        )
        .with_panel(_up("Fetches", "source"))
        .with_panel(_up("Models", "model"))
        .with_panel(_up("Sinks", "sink"))
        .with_panel(
            parts.lines(
                "Undelivered alerts",
                {
                    "{{sink}} waiting": f"flared_sink_pending_messages{_HERE}",
                    "{{sink}} set aside": f"flared_sink_set_aside_messages{_HERE}",
                },
                "none",
            ).min(0)
        )
        .with_panel(_up("Tasks", "task"))
        .with_panel(
            parts.lines(
                "Each task's last run", {"{{task}}": f"flared_task_duration_seconds{_HERE}"}, "s", 8
            )
        )
        .with_panel(
            parts.lines(
                "Memory", {"resident": f"process_resident_memory_bytes{_HERE}"}, "bytes", 8
            ).min(0)
        )
        .with_panel(
            parts.lines(
                "CPU",
                {"of one core": f"rate(process_cpu_seconds_total{_HERE}[$__rate_interval])"},
                parts.SHARE,
                8,
            ).min(0)
        )
    )


def _up(title: str, label: str) -> Panel:
    """Any failure within a step shows, however far the view is zoomed out."""
    worst = f"min_over_time(flared_{label}_up{_HERE}[$__interval])"
    return parts.states(title, {"{{" + label + "}}": worst}, _UP).interval("1m")
