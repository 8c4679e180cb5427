"""What the server does for contributors, apart from HTTP. Every method may be called from any thread."""

import hashlib
from collections import OrderedDict
from contextlib import suppress
from pathlib import Path
from typing import Any

from inkcalc import bitmap, limits
from inkcalc.collector import checks
from inkcalc.collector.collection import STALE, Collection, Drawing, Queried, facts_for_writers
from inkcalc.collector.live import LiveModel
from inkcalc.collector.prompts import FILLERS, Prompt
from inkcalc.collector.review import Edits
from inkcalc.collector.server import cards, uploads
from inkcalc.collector.server.uploads import Upload
from inkcalc.collector.words import nickname
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError
from inkcalc.formats import png

_PROMPTS_AHEAD = 60
_TAKEN_BACK_REMEMBERED = 10_000
_BLOCKED = "the owner no longer takes drawings from this browser"


class Blocked(InkcalcError):
    """The owner has blocked this writer."""


class Paused(InkcalcError):
    """The owner has paused the collection."""


class Intake:
    """`data` is a folder, with `symbols` and `goal` as for a `Collection`, or a ready one.

    With `memory`, a folder, drawings of the symbols that earlier runs asked for are still accepted.
    """

    def __init__(
        self, data: Path | str | Collection, symbols: str = "default", goal: int = 100, memory: Path | None = None
    ) -> None:
        self.collection = data if isinstance(data, Collection) else Collection(data, symbols, goal)
        self.edits, self.paused = Edits(self.collection.data), False
        self.live = LiveModel(self.collection)
        self._accepted = _asked_so_far(memory, set(self.collection.symbols))
        self._taken_back: OrderedDict[tuple[str, str], None] = OrderedDict()
        """A drawing can arrive after the request that takes it back."""
        self._settings = {
            # Browsers file waiting drawings under this, so they find their data set whatever its link is by then.
            "collection": hashlib.sha256(bytes(self.collection.data.resolve())).hexdigest()[:16],
            "facts": facts_for_writers(self.collection.data),
            "goal": self.collection.goal,
            "share": self.collection.share,
            "sums": self.collection.sums,
            "tap": checks.TAP,
        }

    def progress(self) -> dict[str, Any]:
        counts = self.collection.counts(STALE)
        symbols = [
            {"name": name, "strokes": symbol.strokes, "count": counts[name]} | _shown(self.collection.prompt_of([name]))
            for name, symbol in self.collection.symbols.items()
        ]
        with self.collection.lock:
            people = sum(map(bool, self.collection.inventory.drawings.values()))
            sizes = self.collection.inventory.sizes()
        total = sum(size for folder, size in sizes.items() if folder and not folder.startswith("."))
        return self._settings | {"symbols": symbols, "total": total, "people": people, "paused": self.paused}

    def state(self) -> dict[str, Any]:
        """What a page needs, with enough prompts to carry on while the network is down."""
        progress = self.progress()
        prompts = self.collection.prompts(_PROMPTS_AHEAD, {one["name"]: one["count"] for one in progress["symbols"]})
        shown = {prompt.name: _shown(prompt) for prompt in prompts}
        return progress | {"prompts": [prompt.name for prompt in prompts], "shown": shown}

    def model(self) -> dict[str, Any]:
        """What the model of the samples so far has learned from; None at first. Asking keeps it learning."""
        outlook = self.live.outlook()
        return {"learned": outlook and {"samples": outlook.samples, "writers": outlook.writers}}

    def preview(self, upload: Upload) -> dict[str, str]:
        pixels = bitmap.of_class(self._prompt(upload).name, uploads.strokes_of(upload), checks.UNIT)
        return {"picture": cards.data_url(png.write(pixels))}

    def accept(self, upload: Upload) -> dict[str, Any]:
        """Returns once the drawing is on disk. The same upload again changes nothing."""
        (outcome,) = self.accept_all([upload])
        if isinstance(outcome, InkcalcError):
            raise outcome
        return outcome

    def accept_all(self, batch: list[Upload]) -> list[dict[str, Any] | InkcalcError]:
        """The reply or the refusal for each upload, once all that are accepted are on disk."""
        admitted = [self._admitted(upload) for upload in batch]
        new = [one for one in admitted if isinstance(one, Drawing) and self._is_new(one)]
        refusals: dict[Drawing, InkcalcError] = {}
        if self.paused:
            refusals = {drawing: Paused("collecting is paused") for drawing in new}
        else:
            for drawing, outcome in zip(new, self.collection.save_all(new), strict=True):
                if isinstance(outcome, Queried):
                    refusals[drawing] = outcome
                elif blocked := self._deleted_if_late(drawing):
                    refusals[drawing] = blocked
        return [
            refusals.get(one) or self._standing(one.record.writer, {one.key: one.prompt})
            if isinstance(one, Drawing)
            else one
            for one in admitted
        ]

    def take_back(self, upload: Upload) -> dict[str, Any]:
        writer, key = uploads.writer_of(upload), uploads.key_of(upload)
        with self.collection.lock:
            self._taken_back[writer, key] = None
            if len(self._taken_back) > _TAKEN_BACK_REMEMBERED:
                self._taken_back.popitem(last=False)
            self.collection.delete(writer, key)
        return self._standing(writer)

    def withdraw(self, upload: Upload) -> dict[str, Any]:
        """Delete all that the writer gave."""
        writer = uploads.writer_of(upload)
        return {"removed": self.collection.delete(writer)} | self._standing(writer)

    def me(self, upload: Upload) -> dict[str, Any]:
        with self.collection.lock:
            self.collection.inventory.refresh(STALE)
        return self._standing(writer := uploads.writer_of(upload)) | {"blocked": self.edits.is_blocked(writer)}

    def mine(self, upload: Upload) -> dict[str, Any]:
        """The writer's drawings, newest first, after the first `skip`. A sum stands for its symbols."""
        writer, skip = uploads.writer_of(upload), uploads.number_of(upload, "skip")
        with self.collection.lock:
            self.collection.inventory.refresh(STALE)
            files = [_whole(files) for files in reversed(self.collection.inventory.drawings.get(writer, {}).values())]
        found = cards.cards(self.collection, files[skip : skip + cards.PAGEFUL])
        drawings = [{field: card[field] for field in ("key", "label", "glyph", "strokes")} for card in found]
        return self._standing(writer) | {"drawings": drawings}

    def _standing(self, writer: str, known: dict[str, Prompt] | None = None) -> dict[str, Any]:
        """What the disk holds of a writer. `known` are drawings whose files need not be read."""
        last = None
        with self.collection.lock:
            drawings = self.collection.inventory.drawings.get(writer, {})
            if key := next(reversed(drawings), None):
                with suppress(InkcalcError, FileNotFoundError):
                    prompt = (known or {}).get(key) or cards.prompt_of(self.collection, _whole(drawings[key]))
                    last = {"key": key} | _shown(prompt)
            return {"writer": writer, "nickname": nickname(writer), "given": len(drawings), "last": last}

    def _admitted(self, upload: Upload) -> Drawing | InkcalcError:
        try:
            prompt, record, key = self._prompt(upload), uploads.record_of(upload), uploads.new_key_of(upload)
        except InkcalcError as error:
            return error
        if self.edits.is_blocked(record.writer):
            return Blocked(_BLOCKED)
        if "sure" in upload:
            record = checks.without_stray_taps(prompt, record)
        return Drawing(prompt, record, key, ask=not upload.get("sure", True))

    def _is_new(self, drawing: Drawing) -> bool:
        """False if it was taken back, or is on disk whole, perhaps rejected or relabelled since."""
        if (drawing.record.writer, drawing.key) in self._taken_back:
            return False
        files = self.collection.files_of(drawing.record.writer, drawing.key)
        return not any(file.endswith(".inkml") or not drawing.prompt.is_sum for file in files)

    def _deleted_if_late(self, drawing: Drawing) -> Blocked | None:
        """While a drawing was written, it can have been taken back or its writer blocked."""
        writer = drawing.record.writer
        with self.collection.lock:
            blocked = self.edits.is_blocked(writer)
            if blocked or (writer, drawing.key) in self._taken_back:
                self.collection.delete(writer, drawing.key)
        return Blocked(_BLOCKED) if blocked else None

    def _prompt(self, upload: Upload) -> Prompt:
        names = label.split(" ") if isinstance(label := upload.get("label"), str) else [""]
        if len(names) > limits.SUM_SYMBOLS:
            raise InkcalcError(f"a sum has at most {limits.SUM_SYMBOLS} symbols")
        if not all(name in self._accepted or (len(names) > 1 and name in FILLERS) for name in names):
            raise InkcalcError("that symbol is not being collected")
        return self.collection.prompt_of(names)


def _shown(prompt: Prompt) -> dict[str, Any]:
    return {"label": prompt.name, "glyph": prompt.glyph, "words": prompt.words, "taps": checks.takes_taps(prompt)}


def _whole(files: set[str]) -> str:
    """The file that holds all of a drawing: a sum's InkML, or else the one picture."""
    return max(files, key=lambda file: file.endswith(".inkml"))


def _asked_so_far(memory: Path | None, names: set[str]) -> set[str]:
    if memory is None:
        return names
    file = memory / "symbols-asked.txt"
    names = names | set(file.read_text("utf-8").split() if file.exists() else ())
    write_whole(file, "\n".join(sorted(names)).encode())
    return names
