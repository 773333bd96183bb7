"""A model behind an OpenAI-compatible endpoint."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flared.domain.errors import ModelError
from flared.models.llm.client import Client, Reply, Token
from flared.models.llm.options import Server
from flared.models.llm.prompts import EXPLANATION_TOKENS
from flared.models.llm.samples import Sample

# OpenAI and vLLM list at most 20. Some servers scale them by the temperature, which 1 undoes.
_ONE_TOKEN = {"max_tokens": 1, "temperature": 1, "logprobs": True, "top_logprobs": 20}
_LEAST = 1e-30


@dataclass(frozen=True)
class Endpoint:
    """``name`` is what servers usually call the model. If it is ``required``, no other will do."""

    server: Server
    name: str
    required: bool
    answers: tuple[str, str]
    deadline: int

    def log_odds(self, samples: Sequence[Sample]) -> list[float]:
        return [_log_odds(it, self.answers) for it in self._replies(samples, _ONE_TOKEN)]

    def write(self, sample: Sample) -> str:
        [reply] = self._replies([sample], {"max_tokens": EXPLANATION_TOKENS, "temperature": 0})
        return reply.message.content or ""

    def close(self) -> None:
        pass

    def _replies(self, samples: Sequence[Sample], settings: dict[str, int]) -> list[Reply]:
        """One after another, so that the server's own cache holds the prefix that they share."""
        client = Client(self.server, self.deadline)
        stranger = ModelError(
            f"the endpoint does not serve this adapter as {self.name}. Have it do so, or name "
            "another model with served_as, which goes without the adapter's calibration"
        )
        # Some servers answer to any name, with the one model that they have.
        if self.required and self.name not in client.served():
            raise stranger
        name = self.name if self.required else client.name_for(self.name)
        completions = [client.complete(name, it, **settings) for it in samples]
        if self.required and any(it.model != name for it in completions):
            raise stranger
        return [it.choices[0] for it in completions]


def _log_odds(reply: Reply, answers: tuple[str, str]) -> float:
    """If only one answer is listed, it must lead, and the other gets the most that it can have."""
    if not (reply.logprobs and reply.logprobs.content):
        raise ModelError("the endpoint gave no log-probabilities, and so no probability")
    listed = _listed(reply.logprobs.content[0])
    flare, none = (
        [share for token, share in listed if token.strip() == answer] for answer in answers
    )
    leader = max(listed, key=lambda it: it[1])[0].strip()
    if not (flare and none) and leader not in answers:
        raise ModelError(f"the endpoint answered neither {' nor '.join(answers)}")
    shares = [share for _, share in listed]
    unlisted = [min(*shares, 1 - sum(shares))]
    return math.log(max(sum(flare or unlisted), _LEAST) / max(sum(none or unlisted), _LEAST))


def _listed(first: Token) -> list[tuple[str, float]]:
    if not first.top_logprobs:
        raise ModelError("the endpoint gave no log-probabilities for the other answers")
    return [(it.token, math.exp(it.logprob)) for it in first.top_logprobs]
