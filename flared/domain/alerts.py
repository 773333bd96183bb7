"""What flared tells people, and what it remembers of each flare and warning in order to do so."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from flared.domain.forecasts import Scope
from flared.domain.targets import ALERT_TARGETS, FlareClass
from flared.domain.times import DAY, HOUR, format_time

Kind = Literal["forecast", "observed"]
AlertState = Literal["firing", "updated", "resolved"]

KINDS: tuple[Kind, ...] = ("forecast", "observed")
LEVELS = ALERT_TARGETS.classes
SEVERITIES = dict(zip(LEVELS, ("info", "warning", "critical"), strict=True))

# How long a statement of each kind can pass as current.
LIFETIMES: Mapping[Kind, int] = {"forecast": DAY, "observed": HOUR}


@dataclass(frozen=True)
class Alert:
    """One message.

    Attributes:
        id: The same on every retry, and from any daemon that saw the same thing happen.
        subject: Names the flare, the region or the disk, and never changes within an episode.
        time: Of the crossing, peak or end of a flare, or of a forecast.
        text: The summary without its marks.
        late: flared learnt of it well after it happened.
        expired: It was overtaken while it waited for delivery.
    """

    id: str
    episode: str
    subject: str
    kind: Kind
    state: AlertState
    level: FlareClass
    time: int
    text: str
    evidence: Mapping[str, Any] = field(default_factory=dict)
    test: bool = False
    simulated: bool = False
    late: bool = False
    expired: bool = False

    @property
    def severity(self) -> str:
        return SEVERITIES[self.level]

    @property
    def marks(self) -> dict[str, bool]:
        return {it: getattr(self, it) for it in ("test", "simulated", "late", "expired")}

    @property
    def summary(self) -> str:
        return "".join(f"[{mark.upper()}] " for mark, on in self.marks.items() if on) + self.text

    def as_json(self) -> dict[str, Any]:
        """The object that a webhook gets."""
        return {
            "id": self.id,
            "episode": self.episode,
            "kind": self.kind,
            "state": self.state,
            "class": str(self.level),
            "severity": self.severity,
            "time": format_time(self.time),
            "subject": self.subject,
            "summary": self.summary,
            **self.marks,
            "evidence": dict(self.evidence),
        }


@dataclass(frozen=True)
class WarningEpisode:
    """A forecast warning for the disk or one region.

    Attributes:
        title: What a forecaster would call the region now.
        names: The HARP and NOAA numbers by which the region is recognised.
        raised: The levels in force, ascending, each with the time at which it was raised.
        fired: Every level that it has had.
        basis: That of the last forecast which was over a threshold.
        longitude: Carried forward to ``checked_at``.
        unconfirmed: For how many seconds no forecast has been fit to judge it.
        explained: Whether people have been told of that.
    """

    kind: ClassVar[Kind] = "forecast"

    id: str
    subject: str
    scope: Scope
    title: str
    names: frozenset[str]
    basis: str
    checked_at: int
    raised: tuple[tuple[FlareClass, int], ...] = ()
    fired: frozenset[FlareClass] = frozenset()
    longitude: float | None = None
    unconfirmed: int = 0
    explained: bool = False

    @property
    def levels(self) -> tuple[FlareClass, ...]:
        return tuple(level for level, _ in self.raised)


@dataclass(frozen=True)
class FlareEpisode:
    """What has been said of one flare.

    Attributes:
        peak: The time of the highest flux so far, by which the flare is recognised.
        level: The highest level announced.
        announced_peak: The class that was last given as its peak.
        explained: Whether people have been told that the flux has stopped arriving.
    """

    kind: ClassVar[Kind] = "observed"

    id: str
    subject: str
    start: int
    peak: int
    level: FlareClass | None = None
    announced_peak: FlareClass | None = None
    ended: bool = False
    explained: bool = False

    @property
    def levels(self) -> tuple[FlareClass, ...]:
        return tuple(it for it in LEVELS if self.level and it <= self.level and not self.ended)


Episode = WarningEpisode | FlareEpisode


def alert_about(
    episode: Episode,
    event: str,
    state: AlertState,
    level: FlareClass,
    time: int,
    text: str,
    evidence: Mapping[str, Any],
) -> Alert:
    """``event`` says what happened, in words that happen only once in an episode."""
    # A model's own words must not start a line in a log.
    line = "".join(it if it.isprintable() else " " for it in text)
    names = (f"{episode.id}-{event}", episode.id, episode.subject)
    return Alert(*names, episode.kind, state, level, time, line, evidence)


def time_in_id(time: int) -> str:
    return format_time(time).replace("-", "").replace(":", "")
