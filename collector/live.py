"""A model of the samples so far. It is kept in memory only, and learns only while someone is looking."""

import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.collector.collection import STALE, Collection
from inkcalc.collector.outlook import Outlook
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.model import backbone
from inkcalc.model.head import Head
from inkcalc.strokes import Floats
from inkcalc.symbols import DIGITS
from inkcalc.ui.background import in_background, rest

_MOST_SAMPLES = 3_000
"""Of a larger set, a random part is used. That bounds the time and memory of a round."""
_LEAST_OF_A_CLASS = 5
_STEP = 16
"""Files that are read between two rests."""
_LONGEST_REST = 40
_BUSY_RATE = 200
"""At this many samples a second or more, a step of work is followed by a rest `_LONGEST_REST` times as long."""
_LEAST_SECONDS = 0.02
"""A rate is not taken over a shorter time, which some clocks cannot measure."""
_ROUND_SECONDS = 2
"""The least time from one round of learning to the next."""


@dataclass(frozen=True)
class _Seen:
    label: str
    writer: str
    features: Floats


class LiveModel:
    """Every method may be called from any thread.

    The moment that a sample is withdrawn, rejected or relabelled, its features and any head made from them are dropped.
    """

    def __init__(self, collection: Collection) -> None:
        self._collection, self._inventory = collection, collection.inventory
        self._seen: dict[str, _Seen | None] = {}
        """By file; None for one that is of no use. Like `_head`, it is guarded by the collection's lock."""
        self._head: Head | None = None
        self._edition = 0
        """Grows whenever `_head` is out of date."""
        self._outlook: Outlook | None = None
        self._round: Future[None] | None = None
        self._began, self._version = -float("inf"), -1
        """When the last round began, and for which version of the inventory."""
        self._step_began = 0.0
        self._inventory.on_discard.append(self._forget)

    def outlook(self) -> Outlook | None:
        """The latest, at once; None before the first. A newer one is begun if the samples have changed."""
        with self._collection.lock:
            if self._round and self._round.done():
                finished, self._round = self._round, None
                finished.result()
            due = self._version != self._inventory.version and time.monotonic() - self._began > _ROUND_SECONDS
            if due and not self._round:
                self._began, self._version = time.monotonic(), self._inventory.version
                self._round = in_background(self._learn)
        return self._outlook

    def head(self) -> Head:
        """The model of all that has been learned. If no digit is being collected, it knows those too, for sums."""
        with self._collection.lock:
            self._inventory.refresh(STALE)
            head, edition, seen = self._head, self._edition, self._usable()
        if not seen:
            raise InkcalcError("our model has no drawings to learn from yet")
        digits = self._collection.symbols.keys().isdisjoint(DIGITS)
        head = head or Head.fit(np.array([one.features for one in seen]), [one.label for one in seen], digits)
        with self._collection.lock:
            if edition == self._edition:
                self._head = head
        return head

    def _usable(self) -> list[_Seen]:
        return [one for one in self._seen.values() if one]

    def _forget(self, file: str) -> None:
        if self._seen.pop(file, None):
            self._head, self._edition = None, self._edition + 1

    def _learn(self) -> None:
        self._step_began = time.thread_time()
        labels = self._chosen()
        with self._collection.lock:
            for file in self._seen.keys() - labels.keys():
                self._forget(file)
            new = [file for file in labels if file not in self._seen]
        for start in range(0, len(new), _STEP):
            self._look_at({file: labels[file] for file in new[start : start + _STEP]})
            self._rest()
        with self._collection.lock:
            self._head, self._edition, seen = None, self._edition + 1, self._usable()
        features = np.array([one.features for one in seen])
        self._outlook = Outlook.of(features, [one.label for one in seen], [one.writer for one in seen], self._rest)

    def _chosen(self) -> dict[str, str]:
        """The class of each file to learn from. Going by their hashes, the choice is random and changes little."""
        with self._collection.lock:
            folders = {folder: self._collection.class_of(folder) for folder in self._inventory.sizes()}
            names = {folder: self._inventory.names_in(folder) for folder, label in folders.items() if label}
        most = max(_MOST_SAMPLES // max(len(names), 1), _LEAST_OF_A_CLASS)
        return {
            f"{folder}/{name}": folders[folder] for folder in names for name in sorted(names[folder], key=hash)[:most]
        }

    def _look_at(self, labels: dict[str, str]) -> None:
        originals = {file: found for file in labels if (found := self._original(file))}
        seen: dict[str, _Seen] = {}
        if originals:
            features = backbone.features(np.array([image for image, _ in originals.values()]))
            for (file, (_, writer)), row in zip(originals.items(), features, strict=True):
                seen[file] = _Seen(labels[file], writer, row.copy())  # a view would keep the other rows in memory
        with self._collection.lock:
            self._seen |= {file: seen.get(file) for file in labels if file in self._inventory}

    def _original(self, file: str) -> tuple[Pixels, str] | None:
        """The bitmap and its writer. None for a variant, a damaged file, and one that does not name its writer."""
        with suppress(InkcalcError, OSError):
            content = (self._collection.data / file).read_bytes()
            if (record := store.record_in(content)) and record.writer and not record.variant:
                image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_GRAYSCALE)
                if image is not None and image.shape == (SIZE, SIZE):
                    return np.asarray(image, np.uint8), record.writer
        return None

    def _rest(self) -> None:
        """Gives way to saving, the more the faster samples have come in this round. With none, there is no rest."""
        rate = (self._inventory.version - self._version) / max(time.monotonic() - self._began, _LEAST_SECONDS)
        rest((time.thread_time() - self._step_began) * _LONGEST_REST * min(rate / _BUSY_RATE, 1))
        self._step_began = time.thread_time()
