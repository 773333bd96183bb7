"""The bundled models."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from flared.plugin.hooks import Register, hookimpl

if TYPE_CHECKING:
    from flared.plugin.models import Model, ModelContext

BUNDLED = Path(__file__).parent / "bundled"


@hookimpl
def register_models(register: Register) -> None:
    for manifest in sorted(BUNDLED.glob("*/manifest.yaml")):
        register(manifest.parent.name, partial(_open, manifest.parent))
    register("jw-flare", _jw_flare)


def _open(folder: Path, context: "ModelContext") -> "Model":
    from flared.models.loading import open_folder

    return open_folder(folder, context)


def _jw_flare(context: "ModelContext") -> "Model":
    from flared.models.llm.assembly import from_options

    return from_options(context)
