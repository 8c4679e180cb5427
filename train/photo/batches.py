"""Synthetic photos and their truth, packed side by side into one large picture for each step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkcalc.augment.photos.scenes import Photo, Scenes
from inkcalc.calc.photo.planes import CELL, LINKS, PLANES, REACH, UNIT, planes_of
from inkcalc.maths.tree import RELATIONS, ROOT
from inkcalc.strokes import Floats, Ints
from inkcalc.train.loop import Batch

HEIGHT, WIDTH = 224, 512
CELLS = 2560
"""The cells of writing that are described in a step. Shapes that never change let the step reuse its kernels."""
SHAPES: dict[str, tuple[int | None, ...]] = {
    "planes": (1, HEIGHT, WIDTH, PLANES), "writing": (HEIGHT, WIDTH), "marks": (HEIGHT // CELL, WIDTH // CELL),
    "cells": (CELLS, 2), "labels": (CELLS,), "reaches": (CELLS, 4), "links": (CELLS, len(LINKS)), "sizes": (CELLS,),
    "relations": (CELLS,), "holds": (CELLS, len(RELATIONS)),
}  # fmt: skip
"""A link is 1 to the same symbol, 0 to another, and -1 to paper."""

_SIZE_SPREAD = 0.17  # in the logarithm: how well the writing's size is known when it is read
_ANY_SIZE_SHARE, _ANY_SIZE = 0.05, (8, 52)  # photos that teach the network to say how far off the size is
_LARGE = 38  # larger writing costs many pixels for what it teaches, so only some of it is shown
_BLANK_SHARE = 0.05
_GUTTER = 6
_LEAST_WIDTH = 64  # a space that no whole tile fits takes the start of one, if it is this wide
_POOL, _SHOWINGS = 160, 2  # a photo costs about as much to make as to learn from, so it is shown twice, a while apart
_LINE = 1.4  # the writing's mask fades out this many pixels from a stroke's middle, however bold the pen
_CELL_REACH = 1.5  # a cell this near a stroke is its symbol's


@dataclass
class _Tile:
    planes: Floats
    writing: Floats
    marks: Floats
    symbol: Ints
    """(height, width): -1 for paper."""
    labels: Ints
    relations: Ints
    """By which each symbol hangs from its parent."""
    holds: Floats
    """(symbols, relations): whether something hangs from it so."""
    boxes: Floats
    size: float
    showings: int = _SHOWINGS


def batches(scenes: Scenes, classes: list[str], rng: np.random.Generator) -> Iterator[Batch]:
    pool: list[_Tile] = []
    numbers = {label: number for number, label in enumerate(classes)}
    while True:
        pool = [tile for tile in pool if tile.showings]
        while len(pool) < _POOL:
            unit = UNIT * rng.lognormal(0, _SIZE_SPREAD)
            if rng.random() < _ANY_SIZE_SHARE:
                unit = math.exp(rng.uniform(*np.log(_ANY_SIZE)))
            photo = scenes.blank(unit) if rng.random() < _BLANK_SHARE else scenes.photo(unit)
            pool.append(_tile(photo, unit, numbers))
        yield _batch(_packed(pool, rng), rng)


def _tile(photo: Photo, unit: float, numbers: dict[str, int]) -> _Tile:
    window = np.s_[:HEIGHT, : WIDTH if unit < _LARGE else WIDTH // 2]
    holds = np.zeros((len(photo.writing.labels), len(RELATIONS)), np.float32)
    for parent, relation in photo.writing.edges:
        if parent != ROOT:
            holds[parent, relation] = 1
    distance = photo.distance[window]
    height, width = distance.shape
    return _Tile(
        planes_of(np.ascontiguousarray(photo.colours[window])),
        writing=np.clip(_LINE - distance, 0, 1),
        marks=np.minimum(2 * photo.marks[window], 1) * (distance > _CELL_REACH),
        symbol=np.where(distance < _CELL_REACH, photo.symbol[window], -1),
        labels=np.array([numbers[label] for label in photo.writing.labels]),
        relations=np.array([relation for _, relation in photo.writing.edges]),
        holds=holds,
        boxes=np.clip(photo.writing.boxes, 0, [width, height, width, height]),
        size=math.log(unit / UNIT),
    )


def _packed(pool: list[_Tile], rng: np.random.Generator) -> list[tuple[_Tile, int, int]]:
    """(tile, top, left), on shelves. The oldest tile that fits starts a shelf, and the tallest that fit follow it."""
    waiting, placed = list(pool), []
    spaces = [(0, 0, HEIGHT, WIDTH)]
    while spaces:
        top, left, height, width = spaces.pop()
        fitting = [tile for tile in waiting if tile.symbol.shape[0] <= height and width >= _LEAST_WIDTH]
        fitting = [tile for tile in fitting if tile.symbol.shape[1] <= width] or fitting
        if fitting:
            tile = max(fitting, key=lambda tile: tile.symbol.shape[0]) if left else fitting[0]
            waiting = [other for other in waiting if other is not tile]
            tile.showings -= 1
            placed.append((tile, top, left))
            high, wide = (side + _GUTTER + int(rng.integers(2)) for side in tile.symbol.shape)
            spaces += [(top + high, left, height - high, width), (top, left + wide, tile.symbol.shape[0], width - wide)]
    return placed


def _batch(placed: list[tuple[_Tile, int, int]], rng: np.random.Generator) -> Batch:
    planes = np.zeros((HEIGHT, WIDTH, PLANES), np.float32)
    writing, marks = np.zeros((2, HEIGHT, WIDTH), np.float32)
    symbol, boxes, sizes = np.full((HEIGHT, WIDTH), -1), [], list[float]()
    for tile, top, left in placed:
        window = np.s_[top : top + tile.symbol.shape[0], left : left + tile.symbol.shape[1]]
        shown = np.s_[:, : WIDTH - left]
        planes[window], writing[window], marks[window] = tile.planes[shown], tile.writing[shown], tile.marks[shown]
        symbol[window] = np.where(tile.symbol < 0, -1, tile.symbol + len(sizes))[shown]
        boxes.append(tile.boxes + np.tile([left, top], 2))
        sizes += [tile.size] * len(tile.labels)
    grid = np.pad(symbol[::CELL, ::CELL], 1, constant_values=-1)
    cells = np.argwhere(grid >= 0) if grid.max() >= 0 else np.ones((1, 2), int)
    # A point has few cells and a radical many, so cells are drawn in a way that gives small symbols more of a say.
    owners = np.maximum(grid[cells[:, 0], cells[:, 1]], 0)
    shares = np.bincount(owners)[owners] ** -0.6
    chosen = rng.choice(len(cells), CELLS, p=shares / shares.sum())
    cells, owners = cells[chosen], owners[chosen]
    beside = np.stack([grid[cells[:, 0] + down, cells[:, 1] + across] for down, across in LINKS], 1)
    cells -= 1
    reaches = (np.concatenate(boxes)[owners] - np.tile(cells[:, ::-1] * CELL, 2)) * (-1, -1, 1, 1)
    return {
        "planes": planes[None],
        "writing": writing,
        "marks": np.ascontiguousarray(marks[::CELL, ::CELL]),
        "cells": cells.astype(np.int32),
        "labels": np.concatenate([tile.labels for tile, _, _ in placed])[owners].astype(np.int32),
        "relations": np.concatenate([tile.relations for tile, _, _ in placed])[owners].astype(np.int32),
        "holds": np.concatenate([tile.holds for tile, _, _ in placed])[owners],
        "reaches": np.arcsinh(reaches / REACH).astype(np.float32),
        "links": np.where(beside < 0, -1, beside == owners[:, None]).astype(np.float32),
        "sizes": np.array(sizes, np.float32)[owners],
    }
