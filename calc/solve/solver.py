"""Answers from the solver's own process, so that no expression can hang or exhaust its caller."""

import atexit
import json
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from inkcalc.calc.answer import TOO_SLOW, Answer
from inkcalc.maths.tree import Token


class Solver:
    """Starts its process at once, so that SymPy loads while the caller is still reading."""

    def __init__(self) -> None:
        self._lock, self._process = threading.Lock(), _started()
        self._too_slow: deque[str] = deque(maxlen=64)
        """Pages, up to a line that ran out of time. A window asks about the same lines at every stroke."""
        atexit.register(self._stop)

    def solve(self, lines: Sequence[Sequence[Token]], degrees: bool = False) -> list[Answer]:
        """An answer for each line. Lines build on those above them."""
        todo = {index: [(token.text, token.at) for token in line] for index, line in enumerate(lines)}
        answers = [Answer(error=TOO_SLOW) for _ in lines]

        def key(index: int) -> str:
            return json.dumps([degrees, [[token.text for token in line] for line in lines[: index + 1]]])

        with self._lock:
            known = [index for index in todo if self._too_slow and key(index) in self._too_slow]
            todo |= {index: [] for index in known}  # an empty line fails at once
            while (stuck := self._ask(degrees, todo, answers)) is not None:
                todo[stuck] = []
            for index, tokens in todo.items():
                if not tokens and lines[index]:
                    answers[index] = Answer(error=TOO_SLOW)
                if answers[index].error == TOO_SLOW and index not in known:
                    self._too_slow.append(key(index))
        return answers

    def _ask(self, degrees: bool, todo: dict[int, list[tuple[str, int]]], answers: list[Answer]) -> int | None:
        """Fill in `answers`; return the line at which the process ended, if it did."""
        if self._process.poll() is not None:
            self._restart()
        assert self._process.stdin and self._process.stdout
        try:
            with suppress(BrokenPipeError):
                print(json.dumps([degrees, list(todo.items())]), file=self._process.stdin, flush=True)
            for index in todo:
                if not (reply := self._process.stdout.readline()):
                    self._restart()
                    return index if todo[index] else None
                for line, fields in json.loads(reply):
                    answers[line] = Answer(**fields)
        except KeyboardInterrupt:  # its replies would otherwise answer the next page
            self._stop()
            raise
        return None

    def _restart(self) -> None:
        self._stop()
        self._process = _started()

    def _stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


@cache
def shared() -> Solver:
    """The one solver that a program needs."""
    return Solver()


def _started() -> "subprocess.Popen[str]":
    # -P keeps the working folder off the import path: a user's own sympy.py or random.py must not be run.
    command = [sys.executable, "-P", "-m", "inkcalc.calc.solve.worker"]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
