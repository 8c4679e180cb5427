"""SDL's mouse and finger events as one clean stream of contacts, whatever the screen's quirks."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

import pygame

Point = tuple[float, float]
Phase = Literal["down", "move", "up", "cancel"]

TRAVEL = 10
"""A contact that strays less than this many pixels is a tap."""

_ECHO_SECONDS = 0.3
_ECHO_REACH = 24
"""One touch can arrive as a finger and again as the mouse, this soon and this many pixels away, without saying so."""
_PAIR_SECONDS = 0.08
"""A finger cannot lift and land again this fast, so a screen that says it did is reporting a drag."""
_JUMP = 60
"""The most pixels that a contact moves between two events, and that a palm slides as it settles."""
_RESTING, _STILL = 1 / 2, 1 / 3
"""An older and a newer contact are not writing if they go less than this share of the other's way."""
_SILENT_SECONDS = 1.5
_FORGOTTEN_SECONDS = 30
_MOUSE, _FINGER = "mouse", "touch"
_PHASES: dict[int, Phase] = {
    pygame.FINGERDOWN: "down", pygame.FINGERMOTION: "move", pygame.FINGERUP: "up",
    pygame.MOUSEBUTTONDOWN: "down", pygame.MOUSEMOTION: "move", pygame.MOUSEBUTTONUP: "up",
}  # fmt: skip


@dataclass(frozen=True)
class Gesture:
    """One step of contact `number`. `cancel` takes back a contact that turned out to be a palm.

    On a screen that reports a drag as many taps, a contact moves again after its `up`.
    """

    phase: Phase
    number: int
    at: Point
    device: str = _MOUSE
    tap: bool = False
    alone: bool = True
    """False if another contact was in use when this one began."""
    time: float = 0.0
    pressure: float | None = None


@dataclass(frozen=True)
class _Report:
    """One of SDL's events. `source` is the mouse or one finger."""

    source: Hashable
    at: Point
    time: float
    pressure: float | None

    @property
    def kind(self) -> str:
        return _MOUSE if self.source == _MOUSE else _FINGER


@dataclass(eq=False)
class _Contact:
    number: int
    first: _Report
    last: _Report
    heard: float
    alone: bool
    kinds: set[str]
    """As what it has been reported: a finger, the mouse, or both."""
    state: Literal["doubted", "down", "lifted", "palm"] = "down"
    """A doubted contact may be one more echo, and is passed on only once it proves to be none."""
    guide: str = ""
    """The kind of report whose motion it follows."""
    travelled: bool = False
    rivals: list["_Contact"] = field(default_factory=list)
    """Contacts that began while this one was down, of which it is not yet known who is the palm."""
    rivalled_at: Point = (0, 0)
    reach: float = 0.0
    """The furthest that it has been from where it landed."""
    rivalled_reach: float = 0.0
    """The same from `rivalled_at`."""

    def gesture(self, phase: Phase) -> Gesture:
        report, device = self.first if phase == "down" else self.last, _FINGER if _FINGER in self.kinds else _MOUSE
        return Gesture(
            phase, self.number, report.at, device, not self.travelled, self.alone, report.time, report.pressure
        )

    def is_echoed_by(self, report: _Report) -> bool:
        near = min(math.dist(report.at, own.at) for own in (self.first, self.last)) < _ECHO_REACH
        return near and report.time - self.heard < _ECHO_SECONDS


class Touch:
    """A finger-up can go missing, so a second contact is ink until the first is heard from again.

    Then both are known to be down, and the one that is not writing is a palm.
    """

    def __init__(self) -> None:
        self._held: dict[Hashable, _Contact] = {}
        """The contact of each source that is down. A finger and the mouse that echoes it share one."""
        self._lifted: _Contact | None = None
        self._numbers = count()

    def gestures(self, event: pygame.Event, now: float, surface: Point, window: Point) -> list[Gesture]:
        """Positions are in the pixels of `surface`, which on a HiDPI screen is larger than the `window`."""
        phase = _PHASES.get(event.type)
        if not phase or getattr(event, "button", pygame.BUTTON_LEFT) != pygame.BUTTON_LEFT:
            return []
        if hasattr(event, "finger_id"):
            source, at = (getattr(event, "touch_id", 0), event.finger_id), (event.x * surface[0], event.y * surface[1])
            report = _Report(source, at, now, getattr(event, "pressure", None))
        else:
            at = (event.pos[0] * surface[0] / window[0], event.pos[1] * surface[1] / window[1])
            report = _Report(_MOUSE, at, now, None)
        if phase == "down":
            return list(self._press(report))
        if phase == "move" and report.source == _MOUSE:
            self._join_finger(report)
        if not (contact := self._held.get(report.source)):
            return []
        hovering = not any(getattr(event, "buttons", (1,))) and not getattr(event, "touch", False)
        if hovering and _FINGER not in contact.kinds:  # the button-up went missing
            return list(self._step(contact, "up", contact.last))
        return list(self._step(contact, phase, report))

    def writing(self, now: float) -> bool:
        """Whether a contact is down. One that has long been silent is taken to have lost its finger-up."""
        return any(now - contact.heard < _SILENT_SECONDS and not contact.rivals for contact in self._down())

    def _down(self) -> list[_Contact]:
        return [contact for contact in dict.fromkeys(self._held.values()) if contact.state == "down"]

    def _press(self, report: _Report) -> Iterator[Gesture]:
        if (own := self._held.get(report.source)) and own.state != "lifted":
            reach = _JUMP if report.time - own.heard < _ECHO_SECONDS else TRAVEL
            if math.dist(report.at, own.last.at) < reach:  # the press is repeated
                yield from self._step(own, "move", report)
                return
            self._release(own)
            if own.state == "down":  # its finger-up went missing
                yield own.gesture("up")
        self._held = {
            source: contact
            for source, contact in self._held.items()
            if source != report.source and report.time - contact.heard < _FORGOTTEN_SECONDS
        }
        other_kind = [one for source, one in self._held.items() if (source == _MOUSE) != (report.source == _MOUSE)]
        twin = next((one for one in other_kind if one.state != "lifted" and one.is_echoed_by(report)), None)
        last = self._lifted
        if twin:
            self._hold(twin, report)
            yield from self._confirm(twin)
        elif last and self._continues(last, report):
            self._hold(last, report)
            if math.dist(report.at, last.last.at) >= 1:
                last.state, last.travelled, last.last = "down", True, report
                yield last.gesture("move")
        elif last and last.is_echoed_by(report) and report.kind not in last.kinds:
            self._hold(last, report)
        else:
            yield from self._begin(report)

    def _continues(self, last: _Contact, report: _Report) -> bool:
        soon, near = report.time - last.heard < _PAIR_SECONDS, math.dist(report.at, last.last.at) < _JUMP
        return soon and near and report.kind in last.kinds and not last.guide

    def _begin(self, report: _Report) -> Iterator[Gesture]:
        alone = not any(report.time - other.heard < _ECHO_SECONDS for other in self._down())
        contact = _Contact(next(self._numbers), report, report, report.time, alone, {report.kind}, "doubted")
        self._held[report.source] = contact
        # Some screens follow a touch that came as mouse and as finger with a plain click.
        last = self._lifted
        if not (report.source == _MOUSE and last and _FINGER in last.kinds and last.is_echoed_by(report)):
            yield from self._confirm(contact)

    def _confirm(self, contact: _Contact) -> Iterator[Gesture]:
        if contact.state == "doubted":
            for other in self._down():
                if not other.rivals:
                    other.rivalled_at, other.rivalled_reach = other.last.at, 0.0
                other.rivals.append(contact)
            contact.state = "down"
            yield contact.gesture("down")

    def _join_finger(self, report: _Report) -> None:
        """Some screens report that a finger is down, and then its motion only as the mouse's."""
        for contact in self._down() if _MOUSE not in self._held else ():
            if not contact.guide and math.dist(report.at, contact.last.at) < _JUMP:
                self._hold(contact, report)

    def _hold(self, contact: _Contact, report: _Report) -> None:
        self._held[report.source], contact.heard = contact, report.time
        contact.kinds.add(report.kind)

    def _release(self, contact: _Contact) -> None:
        self._held = {source: other for source, other in self._held.items() if other is not contact}

    def _step(self, contact: _Contact, phase: Phase, report: _Report) -> Iterator[Gesture]:
        contact.heard = max(contact.heard, report.time)
        strayed = math.dist(report.at, contact.first.at) > TRAVEL
        if phase == "up":
            self._release(contact)
        if contact.state == "lifted" and phase == "move" and strayed and not contact.travelled:
            contact.state = "down"  # only the echo has the path
        if contact.state in ("lifted", "palm"):
            return
        # A finger's own reports are finer than the mouse's, so they lead as soon as there are any.
        moved = math.dist(report.at, contact.last.at) >= 1 or contact.guide == report.kind
        if phase == "move" and contact.guide != _FINGER:
            contact.guide = report.kind
        if contact.guide in ("", report.kind):
            contact.last, contact.travelled = report, contact.travelled or strayed
        elif phase == "move":
            return
        if contact.travelled:
            yield from self._confirm(contact)
        yield from self._settle_rivalry(contact, phase)
        contact.reach = max(contact.reach, math.dist(contact.last.at, contact.first.at))
        contact.rivalled_reach = max(contact.rivalled_reach, math.dist(contact.last.at, contact.rivalled_at))
        if contact.state == "down" and phase == "up":
            contact.state, self._lifted = "lifted", contact
            yield contact.gesture("up")
        elif contact.state == "down" and moved:
            yield contact.gesture("move")

    def _settle_rivalry(self, contact: _Contact, phase: Phase) -> Iterator[Gesture]:
        """Two contacts are judged once one has lifted, and the older has been heard from since the newer landed."""
        pairs = [(contact, newer) for newer in contact.rivals]
        pairs += [(older, contact) for older in self._down() if contact in older.rivals]
        for older, newer in pairs:
            if "palm" in (older.state, newer.state):
                older.rivals.remove(newer)
            elif (phase == "up" or newer.state == "lifted") and (older is contact or older.heard > newer.first.time):
                older.rivals.remove(newer)
                palm = _palm_of(older, newer, lifted=newer if newer.state == "lifted" else contact)
                palm.state = "palm"
                self._lifted = None if self._lifted is palm else self._lifted
                yield palm.gesture("cancel")


def _palm_of(older: _Contact, newer: _Contact, lifted: _Contact) -> _Contact:
    """Which of two contacts that were down together is the palm. The page's pad.js has the same rule."""
    went = older.rivalled_reach
    if went > TRAVEL and newer.reach < _STILL * went:
        return newer
    if went <= max(TRAVEL, _RESTING * newer.reach) and (older.reach < _JUMP or newer.reach > _JUMP):
        return older
    # Either may be writing. A hand stays down longer than its finger, and lies nearer the writer.
    stayed = newer if lifted is older else older
    if went <= TRAVEL:  # the older may be a finished stroke that has not lifted yet
        return older if older.last.at[1] > newer.last.at[1] else newer
    return lifted if lifted.last.at[1] > stayed.last.at[1] + _JUMP else stayed
