"""The solver's process. It reads a page of tokens a line and writes answers, all as JSON.

A line that takes too long is interrupted. Should that fail, a watchdog that nothing can hold up ends the process.
"""

import faulthandler
import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache

from inkcalc import limits
from inkcalc.calc.answer import TOO_SLOW, Answer
from inkcalc.calc.solve.algebra import patience
from inkcalc.calc.solve.worksheet.habits import answered
from inkcalc.calc.solve.worksheet.sheet import Worksheet
from inkcalc.calc.syntax.nodes import Refusal
from inkcalc.maths.tree import Token

_WATCHDOG_SECONDS = 4 * limits.SOLVE_SECONDS
"""By the clock, so with room for a busy machine."""
_REMEMBERED = 256
"""Lines. A page that is being written comes again after every stroke, with all that is above the pen unchanged."""


@dataclass(eq=False)
class _Stage:
    """A page down to some line, with that line's answer. It is known by its identity."""

    sheet: Worksheet
    answer: Answer


def page_answers(lines: Sequence[tuple[int, Sequence[Token]]], degrees: bool) -> Iterator[dict[int, Answer]]:
    """For each line its own answer, and new ones for any earlier lines that it completes."""
    stage, plots = _blank(degrees), {}
    for index, tokens in lines:
        stage = _after(stage, index, tuple(tokens))
        plots[index] = stage.answer.plot
        revised = {earlier: replace(new, plot=plots[earlier]) for earlier, new in stage.sheet.revised.items()}
        yield revised | {index: stage.answer}


@cache
def _blank(degrees: bool) -> _Stage:
    return _Stage(Worksheet(degrees), Answer())


@lru_cache(_REMEMBERED)
def _after(above: _Stage, index: int, tokens: tuple[Token, ...]) -> _Stage:
    answer, sheet = _answered(above.sheet, index, tokens)
    return _Stage(sheet, answer)


def _answered(sheet: Worksheet, index: int, tokens: Sequence[Token]) -> tuple[Answer, Worksheet]:
    try:
        if outcome := patience.within(limits.SOLVE_SECONDS, lambda: answered(sheet, index, tokens)):
            return outcome
        failure = Answer(error=TOO_SLOW)
    except Refusal as refusal:
        failure = Answer(error=str(refusal), error_at=refusal.at)
    except (MemoryError, OverflowError, RecursionError):
        failure = Answer(error="this is too large to work out")
    except Exception:  # SymPy gives up with errors of any type
        failure = Answer(error="no answer was found for this")
    return failure, sheet.after_a_failure()


def main() -> None:
    sys.setrecursionlimit(3000)
    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_DATA)[1]
        size = limits.SOLVE_BYTES if allowed == resource.RLIM_INFINITY else min(allowed, limits.SOLVE_BYTES)
        resource.setrlimit(resource.RLIMIT_DATA, (size, allowed))
    patience.watch()
    for request in sys.stdin:
        degrees, lines = json.loads(request)
        faulthandler.dump_traceback_later(_WATCHDOG_SECONDS, exit=True)
        for answers in page_answers([(index, [Token(*t) for t in tokens]) for index, tokens in lines], degrees):
            print(json.dumps([(line, asdict(made)) for line, made in answers.items()]), flush=True)
            faulthandler.dump_traceback_later(_WATCHDOG_SECONDS, exit=True)
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    main()
