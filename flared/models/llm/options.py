"""The keys under ``models.jw-flare``."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from flared.config.documents import validate
from flared.config.fields import ClassName, Interval, Section, Url, written
from flared.config.secrets import filled
from flared.models.llm.manifest import PAPER_CLASSES, PAPER_MODEL, ImageSize
from flared.models.llm.samples import MAX_FRAMES

_SECRET = ("endpoint", "api_key")


def _check_key(key: str) -> str:
    if not (key.isascii() and key.isprintable()):
        raise ValueError("use printable ASCII, on one line")
    return key.strip()


class Server(Section):
    """An OpenAI-compatible server. ``${NAME}`` in the first two keys is a secret's value.

    Attributes:
        served_as: Its name for the model.
    """

    endpoint: Url | None = Field(None, repr=False)
    api_key: Annotated[str, AfterValidator(_check_key)] | None = Field(None, repr=False)
    served_as: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], origin: str) -> Self:
        values = {key: filled(it, key, []) if key in _SECRET else it for key, it in options.items()}
        return validate(cls, values, origin, secret=lambda key: "key" in key or key in _SECRET)

    @model_validator(mode="after")
    def _has_an_endpoint(self) -> Self:
        if not self.endpoint and (self.api_key or self.served_as):
            raise ValueError("api_key and served_as are for an endpoint; give that too")
        return self


class Serving(Server):
    """For any model, fine-tuned or not."""

    regions: int = Field(3, ge=1, le=100)
    every: Interval = written("1h")
    explain: bool = False


class Choice(Serving):
    """``jw-flare`` is either the model in the folder ``adapter``, or a base model as it comes."""

    adapter: Path | None = None
    base_model: str = Field(PAPER_MODEL, min_length=1)
    image_size: ImageSize | None = None
    frames: int = Field(15, ge=1, le=MAX_FRAMES)
    classes: Annotated[list[ClassName], Field(min_length=1)] = written(PAPER_CLASSES)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        fixed = self.model_fields_set & {"base_model", "image_size", "frames", "classes"}
        if self.adapter and fixed:
            raise ValueError(f"the adapter's folder fixes {' and '.join(sorted(fixed))}; remove it")
        if self.endpoint and self.image_size:
            raise ValueError("an endpoint chooses its own image_size; remove it")
        return self
