"""The manifest of a model folder."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from flared.config.fields import ClassName, Section, Time, WindowName
from flared.domain.forecasts import PROFILE_LEVELS, InputProfile, ModelCard, Scope
from flared.models.pipeline import Pipeline

FORMAT = 1

Probability = Annotated[float, Field(gt=0, lt=1)]
FileName = Annotated[str, Field(pattern=r"^[^/\\]+$")]


def _readable_format(number: Any) -> Any:
    if isinstance(number, int) and number > FORMAT:
        raise ValueError(f"this flared reads model folders up to format {FORMAT}; upgrade flared")
    return number


class Period(Section):
    start: Time
    end: Time


_Share = Annotated[float, Field(ge=0, le=1)]
_Quantiles = Annotated[
    tuple[Annotated[float, Field(gt=0, allow_inf_nan=False)], ...],
    Field(min_length=len(PROFILE_LEVELS), max_length=len(PROFILE_LEVELS)),
]


class TrainingInputs(Section):
    """An ``InputProfile``, as it is written."""

    quantiles: dict[str, _Quantiles]
    missing: dict[str, _Share]
    flares_with_region: _Share | None = None


class Manifest(Section):
    """What every model folder says. ``recipe`` and ``scores`` are a record, and are not run."""

    format: Annotated[Literal[1], BeforeValidator(_readable_format)] = 1
    description: str = ""
    calibrated: bool = False
    trained_on: Period | None = None
    unseen: list[Period] = Field([])
    alert_thresholds: dict[Scope, dict[ClassName, Probability]] = Field({})
    scores: dict[str, Any] = Field({})
    recipe: dict[str, Any] = Field({})
    training_inputs: TrainingInputs | None = None
    method: str = "classifier"

    def files(self) -> list[str]:
        """The graphs and weights that it names."""
        return []

    def card(self, version: str) -> ModelCard:
        period = (self.trained_on.start, self.trained_on.end) if self.trained_on else None
        inputs = InputProfile(**dict(self.training_inputs)) if self.training_inputs else None
        unseen = tuple((it.start, it.end) for it in self.unseen)
        return ModelCard(
            version,
            self.description,
            self.calibrated,
            period,
            self.alert_thresholds,
            inputs,
            unseen,
        )


class Calibration(Section):
    """The log-odds of a flare, as a straight line in some score."""

    slope: float
    intercept: float


class Output(Section):
    """The graph that answers one class and window.

    The answer is in a ``column`` of its last output, counted from 0, and by default in the last.
    Without a ``calibration``, that is the probability itself.
    ``disk`` turns the logarithm of the regions' summed hazards into a forecast for the disk.
    ``example`` is the probability that the source model gave for the manifest's example.
    """

    model_config = ConfigDict(populate_by_name=True, serialize_by_alias=True)

    flare_class: ClassName = Field(alias="class")
    window: WindowName
    graph: FileName
    column: int | None = Field(None, ge=0)
    calibration: Calibration | None = None
    disk: Calibration | None = None
    example: _Share | None = None


def _each_once(outputs: list[Output]) -> list[Output]:
    if len({(it.flare_class, it.window) for it in outputs}) < len(outputs):
        raise ValueError("a class and window is listed twice; keep one")
    return outputs


class ClassifierManifest(Pipeline, Manifest):
    """``example`` gives each channel a raw value, which holds for all of its steps."""

    method: Literal["classifier"] = "classifier"
    example: dict[str, float] | None = None
    outputs: Annotated[list[Output], AfterValidator(_each_once)] = Field(min_length=1)

    @model_validator(mode="after")
    def _whole_example(self) -> Self:
        has_answer = any(it.example is not None for it in self.outputs)
        if (self.example or has_answer) and not (
            has_answer and set(self.example or ()) == set(self.input.channels)
        ):
            raise ValueError(
                f"an example needs a value for each of {', '.join(self.input.channels)}, "
                "and its probability as the example of an output"
            )
        return self

    def files(self) -> list[str]:
        return [output.graph for output in self.outputs]


class RateNetworkEntry(Section):
    """``features`` are the graph's inputs, by name and in order."""

    graph: FileName
    features: list[str]
    dispersion: float = Field(gt=0)


class ConsensusManifest(Manifest):
    method: Literal["consensus"]
    region: RateNetworkEntry
    disk: RateNetworkEntry

    def files(self) -> list[str]:
        return [self.region.graph, self.disk.graph]
