"""A plugin's failure as plain text, which can leave a worker without any of the plugin's code."""

import traceback
from pathlib import Path
from typing import Self

from flared.domain.errors import ConfigError, FlaredError, ModelError

_MAX_LENGTH = 600


class UnknownNameError(ConfigError):
    """Nothing of the wanted kind is registered under a name."""


class PluginError(ModelError):
    """A plugin raised, hung, crashed or was refused.

    Attributes:
        lineage: The names of the class that it raised and of that class's bases.
        trace: The traceback, if it raised.
    """

    lineage: tuple[str, ...] = ()
    trace = ""

    @classmethod
    def of(cls, error: BaseException, code: str) -> Self:
        """Name the last line that ran in a file whose path starts with ``code``."""
        text = str(error) if isinstance(error, FlaredError) else f"{type(error).__name__}: {error}"
        frames = [
            it for it in traceback.extract_tb(error.__traceback__) if it.filename.startswith(code)
        ]
        place = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
        failure = cls(" ".join(text.split())[:_MAX_LENGTH].removesuffix(":") + place)
        failure.lineage = tuple(it.__name__ for it in type(error).__mro__)
        failure.trace = "".join(traceback.format_exception(error))
        return failure

    def was(self, kind: type[BaseException]) -> bool:
        return kind.__name__ in self.lineage
