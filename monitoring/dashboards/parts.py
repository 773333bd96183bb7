"""The kinds of panel, and what every dashboard has. Queries are given by their legends."""

from collections.abc import Mapping
from string import ascii_uppercase
from typing import TypeVar

from grafana_foundation_sdk.builders import (
    bargauge,
    common,
    dashboard,
    prometheus,
    stat,
    statetimeline,
    timeseries,
)
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model

Queries = Mapping[str, str]
_Panel = TypeVar("_Panel", bargauge.Panel, stat.Panel, statetimeline.Panel, timeseries.Panel)

SOURCE = style.DataSourceRef(type_val="prometheus", uid="${datasource}")
SHARE = "percentunit"


def board(name: str, description: str, span: str) -> dashboard.Dashboard:
    return (
        dashboard.Dashboard(f"flared: {name}")
        .uid(f"flared-{name}")
        .description(description)
        .tags(["flared"])
        .timezone("utc")
        .time(f"now-{span}", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(
            dashboard.DashboardLink("flared")
            .type(model.DashboardLinkType.DASHBOARDS)
            .tags(["flared"])
        )
        .with_variable(dashboard.DatasourceVariable("datasource").type("prometheus"))
        .annotation(
            dashboard.AnnotationQuery()
            .name("Simulated Sun")
            .datasource(SOURCE)
            .enable(True)
            .expr("flared_simulated == 1")
            .title_format("Simulated: flared demo was running")
            .icon_color("purple")
        )
    )


def choice(label: str, selector: str, default: str | None = None) -> dashboard.QueryVariable:
    """A menu of a label's values."""
    menu = (
        dashboard.QueryVariable(label)
        .datasource(SOURCE)
        .query(f"label_values({selector}, {label})")
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
    )
    return menu.current(model.VariableOption(text=default, value=default)) if default else menu


def colours(base: str, steps: Mapping[float, str] | None = None) -> dashboard.ThresholdsConfig:
    thresholds = [model.Threshold(*it) for it in [(None, base), *(steps or {}).items()]]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(thresholds)


def words(meanings: Mapping[int, tuple[str, str]]) -> list[model.ValueMapping]:
    """A text and a colour for each value."""
    results = {str(value): model.ValueMappingResult(*it) for value, it in meanings.items()}
    return [model.ValueMap(results)]


def lines(title: str, queries: Queries, unit: str, width: int = 12) -> timeseries.Panel:
    legend = (
        common.VizLegendOptions()
        .show_legend(True)
        .display_mode(style.LegendDisplayMode.LIST)
        .placement(style.LegendPlacement.BOTTOM)
    )
    return (
        _panel(timeseries.Panel(), title, queries, width, 9, instant=False)
        .unit(unit)
        .line_width(2)
        .legend(legend)
        .tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.MULTI))
    )


def marked(panel: timeseries.Panel, levels: dashboard.ThresholdsConfig) -> timeseries.Panel:
    """With a dashed line at each level."""
    dashed = common.GraphThresholdsStyleConfig().mode(style.GraphThresholdsStyleMode.DASHED)
    return panel.thresholds(levels).thresholds_style(dashed)


def figures(title: str, queries: Queries, unit: str = "none", width: int = 6) -> stat.Panel:
    """Present values. What has gone stale has no series, and so is not shown."""
    return (
        _panel(stat.Panel(), title, queries, width, 5, instant=True)
        .unit(unit)
        .reduce_options(common.ReduceDataOptions().calcs(["last"]))
        .graph_mode(style.BigValueGraphMode.NONE)
        .color_mode(style.BigValueColorMode.VALUE)
        .text_mode(style.BigValueTextMode.VALUE_AND_NAME)
        .thresholds(colours("text"))
    )


def bars(title: str, queries: Queries, unit: str, width: int = 12) -> bargauge.Panel:
    return (
        _panel(bargauge.Panel(), title, queries, width, 9, instant=True)
        .unit(unit)
        .reduce_options(common.ReduceDataOptions().calcs(["last"]))
        .orientation(style.VizOrientation.HORIZONTAL)
        .display_mode(style.BarGaugeDisplayMode.BASIC)
        .thresholds(colours("blue"))
    )


def states(
    title: str, queries: Queries, meanings: Mapping[int, tuple[str, str]], width: int = 12
) -> statetimeline.Panel:
    return (
        _panel(statetimeline.Panel(), title, queries, width, 9, instant=False)
        .mappings(words(meanings))
        # Colouring by thresholds, the default, would override the mappings.
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.FIXED))
        .merge_values(True)
        .fill_opacity(80)
        .legend(common.VizLegendOptions().show_legend(False))
    )


def _panel(
    panel: _Panel, title: str, queries: Queries, width: int, height: int, *, instant: bool
) -> _Panel:
    for letter, (legend, expression) in zip(ascii_uppercase, queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(letter).expr(expression).legend_format(legend)
        panel.with_target(query.instant() if instant else query.range())
    return panel.title(title).datasource(SOURCE).span(width).height(height)
