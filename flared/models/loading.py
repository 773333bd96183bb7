"""From a model folder to a model that runs."""

from pathlib import Path
from pkgutil import resolve_name

from flared.models.folder import ModelFolder
from flared.models.methods import METHODS
from flared.plugin.models import Model, ModelContext


def serve(folder: ModelFolder, context: ModelContext) -> Model:
    return resolve_name(METHODS[folder.manifest.method].model)(folder.manifest, folder, context)


def open_folder(path: Path, context: ModelContext) -> Model:
    return serve(ModelFolder.read(path), context)
