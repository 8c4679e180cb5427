"""SDL's mouse and finger events as one clean stream of contacts, whatever the screen's quirks."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

import pygame

Point = tuple[float, float]

TRAVEL = 10
"""A contact that strays less than this many pixels is a tap."""

_ECHO_SECONDS = 0.3
_ECHO_REACH = 24
_JUMP = 60
_SILENT_SECONDS = 1.5
_MOUSE = "mouse"
_PHASES = {
    pygame.FINGERDOWN: "down", pygame.FINGERMOTION: "move", pygame.FINGERUP: "up",
    pygame.MOUSEBUTTONDOWN: "down", pygame.MOUSEMOTION: "move", pygame.MOUSEBUTTONUP: "up",
}  # fmt: skip


@dataclass(frozen=True)
class Gesture:
    """One step of contact `number`. `cancel` takes back a contact that turned out to be a palm."""

    phase: Literal["down", "move", "up", "cancel"]
    number: int
    at: Point
    device: str = _MOUSE
    tap: bool = False
    alone: bool = True
    """False if another contact was in use when this one began."""


@dataclass
class _Contact:
    number: int
    device: str
    start: Point
    at: Point
    heard: float
    alone: bool
    travelled: bool = False
    muted: bool = False
    rivals: list["_Contact"] = field(default_factory=list)
    """Contacts that began since this one was last heard from."""

    def gesture(self, phase: Literal["down", "move", "up", "cancel"]) -> Gesture:
        return Gesture(phase, self.number, self.at, self.device, not self.travelled, self.alone)


class Touch:
    """A finger-up can go missing, so a second contact is ink until the first is heard from again.

    Then both are known to be down, and the one that is not writing is a palm.
    """

    def __init__(self) -> None:
        self._down: dict[Hashable, _Contact] = {}
        self._lifted: _Contact | None = None
        self._numbers = count()

    def gestures(self, event: pygame.Event, now: float, surface: Point, window: Point) -> list[Gesture]:
        """Positions are in the pixels of `surface`, which on a HiDPI screen is larger than the `window`."""
        phase = _PHASES.get(event.type)
        if not phase or getattr(event, "button", pygame.BUTTON_LEFT) != pygame.BUTTON_LEFT:
            return []
        if hasattr(event, "finger_id"):
            key: Hashable = (getattr(event, "touch_id", 0), event.finger_id)
            at = (event.x * surface[0], event.y * surface[1])
        else:
            key, at = _MOUSE, (event.pos[0] * surface[0] / window[0], event.pos[1] * surface[1] / window[1])
        contact = self._down.get(key)
        if (
            contact
            and key == _MOUSE
            and not any(getattr(event, "buttons", (1,)))
            and not getattr(event, "touch", False)
        ):
            return list(self._step(key, "up", contact.at, now))
        if phase != "down":
            return list(self._step(key, phase, at, now)) if contact else []
        if contact and math.dist(at, contact.at) < (_JUMP if now - contact.heard < _ECHO_SECONDS else TRAVEL):
            return list(self._step(key, "move", at, now))
        ended = [self._down.pop(key).gesture("up")] if contact and not contact.muted else []
        return ended + self._begin(key, at, now)

    def writing(self, now: float) -> bool:
        """Whether a contact is down. One that has long been silent is taken to have lost its finger-up."""
        return any(not c.muted and now - c.heard < _SILENT_SECONDS and not c.rivals for c in self._down.values())

    def _begin(self, key: Hashable, at: Point, now: float) -> list[Gesture]:
        self._down.pop(key, None)
        self._down = {k: c for k, c in self._down.items() if now - c.heard < 20 * _SILENT_SECONDS}
        device, others = _MOUSE if key == _MOUSE else "touch", [c for c in self._down.values() if not c.muted]
        alone = not any(now - other.heard < _ECHO_SECONDS for other in others)
        contact = self._down[key] = _Contact(next(self._numbers), device, at, at, now, alone)
        # One touch can arrive twice, as a finger and as the mouse, and neither need say so.
        recent = [c for c in (*others, self._lifted) if c and c.device != device and now - c.heard < _ECHO_SECONDS]
        contact.muted = any(min(math.dist(at, c.start), math.dist(at, c.at)) < _ECHO_REACH for c in recent)
        if contact.muted:
            return []
        for other in others:
            other.rivals.append(contact)
        return [contact.gesture("down")]

    def _step(self, key: Hashable, phase: str, at: Point, now: float) -> Iterator[Gesture]:
        contact = self._down.pop(key) if phase == "up" else self._down[key]
        contact.at, contact.heard = at, now
        contact.travelled |= math.dist(at, contact.start) > TRAVEL
        rivals = [rival for rival in contact.rivals if not rival.muted]
        if rivals and not contact.muted and (contact.travelled or phase == "up" or any(r.travelled for r in rivals)):
            resting = not contact.travelled and any(rival.travelled for rival in rivals)
            contact.rivals = []
            for palm in [contact] if resting else rivals:
                palm.muted = True
                yield palm.gesture("cancel")
        if not contact.muted:
            self._lifted = contact if phase == "up" else self._lifted
            yield contact.gesture("up" if phase == "up" else "move")
