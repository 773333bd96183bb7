"""Every setting and its default. The environment overrides the file: ``FLARED_HTTP__LISTEN``."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ByteSize, ConfigDict, Field
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from flared.config.alerts import AlertSettings
from flared.config.fields import ClassName, Interval, ListenAddress, Section, WindowName, written
from flared.config.sources import SourceSettings
from flared.domain.targets import Targets
from flared.domain.times import DAY

Device = Literal["auto", "cpu", "cuda"]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]

BUILT_IN_OFFICIAL = "consensus"
# They need images, and have shown no skill. Each runs once it has a section under ``models``.
OFF_BY_DEFAULT = ("cnn-los", "jw-flare", "jw-flare-smol")


class HttpSettings(Section):
    listen: ListenAddress = written("127.0.0.1:9470")


class ForecastSettings(Section):
    every: Interval = written("12m")
    official: str = BUILT_IN_OFFICIAL
    classes: Annotated[list[ClassName], Field(min_length=1)] = written(["C1", "M1", "M5", "X1"])
    windows: Annotated[list[WindowName], Field(min_length=1)] = written(
        ["0h-24h", "24h-48h", "48h-72h"]
    )

    @property
    def targets(self) -> Targets:
        return Targets.of(self.classes, self.windows)


def _check_memory(size: int) -> int:
    if size < 200e6:
        raise ValueError("use 200MB or more, with a unit: Python and pandas take over half of that")
    return size


class ModelSettings(Section):
    """One model's switch, and a drop-in's limits. Any other key is an option for the model."""

    model_config = ConfigDict(extra="allow")

    enabled: bool = True
    deadline: Interval = written("30s")
    memory: Annotated[ByteSize, AfterValidator(_check_memory)] = written("2GB")

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}


def _check_retention(seconds: int) -> int:
    if seconds < 30 * DAY:
        raise ValueError("use 30d or more, or null to keep everything")
    return seconds


# Anything shorter is likelier a slip, such as 6m for six months, and deletion cannot be undone.
Retention = Annotated[Interval, AfterValidator(_check_retention)]


class RetentionSettings(Section):
    """How long each kind of record is kept. None is for good."""

    observations: Retention | None = None
    forecasts: Retention | None = None
    alerts: Retention | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FLARED_", env_nested_delimiter="__", extra="forbid", frozen=True
    )

    state_dir: Folder
    plugin_dirs: list[Folder] = []
    http: HttpSettings = HttpSettings()
    device: Device = "auto"
    sources: SourceSettings = SourceSettings()
    forecast: ForecastSettings = ForecastSettings()
    models: dict[str, ModelSettings] = {}
    alerts: AlertSettings = AlertSettings()
    retention: RetentionSettings = RetentionSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings
