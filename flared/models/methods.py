"""The kinds of model folder, by the ``method`` in their manifest. Each is imported on first use."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from flared.config.documents import suggest
from flared.domain.errors import ConfigError

Entry = TypeVar("Entry")


class Method(NamedTuple):
    """Names for ``pkgutil.resolve_name``.

    Attributes:
        manifest: A subclass of ``Manifest``.
        model: Called with the manifest, the ``ModelFolder`` and a ``ModelContext``.
    """

    manifest: str
    model: str


METHODS = {
    "classifier": Method(
        "flared.models.manifest:ClassifierManifest", "flared.models.classifier:Classifier"
    ),
    "cnn": Method("flared.models.cnn.manifest:CnnManifest", "flared.models.cnn.model:Cnn"),
    "consensus": Method(
        "flared.models.manifest:ConsensusManifest", "flared.models.consensus.model:Consensus"
    ),
    "llm": Method(
        "flared.models.llm.manifest:LlmManifest", "flared.models.llm.assembly:from_folder"
    ),
}


def by_method(table: Mapping[str, Entry], document: Mapping[str, Any], origin: object) -> Entry:
    """The entry for a manifest's or a recipe's ``method``."""
    method = str(document.get("method", "classifier")).lower()
    if method not in table:
        raise ConfigError(f"{origin}: method: {method!r}: {suggest(method, list(table))}")
    return table[method]
