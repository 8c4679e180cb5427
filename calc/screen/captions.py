"""What is written beside one line: its answer, and in small type what was read, the notes and any doubt."""

import sys
from dataclasses import dataclass

import pygame
from pygame import Rect

from inkcalc.calc.reading import OFFERED, Line, Reading
from inkcalc.calc.screen import typeset
from inkcalc.calc.screen.typeset import Formulas, Slug
from inkcalc.symbols import SymbolTable
from inkcalc.ui import theme
from inkcalc.ui.theme import Colour

_AXIS = 0.3
"""In ems: how far the bar of a fraction or a minus stands above the baseline."""
_WORDS = 0.7
"""The size of an answer in words, beside that of a formula."""
_PALE_AMBER = (255, 241, 219)
_OFFER_HEIGHT = 3.0
"""In small ems: enough for a finger."""


@dataclass(frozen=True)
class Style:
    """Sizes are in pixels. `table` is given only if each symbol's label and confidence are wanted."""

    formulas: Formulas
    size: int
    small: int
    width: int
    table: SymbolTable | None
    cramped: bool = False
    """With no room for both, the answer stands without what was read."""


@dataclass
class Caption:
    """`rect` is in the page's pixels once it is placed; `axis` and the `offers` are measured from its corner."""

    line: Line
    picture: pygame.Surface
    rect: Rect
    axis: int
    offers: list[tuple[Rect, Reading]]


def latex_of(line: Line) -> list[str]:
    """All that a line's caption and its dialog may typeset."""
    return [line.latex, *(reading.latex for reading in line.readings), *(latex for _, latex in line.answer.parts)]


def choosable(line: Line) -> list[Reading]:
    """Without those of a photo's other tracings, which are not of the strokes on the page."""
    return [reading for reading in line.readings if reading.labels]


def colour_of(line: Line) -> Colour:
    if line.unsure:
        return theme.AMBER
    if line.answer.correct is None:
        return theme.BLUE
    return theme.GREEN if line.answer.correct else theme.RED


def caption_of(line: Line, style: Style, answered: bool, curve: Colour | None) -> Caption:
    """`answered` is False where the next line gives the same answer. `curve` is the line's colour in the plot."""
    answer, small, width = line.answer, style.small, style.width
    shown = answered and bool(answer.result) and not answer.echo
    size = style.size if answer.sign in ("=", "→") else max(round(_WORDS * style.size), small)
    offered = choosable(line)[:OFFERED] if line.unsure else []
    rows: list[Slug] = []
    if shown:
        rows.append(_verdict(line, style, size))
    if not offered and not (shown and style.cramped):
        rows.append(typeset.formula(line.text, line.latex, style.formulas, small, curve or theme.FAINT, width))
    if answer.error:
        rows.append(typeset.words(answer.error, small, theme.AMBER if line.unsure else theme.RED, width))
    if line.omission:
        rows.append(typeset.words(line.omission, small, theme.AMBER, width))
    if answered:
        rows += [typeset.words(note, small, theme.FAINT, width) for note in answer.notes]
    if style.table:
        rows.append(_labels(line, style, style.table))
    places: list[Rect] = []
    if offered:
        rows.append(typeset.words("Unsure. Tap what you wrote:", small, theme.AMBER, width))
        offers, places = typeset.flowed([_offer(reading, style) for reading in offered], small, width)
        rows.append(offers)
    whole, row_places = typeset.flowed(rows, small + small // 2, width=0)
    axis = round(whole.baseline - _AXIS * (size if shown else small))
    placed = [(place.move(row_places[-1].topleft), reading) for place, reading in zip(places, offered, strict=True)]
    return Caption(line, whole.picture, whole.picture.get_rect(), axis, placed)


def _verdict(line: Line, style: Style, size: int) -> Slug:
    """It wraps between solutions, and never inside one."""
    answer, colour = line.answer, colour_of(line)
    parts = answer.parts or [(answer.result or "", "")]
    slugs = [typeset.formula(text, latex, style.formulas, size, colour, style.width) for text, latex in parts]
    if answer.sign and not (answer.sign == "=" and line.latex.endswith("=")):
        slugs[0] = typeset.flowed([typeset.words(answer.sign, size, colour, 0), slugs[0]], size, sys.maxsize)[0]
    return typeset.flowed(slugs, size, style.width)[0]


def _labels(line: Line, style: Style, table: SymbolTable) -> Slug:
    """Each symbol's name in the colour of its strokes, with its confidence; then the line's, and other bases."""
    labels = [
        (f"{table[mark.label].glyph} {mark.confidence:.0%}", theme.GROUPS[at % len(theme.GROUPS)])
        for at, mark in enumerate(line.marks)
    ]
    labels += [(text, theme.FAINT) for text in (f"line {line.confidence:.0%}", *(line.answer.bases or {}).values())]
    slugs = [typeset.words(f"{text} ", style.small, colour, style.width) for text, colour in labels]
    return typeset.flowed(slugs, style.small, style.width)[0]


def _offer(reading: Reading, style: Style) -> Slug:
    small = style.small
    shown = typeset.formula(reading.text, reading.latex, style.formulas, small + 2, theme.INK, style.width).picture
    box = shown.get_rect().inflate(small, max(small / 2, _OFFER_HEIGHT * small - shown.height)).move_to(topleft=(0, 0))
    picture = pygame.Surface(box.size, pygame.SRCALPHA)
    pygame.draw.rect(picture, _PALE_AMBER, box, 0, small // 2)
    pygame.draw.rect(picture, theme.AMBER, box, 1, small // 2)
    picture.blit(shown, shown.get_rect(center=box.center))
    return Slug(picture, box.centery)
