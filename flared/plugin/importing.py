"""Importing a drop-in. This runs only in workers."""

import pkgutil
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from typing import Any, get_args

from flared.domain.errors import ConfigError
from flared.plugin.hooks import API_VERSION, Factory
from flared.plugin.registry import Kind, Registry
from flared.plugin.shelf import Build, Version, check_unchanged


class WorkerRegistry(Registry):
    """The built-ins and one plugin. Another plugin is imported when its step is asked for."""

    loaded: list[Version]
    _spare: tuple[Version, ...]

    @classmethod
    def of(cls, build: Build) -> "WorkerRegistry":
        registry = cls.built_in()
        registry.loaded, registry._spare = [], build.steps
        registry._load(build.plugin)
        return registry

    def factory(self, kind: Kind, name: str) -> Factory:
        for version in self._spare:
            if version.has(kind, name) and version not in self.loaded:
                self._load(version)
        return super().factory(kind, name)

    def offers(self) -> dict[Kind, list[str]]:
        """What the plugin has registered."""
        own = Registry.built_in()
        found = {it: self.added(it)[len(own.added(it)) :] for it in get_args(Kind)}
        if not any(found.values()):
            raise ConfigError(
                "it registers nothing: add a register_models function, marked @hookimpl, "
                "or start its name with _ if it is no plugin"
            )
        return {kind: names for kind, names in found.items() if names}

    def _load(self, version: Version) -> None:
        check_unchanged(version)
        self.loaded.append(version)
        if version.form == "folder":
            return
        plugin = _imported(version)
        if (wanted := getattr(plugin, "FLARED_API", API_VERSION)) != API_VERSION:
            raise ConfigError(
                f"it was written for version {wanted!r} of the plugin API, and this flared has "
                f"version {API_VERSION}; upgrade whichever is older"
            )
        self.add(plugin)


def _imported(version: Version) -> Any:
    if version.form == "installed":
        return pkgutil.resolve_name(version.origin.entry_point)
    source = version.path / "__init__.py" if version.form == "package" else version.path
    # Its own name lets it import itself and unpickle its classes, but must hide no other module.
    name = version.origin.name
    if not name.isidentifier() or name in sys.modules or find_spec(name):
        name = f"flared_plugin_{version.digest}"
    spec = spec_from_file_location(name, source)
    assert spec
    assert spec.loader
    sys.modules[name] = module = module_from_spec(spec)
    if version.form == "file":
        # So that it finds data that lie beside it.
        module.__file__ = str(version.origin.path)
    spec.loader.exec_module(module)
    return module
