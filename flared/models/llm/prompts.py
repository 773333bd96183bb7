"""The words around the pictures."""

from string import Template
from typing import Annotated

from pydantic import AfterValidator, Field

from flared.config.fields import Section

# In the paper's sample format, this stands where a picture goes.
IMAGE = "<image>"


def _wording(*names: str) -> AfterValidator:
    def check(text: str) -> str:
        template = Template(text)
        if IMAGE in text:
            raise ValueError(f"leave out {IMAGE}; flared places the pictures")
        if not template.is_valid() or set(template.get_identifiers()) - set(names):
            known = "".join(f"${it} or " for it in names)
            raise ValueError(f"a dollar sign can only be {known}$$")
        return text

    return AfterValidator(check)


def _distinct(answers: tuple[str, str]) -> tuple[str, str]:
    if answers[0] == answers[1]:
        raise ValueError("the two answers must differ")
    return answers


_Word = Annotated[str, Field(pattern=r"^\w+$")]


class Prompt(Section):
    """The question comes last, so that all classes share everything before it.

    Attributes:
        parameters: Follows each picture.
        missing: Stands for a missing frame.
        answers: For a flare, and for none. Each must be one token.
    """

    instruction: Annotated[str, _wording()]
    parameters: Annotated[str, _wording("length", "flux")]
    missing: Annotated[str, _wording()]
    question: Annotated[str, _wording("level")]
    answers: Annotated[tuple[_Word, _Word], AfterValidator(_distinct)]


_SETTING = (
    "You are shown line-of-sight magnetograms of one solar active region, oldest first. "
    "White is positive field, black is negative, and grey is none."
)

STEP_BY_STEP = Prompt(
    instruction=(
        f"{_SETTING} Judge it in four steps.\n"
        "Step 1: Find the areas of strong field, and note their size.\n"
        "Step 2: Find where opposite polarities meet, and how long and steep those lines are.\n"
        "Step 3: Note whether flux emerges, cancels or grows more tangled.\n"
        "Step 4: Weigh how often such regions flare.\n"
    ),
    parameters="Neutral line length: $length. Unsigned flux: $flux.\n",
    missing="(A frame is missing here.)\n",
    question=(
        "Will it give a flare of class $level or above within 24 hours?\n"
        "A: Flare\nB: None\nAnswer with the letter."
    ),
    answers=("A", "B"),
)

PLAIN = STEP_BY_STEP.model_copy(
    update={
        "instruction": f"{_SETTING}\n",
        "question": "Will it give a flare of class $level or above within 24 hours?",
        "answers": ("Yes", "No"),
    }
)

EXPLANATION = (
    "In two or three sentences, say what in this region's magnetic field makes a flare within "
    "24 hours more or less likely."
)
EXPLANATION_TOKENS = 120
