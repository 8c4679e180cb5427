"""Tracing a mask of ink into strokes: thin it, cut the skeleton at its junctions, and rejoin what runs straight on."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.strokes import Floats, Stroke

AROUND = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))
"""(down, across) of a pixel's neighbours, clockwise from above. Bit k of its code says that neighbour k is ink."""
_STRAIGHT = math.cos(math.radians(50))


@dataclass
class _Branch:
    """A run of skeleton between two nodes."""

    points: Floats
    nodes: list[int]


def trace(mask: Pixels) -> list[Stroke]:
    """The strokes of a mask of zeros and ones, in pixels. Their order and direction mean nothing."""
    padded = np.pad(mask, 1)
    radius = np.asarray(cv2.distanceTransform(padded, cv2.DIST_L2, 3), np.float32).ravel()
    branches = _branches(thin(padded))
    strokes = _joined(_pruned(branches, radius), radius)
    return [_smoothed(stroke) - 1 for stroke in strokes]


def thin(mask: Pixels) -> Pixels:
    """The skeleton, one pixel wide (Guo and Hall, 1989). The mask's rim must be empty."""
    skeleton = mask.copy()
    flat, ink, before = skeleton.ravel(), np.flatnonzero(mask), -1
    while len(ink) != before:
        before = len(ink)
        for removable in removable_codes():
            gone = removable[_codes(skeleton, ink)]
            flat[ink[gone]] = 0
            ink = ink[~gone]
    return skeleton


def _steps(picture: Pixels) -> list[int]:
    return [down * picture.shape[1] + across for down, across in AROUND]


def _codes(picture: Pixels, at: np.ndarray) -> Pixels:
    return np.packbits(picture.ravel()[at[:, None] + _steps(picture)], axis=1, bitorder="little")[:, 0]


@cache
def removable_codes() -> tuple[np.ndarray, np.ndarray]:
    """For each of thinning's two passes, whether a pixel with each of the 256 codes may go."""
    n, ne, e, se, s, sw, w, nw = (np.arange(256) >> np.arange(8)[:, None]) & 1
    crossings = (1 - n) * (ne | e) + (1 - e) * (se | s) + (1 - s) * (sw | w) + (1 - w) * (nw | n)
    weight = np.minimum((nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw))
    simple = (crossings == 1) & (weight >= 2) & (weight <= 3)
    return simple & ((s | sw | 1 - nw) & w == 0), simple & ((n | ne | 1 - se) & e == 0)


def _branches(skeleton: Pixels) -> list[_Branch]:
    steps, ink = _steps(skeleton), np.flatnonzero(skeleton)
    codes = _codes(skeleton, ink)
    # A diagonal neighbour counts only where no side neighbour leads to it, or every corner would be a junction.
    sides = codes & 0b01010101
    codes &= ~((sides << 1) | (sides >> 1) | (sides << 7))
    ways = {code: [step for bit, step in enumerate(steps) if code >> bit & 1] for code in set(codes.tolist())}
    links = {pixel: ways[code] for pixel, code in zip(ink.tolist(), codes.tolist(), strict=True)}
    seen: set[int] = set()
    arrivals: set[tuple[int, int]] = set()
    paths = []
    # Nodes come first, so that whatever is left after them is a closed loop.
    for start in sorted(links, key=lambda pixel: len(links[pixel]) == 2):
        if not links[start]:
            paths.append([start, start])
        for step in links[start]:
            if start in seen or (start, step) in arrivals:
                continue
            path = [start, start + step]
            while path[-1] != start and len(onward := links[path[-1]]) == 2:
                step = onward[onward[0] == -step]
                path.append(path[-1] + step)
            seen.update(path[1:-1])
            arrivals.add((path[-1], -step))
            paths.append(path)
    width = skeleton.shape[1]
    return [
        _Branch(np.stack(np.divmod(path, width)[::-1], 1).astype(np.float32), [path[0], path[-1]]) for path in paths
    ]


def _ends(branches: list[_Branch]) -> dict[int, list[tuple[int, int]]]:
    """At each node: (branch, which of its two ends)."""
    ends = defaultdict(list)
    for index, branch in enumerate(branches):
        for side, node in enumerate(branch.nodes):
            ends[node].append((index, side))
    return ends


def _pruned(branches: list[_Branch], radius: Floats) -> list[_Branch]:
    """Without the spurs and bridges that thinning leaves where the ink is merely thick."""
    degree = {node: len(ends) for node, ends in _ends(branches).items()}
    merged: dict[int, int] = {}

    def home(node: int) -> int:
        while node in merged:
            node = merged[node]
        return node

    kept = []
    for branch in sorted(branches, key=lambda branch: len(branch.points)):
        tip, hub = sorted(map(home, branch.nodes), key=degree.__getitem__)
        reach = len(branch.points) - 1
        if degree[hub] > 2 and (tip == hub or degree[tip] == 1) and reach <= radius[hub] * (3 if tip == hub else 1.5):
            degree[hub] -= 1 + (tip == hub)
        elif tip != hub and degree[tip] > 2 and reach <= 1.2 * (radius[tip] + radius[hub]):
            merged[tip] = hub
            degree[hub] += degree[tip] - 2
        else:
            kept.append(branch)
    return [_Branch(branch.points, [home(node) for node in branch.nodes]) for branch in kept]


def _joined(branches: list[_Branch], radius: Floats) -> list[Floats]:
    def leaving(end: tuple[int, int]) -> Floats:
        return branches[end[0]].points[:: 1 - 2 * end[1]]

    partner: dict[tuple[int, int], tuple[int, int]] = {}
    for node, ends in _ends(branches).items():
        if len(ends) == 1:
            continue
        heading = {}
        for end in ends:
            near = leaving(end)[: int(4 * radius[node]) + 5]
            step = near[-1] - near[len(near) // 5]
            heading[end] = step / (math.hypot(*step) or 1)
        for opposed, one, other in sorted((float(heading[a] @ heading[b]), a, b) for a, b in combinations(ends[:8], 2)):
            if one not in partner and other not in partner and (len(ends) == 2 or -opposed > _STRAIGHT):
                partner[one], partner[other] = other, one
    used: set[int] = set()
    strokes = []
    every = [(index, side) for index in range(len(branches)) for side in (0, 1)]
    for first in sorted(every, key=partner.__contains__):
        pieces = []
        at: tuple[int, int] | None = first
        while at and at[0] not in used:
            used.add(at[0])
            pieces.append(leaving(at))
            at = partner.get((at[0], 1 - at[1]))
        if pieces:
            strokes.append(np.concatenate(pieces))
    return strokes


def _smoothed(points: Floats) -> Floats:
    """Without the pixel grid's staircase."""
    for _ in range(3):
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    return points
