"""One sitting at the collector, with no display: prompts in boxes, saving, and taking back."""

import secrets
from pathlib import Path

from inkcalc.collector import checks
from inkcalc.collector.collection import Collection, Queried
from inkcalc.collector.prompts import Prompt
from inkcalc.data.pen import Pen
from inkcalc.data.store import Record
from inkcalc.data.writer import Writer
from inkcalc.strokes import Strokes, checked


class Session:
    """`data` is a folder, with `symbols` and `goal` as for a `Collection`, or a ready one.

    There is one box to begin with. A failed save raises OSError and changes nothing.
    """

    def __init__(
        self, data: Path | str | Collection, symbols: str = "default", goal: int = 100, writer: Writer | None = None
    ) -> None:
        self.collection = data if isinstance(data, Collection) else Collection(data, symbols, goal)
        self.writer, self.counts = writer or Writer(), self.collection.counts()
        self.prompts = self.collection.prompts(1, self.counts)
        """What each box asks for."""
        self.saved: list[tuple[Prompt, str]] = []
        """The prompt and key of this writer's drawings from this sitting."""
        self.writer_before: tuple[str, list[tuple[Prompt, str]]] | None = None
        """The id and drawings of the writer before, until this one saves something."""

    @property
    def prompt(self) -> Prompt:
        return self.prompts[0]

    @property
    def given(self) -> int:
        """This writer's drawings on disk, from any sitting."""
        return len(self.collection.inventory.drawings.get(self.writer.id, ()))

    def set_boxes(self, number: int) -> None:
        del self.prompts[number:]
        while len(self.prompts) < number:
            self.prompts += self.collection.prompts(1, self.counts, self.prompts)

    def save(self, strokes: Strokes, device: str = "mouse", pen: Pen | None = None, box: int = 0) -> Path:
        """Store the drawing as it is, and give its box the next prompt."""
        return self._keep(Record(checked(strokes), self.writer.id, device, pen), box)

    def hand_in(self, strokes: Strokes, device: str, pen: Pen | None, box: int, sure: bool = False) -> str:
        """Save the drawing without stray taps, or return the query that the writer has to answer by being `sure`."""
        record = checks.without_stray_taps(self.prompts[box], Record(list(strokes), self.writer.id, device, pen))
        try:
            self._keep(record, box, ask=not sure)
        except Queried as query:
            return str(query)
        return ""

    def skip(self, box: int = 0) -> None:
        showing = [*self.prompts[box + 1 :], *self.prompts[: box + 1]]
        self.prompts[box] = self.collection.prompts(1, self.counts, showing)[0]

    def take_back(self, box: int | None = 0) -> Prompt:
        """Delete the last drawing, even if Review has moved it, and ask for it again in `box`."""
        prompt, key = self.saved[-1]
        self.collection.delete(self.writer.id, key)
        self.saved.pop()
        if box is not None:
            self.prompts[box] = prompt
        self.recount()
        return prompt

    def change_writer(self) -> None:
        """A second change with nothing saved between still leaves the way back to the first writer."""
        self.writer_before = self.writer_before or (self.writer.id, self.saved)
        self.writer.change()
        self.saved = []

    def change_writer_back(self) -> None:
        if self.writer_before:
            writer, self.saved = self.writer_before
            self.writer.change(writer)
            self.writer_before = None

    def recount(self) -> None:
        self.counts = self.collection.counts()

    def _keep(self, record: Record, box: int, ask: bool = False) -> Path:
        key = secrets.token_hex(8)
        path = self.collection.save(self.prompts[box], record, key, ask)
        self.saved.append((self.prompts[box], key))
        self.writer_before = None
        self.recount()
        self.skip(box)
        return path
