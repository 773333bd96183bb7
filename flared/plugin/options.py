"""The base of recipe parts whose options are checked."""

from typing import Any

from pydantic import ValidationError

from flared.config.fields import Section


class Options(Section):
    """Refuses a wrong option as a function refuses a wrong argument, so that recipes explain it."""

    def __init__(self, **options: Any) -> None:
        try:
            super().__init__(**options)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, it['loc']))}: {it['msg']}" for it in error.errors()]
            known = ", ".join(type(self).model_fields) or "none"
            raise TypeError(f"{'; '.join(faults)} (its options: {known})") from error
