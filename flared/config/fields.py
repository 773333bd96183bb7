"""Field types that settings, recipes and manifests share."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator
from pydantic_settings import NoDecode

from flared.domain.targets import FlareClass, Window
from flared.domain.times import format_duration, format_time, parse_interval, parse_time


class Section(BaseModel):
    """A group of keys that refuses unknown ones."""

    model_config = ConfigDict(extra="forbid", frozen=True)


def written(default: object) -> Any:
    """A field's default, spelt as it would be in the file."""
    return Field(default, validate_default=True)


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        host, _, port = text.strip().rpartition(":")
        if not host or not port.isdecimal() or int(port) > 65535:
            raise ValueError("write an address as host:port, such as 127.0.0.1:9470")
        return cls(host.strip("[]"), int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _from_text(parse: Callable[[str], Any]) -> PlainValidator:
    return PlainValidator(lambda value: parse("" if isinstance(value, list | dict) else str(value)))


def _check_url(url: str) -> str:
    # The parser's own errors quote the address, which may hold a secret.
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    raise ValueError("write a full address that starts with http:// or https://")


Interval = Annotated[int, _from_text(parse_interval), PlainSerializer(format_duration)]
Time = Annotated[int, _from_text(parse_time), PlainSerializer(format_time)]
ClassName = Annotated[FlareClass, _from_text(FlareClass.parse), PlainSerializer(str)]
WindowName = Annotated[Window, _from_text(Window.parse), PlainSerializer(str)]
# Without NoDecode, a variable that holds a tuple is read as JSON.
ListenAddress = Annotated[Address, NoDecode, _from_text(Address.parse), PlainSerializer(str)]
Url = Annotated[str, AfterValidator(_check_url)]
