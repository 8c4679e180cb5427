"""The calculator behind the page's Calculate tab. It is here because the collector may not import `calc`."""

import copy
from typing import Any

from inkcalc.calc.calculator import Calculator, record_of
from inkcalc.calc.reading import OFFERED, Group, Line
from inkcalc.calc.scratch import scratched_out
from inkcalc.errors import InkcalcError
from inkcalc.model.head import Head
from inkcalc.strokes import Stroke
from inkcalc.symbols import SymbolTable


def worked_out(
    calculator: Calculator,
    strokes: list[Stroke],
    corrections: Any = (),
    collected: tuple[Head, SymbolTable] | None = None,
) -> dict[str, Any]:
    """The page's `lines`, once the strokes that are `erased` by a scratch-out have gone, the scratch among them.

    Each correction is an object with `strokes`, as indices, and their `label` or a whole line's `latex`. Given the
    model of what has been `collected`, that names the symbols.
    """
    if collected:
        calculator = copy.copy(calculator)
        calculator.reader = calculator.reader.naming_with(*collected)
    kept = _not_scratched_out(strokes)
    place = {index: at for at, index in enumerate(kept)}
    fixed, chosen = _corrections(corrections, place, calculator)
    lines = calculator.ink([strokes[index] for index in kept], fixed, chosen)
    reader = calculator.reader
    return {
        "lines": [_shown(line) for line in lines],
        "erased": [index for index in range(len(strokes)) if index not in place],
        "glyphs": {name: reader.table[name].glyph for name in reader.table.ordered(reader.classes)},
    }


def _not_scratched_out(strokes: list[Stroke]) -> list[int]:
    kept: list[int] = []
    for index, stroke in enumerate(strokes):
        if gone := scratched_out(stroke, [strokes[earlier] for earlier in kept]):
            kept = [earlier for at, earlier in enumerate(kept) if at not in gone]
        else:
            kept.append(index)
    return kept


def _corrections(
    given: Any, place: dict[int, int], calculator: Calculator
) -> tuple[dict[Group, str], dict[Group, str]]:
    """The labels and the readings. Those of strokes that are not on the page are dropped."""
    fixed, chosen, named = dict[Group, str](), dict[Group, str](), set[int]()
    try:
        for correction in given:
            if not correction["strokes"] or not all(index in place for index in correction["strokes"]):
                continue
            group = tuple(sorted({place[index] for index in correction["strokes"]}))
            if "latex" in correction:
                chosen[group] = str(correction["latex"])
            elif correction["label"] in calculator.reader.classes and named.isdisjoint(group):
                fixed[group] = correction["label"]
                named.update(group)
    except (TypeError, KeyError) as error:
        raise InkcalcError("a correction needs `strokes`, and a `label` or `latex`") from error
    return fixed, chosen


def _shown(line: Line) -> dict[str, Any]:
    """The line as `calc --json` has it, and whether its verdict is `bad` news."""
    record = record_of(line)
    bad = not line.unsure and (bool(line.answer.error) or line.answer.correct is False)
    return record | {"bad": bad, "readings": record["readings"][:OFFERED], "plot": None}
