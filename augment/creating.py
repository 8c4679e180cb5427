"""Creating many small files without Python's lock.

Python takes its lock back after each system call, so a thread that writes files stands still while another encodes.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numba import types

from inkcalc.augment.compiling import Array, kernel
from inkcalc.disk.files import create

_MODE = 0o666
_creat: Any = types.ExternalFunction("creat", types.intc(types.uintp, types.uintc))
_write: Any = types.ExternalFunction("write", types.intp(types.intc, types.uintp, types.uintp))
_close: Any = types.ExternalFunction("close", types.intc(types.intc))


def create_all(paths: Sequence[str], contents: Sequence[bytes]) -> None:
    """Write new files in a stage."""
    done = 0
    if sys.platform == "linux":
        names = np.frombuffer(os.fsencode("\0".join(paths) + "\0"), np.uint8)
        lengths = np.array(list(map(len, contents)), np.int64)
        done = _create_all(names, np.frombuffer(b"".join(contents), np.uint8), lengths)
        if done < len(paths):  # Python tries that file again, and can say what is wrong
            Path(paths[done]).unlink(missing_ok=True)
    for path, content in zip(paths[done:], contents[done:], strict=True):
        create(path, content)


@kernel
def _create_all(names: Array, contents: Array, lengths: Array) -> int:
    """Each of `names` ends with a zero, and `contents` lie end to end. Returns how many files were finished."""
    name = content = 0
    for number in range(len(lengths)):
        descriptor = _creat(names[name:].ctypes.data, _MODE)
        if descriptor < 0:
            return number
        written = _write(descriptor, contents[content:].ctypes.data, lengths[number])
        if _close(descriptor) != 0 or written != lengths[number]:
            return number
        while names[name]:
            name += 1
        name, content = name + 1, content + lengths[number]
    return len(lengths)
