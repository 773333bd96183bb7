"""The paper's chain-of-thought set: a teacher model reasons from four parameters alone."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from flared.domain.errors import ModelError
from flared.domain.magnetograms import Frames
from flared.domain.progress import Progress
from flared.domain.targets import FlareClass
from flared.models.llm import parameters
from flared.models.llm.client import Client
from flared.models.llm.options import Server
from flared.models.llm.prompts import STEP_BY_STEP
from flared.models.llm.samples import Inputs, Sample
from flared.train.llm.dataset import Dataset

REASONING = "reasoning.jsonl"

# The paper's teacher.
_USUAL_TEACHER = "deepseek-ai/DeepSeek-R1"
_SECONDS = 900
_MAX_TOKENS = 8192

_INSTRUCTION = (
    "Each line describes a line-of-sight magnetogram of one solar active region, oldest first. "
    "Fields are in grey levels, of which 128 make 200 G, and lengths are in pixels.\n"
)
_QUESTION = (
    "Reason about what these values and their changes say of the energy stored and of its release. "
    "Will the region give a flare of class {} or above within 24 hours?\n"
    "A: Flare\nB: None\nEnd with a line that holds only the letter."
)


def write_reasoning(
    dataset: Dataset, teacher: Server, count: int, folder: Path, progress: Progress
) -> int:
    """For the first ``count`` distinct lessons, each asked once however often this is run.

    The teacher is not told the outcome, which stands beside its answer. Returns how many agree.
    """
    name = Client(teacher, _SECONDS).name_for(_USUAL_TEACHER)
    questions = list(_questions(dataset, count))
    (kept := folder / "reasoning").mkdir(exist_ok=True)
    records, advance = [], progress("Asking the teacher", len(questions))
    for query, outcome in questions:
        path = kept / f"{hashlib.sha256(f'{name} {query}'.encode()).hexdigest()[:20]}.txt"
        if not path.exists():
            path.with_suffix(".new").write_text(_taught(teacher, name, query), "utf-8", "replace")
            path.with_suffix(".new").replace(path)
        records.append(_record(query, path.read_text("utf-8"), name, outcome))
        advance(1)
    (folder / REASONING).write_text("".join(f"{json.dumps(it)}\n" for it in records), "utf-8")
    return sum(it["agrees"] for it in records)


def _questions(dataset: Dataset, count: int) -> Iterator[tuple[str, str]]:
    flare, none = STEP_BY_STEP.answers
    for lesson in list(dict.fromkeys(dataset.lessons))[:count]:
        frames = dataset.training.images.sequence(lesson.row, dataset.inputs.need)
        yield _query(frames, dataset.inputs, lesson.flare_class), flare if lesson.flared else none


def _query(frames: Frames, inputs: Inputs, flare_class: FlareClass) -> str:
    lines = [_described(inputs.picture(it)) if it else STEP_BY_STEP.missing for it in frames]
    return _INSTRUCTION + "".join(lines) + _QUESTION.format(flare_class)


def _described(picture: parameters.Grey) -> str:
    return (
        f"Mean gradient: {parameters.mean_gradient(picture):.1f}. "
        f"Unsigned flux: {parameters.unsigned_flux(picture)}. "
        f"Neutral line length: {parameters.neutral_line_length(picture)}, "
        f"in {parameters.neutral_line_fragments(picture)} fragments.\n"
    )


def _taught(teacher: Server, name: str, query: str) -> str:
    completion = Client(teacher, _SECONDS).complete(name, Sample(query), max_tokens=_MAX_TOKENS)
    said = completion.choices[0].message
    parts = [it.strip() for it in (said.reasoning or said.reasoning_content, said.content) if it]
    if not any(parts):
        raise ModelError("the teacher's answer is empty")
    return "\n".join(parts)


def _record(query: str, response: str, teacher: str, outcome: str) -> dict[str, Any]:
    last = response.strip().rpartition("\n")[2].strip(" *.")
    return {
        "query": query,
        "response": response,
        "history": [],
        "images": [],
        "label": "model-labelled",
        "teacher": teacher,
        "outcome": outcome,
        "agrees": last.partition(":")[0] == outcome,
    }
