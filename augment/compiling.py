"""Compiling with Numba, and random numbers inside compiled code."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event
from numpy.typing import NDArray

Array = NDArray[Any]
F = np.float32
"""Constants are wrapped in this, or Numba would widen whole loops to 64 bits."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
# Compiled code here allocates nothing, so it needs no reference counts, which are slow to compile and to run.
_OPTIONS: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
# Inlined, a step is optimised once. Called, it would round differently in the run that compiles it and in later ones.
_STEP_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the result on disk where there is a place for it."""
    try:
        return cast(_Function, njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # no cache folder can be written
        return cast(_Function, njit(nogil=True, **_OPTIONS)(function))


def step(function: _Function) -> _Function:
    """Compile a function that only compiled code calls."""
    return cast(_Function, njit(**_STEP_OPTIONS)(function))


class _Beside(event.Listener):
    """Runs Python `code` in another process, once Numba begins to compile in this one."""

    def __init__(self, code: str) -> None:
        self._code = code
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: event.Event) -> None:
        if self.process is None:
            self.process = subprocess.Popen([sys.executable, "-P", "-c", self._code], stderr=subprocess.DEVNULL)

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def compiling_beside(warm_up: Callable[[], None]) -> Iterator[None]:
    """If the block has to compile, another process meanwhile calls `warm_up`, which leaves its kernels on disk.

    Numba compiles one thing at a time in a process. If the other one fails, those kernels are compiled on first use.
    """
    beside = _Beside(f"import {warm_up.__module__} as module; module.{warm_up.__name__}()")
    try:
        with event.install_listener("numba:compile", beside):
            yield
    finally:
        if beside.process:
            beside.process.wait()


@step
def start(state: Array, seed: int, number: int) -> None:
    """Set `state`, one uint64, for this variant: it then draws the same numbers on any thread or shard."""
    state[0] = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + np.uint64(number) * np.uint64(0xDA942042E4DD58B5)


@step
def _bits(state: Array) -> np.uint64:
    """SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return np.uint64((z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB))


@step
def below(state: Array, count: int) -> int:
    """A whole number from 0 to `count` - 1."""
    return int(np.int64(_bits(state) >> np.uint64(32)) * count >> 32)


@step
def uniform(state: Array) -> np.float32:
    """A number from -1 to 1."""
    return F(np.int64(_bits(state) >> np.uint64(40))) * F(2.0**-23) - F(1)


@step
def normal(state: Array) -> np.float32:
    """A bell-shaped number with standard deviation 1, and never beyond 2.5."""
    return (uniform(state) + uniform(state)) * F(1.5**0.5)
