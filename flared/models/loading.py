"""From a model folder to a model that runs."""

from pathlib import Path

from flared.models.classifier import Classifier
from flared.models.consensus.model import Consensus
from flared.models.folder import ModelFolder
from flared.models.manifest import ConsensusManifest
from flared.plugin.models import Model, ModelContext


def serve(folder: ModelFolder, context: ModelContext) -> Model:
    if isinstance(folder.manifest, ConsensusManifest):
        return Consensus(folder.manifest, folder, context)
    return Classifier(folder.manifest, folder, context)


def open_folder(path: Path, context: ModelContext) -> Model:
    return serve(ModelFolder.read(path), context)
