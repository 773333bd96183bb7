"""The forecast model: one question for each region and class, put to either back end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from flared.domain.errors import ModelError
from flared.domain.forecasts import MODEL_WRITTEN, Answers, ModelCard
from flared.domain.magnetograms import Frames
from flared.domain.targets import NEXT_DAY, FlareClass, Targets
from flared.models.images import ImageModel
from flared.models.llm.manifest import probability
from flared.models.llm.prompts import EXPLANATION
from flared.models.llm.samples import Inputs, Sample
from flared.models.manifest import Calibration

_MAX_EXPLANATION = 700


class BackEnd(Protocol):
    def log_odds(self, samples: Sequence[Sample]) -> list[float]:
        """For each of one region's questions, log P(flare's answer) / P(the other)."""

    def write(self, sample: Sample) -> str: ...

    def close(self) -> None: ...


@dataclass
class JwFlare(ImageModel):
    """``classes`` are those that it answers, for the next 24 hours only."""

    card: ModelCard
    back_end: BackEnd
    inputs: Inputs
    classes: Mapping[FlareClass, Calibration | None]
    has_adapter: bool
    explains: bool

    def answer(self, sequences: Sequence[Frames], targets: Targets) -> Answers:
        found = np.full((len(sequences), *targets.shape), np.nan)
        asked = [it for it in targets.classes if it in self.classes]
        if not asked or NEXT_DAY not in targets.windows:
            return Answers(found, "")
        window, drivers = targets.windows.index(NEXT_DAY), []
        for region, frames in enumerate(sequences):
            evidence = self.inputs.evidence(frames)
            said = self.back_end.log_odds([self.inputs.asked(evidence, it) for it in asked])
            for level, log_odds in zip(asked, np.array(said), strict=True):
                cell = region, targets.classes.index(level), window
                found[cell] = probability(log_odds, self.classes[level])
            drivers.append(self._remarks(evidence))
        return Answers(found, self._basis, drivers)

    def close(self) -> None:
        self.back_end.close()

    @property
    def _basis(self) -> str:
        lacks = {"no adapter": not self.has_adapter, "uncalibrated": not self.card.calibrated}
        return ", ".join(["magnetograms", *(it for it, is_so in lacks.items() if is_so)])

    def _remarks(self, evidence: Sample) -> list[str]:
        remarks = []
        if (missing := self.inputs.frames - len(evidence.images)) > 0:
            remarks.append(f"{missing} of {self.inputs.frames} frames missing")
        calibrated = [str(level) for level, it in self.classes.items() if it]
        if 0 < len(calibrated) < len(self.classes):
            remarks.append(f"calibrated only for {', '.join(calibrated)}")
        if self.explains:
            remarks.append(self._explanation(evidence))
        return remarks

    def _explanation(self, evidence: Sample) -> str:
        """The forecast stands without one."""
        try:
            written = self.back_end.write(evidence.followed_by(EXPLANATION))
        except ModelError as error:
            return f"no explanation: {_plain(str(error))}"
        return MODEL_WRITTEN + words if (words := _plain(written)) else "no explanation was given"


def _plain(text: str) -> str:
    """On one line, and without anything that a terminal would obey."""
    line = " ".join("".join(it if it.isprintable() else " " for it in text[:10_000]).split())
    return line if len(line) <= _MAX_EXPLANATION else f"{line[: _MAX_EXPLANATION - 1]}…"
