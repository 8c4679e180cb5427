"""The PNG files that inkcalc writes: 8-bit grey, with one text chunk that marks them as its own.

Sets are tens of thousands of tiny files, on which an imaging library spends ten times as long as this does.
"""

import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from inkcalc import limits
from inkcalc.bitmap import Pixels
from inkcalc.errors import InkcalcError

SIGNATURE = b"\x89PNG\r\n\x1a\n"

_KEYWORD = b"inkcalc\0"
_HEADER_BYTES = 33
_DISK_BLOCK = 4096
"""A file takes at least this much room, so packing a smaller picture would only cost time."""
_LENGTH_AND_KIND = struct.Struct(">I4s")
_STORED_HEADER = struct.Struct("<3BHH")


def write(pixels: Pixels, text: bytes = b"") -> bytes:
    """The file of grey `pixels`, shape (height, width), with a ready `text_chunk`."""
    return write_each(pixels[None], [text])[0]


def write_each(pictures: Pixels, texts: Sequence[bytes]) -> list[bytes]:
    """The same for many, shape (pictures, height, width), which takes half as long."""
    count, height, width = pictures.shape
    rows = np.zeros((count, height, 1 + width), np.uint8)  # each starts with its filter's number: none
    rows[:, :, 1:] = pictures
    size, start, content = height * (1 + width), _start(height, width), rows.tobytes()
    pack = _stored if size < _DISK_BLOCK else _packed
    return [
        b"".join((start, text, _chunk(b"IDAT", pack(content[at * size : (at + 1) * size])), _END))
        for at, text in enumerate(texts)
    ]


def text_chunk(text: str) -> bytes:
    """inkcalc's chunk, holding ASCII `text`."""
    return _chunk(b"tEXt", _KEYWORD + text.encode("ascii"))


def marked(content: bytes) -> bytes:
    """A PNG file with the mark that lets a later run replace it. Samples never have it."""
    return content[:_HEADER_BYTES] + _MARK + content[_HEADER_BYTES:]


def is_marked(content: bytes) -> bool:
    return content.startswith(_MARK, _HEADER_BYTES)


def text_in(content: bytes) -> bytes | None:
    """The text of inkcalc's chunk, also where another program has moved or packed it; None if there is none."""
    if not content.startswith(SIGNATURE) or _KEYWORD not in content:
        return None
    at = len(SIGNATURE)
    while at + _LENGTH_AND_KIND.size <= len(content):
        length, kind = _LENGTH_AND_KIND.unpack_from(content, at)
        start = at + _LENGTH_AND_KIND.size
        if kind in (b"tEXt", b"zTXt") and content.startswith(_KEYWORD, start):
            text = content[start + len(_KEYWORD) : start + length]
            return text if kind == b"tEXt" else _unpacked(text[1:])
        at = start + length + 4
    return None


def read(content: bytes) -> Pixels | None:
    """The pixels of a small file that `write` made; None for any other."""
    width, height = int.from_bytes(content[16:20]), int.from_bytes(content[20:24])
    size = height * (1 + width)
    if not 0 < size < _DISK_BLOCK or not content.startswith(_start(height, width)):
        return None
    # From the end: the closing chunk, two checksums, the rows, and the stored block's header.
    packed = content[-(len(_END) + 8 + size + 7) : -(len(_END) + 4)]
    if not packed.startswith(b"\x78\1\1") or not content.endswith(_chunk(b"IDAT", packed) + _END):
        return None
    if len(packed) != size + 11 or any(packed[7 : -4 : 1 + width]):
        return None
    return np.ndarray((height, width), np.uint8, packed, 8, (1 + width, 1))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return _LENGTH_AND_KIND.pack(len(data), kind) + data + zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)


@lru_cache(maxsize=64)
def _start(height: int, width: int) -> bytes:
    return SIGNATURE + _chunk(b"IHDR", struct.pack(">II5B", width, height, 8, 0, 0, 0, 0))


def _stored(rows: bytes) -> bytes:
    """A zlib stream of one block that is not packed."""
    return _STORED_HEADER.pack(0x78, 1, 1, len(rows), len(rows) ^ 0xFFFF) + rows + zlib.adler32(rows).to_bytes(4)


def _packed(rows: bytes) -> bytes:
    packer = zlib.compressobj(1, memLevel=4, strategy=zlib.Z_RLE)
    return packer.compress(rows) + packer.flush()


def _unpacked(packed: bytes) -> bytes:
    try:
        return zlib.decompressobj().decompress(packed, limits.ARCHIVE_FREE_BYTES)
    except zlib.error as error:
        raise InkcalcError("its inkcalc text chunk is damaged") from error


_MARK = _chunk(b"tEXt", b"Software\0inkcalc")
_END = _chunk(b"IEND", b"")
