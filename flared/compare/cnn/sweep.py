"""Each variant trained and tested on one set of images, going on where an earlier run stopped."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from flared.compare.cnn.report import Entry, write_report
from flared.domain.errors import ModelError
from flared.evaluate.report import write_files
from flared.train.cnn.gallery import Gallery
from flared.train.cnn.recipe import CnnRecipe
from flared.train.cnn.trainer import checkpoint_of, fingerprint, fit
from flared.train.images.studio import Studio, Variant

_DECIDES_PICTURES = {"input", "flare_class", "max_longitude", "split"}


def compare(variants: Sequence[Variant], studio: Studio, output: Path) -> str:
    recipes = [it.recipe for it in variants if isinstance(it.recipe, CnnRecipe)]
    results: dict[int, dict[str, Any] | str] = {}
    sharing: dict[str, list[int]] = {}
    for number, recipe in enumerate(recipes):
        sharing.setdefault(recipe.model_dump_json(include=_DECIDES_PICTURES), []).append(number)
    for numbers in sharing.values():
        gallery = cache(partial(Gallery.of, recipes[numbers[0]], studio))
        for number in numbers:
            try:
                results[number] = _result(recipes[number], gallery, studio)
            except ModelError as error:
                results[number] = str(error)
    entries = [Entry(it, variants[i].varied, results[i]) for i, it in enumerate(recipes)]
    text = write_report(entries, studio.images.simulated, output)
    if reasons := [it for it in results.values() if isinstance(it, str)]:
        raise ModelError(
            f"{len(reasons)} of {len(entries)} fits failed, and {output / 'tables.md'} has the "
            f"rest. The first: {reasons[0]}"
        )
    return text


def _result(recipe: CnnRecipe, gallery: Callable[[], Gallery], studio: Studio) -> dict[str, Any]:
    name = f"{fingerprint(recipe, studio)}.json"
    # A damaged file counts as none.
    with suppress(OSError, ValueError):
        return json.loads((studio.work / name).read_bytes())
    fitted = fit(recipe, gallery(), studio)
    result = {
        "limit": gallery().limit,
        "epoch": fitted.run.best_epoch,
        "left_out": gallery().left_out.total(),
        "trials": fitted.trials,
    }
    write_files({name: json.dumps(result).encode()}, studio.work)
    checkpoint_of(recipe, studio).unlink()
    return result
