"""Running jobs on all cores, once there is enough work to pay for starting processes.

Decoding a small picture is mostly Python, so threads would only take turns. The workers are fresh interpreters:
forking is unsafe beside a window or TensorFlow, and `multiprocessing` would run the caller's script again.
"""

import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

from inkcalc.formats.batch import Batch, Job

ALONE_SECONDS = 1.0
"""How long jobs run in this process before workers are started, which takes about a third of that."""
_WORTH_SENDING_SECONDS = 0.02
"""Quicker jobs, such as slices of finished bitmaps, take less time than sending them would."""
_MOST_WORKERS = 16
"""One process cannot take in the results of more."""
_OPENING_JOBS = range(4, 8)
"""So many first jobs are shared with a worker while the caller is busy. Fewer are done before it could start."""
_WORKER = "from inkcalc.loading.workers import serve; serve()"

_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def worker_count() -> int:
    return min(cores(), _MOST_WORKERS)


def results(jobs: Iterator[Job], meanwhile: Callable[[], None] | None = None) -> Iterator[Batch]:
    """Each job's batch, in order. `meanwhile` is work of the caller's, to be done here while a worker begins."""
    if meanwhile:
        yield from _opening(list(islice(jobs, _OPENING_JOBS[-1])), meanwhile)
    spent = 0.0
    for done, job in enumerate(jobs, 1):
        started = time.perf_counter()
        batch = job()
        spent += time.perf_counter() - started
        yield batch
        if spent > max(ALONE_SECONDS, done * _WORTH_SENDING_SECONDS) and cores() > 1:
            yield from in_workers(jobs, worker_count(), ahead=2 * worker_count())


def serve() -> None:
    """A worker's life: jobs from standard input, results to standard output, until its parent goes."""
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(pickle.load(sys.stdin.buffer)(), sys.stdout.buffer, pickle.HIGHEST_PROTOCOL)
            sys.stdout.buffer.flush()


def in_workers(jobs: Iterator[Callable[[], _Result]], count: int, ahead: int) -> Iterator[_Result]:
    """Each job's result, in order. Up to `ahead` later jobs go on while the oldest is waited for."""
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
    waiting: deque[tuple[Callable[[], _Result], Future[_Result] | None]] = deque()

    def sent(job: bytes) -> _Result:
        worker = idle.get()
        try:
            assert worker.stdin and worker.stdout
            worker.stdin.write(job)
            worker.stdin.flush()
            result: _Result = pickle.load(worker.stdout)
            return result
        finally:
            idle.put(worker)

    def oldest() -> _Result:
        job, future = waiting.popleft()
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # its worker died: any error shows when it runs here
            if future:
                return future.result()
        return job()

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(count)
        stack.callback(threads.shutdown, cancel_futures=True)
        for number, job in enumerate(jobs):
            if number < count:
                idle.put(_started(stack))
            try:
                waiting.append((job, threads.submit(sent, pickle.dumps(job, pickle.HIGHEST_PROTOCOL))))
            except Exception:  # a damaged member of an archive, which the job itself will name
                waiting.append((job, None))
            if len(waiting) > ahead:
                yield oldest()
        while waiting:
            yield oldest()


def _opening(jobs: list[Job], meanwhile: Callable[[], None]) -> list[Batch]:
    """A worker does the earlier half of the jobs, while this process calls `meanwhile` and then does the rest."""
    if len(jobs) not in _OPENING_JOBS or cores() == 1:
        meanwhile()
        return _each(jobs)
    half, own = (len(jobs) + 1) // 2, list[Batch]()

    def sent() -> Iterator[Callable[[], list[Batch]]]:
        yield partial(_each, jobs[:half])
        meanwhile()
        own.extend(_each(jobs[half:]))

    [theirs] = in_workers(sent(), 1, ahead=1)
    return theirs + own


def _each(jobs: list[Job]) -> list[Batch]:
    return [job() for job in jobs]


def _started(stack: ExitStack) -> subprocess.Popen[bytes]:
    command, pipe = [sys.executable, "-P", "-c", _WORKER], subprocess.PIPE
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
    worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment)
    stack.callback(_stop, worker)
    return worker


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    with suppress(OSError), worker:  # leaving the block closes its pipes and waits for it
        pass
