"""Giving up on a computation after some processor time. Other programs' load therefore changes no answer."""

import _thread
import signal
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

T = TypeVar("T")

ONE_ATTEMPT = 0.6
"""Seconds for one try at an exact answer: a line has time for two, and then for a numeric one."""
_GLANCE = 0.02

_deadlines: list[float] = []
_is_working = threading.Event()


class _OutOfTime(BaseException):
    """No `Exception`, which SymPy would catch."""


def within(seconds: float, work: Callable[[], T]) -> T | None:
    """None if the time ran out. Only in a process that has called `watch`."""
    depth = len(_deadlines)
    try:
        try:
            _deadlines.append(time.process_time() + seconds)
            _is_working.set()
            return work()
        finally:
            del _deadlines[depth:]
    except _OutOfTime:
        del _deadlines[depth:]
        if _is_late():
            raise
        return None


def attempt(work: Callable[[], T]) -> T | None:
    """None if SymPy takes long or gives up, which it does with errors of any type."""
    try:
        return within(ONE_ATTEMPT, work)
    except Exception:
        return None


def watch() -> None:
    """Start enforcing deadlines on the main thread. A timer signal would do, but Windows has none."""

    def interrupt(_: int, frame: FrameType | None) -> None:
        # SymPy imports parts of itself late, and one left half imported would spoil later lines.
        is_importing = any("importlib" in caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
        if _is_late() and not is_importing:
            raise _OutOfTime

    def keep_time() -> None:
        while True:
            _is_working.wait()
            time.sleep(_GLANCE)
            if _is_late():
                _thread.interrupt_main()
            _is_working.clear()
            if _deadlines:
                _is_working.set()

    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=keep_time, daemon=True).start()


def _is_late() -> bool:
    return time.process_time() > min(_deadlines[:], default=float("inf"))
