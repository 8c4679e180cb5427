"""Drawing readings: marks over the ink, and a card for each line with its answer."""

from collections.abc import Mapping, Sequence

import numpy as np
import pygame
from pygame import Rect

from inkcalc.bitmap import Pixels
from inkcalc.calc.reading import DOUBTFUL, Line
from inkcalc.calc.screen import typeset
from inkcalc.symbols import SymbolTable
from inkcalc.ui import theme
from inkcalc.ui.pad import Pad
from inkcalc.ui.widgets import Frame

Formulas = Mapping[str, Pixels | None]
"""Typeset pictures by their LaTeX."""


def answer_latex(line: Line) -> str:
    """Empty where the answer is words, which wrap better as plain text."""
    latex = line.answer.result_latex or ""
    sign = {"=": "=", "→": r"\Rightarrow "}.get(line.verdict[:1], "")
    return "" if line.answer.correct is not None or not latex or len(line.verdict) > 40 else sign + latex


def ink_colours(lines: Sequence[Line], groups: bool) -> dict[int, theme.Colour]:
    colours = {stroke: theme.LINE for line in lines for stroke in line.ignored}
    for line in lines:
        for at, mark in enumerate(line.marks):
            if groups or at == line.answer.error_at or mark.confidence < DOUBTFUL:
                flagged = theme.RED if at == line.answer.error_at else theme.AMBER
                colours |= dict.fromkeys(mark.strokes, theme.GROUPS[at % len(theme.GROUPS)] if groups else flagged)
    return colours


def draw_marks(frame: Frame, pad: Pad, lines: Sequence[Line], table: SymbolTable, groups: bool) -> None:
    """Each symbol's name and confidence under it; with `groups`, its strokes' horizontal projections too."""
    frame.surface.set_clip(pad.rect)
    for line in lines:
        floor = pad.on_screen(np.max([mark.box[2:] for mark in line.marks], 0))[1] + 2.3 * frame.em
        for at, mark in enumerate(line.marks):
            (left, _), (right, bottom) = pad.on_screen(mark.box.reshape(2, 2)).tolist()
            colour = theme.AMBER if mark.confidence < DOUBTFUL else theme.FAINT
            label = frame.text(table[mark.label].glyph, 0.8, colour, midtop=((left + right) / 2, bottom + 5))
            frame.text(f"{mark.confidence:.0%}", 0.55, colour, midtop=label.midbottom)
            for row, index in enumerate(mark.strokes if groups else ()):
                xs = pad.on_screen(pad.strokes[index])[:, 0]
                bar = Rect(xs.min() - 1, floor + 6 * row + 3 * (at % 2), float(np.ptp(xs)) + 3, 3)
                pygame.draw.rect(frame.surface, theme.GROUPS[at % len(theme.GROUPS)], bar)
    frame.surface.set_clip(None)


def formula(
    frame: Frame, latex: str, plain: str, formulas: Formulas, colour: theme.Colour, width: int
) -> pygame.Surface:
    cover = formulas.get(latex)
    if cover is None:
        return theme.rendered(plain, round(1.1 * frame.em), colour, wrap=width)
    picture = pygame.Surface(cover.shape[::-1], pygame.SRCALPHA)
    picture.fill(colour)
    pygame.surfarray.pixels_alpha(picture)[:] = cover.T
    return pygame.transform.smoothscale_by(picture, min(1.6 * frame.em / typeset.SIZE, width / picture.width))


def line_card(frame: Frame, line: Line, formulas: Formulas, width: int) -> pygame.Surface:
    """What was read with the answer beside it, or under it if there is no room; then the details and any plot."""
    em, answer, inner = frame.em, line.answer, width - 2 * frame.em
    colour = theme.RED if answer.error or answer.correct is False else theme.GREEN if answer.correct else theme.BLUE
    read = formula(frame, line.latex.removesuffix("="), line.text, formulas, theme.INK, inner)
    result = formula(frame, answer_latex(line), line.verdict, formulas, colour, inner)
    notes = [f"{line.confidence:.0%} sure", *(answer.bases or {}).values()]
    small = theme.rendered("   ".join(notes), round(0.7 * em), theme.FAINT, wrap=inner)
    beside = read.width + result.width + em // 2 <= inner
    top = max(read.height, result.height) if beside else read.height + result.height + em // 3
    card = pygame.Surface((width, top + small.height + round((1.7 + 11 * bool(answer.plot)) * em)), pygame.SRCALPHA)
    own = Frame(card, frame.now)
    own.em = em
    own.card(card.get_rect())
    first = own.show(read, midleft=(em, 0.7 * em + (top if beside else read.height) / 2))
    own.show(
        result, **({"midleft": first.move(em // 2, 0).midright} if beside else {"bottomleft": (em, 0.7 * em + top)})
    )
    last = own.show(small, topleft=(em, top + 1.1 * em))
    if answer.plot:
        _plot(own, answer.plot, Rect(em, last.bottom + em // 2, inner, 10 * em))
    return card


def _plot(frame: Frame, plot: list[list[float | None]], rect: Rect) -> None:
    xs, ys = np.array(plot, float).T
    known = ys[np.isfinite(ys)]
    low, high = np.percentile(known, [5, 95])
    low, high = min(max(known.min(), 1.4 * low - 0.4 * high), 0), max(min(known.max(), 1.4 * high - 0.4 * low), 0)
    span = (high - low) or 1
    across = rect.x + (xs - xs[0]) / (xs[-1] - xs[0]) * rect.width
    down = np.clip(rect.bottom - (0.05 + 0.9 * (ys - low) / span) * rect.height, -1e4, 1e4)
    zero = rect.bottom - (0.05 - 0.9 * low / span) * rect.height
    frame.surface.set_clip(rect)
    pygame.draw.rect(frame.surface, theme.BACK, rect)
    pygame.draw.line(frame.surface, theme.FAINT, (rect.x, zero), (rect.right, zero))
    pygame.draw.line(frame.surface, theme.FAINT, rect.midtop, rect.midbottom)
    for at in np.flatnonzero(np.abs(np.diff(down)) < rect.height):  # a longer step is a pole, or a gap
        for shift in (0, 0.8):
            pygame.draw.aaline(
                frame.surface,
                theme.BLUE,
                (across[at] + shift, down[at] + shift),
                (across[at + 1] + shift, down[at + 1] + shift),
            )
    frame.text(f"{high:.3g}", 0.65, theme.FAINT, topleft=(rect.centerx + 4, rect.y))
    frame.text(f"{xs[-1]:g}", 0.65, theme.FAINT, bottomright=(rect.right - 2, max(zero, rect.y + frame.em)))
    frame.surface.set_clip(None)
