"""A network's log-odds on a period. Each is noted as it comes, so that none is computed twice."""

from pathlib import Path

import numpy as np

from flared.domain.arrays import Floats
from flared.domain.progress import Progress
from flared.models.llm.network import Network
from flared.train.llm.dataset import Period


def log_odds(
    network: Network, period: Period, classes: int, together: int, notes: Path, progress: Progress
) -> Floats:
    """Shaped (samples, classes). A sample's questions always go together."""
    notes.touch()
    known = np.fromfile(notes, np.float64).tolist()
    advance = progress(f"Scoring {notes.stem}", len(period.examples))
    advance(len(known))
    size = max(together // classes, 1) * classes
    with notes.open("r+b") as file:
        file.seek(len(known) * np.float64().nbytes)
        for first in range(len(known), len(period.examples), size):
            found = network.log_odds([it.sample() for it in period.examples[first : first + size]])
            file.write(np.array(found, np.float64).tobytes())
            file.flush()
            known += found
            advance(len(found))
    return np.reshape(known, (-1, classes))
