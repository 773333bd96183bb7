"""A trained model is a folder: a manifest, ONNX graphs and plain arrays. It holds no code."""

import hashlib
import io
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

import numpy as np
from ruamel.yaml import YAML

from flared.config.documents import read_yaml, validate
from flared.domain.errors import ModelError
from flared.domain.forecasts import ModelCard
from flared.models.manifest import Manifest
from flared.models.methods import METHODS, by_method
from flared.plugin.steps import Arrays

MANIFEST = "manifest.yaml"
ARRAYS = "arrays.npz"

_NAMED = (MANIFEST, ARRAYS, "adapter_config.json")
_WEIGHTS = (".onnx", ".safetensors")


@dataclass(frozen=True)
class ModelFolder:
    """A folder's contents, held in memory, so that later changes on disk cannot affect it."""

    manifest: Manifest
    graphs: Mapping[str, bytes]
    arrays: Arrays

    @classmethod
    def read(cls, folder: Path) -> Self:
        document = read_yaml(_inside(folder, MANIFEST))
        schema = resolve_name(by_method(METHODS, document, folder / MANIFEST).manifest)
        manifest: Manifest = validate(schema, document, folder / MANIFEST)
        try:
            graphs = {name: _inside(folder, name).read_bytes() for name in manifest.files()}
            arrays = {}
            if (folder / ARRAYS).exists():
                with np.load(_inside(folder, ARRAYS), allow_pickle=False) as archive:
                    arrays = dict(archive)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise ModelError(f"cannot read the model in {folder}: {error}") from error
        return cls(manifest, graphs, arrays)

    @property
    def card(self) -> ModelCard:
        """Its version is a digest of everything in the folder."""
        digest = hashlib.sha256(self.manifest.model_dump_json(exclude_defaults=True).encode())
        for _, graph in sorted(self.graphs.items()):
            digest.update(graph)
        for name in sorted(self.arrays):
            digest.update(self.arrays[name].tobytes())
        return self.manifest.card(digest.hexdigest()[:12])

    def write(self, folder: Path) -> None:
        """Create or replace a model folder. A daemon that watches it never sees half of one."""
        check_replaceable(folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            staged = Path(scratch) / "new"
            staged.mkdir()
            for name, content in self._files().items():
                (staged / name).write_bytes(content)
            if folder.exists():
                shutil.move(folder, Path(scratch) / "old")
            staged.rename(folder)

    def _files(self) -> dict[str, bytes]:
        manifest, arrays = io.BytesIO(), io.BytesIO()
        writer = YAML(typ="safe", pure=True)
        writer.representer.sort_base_mapping_type_on_output = False
        writer.dump(self.manifest.model_dump(mode="json", exclude_none=True), manifest)
        np.savez_compressed(arrays, allow_pickle=False, **self.arrays)
        return {MANIFEST: manifest.getvalue(), ARRAYS: arrays.getvalue(), **self.graphs}


def check_replaceable(folder: Path) -> None:
    """Refuse to overwrite anything but a model folder with nothing else in it."""
    if folder.exists() and not (
        folder.is_dir()
        and all(it.name in _NAMED or it.suffix in _WEIGHTS for it in folder.iterdir())
    ):
        raise ModelError(f"{folder} holds more than a model; choose another output folder")


def _inside(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.resolve().is_relative_to(folder.resolve()):
        raise ModelError(f"{path} leads outside its model folder; put the file itself there")
    return path
