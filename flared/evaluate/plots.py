"""Reliability diagrams and ROC curves."""

import io
from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flared.domain.arrays import Floats
from flared.evaluate.results import BASELINES, SWPC_RECALIBRATED, Key
from flared.evaluate.trials import Trial
from flared.verify.scores import Estimate, Resampling, roc_curve

Draw = Callable[[Axes, str, Trial], None]

_EDGES = np.array([0, 0.03, 0.08, 0.15, 0.25, 0.35, 0.45, 0.55, 0.7, 0.85])
_MIN_SAMPLES = 20


def panels(trials: Mapping[Key, Trial], draw: Draw) -> bytes:
    """A PNG with a panel for each trial and a line for each model."""
    figure = Figure((4.2 * len(trials), 4.2), dpi=110, layout="constrained")
    all_axes = figure.subplots(1, len(trials), squeeze=False)[0]
    for axes, (key, trial) in zip(all_axes, trials.items(), strict=True):
        axes.plot([0, 1], [0, 1], color="0.75", linewidth=1)
        for name in map(str, trial.forecasts):
            answered = trial.where(trial.forecasts[name].notna().to_numpy())
            if name not in (*BASELINES, SWPC_RECALIBRATED) and answered.samples["outcome"].any():
                draw(axes, name, answered)
        axes.set(xlim=(0, 1), ylim=(0, 1), title=f"{key.target}, {key.period}", aspect="equal")
        axes.spines[["top", "right"]].set_visible(False)
        if axes.get_legend_handles_labels()[0]:
            for label in axes.legend(frameon=False).get_texts():
                label.set_parse_math(False)
    return png(figure)


def png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png", metadata={"Software": None})
    return image.getvalue()


def reliability(axes: Axes, name: str, trial: Trial) -> None:
    """How often it flared, by forecast probability, with 95% intervals."""
    probability, outcome = _arrays(name, trial)
    resampling = Resampling.of(trial.samples["issued_at"])
    level = np.searchsorted(_EDGES, probability, "right") - 1
    count, forecast, events = (
        resampling.histogram(level, it) for it in (np.ones(len(level)), probability, outcome)
    )
    shown = count[0] >= _MIN_SAMPLES
    frequency = (events / np.where(count > 0, count, np.nan))[:, shown]
    value, low, high = np.array([Estimate.of(it) for it in frequency.T]).reshape(-1, 3).T
    mean = forecast[0, shown] / count[0, shown]
    [line] = axes.plot(mean, value, marker="o", markersize=4, label=name)
    axes.fill_between(mean, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set(xlabel="Forecast probability", ylabel="Observed frequency")


def roc(axes: Axes, name: str, trial: Trial) -> None:
    _, hits, false_alarms = roc_curve(*_arrays(name, trial))
    axes.plot(
        np.append(0, false_alarms / max(false_alarms[-1], 1)),
        np.append(0, hits / hits[-1]),
        label=name,
    )
    axes.set(xlabel="False-alarm rate", ylabel="Detection rate")


def _arrays(name: str, trial: Trial) -> tuple[Floats, Floats]:
    return trial.forecasts[name].to_numpy(), trial.samples["outcome"].to_numpy()
