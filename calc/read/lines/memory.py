"""Remembering how blocks read, so that one more stroke on a full page costs only its own line."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping

from inkcalc.calc.read.block import Block, Writing
from inkcalc.calc.reading import Group, Line

ReadBlock = Callable[[Block], Line]
"""The result has several roots if the block is a tangle of lines."""
Read = Callable[[list[int], bool], Line]
"""The same, from a block's strokes and whether they are known to be one line."""

_BLOCKS = 2048
"""The fullest page has about 500 lines, and reads each up to three times. A block takes about 20 kB."""


class BlockMemory:
    """The latest blocks of one reader, by their ink and by all that their page has taught. Threads may share it.

    Strokes are known by their points and not by their numbers, which erasing changes.
    """

    def __init__(self) -> None:
        self._lines = OrderedDict[object, Line]()
        self._lock = threading.Lock()

    def recalling(self, writing: Writing, read: Read) -> Read:
        """`read`, for only those blocks of `writing` that are new. Each result is the caller's own to change."""
        if writing.found:  # a picture's pixels are read once
            return read
        inks = [_digest(stroke.tobytes()) for stroke in writing.strokes]

        def taught(words: Mapping[Group, str]) -> list[tuple[list[bytes], str]]:
            on_the_page = {group: word for group, word in words.items() if all(0 <= at < len(inks) for at in group)}
            return [([inks[at] for at in group], word) for group, word in on_the_page.items()]

        page = _digest(repr((writing.traced, writing.weights, taught(writing.fixed), taught(writing.chosen))).encode())

        def recall(indices: list[int], one_line: bool) -> Line:
            key = (page, _digest(b"".join(inks[at] for at in indices)), one_line, writing.familiar)
            with self._lock:
                line = self._lines.pop(key, None)
            if line is None:
                line = read(indices, one_line).renumbered({index: at for at, index in enumerate(indices)})
            with self._lock:
                self._lines[key] = line
                if len(self._lines) > _BLOCKS:
                    self._lines.popitem(last=False)
            return line.renumbered(dict(enumerate(indices)))

        return recall


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=16).digest()
