"""The panels that open over the page. Each draws itself, and acts on the notebook through `do`, which closes it."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pygame
from pygame import Rect

from inkcalc.calc.notebook import page_files
from inkcalc.calc.notebook.book import Notebook
from inkcalc.calc.notebook.page import Page
from inkcalc.calc.reading import Line, Mark
from inkcalc.calc.screen import typeset
from inkcalc.calc.screen.captions import choosable
from inkcalc.calc.screen.drawing import thumbnail
from inkcalc.calc.screen.typeset import Formulas
from inkcalc.errors import explain
from inkcalc.strokes import Stroke
from inkcalc.symbols import SETS
from inkcalc.ui import theme
from inkcalc.ui.widgets import Button, Frame

Do = Callable[[Callable[[], object]], None]

ROW = 3.4
"""In ems: the height of a button that a finger can hit."""

_LIKELY = 20  # two rows
_LONG_SHOT = 0.01
_LONGEST_NAME = 30


class Dialog:
    """A title, a body, and a row of actions. A body with more items than fit is turned a screenful at a time."""

    title = ""
    size = (46.0, 30.0)
    """In ems; it is smaller on a screen that is."""

    def __init__(self, book: Notebook, do: Do) -> None:
        self._book, self._do, self._screenful = book, do, 0

    def body(self, frame: Frame, area: Rect) -> None:
        raise NotImplementedError

    def actions(self) -> list[Button]:
        return []

    def turn(self, screenfuls: int) -> None:
        self._screenful = max(self._screenful + screenfuls, 0)

    def draw(self, frame: Frame) -> None:
        whole, close = frame.surface.get_rect(), partial(self._do, lambda: None)
        shade = pygame.Surface(whole.size, pygame.SRCALPHA)
        shade.fill((*theme.INK, 110))
        frame.surface.blit(shade, whole)
        frame.buttons, frame.modal = [], True
        box = Rect(0, 0, self.size[0] * frame.em, self.size[1] * frame.em).move_to(center=whole.center)
        box = box.clip(whole.inflate(-frame.em, -frame.em))
        frame.card(box, theme.BACK)
        area = box.inflate(-2 * frame.em, -2 * frame.em)
        frame.text(self.title, 1.15, bold=True, midleft=frame.take(area, "top", 1.8).midleft)
        frame.row(frame.take(area, "bottom", ROW), [*self.actions(), Button("Close", close, "escape")])
        self.body(frame, area)
        frame.buttons += [(box, Button("", None)), (whole, Button("", close))]  # a tap beside it closes it

    def _button(self, label: str, action: Callable[[], object], key: str = "", lit: bool = False) -> Button:
        return Button(label, partial(self._do, action), key, lit)

    def _dot_button(self, dot: Stroke) -> Button:
        """For a dialog that was opened by a tap, which may have been meant as ink."""
        return self._button("I meant a dot", partial(self._book.write, dot), ".")

    def _cells(self, frame: Frame, area: Rect, count: int, cell: tuple[float, float]) -> list[tuple[int, Rect]]:
        """Which of `count` items show, and where. `cell` is the least size of each, in ems."""
        columns, rows = (max(int(side / frame.em / least), 1) for side, least in zip(area.size, cell, strict=True))
        rail = None
        if count > rows * columns:
            rail = frame.take(area, "right", ROW)
            columns = max(int(area.width / frame.em / cell[0]), 1)
        last = max(count - 1, 0) // (rows * columns)
        self._screenful = min(self._screenful, last)
        if rail:
            up = Button("▲", partial(self.turn, -1) if self._screenful else None, "up")
            frame.row(rail, [up, Button("▼", partial(self.turn, 1) if self._screenful < last else None, "down")], 1)
        shown = range(self._screenful * rows * columns, count)
        return list(zip(shown, frame.grid(area, rows * columns, columns), strict=False))


def _picture_button(frame: Frame, rect: Rect, picture: pygame.Surface, button: Button) -> None:
    frame.card(rect, edge=theme.BLUE if button.lit else theme.LINE)
    frame.show(picture, center=rect.center)
    frame.buttons.append((rect, button))


def shortened(text: str, most: int) -> str:
    """Without its middle, if it has more characters than `most`."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 + 1 :]}"


def copy(book: Notebook, text: str) -> None:
    try:
        pygame.scrap.put_text(text)
        book.message = f"Copied {text}"
    except pygame.error as error:
        book.message = f"Nothing was copied: {error}"


def copiers(book: Notebook, do: Do, lines: Sequence[Line]) -> list[Button]:
    texts = [
        ("Copy answer", "a", "\n".join(line.answer.result for line in lines if line.answer.result)),
        ("Copy text", "c", "\n".join(line.text for line in lines)),
        ("Copy LaTeX", "l", r" \\ ".join(line.latex for line in lines)),
    ]
    return [Button(label, partial(do, partial(copy, book, text)) if text else None, key) for label, key, text in texts]


class CopyDialog(Dialog):
    title, size = "Copy from every line", (34.0, 13.0)

    def body(self, frame: Frame, area: Rect) -> None:
        frame.row(area, copiers(self._book, self._do, self._book.lines))


class SymbolDialog(Dialog):
    """One symbol, marked in its line, and what else it may be."""

    title, size = "Which symbol is this?", (46.0, 25.0)

    def __init__(self, book: Notebook, do: Do, mark: Mark, dot: Stroke, device: str) -> None:
        super().__init__(book, do)
        self._mark, self._dot, self._device = mark, dot, device
        self._line = next(line for line in book.lines if any(mark is own for own in line.marks))
        self._everything = self._keep = False

    def actions(self) -> list[Button]:
        return [
            Button("All symbols", self._switch_symbols, "a", self._everything),
            Button(f"{'☑' if self._keep else '☐'} Save as a sample", self._switch_keep, "s"),
            self._dot_button(self._dot),
        ]

    def body(self, frame: Frame, area: Rect) -> None:
        reader, mark, own = self._book.calculator.reader, self._mark, self._line.strokes
        strip = frame.take(area, "top", 7)
        frame.card(strip)
        colours = {at: theme.BLUE if index in mark.strokes else theme.LINE for at, index in enumerate(own)}
        ink = [self._book.page.strokes[index] for index in own]
        frame.show(thumbnail(ink, strip.inflate(-frame.em, -frame.em).size, colours), center=strip.center)
        labels = reader.classes if self._everything else self._likely()
        for at, cell in self._cells(frame, area, len(labels), (4, 3.6)):
            correct = partial(self._book.correct, mark, labels[at], self._device if self._keep else None)
            frame.button(cell, self._button(reader.table[labels[at]].glyph, correct, lit=labels[at] == mark.label), 1.7)

    def _likely(self) -> list[str]:
        """The reader's long shots are noise, so the usual mix-ups and the commonest symbols take their place."""
        reader, mark = self._book.calculator.reader, self._mark
        close = [label for label, chance in mark.alternatives if chance > _LONG_SHOT]
        usual = [label for label in (*reader.table[mark.label].lookalikes, *SETS["default"]) if label in reader.classes]
        return list(dict.fromkeys([mark.label, *close, *usual]))[:_LIKELY]

    def _switch_symbols(self) -> None:
        self._everything, self._screenful = not self._everything, 0
        self.size = (46.0, 36.0) if self._everything else SymbolDialog.size

    def _switch_keep(self) -> None:
        self._keep = not self._keep


class LineDialog(Dialog):
    """A line's readings to choose from, and its answer to copy."""

    title = "What did you write?"

    def __init__(self, book: Notebook, do: Do, line: Line, dot: Stroke, formulas: Formulas) -> None:
        super().__init__(book, do)
        self._line, self._dot, self._formulas, self._readings = line, dot, formulas, choosable(line)
        self.size = (46.0, 16 + 4.6 * -(-len(self._readings) // 2))

    def actions(self) -> list[Button]:
        return [*copiers(self._book, self._do, [self._line]), self._dot_button(self._dot)]

    def body(self, frame: Frame, area: Rect) -> None:
        line, book = self._line, self._book
        strip = frame.take(area, "bottom", 6)
        facts = [line.answer.in_full, "   ".join((line.answer.bases or {}).values())]
        facts.append("If none is right, close this and tap the symbol that was misread." if self._readings else "")
        frame.surface.set_clip(strip)
        for fact, colour in zip(facts, (theme.INK, theme.FAINT, theme.FAINT), strict=True):
            if fact:
                strip.top = frame.text(fact, 1, colour, wrap=strip.width, topleft=strip.topleft).bottom + frame.em // 3
        frame.surface.set_clip(None)
        for at, cell in self._cells(frame, area, len(self._readings), (17, 4.4)):
            reading, width = self._readings[at], cell.width - 6 * frame.em
            shown = typeset.formula(
                reading.text, reading.latex, self._formulas, round(1.3 * frame.em), theme.INK, width
            )
            picture = typeset.within(shown.picture, (width, cell.height - frame.em / 2))
            choose = partial(book.change, book.page.with_reading(reading))
            _picture_button(frame, cell, picture, self._button(reading.text, choose, lit=at == 0))
            frame.text(f"{reading.confidence:.0%}", 0.85, theme.FAINT, midright=cell.move(-frame.em // 2, 0).midright)


class PagesDialog(Dialog):
    title, size = "Your pages", (62.0, 46.0)

    def __init__(self, book: Notebook, do: Do) -> None:
        super().__init__(book, do)
        self._pages = book.pages()
        self._pictures: dict[tuple[Path, tuple[int, int]], pygame.Surface] = {}

    def actions(self) -> list[Button]:
        delete = self._button("Delete the open page", self._delete)
        return [delete] if self._book.page.strokes else []

    def body(self, frame: Frame, area: Rect) -> None:
        if not self._pages:
            frame.text("Pages save themselves as you write, and appear here.", 1, theme.FAINT, center=area.center)
        for at, cell in self._cells(frame, area, len(self._pages), (13, 10)):
            (path, changed), size = self._pages[at], cell.inflate(-2 * frame.em, -4 * frame.em).size
            if (path, size) not in self._pictures:
                self._pictures[path, size] = thumbnail(self._book.preview(path), size, {})
            _picture_button(
                frame, cell, self._pictures[path, size], self._button(path.stem, partial(self._book.open, path))
            )
            when = time.strftime("%d %b %Y, %H:%M", time.localtime(changed))
            frame.text(when, 0.85, theme.FAINT, midbottom=cell.move(0, -frame.em // 2).midbottom)

    def _delete(self) -> None:
        self._book.change(Page())
        self._book.message = "The page is deleted. Undo brings it back."


class FilesDialog(Dialog):
    """For screens that nothing can be dropped on."""

    size = (56.0, 40.0)

    def __init__(self, book: Notebook, do: Do) -> None:
        super().__init__(book, do)
        self._enter(Path.cwd())

    def actions(self) -> list[Button]:
        up = partial(self._enter, self._folder.parent) if self._folder.parent != self._folder else None
        return [Button("Up a folder", up, "backspace"), Button("Home", partial(self._enter, Path.home()), "home")]

    def body(self, frame: Frame, area: Rect) -> None:
        if not self._paths:
            frame.text(self._problem, 1, theme.FAINT, wrap=area.width, center=area.center)
        for at, cell in self._cells(frame, area, len(self._paths), (16, ROW + 0.4)):
            path = self._paths[at]
            name = shortened(path.name, _LONGEST_NAME)
            if path.is_dir():
                frame.button(cell, Button(f"▸ {name}", partial(self._enter, path)))
            else:
                frame.button(cell, self._button(name, partial(self._book.open, path)))

    def _enter(self, folder: Path) -> None:
        self.title, self._folder, self._screenful = (
            f"Open a photo or InkML in {shortened(folder.name or str(folder), _LONGEST_NAME)}",
            folder,
            0,
        )
        try:
            self._paths, self._problem = page_files.openable_in(folder), "There are no pictures or InkML files here."
        except OSError as error:
            self._paths, self._problem = [], explain(error)
