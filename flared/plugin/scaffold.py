"""Writing a first plugin, which works as it is."""

from pathlib import Path
from string import Template

from flared.domain.errors import ConfigError
from flared.plugin.hooks import API_VERSION
from flared.plugin.registry import Kind, Registry, check_name

_TEMPLATES = Path(__file__).parent / "templates"


def write_plugin(name: str, kind: Kind, folder: Path) -> Path:
    check_name(name, kind)
    if name in Registry.built_in().names(kind):
        raise ConfigError(f"{name!r} is already among the {kind}; choose another name")
    path = folder / f"{name}.py"
    template = Template((_TEMPLATES / f"{kind}.py.in").read_text("utf-8"))
    try:
        # Whatever the umask, since what everyone can write is refused.
        folder.mkdir(0o755, parents=True, exist_ok=True)
        path.touch(0o644, exist_ok=False)
        path.write_text(template.substitute(name=name, api=API_VERSION), "utf-8")
    except OSError as error:
        raise ConfigError(
            f"cannot write {path}: {error.strerror}; choose another name or folder"
        ) from error
    return path
