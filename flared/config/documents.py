"""Reading YAML documents, with errors that name the key, the value and the remedy."""

import difflib
import reprlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from flared.domain.errors import ConfigError
from flared.domain.nesting import MAX_DEPTH, check_nesting

MAX_BYTES = 256 * 1024
# Keys and values, with every alias written out.
MAX_PARTS = 200_000

Document = TypeVar("Document", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a file. An empty file is an empty mapping, and a repeated key an error."""
    parser = YAML(typ="safe", pure=True)
    parser.max_depth = MAX_DEPTH
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigError(f"{path} is larger than the limit of {MAX_BYTES // 1024} kB")
        root = parser.compose(content)
        check_nesting(root, _inside, MAX_PARTS)
        document = root and parser.constructor.construct_document(root)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from error
    except MarkedYAMLError as error:
        # The parser's own message quotes the line, which may hold a secret.
        problem = str(error.problem).partition(" with value ")[0]
        problem += "; indent with spaces, not tabs" if "'\\t'" in problem else ""
        raise ConfigError(f"{path}, line {error.problem_mark.line + 1}: {problem}") from None
    except YAMLError as error:
        raise ConfigError(f"{path} is not valid YAML in UTF-8: {error}") from error
    except (ValueError, TypeError) as error:
        raise ConfigError(f"{path}: {error}") from error
    if not isinstance(document, dict | None):
        raise ConfigError(f"{path} must hold lines of the form 'key: value'")
    return _with_lower_keys(document or {}, path)


def validate(
    schema: type[Document],
    values: Mapping[str, Any],
    origin: object,
    *,
    secret: Callable[[str], bool] = lambda key: False,
) -> Document:
    """Check values against a schema, whose keys and fixed words may be written in any case.

    Errors leave out the values of keys that are ``secret``.
    """
    try:
        return schema(**_respelt(schema, values, origin))
    except ValidationError as error:
        problems = [_describe(schema, problem, secret) for problem in error.errors()]
        raise ConfigError("\n  ".join([f"{origin} is not valid:", *problems])) from None


def suggest(name: str, choices: list[str]) -> str:
    """The remedy for a name that is not one of the choices."""
    close = difflib.get_close_matches(name.lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices) or 'none'}"


def _inside(node: Node | None) -> Iterable[Node]:
    if isinstance(node, MappingNode):
        return (it for pair in node.value for it in pair)
    return node.value if isinstance(node, SequenceNode) else ()


def _respelt(kind: Any, value: Any, origin: object) -> Any:
    """With the keys and the fixed words that a type knows put in lower case."""
    container, parts = get_origin(kind), get_args(kind)
    if (fields := getattr(kind, "model_fields", None)) and isinstance(value, Mapping):
        return {
            key: _respelt(fields[key].annotation, it, origin) if key in fields else it
            for key, it in _with_lower_keys(value, origin, fields.__contains__).items()
        }
    if container is Literal:
        return value.lower() if isinstance(value, str) and value.lower() in parts else value
    if container is dict and isinstance(value, dict):
        return {key: _respelt(parts[1], it, origin) for key, it in value.items()}
    if container in (list, tuple) and isinstance(value, list):
        return [_respelt(parts[0], it, origin) for it in value]
    if container in (Annotated, Union, UnionType):
        for part in parts:
            value = _respelt(part, value, origin)
    return value


def _with_lower_keys(
    values: Mapping[Any, Any], origin: object, is_known: Callable[[str], bool] = lambda key: True
) -> dict[str, Any]:
    respelt = {}
    for key, value in values.items():
        name = str(key).lower() if is_known(str(key).lower()) else key
        if name in respelt:
            raise ConfigError(f'{origin}: found duplicate key "{name}", in another case')
        respelt[name] = value
    return respelt


def _describe(schema: type[BaseModel], problem: ErrorDetails, secret: Callable[[str], bool]) -> str:
    location = problem["loc"]
    key = ".".join(map(str, location))
    if problem["type"] == "missing":
        return f"{key}: this key is required; add it"
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key; {suggest(str(location[-1]), _keys_at(schema, location[:-1]))}"
    remedy = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "model_type":
        remedy = f"give it keys: {', '.join(_keys_at(schema, location))}"
    if problem["type"] in ("list_type", "tuple_type"):
        remedy = "write a list, in [brackets] or with a dash before each entry"
    if secret(key) or isinstance(problem["input"], dict):
        return f"{key}: {remedy}" if key else remedy
    return f"{key}: {reprlib.repr(problem['input'])}: {remedy}"


def _keys_at(schema: Any, location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        if field := getattr(schema, "model_fields", {}).get(part):
            schema = field.annotation
        else:
            schema = next((it for it in get_args(schema) if hasattr(it, "model_fields")), None)
    return list(getattr(schema, "model_fields", ()))
