"""Finding room on the page for the answers and the plot. Nothing is put over ink, or over anything else.

Rectangles are in the page's pixels: its own coordinates, times the view's scale.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np
import pygame
from pygame import Rect

from inkcalc.calc.notebook.book import Solved
from inkcalc.calc.reading import Line
from inkcalc.calc.screen import plot
from inkcalc.calc.screen.captions import Caption, Style, caption_of
from inkcalc.calc.screen.typeset import Formulas
from inkcalc.calc.screen.view import View
from inkcalc.maths import tree
from inkcalc.strokes import Floats, boxes, unit_length
from inkcalc.symbols import SymbolTable
from inkcalc.ui import theme

_ANSWER_SIZE = 0.75  # times the size of its line's symbols, which gives type of about their height
_LARGEST_ANSWER = 2.8  # in the page's units
_PROJECTIONS = 1.2  # in the page's units: the depth of the bars under a labelled line
_SMALLER = (1.0, 0.75, 0.55)  # the sizes that are tried in each place
_GAP = 0.8  # times the symbols' size: leaves room to tap a point, or the first dot of a ÷, after the line
_SMALL_TYPE, _LEAST_TYPE = 0.9, 12  # in ems of the screen, and in pixels
_LEAST_WIDTH = 12  # in small ems: in less, an answer would wrap at every word
_MOST_TALLER = 6  # in small ems, than its line; a taller caption is set in smaller type
_CURVES = tuple(colour for colour in theme.GROUPS if colour not in (theme.RED, theme.AMBER))  # those mean trouble
_PLOT_SIZE = (24, 17)  # in small ems


@dataclass
class Placed:
    captions: list[Caption] = field(default_factory=list)
    plot: tuple[pygame.Surface, Rect] | None = None

    @property
    def rects(self) -> list[Rect]:
        return [caption.rect for caption in self.captions] + ([self.plot[1]] if self.plot else [])


def rect_of(box: Floats, scale: float) -> Rect:
    """Round (left, top, right, bottom) on the page, with room for the pen."""
    left, top, right, bottom = np.clip(box * scale, -1e8, 1e8).tolist()  # a Rect holds 32 bits
    return Rect(left, top, right - left, bottom - top).inflate(scale / 2 + 2, scale / 2 + 2)


def placed(solved: Solved, formulas: Formulas, view: View, table: SymbolTable | None) -> Placed:
    """`table` is given only if the symbols' labels are wanted."""
    found, lines = Placed(), solved.lines
    if not lines:
        return found
    taken = [rect_of(box, view.scale) for box in boxes(solved.page.strokes)]
    if table:
        taken += [_ink_of(line, view.scale).move(0, _PROJECTIONS * view.scale) for line in lines]
    small = max(round(_SMALL_TYPE * view.em * view.zoom**0.5), _LEAST_TYPE)
    edge = max(round(view.rect.width * max(view.zoom, 1)), *(rect.right for rect in taken)) - small
    plotted = [line for line in lines if line.answer.plot]
    colours = {id(line): _CURVES[at % len(_CURVES)] for at, line in enumerate(plotted)}
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        # The equations of a system share one answer, which stands by the last.
        repeated = following is not None and line.answer.sign == "→" and following.verdict == line.verdict
        make = partial(caption_of, line, answered=not repeated, curve=colours.get(id(line)))
        found.captions.append(_fitted(make, line, Style(formulas, small, small, edge, table), taken, view.scale))
        taken.append(found.captions[-1].rect.inflate(small // 2, small // 2))
    if plotted:
        curves = [(np.array(line.answer.plot, float), colours[id(line)]) for line in plotted]
        picture = plot.plotted(curves, (_PLOT_SIZE[0] * small, _PLOT_SIZE[1] * small), small)
        own = [
            caption.rect.union(_ink_of(caption.line, view.scale))
            for caption in found.captions
            if caption.line.answer.plot
        ]
        found.plot = picture, _plot_place(picture.get_rect(), own[0].unionall(own), taken, edge, small)
    return found


def _fitted(make: Callable[[Style], Caption], line: Line, least: Style, taken: list[Rect], scale: float) -> Caption:
    """The largest caption that is clear and shows whole: where the next thing would be written, or under the line.

    If there is none, a small one is moved right until it is clear.
    """
    ink, axis, edge, small = _ink_of(line, scale), _axis(line, scale), least.width, least.small
    unit = unit_length(np.array([mark.box for mark in line.marks])) * scale
    largest = min(_ANSWER_SIZE * unit, _LARGEST_ANSWER * scale)
    sizes = sorted({max(round(largest * share), small + 2) for share in _SMALLER}, reverse=True)
    beside = ink.right + round(_GAP * unit)
    under = ink.bottom + small // 2 + (round(_PROJECTIONS * scale) if least.table else 0)

    def caption_at(left: int, style: Style) -> Caption:
        caption = make(replace(style, width=max(edge - left, _LEAST_WIDTH * small)))
        caption.rect.topleft = left, max(axis - caption.axis, 0) if left == beside else under
        return caption

    for cramped, left, size in product((False, True), (beside, ink.left), sizes):
        if not cramped or size == sizes[-1]:
            caption = caption_at(left, replace(least, size=size, cramped=cramped))
            compact = size == sizes[-1] or caption.rect.height < ink.height + _MOST_TALLER * small
            if compact and caption.rect.right <= edge and caption.rect.collidelist(taken) < 0:
                return caption
    caption = caption_at(beside, replace(least, size=sizes[-1], cramped=True))
    _push_right(caption.rect, taken, small)
    return caption


def _ink_of(line: Line, scale: float) -> Rect:
    rects = [rect_of(mark.box, scale) for mark in line.marks]
    return rects[0].unionall(rects)


def _axis(line: Line, scale: float) -> int:
    """The height of the middle of the symbols on the line's own baseline."""
    row = tree.row(tree.children(line.edges), tree.roots(line.edges)[0])
    return int(np.median([rect_of(line.marks[at].box, scale).centery for at in row]))


def _push_right(rect: Rect, taken: Sequence[Rect], gap: int) -> None:
    while (hit := rect.collidelist(taken)) >= 0:
        rect.left = taken[hit].right + gap


def _plot_place(rect: Rect, lines: Rect, taken: list[Rect], edge: int, gap: int) -> Rect:
    """At the right of the plotted `lines` if there is room, and otherwise in the first clear space below them.

    It reaches upwards by choice: that part of the page is in view, and the next line goes below.
    """
    for top in (lines.bottom - rect.height, lines.top):
        rect.topleft = (lines.right + 2 * gap, max(top, gap))
        _push_right(rect, taken, 2 * gap)
        if rect.right <= edge:
            return rect
    rect.topleft = (max(min(lines.left, edge - rect.width), 0), lines.bottom)
    while (hit := rect.inflate(0, gap).collidelist(taken)) >= 0:
        rect.top = taken[hit].bottom + gap
    return rect
