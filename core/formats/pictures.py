"""Opening picture files as grey values, whatever their format and colour mode."""

import io
import math
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageSequence
from pillow_heif import register_heif_opener

from inkcalc import limits
from inkcalc.errors import InkcalcError
from inkcalc.formats.png import marked
from inkcalc.formats.png import read as read_own

SUFFIXES = {
    ".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".heic", ".heif",
    ".pgm", ".ppm", ".pbm",
}  # fmt: skip
_FORMATS = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "HEIF"]
_PLAIN_PNG = re.compile(rb"\x89PNG.{8}IHDR(?:\0\0\0.){2}\x08[\0\2]", re.DOTALL)
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, LookupError, TypeError, struct.error, zlib.error)
"""Pillow raises each of these for some broken file."""
register_heif_opener()

# `opened` applies inkcalc's own limit; Pillow's would only warn, and at another size.
Image.MAX_IMAGE_PIXELS = None


@contextmanager
def opened(content: bytes) -> Iterator[Image.Image]:
    """The picture, not yet decoded. A decoder's failure inside the block becomes a plain message."""
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            _require_within_limit(picture)
            yield picture
    except _DAMAGE as error:
        raise InkcalcError("not a readable picture") from error


def grey_pages(content: bytes) -> list[NDArray[Any]]:
    """A picture file as values from 0 to 255. Only a TIFF can have more than one page."""
    if (grey := read_own(content)) is not None or (grey := _plain_grey(content)) is not None:
        return [grey]
    with opened(content) as picture:
        return [grey_of(page) for page in pages_of(picture)]


def pages_of(picture: Image.Image) -> Iterator[Image.Image]:
    """Each page of a TIFF. Other formats' further pictures are previews, depth maps or an animation."""
    pixels = 0
    for number, page in enumerate(ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture], 1):
        pixels += page.width * page.height
        _require_within_limit(page)
        if number > limits.PAGES or pixels > limits.PAGES_PIXELS:
            raise InkcalcError(f"more than {limits.PAGES} pages, or {limits.PAGES_PIXELS // 10**6:,} megapixels in all")
        yield page


def _require_within_limit(picture: Image.Image) -> None:
    if picture.width * picture.height > limits.PICTURE_PIXELS:
        raise InkcalcError(f"larger than {limits.PICTURE_PIXELS // 10**6} megapixels")


def _plain_grey(content: bytes) -> NDArray[Any] | None:
    """The pixels of a small 8-bit PNG with no transparency or rotation; None for any other file.

    Data sets are mostly such files, and OpenCV decodes them six times as fast as Pillow.
    """
    if not _PLAIN_PNG.match(content) or b"tRNS" in content or b"eXIf" in content or b"Raw profile" in content:
        return None
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    return pixels if pixels is None or pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)


def grey_of(picture: Image.Image) -> NDArray[Any]:
    """The upright picture as values from 0 to 255, with anything transparent turned into paper."""
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(("I", "F")):
        deep = np.nan_to_num(np.asarray(picture, np.float32), posinf=0, neginf=0)
        return np.asarray(deep * (255 / max(float(deep.max()), 1)))
    if not picture.has_transparency_data:
        return np.asarray(picture.convert("L"))
    both = np.asarray(picture.convert("RGBA").convert("LA"))
    grey, alpha = both[..., 0], both[..., 1]
    if alpha.min() == alpha.max():
        return grey
    seen = grey[alpha > alpha.max() // 2]
    if seen.size < 0.35 * grey.size or np.ptp(seen) < 64:
        return np.asarray(255 - alpha)
    paper = np.float32(np.median(seen))
    return np.asarray(paper + (grey - paper) * (alpha / np.float32(255)))


def colours_of(picture: Image.Image, pixels: int) -> NDArray[np.uint8]:
    """The upright picture as RGB, shrunk while it is decoded if it has several times the `pixels` wanted."""
    shrink = math.sqrt(picture.width * picture.height / pixels)
    picture.draft("RGB", (math.ceil(picture.width / shrink), math.ceil(picture.height / shrink)))
    plain = picture.mode in ("RGB", "CMYK", "YCbCr", "P") and not picture.has_transparency_data
    if plain or (picture.mode == "RGBA" and picture.getchannel("A").getextrema() == (255, 255)):
        upright = picture if picture.mode == "RGB" else picture.convert("RGB")
    else:
        upright = Image.fromarray(np.clip(grey_of(picture), 0, 255).astype(np.uint8))
    upright = upright.reduce(max(1, int(math.sqrt(upright.width * upright.height / pixels))))
    return np.asarray(ImageOps.exif_transpose(upright).convert("RGB"))


def png(pixels: NDArray[Any]) -> bytes:
    """The PNG file of a picture to look at, shape (height, width) or with RGB last, marked as inkcalc's own."""
    return marked(cv2.imencode(".png", pixels if pixels.ndim == 2 else pixels[..., ::-1])[1].tobytes())
