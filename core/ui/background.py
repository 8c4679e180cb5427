"""Work that must not hold up the window or the server, nor their closing for long."""

import atexit
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from threading import Event, Thread
from typing import TypeVar

_Result = TypeVar("_Result")

_GRACE_SECONDS = 3
"""Work gets this long to end when the program does. A thread that is inside ONNX Runtime at the exit aborts it."""

_closing = Event()
_running: set[Thread] = set()


def in_background(work: Callable[[], _Result]) -> Future[_Result]:
    future = Future[_Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # handed to whoever asks for the result
            future.set_exception(error)
        finally:
            _running.discard(thread)

    thread = Thread(target=run, daemon=True)
    _running.add(thread)
    thread.start()
    return future


def rest(seconds: float) -> None:
    """For background work to call between its steps. If the program is ending, this ends the work."""
    if _closing.wait(seconds):
        raise CancelledError


@atexit.register
def _let_work_end() -> None:
    _closing.set()
    deadline = time.monotonic() + _GRACE_SECONDS
    for thread in list(_running):
        thread.join(max(deadline - time.monotonic(), 0))
