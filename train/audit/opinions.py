"""What its nearest neighbours in the set, and the shipped network, take each sample for."""

from dataclasses import dataclass

import numpy as np

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import backbone, shipped
from inkcalc.model.certainty import unit_rows
from inkcalc.strokes import Floats, Ints

_REFERENCES = 6000
"""Samples are compared with about this many others, so that time grows only as the set does."""
_LEAST_REFERENCES = 20
"""Of each class."""
_PAIRS_AT_ONCE = 3_000_000
_NEIGHBOURS = 10
_SAME = 0.999
"""The cosine above which a neighbour is the sample itself or a copy, and has no say."""
_SHARPNESS = 8
"""A neighbour that is nearer by a cosine of 1/8 counts e times as much."""
_OUTLINE_WEIGHT = 0.6
_BACKBONE_WEIGHT = 1.7
"""Beside the shipped network's features. For a set of its own classes plain outlines add enough, and are quick. For
any other, the backbone finds more wrong labels."""
_NETWORK_WEIGHT = 0.4
"""The network's share of the vote among the classes that it knows."""
_LEAST_CLASS = 3
"""A sample of a smaller class has too few classmates to vouch for it, and is not thereby wrong."""
_INK = 100
_STRANGE = 0.2
"""A sample is strange when its nearest neighbour's cosine is this much under the usual one."""
_SCRIBBLE = 0.45
"""Real samples seldom score more for excess ink, strangeness and the network's doubt together."""
_BLOT = 1.3
"""A dot is a filled-in scribble in a class whose samples have this many times its ink."""


@dataclass
class Opinions:
    """Each has shape (samples,)."""

    rival: Ints
    """The likeliest class other than the sample's own."""
    doubt: Floats
    """From 0 to 1, and 0.5 where the rival is as likely as its own class."""
    oddness: Floats
    """Above 0 for a scribble."""


def opinions_of(data: Dataset, labels: Ints) -> Opinions:
    panel, count = _Panel(data, labels), len(data)
    rival, ink = np.zeros(count, np.int64), np.zeros((count, 2), np.int64)
    doubt, nearest, unsure = np.zeros((3, count), np.float32)
    is_dot = np.zeros(count, bool)
    for start in range(0, count, panel.at_once):
        some = slice(start, start + panel.at_once)
        images, own = data.images[some], labels[some]
        is_dot[some], ink[some] = (images == bitmap.dot()).all((1, 2)), _amounts_of_ink(images)
        belief, nearest[some], unsure[some] = panel.judge(images, own, is_dot[some])
        rows = np.arange(len(own))
        in_own = belief[rows, own]
        belief[rows, own] = -1
        rival[some], doubt[some] = belief.argmax(1), (1 + belief.max(1).clip(0) - in_own) / 2
    return Opinions(rival, doubt, _oddness(ink, labels, nearest, unsure, is_dot))


class _Panel:
    """Reference samples of every class, and the network, which vote on a sample's class."""

    def __init__(self, data: Dataset, labels: Ints) -> None:
        self._model, classes = shipped(), data.classes
        order = np.random.default_rng(0).permutation(len(data))
        each = max(_REFERENCES // len(classes), _LEAST_REFERENCES)
        shuffled = labels[order]
        chosen = np.concatenate([order[shuffled == label][:each] for label in range(len(classes))])
        self._known = np.isin(classes, self._model.classes)
        self._shapes = _outlines if self._known.all() else backbone.features
        self._shape_weight = _OUTLINE_WEIGHT if self._known.all() else _BACKBONE_WEIGHT
        learned, shapes = self._model.look(data.images[chosen])[1], self._shapes(data.images[chosen])
        self._means = learned.mean(0), shapes.mean(0)
        self._references, self._labels = self._features(learned, shapes), labels[chosen]
        self._neighbours = min(_NEIGHBOURS, len(chosen) - 1)
        # A class with fewer samples than a sample has neighbours could otherwise never win.
        self._weights = 1 / np.minimum(np.bincount(self._labels), self._neighbours + 1)
        self._too_small = np.bincount(labels) < _LEAST_CLASS
        self._dots = np.isin(classes, ("dot", "cdot"))
        self._outputs = np.array(
            [self._model.classes.index(name) for name in classes if name in self._model.classes], int
        )
        self._kin = np.array([np.isin(self._model.classes, (name, *data.table[name].lookalikes)) for name in classes])
        self.at_once = max(_PAIRS_AT_ONCE // len(chosen), 1)

    def judge(self, images: Pixels, labels: Ints, is_dot: np.ndarray) -> tuple[Floats, Floats, Floats]:
        """The belief in each class, shape (samples, classes); the nearest neighbour's cosine; the network's doubt."""
        scores, learned = self._model.look(images)
        chances = np.exp(scores)
        belief, nearest = self._neighbours_vote(self._features(learned, self._shapes(images)))
        trusted = self._too_small[labels] | (is_dot & self._dots[labels])
        belief[trusted] = 0
        belief[trusted, labels[trusted]] = 1
        self._add_networks_vote(belief, chances, self._known[labels] & ~trusted)
        unsure = np.where(self._known[labels], 1 - (chances * self._kin[labels]).sum(1), 0.5)
        return belief, nearest, unsure

    def _features(self, learned: Floats, shapes: Floats) -> Floats:
        both = unit_rows(learned - self._means[0]), self._shape_weight * unit_rows(shapes - self._means[1])
        return unit_rows(np.concatenate(both, 1))

    def _neighbours_vote(self, features: Floats) -> tuple[Floats, Floats]:
        belief = np.zeros((len(features), len(self._weights)), np.float32)
        if not self._neighbours:
            return belief, np.ones(len(features), np.float32)
        cosines = features @ self._references.T
        cosines[cosines > _SAME] = -1
        close = np.argpartition(cosines, -self._neighbours, 1)[:, -self._neighbours :]
        nearness, voted = np.take_along_axis(cosines, close, 1), self._labels[close]
        votes = np.exp(_SHARPNESS * nearness) * self._weights[voted]
        np.add.at(belief, (np.arange(len(features))[:, None], voted), votes)
        return belief / np.maximum(belief.sum(1, keepdims=True), 1e-9), nearness.max(1)

    def _add_networks_vote(self, belief: Floats, chances: Floats, asked: np.ndarray) -> None:
        """For the samples `asked`, share out anew the belief that lies with the classes that the network knows."""
        if len(self._outputs) < 2:
            return
        cells = np.ix_(asked, self._known)
        said = chances[np.ix_(asked, self._outputs)]
        shared_out = belief[cells].sum(1, keepdims=True) * said / np.maximum(said.sum(1, keepdims=True), 1e-30)
        belief[cells] += _NETWORK_WEIGHT * (shared_out - belief[cells])


def _outlines(images: Pixels) -> Floats:
    """How much edge runs in each of four directions, in each cell of a 5×5 grid: shape (samples, 100)."""
    centres, spread = np.linspace(5, 22, 5), 2.4
    near = np.exp(-0.5 * ((np.arange(bitmap.SIZE) - centres[:, None]) / spread) ** 2).astype(np.float32)
    rows = []
    for some in np.array_split(images, len(images) // 2000 + 1):
        down, across = np.gradient(some.astype(np.float32), axis=(1, 2))
        slopes = (down, across, (down + across) * 0.5**0.5, (down - across) * 0.5**0.5)
        rows.append(np.sqrt(np.concatenate([near @ np.abs(slope) @ near.T for slope in slopes], 1)).reshape(-1, 100))
    return np.concatenate(rows)


def _amounts_of_ink(images: Pixels) -> Ints:
    """The length of each bitmap's outline, and its area: shape (samples, 2)."""
    solid = images > _INK
    edges = (solid[:, 1:] != solid[:, :-1]).sum((1, 2)) + (solid[:, :, 1:] != solid[:, :, :-1]).sum((1, 2))
    return np.stack([edges, solid.sum((1, 2))], 1)


def _oddness(ink: Ints, labels: Ints, nearest: Floats, unsure: Floats, is_dot: np.ndarray) -> Floats:
    """Above 0 for far more ink than the class usually has, in a shape that is new to the set and to the network."""
    usual = np.array([np.median(ink[labels == label], 0) for label in range(labels.max() + 1)])[labels]
    excess = (ink / (usual + 10) - 1).max(1).clip(0, 1)  # the 10 pixels spare a small class's slight differences
    strange = np.clip((np.median(nearest) - nearest) / _STRANGE, 0, 2)
    oddness = np.sqrt(excess * strange) * unsure - _SCRIBBLE
    blots = is_dot & (usual[:, 1] > _BLOT * ink[:, 1])
    return np.asarray(np.where(blots, np.maximum(oddness, 0.5), oddness))
