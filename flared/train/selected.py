"""The file that ``flared select-features`` writes, and that a recipe can name as its keywords."""

from pathlib import Path
from typing import Any

from pydantic import Field

from flared.config.documents import read_yaml, validate
from flared.config.fields import Section, Time
from flared.domain.errors import ConfigError


class SelectedKeywords(Section):
    """``until`` ends the outcomes that they were selected on. The rest is a record."""

    keywords: list[str] = Field(min_length=1)
    until: Time
    weights: dict[str, float] = Field({})
    rankings: dict[str, list[str]] = Field({})


def with_selected_keywords(recipe: dict[str, Any], folder: Path) -> dict[str, Any]:
    """A recipe's document, with the keywords themselves where ``input.sharp`` names such a file."""
    windows = recipe.get("input")
    if not (isinstance(windows, dict) and isinstance(windows.get("sharp"), str)):
        return recipe
    path = folder / windows["sharp"]
    if not path.is_file():
        raise ConfigError(
            f"input.sharp: there is no file {path}; name one from flared select-features, or list "
            "keywords in brackets"
        )
    selected = validate(SelectedKeywords, read_yaml(path), path).model_dump(mode="json")
    windows = {**windows, "sharp": selected["keywords"]}
    return {**recipe, "input": windows, "selected_until": selected["until"]}
