"""Paper sheets: printing prompted boxes, and cutting a photo of a filled sheet into samples.

Lengths are millimetres from the top left of the printed area, which fits both A4 and Letter.
A QR code lists the page's symbols; the boxes go through that list again and again.
"""

import hashlib
import io
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import closing

import cv2
import numpy as np
import segno
from PIL import Image, ImageDraw, ImageFont

from inkcalc import bitmap, fonts, limits
from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Sample
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.formats.batch import DARK, Batch
from inkcalc.symbols import Symbol, SymbolTable

PAPERS = {"a4": (210, 297), "letter": (215.9, 279.4)}
AREA = (186, 256)
BOX = 15
BOXES = [(1.2 + 18.7 * column, 39 + 20.6 * row) for row in range(10) for column in range(10)]

_MARKER = 11
_MARKERS = [(0, 0), (AREA[0] - _MARKER, 0), (AREA[0] - _MARKER, AREA[1] - _MARKER), (0, AREA[1] - _MARKER)]
_CODE = (138, 0, 31)
"""The QR code's left, top and side."""
_SIGNATURE = "inkcalc1"
_CODE_CHARACTERS = 72
_PRINT = 10
_SCAN = 7
"""Pixels to the millimetre."""
_PHOTO_PIXELS = 5_000_000
_MARGIN = 5


def sheet_pdf(symbols: Sequence[Symbol], pages: int = 0, paper: str = "a4", seed: int = 0) -> bytes:
    """With `pages` of 0, as many as it takes to ask for every symbol."""
    first, *rest = sheet_pictures(symbols, pages, paper, seed)
    content = io.BytesIO()
    first.save(content, "PDF", save_all=True, append_images=rest, resolution=25.4 * _PRINT, title="inkcalc sheet")
    return content.getvalue()


def sheet_pictures(symbols: Sequence[Symbol], pages: int = 0, paper: str = "a4", seed: int = 0) -> list[Image.Image]:
    if paper.lower() not in PAPERS or not 0 <= pages <= limits.PAGES:
        raise InkcalcError(f"the paper is {' or '.join(PAPERS)}, and there can be up to {limits.PAGES} pages")
    groups: list[list[Symbol]] = [[]]
    for symbol in symbols:
        if groups[-1] and sum(len(s.name) + 1 for s in [*groups[-1], symbol]) > _CODE_CHARACTERS:
            groups.append([])
        groups[-1].append(symbol)
    rng = random.Random(seed)
    chosen = [groups[page % len(groups)] for page in range(pages or len(groups))]
    return [_page(rng.sample(group, len(group)), PAPERS[paper.lower()]) for group in chosen]


def _page(symbols: Sequence[Symbol], paper: tuple[float, float]) -> Image.Image:
    area = Image.new("L", (AREA[0] * _PRINT, AREA[1] * _PRINT), 255)
    draw = ImageDraw.Draw(area)

    def write(text: str, x: float, y: float, size: float, anchor: str = "ls") -> None:
        font = ImageFont.truetype(fonts.path(), round(size * _PRINT))
        draw.text((x * _PRINT, y * _PRINT), text, 0, font, anchor)

    for number, (left, top) in enumerate(_MARKERS):
        marker = cv2.aruco.generateImageMarker(_dictionary(), number, _MARKER * _PRINT)
        area.paste(Image.fromarray(marker), (left * _PRINT, top * _PRINT))
    code = segno.make_qr(" ".join([_SIGNATURE, *(symbol.name for symbol in symbols)]), error="m")
    modules = Image.fromarray(np.array(code.matrix) == 0).resize((_CODE[2] * _PRINT,) * 2, Image.Resampling.NEAREST)
    area.paste(modules, (_CODE[0] * _PRINT, _CODE[1] * _PRINT))
    write("inkcalc", 18, 9, 8)
    write("In each box, write the symbol that is printed above it.", 18, 17, 3.6)
    write("Stay inside the box. One person to a sheet; no name.", 18, 22.5, 3.6)
    write("Photograph the whole sheet, with all four corner squares in view.", AREA[0] / 2, AREA[1] - 3, 3, "ms")
    for number, (x, y) in enumerate(BOXES):
        glyph = symbols[number % len(symbols)].glyph
        write(glyph, x + BOX / 2, y - 1.3, min(3.8, 26 / len(glyph)), "ms")
        draw.rectangle((x * _PRINT, y * _PRINT, (x + BOX) * _PRINT, (y + BOX) * _PRINT), outline=0, width=2)
    page = Image.new("L", (round(paper[0] * _PRINT), round(paper[1] * _PRINT)), 255)
    page.paste(area, ((page.width - area.width) // 2, (page.height - area.height) // 2))
    return page.convert("1", dither=Image.Dither.NONE)


def read_sheets(content: bytes, name: str, table: SymbolTable, batch: Batch) -> None:
    """Add the samples of a photo, or of each page of a PDF or TIFF. A sheet is taken to be one writer's."""
    digest = hashlib.sha256(content)
    for page, grey in enumerate(_pages(content), 1):
        file = name if page == 1 else f"{name}/page-{page}"
        with batch.skipping(file):
            _read_sheet(grey, file, digest.hexdigest(), table, batch)
        digest.update(b"next page")


def _pages(content: bytes) -> Iterator[Pixels]:
    if not content.lstrip().startswith(b"%PDF"):
        with pictures.opened(content) as picture:
            for page in pictures.pages_of(picture):
                yield np.asarray(cv2.cvtColor(pictures.colours_of(page, _PHOTO_PIXELS), cv2.COLOR_RGB2GRAY), np.uint8)
        return
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > limits.PAGES:
                raise InkcalcError(f"more than {limits.PAGES} pages")
            for sheet in document:
                width, height = sheet.get_size()
                scale = math.sqrt(_PHOTO_PIXELS / max(width * height, 1))
                yield np.array(sheet.render(scale, grayscale=True).to_pil().convert("L"))
                sheet.close()
    except pypdfium2.PdfiumError as error:
        raise InkcalcError("not a readable PDF, or one with a password") from error


def _read_sheet(grey: Pixels, file: str, digest: str, table: SymbolTable, batch: Batch) -> None:
    """Empty boxes give no sample."""
    flat = _flattened(grey)
    paper = cv2.morphologyEx(flat, cv2.MORPH_CLOSE, np.ones((4 * _SCAN + 1,) * 2, np.uint8))
    even = np.asarray(cv2.divide(flat, cv2.blur(paper, (9, 9)), scale=255), np.uint8)
    labels = [table[word].name for word in _listed(even)]
    darkness = np.asarray(cv2.GaussianBlur(255 - even, (0, 0), 0.7), np.uint8)
    for number, corner in enumerate(BOXES):
        label = labels[number % len(labels)]
        if (ink := _ink_in(darkness, corner)) is not None:
            sample = Sample(f"{file}#{number}", label, "paper", f"w{digest[:8]}", device="paper")
            sample.drawing_id = f"{digest[:14]}{number:02x}"
            batch.add(bitmap.dot() if label in ("dot", "cdot") else bitmap.fit(ink), sample, DARK)


def _dictionary() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)


def _flattened(grey: Pixels) -> Pixels:
    """The printed area, upright and square on, with a margin."""
    corners, numbers, _ = cv2.aruco.ArucoDetector(_dictionary()).detectMarkers(grey)
    # Handwriting can pass for a small marker; the real one is the largest with its number.
    pairs = sorted(
        zip([] if numbers is None else numbers.ravel(), corners, strict=True), key=lambda p: cv2.contourArea(p[1])
    )
    seen = {int(number): outline.reshape(4, 2) for number, outline in pairs if number < len(_MARKERS)}
    if len(seen) < 3:
        raise InkcalcError("not in a class folder, and not an inkcalc sheet with its corner squares in view")
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * _MARKER
    wanted = np.concatenate([(square + _MARKERS[number] + _MARGIN) * _SCAN for number in seen])
    matrix, _ = cv2.findHomography(np.concatenate(list(seen.values())), wanted.astype(np.float32))
    size = [(side + 2 * _MARGIN) * _SCAN for side in AREA]
    return np.asarray(cv2.warpPerspective(grey, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _listed(even: Pixels) -> list[str]:
    left, top, side = _CODE
    code = even[
        (top + 1) * _SCAN : (top + side + _MARGIN + 2) * _SCAN,
        (left + 1) * _SCAN : (left + side + 2 * _MARGIN - 1) * _SCAN,
    ]
    for detector in (cv2.QRCodeDetector(), cv2.QRCodeDetectorAruco()):
        for zoom in (2, 1, 3):
            large = cv2.resize(code, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
            words = str(detector.detectAndDecode(np.pad(large, 20, constant_values=255))[0]).split()
            if words[:1] == [_SIGNATURE] and words[1:]:
                return words[1:]
    raise InkcalcError("the sheet's QR code cannot be read; take the photo closer, or sharper")


def _ink_in(darkness: Pixels, corner: tuple[float, float]) -> Pixels | None:
    side, play = BOX * _SCAN, 2 * _SCAN
    x, y = (round((at + _MARGIN) * _SCAN) for at in corner)
    # Paper curls, so each box is looked for near where it should be.
    frame = np.pad(np.zeros((side - 3, side - 3), np.uint8), 2, constant_values=1)
    around = darkness[y - play : y + side + play + 1, x - play : x + side + play + 1]
    across, down = cv2.minMaxLoc(cv2.matchTemplate(around, frame, cv2.TM_CCORR))[3]
    inside = around[down + 6 : down + side - 5, across + 6 : across + side - 5].astype(np.float32)
    inside -= np.median(inside)
    noise, peak = 1.5 * float(np.median(np.abs(inside))), float(np.sort(inside, None)[-6])
    if peak < max(22, 6 * noise):
        return None
    _, pieces, stats, _ = cv2.connectedComponentsWithStats((inside > max(0.3 * peak, 3 * noise)).view(np.uint8))
    # What lies wholly along the edge is the printed box, or a neighbour's overshoot.
    real = (stats[:, 4] >= 6) & (np.bincount(pieces[5:-5, 5:-5].ravel(), minlength=len(stats)) > 0)
    real[0] = False
    ink = np.clip(inside * real[np.asarray(pieces, int)] * (255 / peak), 0, 255).astype(np.uint8)
    return ink if ink.max() > 127 else None
