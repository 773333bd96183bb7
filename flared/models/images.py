"""What the models that read magnetograms share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from flared.domain.forecasts import Answers, ModelCard, Prediction
from flared.domain.magnetograms import Frames
from flared.domain.targets import Targets
from flared.snapshot.snapshot import Snapshot


class ImageModel(ABC):
    """Answers for the regions that ``card.images`` covers, and never for the disk."""

    card: ModelCard

    @abstractmethod
    def answer(self, sequences: Sequence[Frames], targets: Targets) -> Answers:
        """For each of some regions at one issue time, from its frames."""

    def predict(self, snapshot: Snapshot, targets: Targets) -> Prediction:
        assert self.card.images
        count = len(snapshot.regions)
        probability = np.full((count, *targets.shape), np.nan)
        basis = [""] * count
        drivers: list[Sequence[str]] = [()] * count
        # One issue time after another, so that a replay holds no more images than a cycle.
        found = snapshot.sequences(self.card.images)
        for _, together in groupby(found, lambda it: snapshot.region_issues[it[0]]):
            regions, sequences = zip(*together, strict=True)
            answers = self.answer(sequences, targets)
            probability[list(regions)] = answers.probability
            for i, region in enumerate(regions):
                basis[region] = (
                    answers.basis if isinstance(answers.basis, str) else answers.basis[i]
                )
                drivers[region] = answers.drivers[i] if answers.drivers else ()
        return Prediction(regions=Answers(probability, basis, drivers))
