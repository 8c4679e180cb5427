"""Writing a folder of synthetic photos, with their truth."""

import csv
from pathlib import Path

import cv2

from inkcalc import seeds
from inkcalc.augment.photos.hands import Hands
from inkcalc.augment.photos.scenes import Scenes
from inkcalc.augment.synthesise import ingredients
from inkcalc.disk.files import staged
from inkcalc.maths import tree
from inkcalc.progress import Progress, silent

_UNITS = (24, 56)
"""A digit's height in pixels: from a line cropped out of a page to a close-up."""


def write_photos(
    source: Path | str, out: Path | str, count: int = 1000, seed: int = 0, progress: Progress = silent
) -> None:
    """Write `count` photos of expressions in the source's handwriting, and `labels.tsv` with each one's LaTeX."""
    out = Path(out)
    formulas, samples, table = ingredients(Path(source), out, count, progress)
    scenes, rng = Scenes(Hands(formulas, samples, table, seed), seed), seeds.generator(seed + 1)
    with staged(out) as stage, (stage / "labels.tsv").open("w", encoding="utf-8", newline="") as labels:
        rows = csv.writer(labels, delimiter="\t", lineterminator="\n")
        rows.writerow(["file", "truth", "source"])
        for number in range(count):
            photo, name = scenes.photo(rng.uniform(*_UNITS)), f"synthetic-{number:06d}.jpg"
            names, edges = photo.writing.labels, photo.writing.edges
            lines = [tree.latex(tree.tokens(names, edges, first, table)) for first in tree.roots(edges)[: photo.lines]]
            (stage / name).write_bytes(cv2.imencode(".jpg", photo.colours[..., ::-1])[1].tobytes())
            rows.writerow([name, " ; ".join(lines), "synthetic"])
            progress("Writing photos", number + 1, count)
