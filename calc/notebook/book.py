"""The open page: its undo, its reading, its saving, and the turning to other pages."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from inkcalc.calc.calculator import Calculator
from inkcalc.calc.notebook import page_files
from inkcalc.calc.notebook.page import Page, at_page_size
from inkcalc.calc.notebook.page_files import Opened, PageFile
from inkcalc.calc.notebook.quiz import Quiz
from inkcalc.calc.photo import picture
from inkcalc.calc.reading import Line, Mark
from inkcalc.data import store
from inkcalc.data.writer import Writer
from inkcalc.disk.entries import read_file
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError, explain
from inkcalc.formats import inkml
from inkcalc.strokes import Stroke, boxes, unit_length
from inkcalc.ui.background import in_background

_RESUMED_AMONG = 20
"""The newest files that are looked through for this writer's last page."""


@dataclass(eq=False)
class Solved:
    """A state of the page with its lines and their answers."""

    page: Page
    degrees: bool = False
    lines: list[Line] = field(default_factory=list)


class Notebook:
    """Pages save themselves in `folder`, and corrections can be kept as samples in `data`.

    Files are opened and pages read off the caller's thread; `tick` collects the results.
    """

    def __init__(self, calculator: Calculator, data: Path, folder: Path, writer: Writer) -> None:
        self.calculator, self._data, self._folder, self._writer = calculator, data, folder, writer
        self.page, self.solved, self.message = Page(), Solved(Page()), ""
        self.earlier: list[Page] = []
        self.undone: list[Page] = []
        self.quiz: Quiz | None = None
        self.turns = 0
        """How many times another page has been turned to."""
        self._file, self._written_by = PageFile(folder, writer.id), ""
        self._photo = Solved(Page())
        """The last photo as `inkcalc calc` reads it, which holds until its page is changed."""
        self._reading: tuple[Page, Future[Solved]] | None = None
        self._opening: tuple[Path, Future[tuple[Opened, list[Line]]]] | None = None
        self._saving: Future[None] | None = None

    @property
    def lines(self) -> list[Line]:
        """The reading of the page as it is now; none while that is still being made."""
        return self.solved.lines if self.solved.page is self.page else []

    @property
    def settled(self) -> bool:
        return self.solved.page is self.page and self.solved.degrees == self.calculator.degrees and not self._opening

    def tick(self) -> None:
        if self._saving and self._saving.done():
            if isinstance(error := self._saving.exception(), Exception):
                self.message = f"This page is not saved. {explain(error)}"
            self._saving = None
        if self._opening and self._opening[1].done():
            (path, opening), self._opening = self._opening, None
            try:
                self._show(path, *opening.result())
            except (InkcalcError, OSError) as error:
                self.message = f"{path.name}: {getattr(error, 'strerror', None) or error}"
        if self._reading and self._reading[1].done():
            (page, reading), self._reading = self._reading, None
            try:
                self.solved = reading.result()
            except (InkcalcError, OSError) as error:
                self.solved, self.message = Solved(page, self.calculator.degrees), explain(error)
        if not self._reading and not self._opening and not self.settled:
            self._reading = self.page, in_background(partial(self._read, self.page))

    def attempt(self, action: Callable[[], object]) -> None:
        """Do something that the user asked for; if it fails, `message` says why."""
        self.message = ""
        try:
            action()
        except (InkcalcError, OSError) as error:
            self.message = explain(error)

    # Changing the page

    def change(self, page: Page) -> None:
        self.earlier.append(self.page)
        self.undone = []
        self._become(page)

    def write(self, stroke: Stroke) -> None:
        if self._file.writer != self._writer.id:  # neither could withdraw a page with the ink of both
            raise InkcalcError("This page is another writer's. Start a new page to write.")
        self.change(self.page.written_on(stroke))

    def correct(self, mark: Mark, label: str, keep_as: str | None = None) -> None:
        """`keep_as` is the device under which the symbol also joins the data set."""
        self.change(self.page.with_labels({mark.strokes: label}))
        if keep_as:
            record = store.Record([self.page.strokes[at] for at in mark.strokes], self._file.writer, keep_as)
            self.message = f"Saved as {store.save(self._data, label, record, unit_length(boxes(self.page.strokes)))}"

    def undo(self) -> None:
        self.undone.append(self.page)
        self._become(self.earlier.pop())

    def redo(self) -> None:
        self.earlier.append(self.page)
        self._become(self.undone.pop())

    def _become(self, page: Page) -> None:
        self.page = page
        if not self.quiz:
            self._saving = self._file.save(page)

    def _read(self, page: Page) -> Solved:
        degrees, reader = self.calculator.degrees, self.calculator.reader
        if page is self._photo.page:
            lines = self._photo.lines
        else:
            lines = reader.read(page.strokes, page.traced, page.fixed, page.chosen, memory=self.calculator.memory)
        return Solved(page, degrees, self.calculator.solve(lines))

    # Turning to another

    def resume(self) -> None:
        """At the start, and for each new writer: go on with the page that this writer last changed."""
        if self._written_by == self._writer.id:
            return
        self._written_by = self._writer.id
        self.new_page()
        for path, _ in self.pages()[:_RESUMED_AMONG]:
            with suppress(InkcalcError, OSError):
                opened = page_files.decode(read_file(path))
                if opened.editable and opened.writer == self._writer.id:
                    self._show(path, opened, [])
                    return

    def new_page(self) -> None:
        self._turn_to(Page(), PageFile(self._folder, self._writer.id))

    def open(self, path: Path) -> None:
        """A saved page, any InkML file or a picture."""
        self._wait_for_disk()
        self._opening, self.message = (path, in_background(partial(self._opened, path))), f"Opening {path.name}…"

    def pages(self) -> list[tuple[Path, float]]:
        """Each saved page and when it last changed, newest first."""
        self._wait_for_disk()
        return page_files.pages_in(self._folder)

    @staticmethod
    def preview(path: Path) -> Sequence[Stroke]:
        """A saved page's strokes; none if it cannot be read."""
        try:
            return inkml.read(read_file(path)).strokes
        except (InkcalcError, OSError):
            return []

    def _wait_for_disk(self) -> None:
        if self._saving:
            wait([self._saving])

    def _opened(self, path: Path) -> tuple[Opened, list[Line]]:
        content = read_file(path)
        if inkml.is_xml(content):
            return page_files.decode(content), []
        tracing = picture.best_tracing(picture.open_photo(content)[0], self.calculator.reader)
        tracing = tracing.moved_to(at_page_size(picture.levelled(tracing.strokes)))
        page = Page(tuple(tracing.strokes), traced=True)
        # Later readings of the page have only this one tracing to go by, so they are held to the vote of all.
        for line in tracing.lines:
            if not line.unsure and line.readings[0].labels:
                page = page.with_reading(line.readings[0])
        return Opened(page, "", editable=False), tracing.lines

    def _show(self, path: Path, opened: Opened, photo_lines: list[Line]) -> None:
        own = path.parent.resolve() == self._folder.resolve()
        writer = opened.writer if own and opened.writer else self._writer.id
        self.quiz, self.message = None, ""
        self._turn_to(opened.page, PageFile(self._folder, writer, path if own and opened.editable else None))
        if photo_lines:
            self._photo = Solved(opened.page, lines=photo_lines)
        if not own:
            self._become(opened.page)

    def _turn_to(self, page: Page, file: PageFile) -> None:
        self.page, self._file, self.earlier, self.undone = page, file, [], []
        self.turns += 1

    # Test mode

    def switch_quiz(self) -> None:
        self.quiz = None if self.quiz else Quiz(self.calculator.reader.classes)
        self.new_page()

    def hand_in(self) -> None:
        """Symbols are labelled only if the reading matches the prompt. A corrected reading does not score."""
        assert self.quiz
        notes = {"truth": self.quiz.prompt, "labels": "prompted; model-labelled groups", "writer": self._writer.id}
        lines = self.lines if self.quiz.is_right(self.lines) else []
        write_whole(
            page_files.new_name(self._folder),
            page_files.labelled(self.page, lines, notes, self.calculator.reader.table),
        )
        right = self.quiz.mark([] if self.page.fixed else self.lines)
        self.message = "✓ Read right" if right else "✗ Not read right unaided"
        self.new_page()
