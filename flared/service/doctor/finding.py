"""What a check says."""

from dataclasses import dataclass
from typing import Literal

from flared.service.logs import printable


@dataclass(frozen=True)
class Finding:
    """A ``warning`` deserves a look, and a ``problem`` costs forecasts or alerts."""

    level: Literal["ok", "warning", "problem"]
    text: str
    remedy: str = ""

    def shown(self, topic: str) -> str:
        line = f"{self.level:<8} {topic:<14} {printable(self.text)}"
        return f"{line}\n{'':<23} -> {self.remedy}" if self.remedy else line
