"""What training on images works with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from flared.domain.progress import Progress, silent
from flared.plugin.models import ModelContext
from flared.train.images.sets import ImageSet
from flared.train.recipe import ImageRecipe


@dataclass(frozen=True)
class Studio:
    """``work`` is a folder that outlasts the run, for checkpoints and other work to resume from.

    ``jobs`` counts the processes for work that can be shared out, as joblib does.
    """

    images: ImageSet
    context: ModelContext
    work: Path
    progress: Progress = silent
    jobs: int = 1


class Variant(NamedTuple):
    """A recipe in a sweep, with the value that it takes for each key that is varied."""

    recipe: ImageRecipe
    varied: dict[str, Any]
