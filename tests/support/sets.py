"""Small synthetic data sets, laid out as a test asks."""

from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from inkcalc import bitmap
from inkcalc.augment import starter
from inkcalc.data import store
from inkcalc.data.pen import Pen

_numbers = count()


@cache
def digits():
    """Three of each, as bitmaps."""
    return starter.samples(list("0123456789"), 3)


def write(file, content):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    Path(file).write_bytes(content if isinstance(content, bytes) else content.encode())


def picture(file):
    """A picture unlike any other, dark on light."""
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    strokes = [np.random.default_rng(next(_numbers)).random((5, 2))]
    Image.fromarray(255 - bitmap.from_strokes(strokes)).save(file)


def tree(root, folders):
    for folder in folders.split():
        for number in range(2):
            picture(Path(root, folder, f"img{number}.png"))
    return Path(root)


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()


def rich_set(root, seed=0):
    """Stored samples with all that one can have: writers, parts, times, pressures, dots, and variants with strokes."""
    rng = np.random.default_rng(seed)
    for writer in range(5):
        for label in ("7", "add", "dot", "cap_x", "u2605", "small_delta"):
            strokes = [rng.random((rng.integers(2, 9), 2)) * 10 ** rng.integers(0, 4) for _ in range(2)]
            times = np.split(np.cumsum(rng.integers(1, 20, sum(map(len, strokes)))), [len(strokes[0])])
            pen = Pen.checked(strokes, times, [rng.random(len(stroke)) for stroke in strokes], (640, 480))
            split = ("test", "val", "train", "train", "train")[writer]
            image, name = bitmap.of_class(label, strokes), f'Zoë "{writer}", é'
            record = store.Record(strokes, name, "pen", pen, split, f"{seed}{writer}{label}")
            write(Path(root, label, f"{writer}.png"), store.encode(image, record))
            if split == "train":
                varied = record.varied([stroke + 1 for stroke in strokes])
                write(Path(root, label, f"{writer}-varied.png"), store.encode(np.roll(image, 1, 0), varied))
    return Path(root)
