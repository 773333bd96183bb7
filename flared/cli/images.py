"""``train`` and ``compare``, for the recipes that learn from images."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from flared.cli.progress import shown_progress
from flared.cli.research import create_folder
from flared.cli.shell import Invocation
from flared.domain.errors import ConfigError, DataError
from flared.domain.targets import NEXT_DAY
from flared.models.folder import ModelFolder
from flared.plugin.models import ModelContext
from flared.plugin.runtime import CPU, Runtime
from flared.train.images.sets import ImageSet
from flared.train.images.studio import Studio, Variant
from flared.train.recipe import ImageRecipe

# Hidden, since the output may be a folder of drop-ins.
WORK = ".work"


class _Method(NamedTuple):
    """Names for ``pkgutil.resolve_name``.

    Attributes:
        train: From a recipe and a ``Studio`` to a ``ModelFolder``.
        compare: From variants, a ``Studio`` and the output folder to the report's text.
    """

    train: str
    compare: str


_METHODS: dict[str, _Method] = {
    "cnn": _Method("flared.train.cnn.trainer:train", "flared.compare.cnn.sweep:compare"),
    "llm": _Method("flared.train.llm.training:train", "flared.compare.llm:compare"),
}


def train_on_images(
    shell: Invocation,
    recipe: ImageRecipe,
    sources: list[Path] | None,
    start: int | None,
    end: int | None,
    output: Path,
) -> ModelFolder:
    with _open_studio(shell, sources, start, end, output) as studio:
        return resolve_name(_METHODS[recipe.method].train)(recipe, studio)


def compare_on_images(
    shell: Invocation,
    variants: Sequence[Variant],
    sources: list[Path] | None,
    start: int | None,
    end: int | None,
    output: Path,
    jobs: int | None,
) -> str:
    compare = resolve_name(_METHODS[variants[0].recipe.method].compare)
    with _open_studio(shell, sources, start, end, output) as studio:
        return compare(variants, replace(studio, jobs=jobs or studio.jobs), output)


@contextmanager
def _open_studio(
    shell: Invocation, sources: list[Path] | None, start: int | None, end: int | None, output: Path
) -> Iterator[Studio]:
    if not sources or len(sources) > 1:
        raise ConfigError(
            "a recipe for images needs one --data: a folder that `flared collect` wrote, or a "
            "table of patches"
        )
    images = ImageSet.open(sources[0])
    times = images.samples["issued_at"]
    images = images.where(times.between(start or 0, end - NEXT_DAY.end if end else times.max()))
    if not len(images):
        raise DataError(f"{sources[0]} has no labelled sample in the period")
    create_folder(output / WORK)
    context = ModelContext(shell.registry, Runtime(shell.settings.device))
    # Processes would only crowd each other on a GPU.
    jobs = -1 if context.runtime.provider == CPU else 1
    with shown_progress() as progress:
        yield Studio(images, context, output / WORK, progress, jobs)
