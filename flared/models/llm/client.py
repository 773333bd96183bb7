"""Requests to an OpenAI-compatible server. No error quotes its address or key."""

import base64
import json
import time
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from flared.domain.errors import ModelError
from flared.models.llm.options import Server
from flared.models.llm.samples import Sample
from flared.sources.download import download
from flared.sources.errors import FeedError, NoAnswerError

_CHAT = "/chat/completions"
_MAX_NAMES_SHOWN = 200
_REMEDIES = {
    "HTTP 400": "it must allow log-probabilities, and an image for each frame in one prompt",
    "HTTP 401": "check api_key",
    "HTTP 403": "check api_key",
    "HTTP 404": "check served_as, and that the address ends as /v1 does",
}


class Token(BaseModel):
    token: str
    logprob: Annotated[float, Field(le=1e-3)]
    top_logprobs: list["Token"] | None = None


class _Tokens(BaseModel):
    content: list[Token] | None = None


class Message(BaseModel):
    """Servers of reasoning models differ in what they call the reasoning."""

    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class Reply(BaseModel):
    message: Message = Message()
    logprobs: _Tokens | None = None


class Completion(BaseModel):
    model: str | None = None
    choices: list[Reply] = Field(min_length=1)


class _Named(BaseModel):
    id: str


class _Listing(BaseModel):
    data: list[_Named]


_Answer = TypeVar("_Answer", bound=BaseModel)


class RefusedError(ModelError):
    """The server answered, with an error or with something else than was asked for."""


class Client:
    """All its requests together must end within ``seconds`` of its making."""

    def __init__(self, server: Server, seconds: float) -> None:
        assert server.endpoint
        self._server = server
        self._address = urlsplit(server.endpoint)
        self._seconds, self._ends_at = seconds, time.monotonic() + seconds

    def served(self) -> list[str]:
        """The names of its models. Not every server lists them."""
        try:
            return [it.id for it in self._request("/models", _Listing).data]
        except RefusedError:
            return []

    def name_for(self, usual: str) -> str:
        """``served_as``, else the server's only model, else the usual name."""
        if self._server.served_as:
            return self._server.served_as
        names = self.served() or [usual]
        if len(names) > 1 and usual not in names:
            shown = ", ".join(names)[:_MAX_NAMES_SHOWN]
            raise ModelError(f"the endpoint serves {shown}; choose one with served_as")
        return usual if usual in names else names[0]

    def complete(self, model: str, sample: Sample, **settings: Any) -> Completion:
        urls = [f"data:image/png;base64,{base64.b64encode(it).decode()}" for it in sample.images]
        chat = sample.chat([{"type": "image_url", "image_url": {"url": it}} for it in urls])
        return self._request(_CHAT, Completion, {"model": model, "messages": chat, **settings})

    def _request(self, path: str, schema: type[_Answer], document: object = None) -> _Answer:
        root = self._address.path.rstrip("/").removesuffix(_CHAT) or "/v1"
        url = self._address._replace(path=root + path).geturl()
        key = self._server.api_key
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        try:
            left = max(self._ends_at - time.monotonic(), 1e-3)
            return schema.model_validate(json.loads(download(url, left, headers, document).body))
        except NoAnswerError as error:
            if time.monotonic() >= self._ends_at:
                raise ModelError(f"the endpoint did not answer within {self._seconds:g}s") from None
            raise ModelError(f"the endpoint cannot be reached: {error}") from None
        except FeedError as error:
            remedy = f"; {_REMEDIES[str(error)]}" if str(error) in _REMEDIES else ""
            raise RefusedError(f"the endpoint failed: {error}{remedy}") from None
        except (ValidationError, ValueError, RecursionError):
            raise RefusedError("the endpoint's answer is not a chat completion") from None
