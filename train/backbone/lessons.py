"""What the backbone is shown: batches of classes that look alike, each in several hands."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inkcalc import seeds
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import inputs_of
from inkcalc.progress import Progress
from inkcalc.strokes import Ints
from inkcalc.train.backbone import sources
from inkcalc.train.backbone.inventing import Inventor
from inkcalc.train.backbone.sources import Source
from inkcalc.train.classifier.warp import warped
from inkcalc.train.loop import Batch

_MARKED_FAMILIES = 1400
_PAIRED_FAMILIES = 450

_GROUPS, _GROUP, _HANDS = 24, 6, 3
"""A batch has this many groups, of this many classes that look alike, with this many drawings of each."""
BATCH = _GROUPS * _GROUP * _HANDS
_NEIGHBOURS = 14
"""A group is drawn from a class and this many of the nearest in its source."""
_STRENGTHS = (0.3, 1.15)
_FADING = (0.55, 0.8)
"""Between these shares of the steps the variants grow gentler, so that the network ends on true shapes."""
_OTHER_PEN_SHARE = 0.25
"""These go through the trainer's warp too, for its pens, blur and noise."""
_OTHER_PEN_MOVEMENT = 0.5
POSES = 8


def gathered(data: Path, digits: Dataset, seed: int, progress: Progress) -> list[Source]:
    """Every class that the backbone learns, real and synthetic."""
    omniglot, detexify = sources.omniglot(data, progress), sources.detexify(data, progress)
    familiar = sources.familiar(data, digits, seed, progress)
    inventor = Inventor(omniglot + detexify + familiar, seeds.generator(seed))
    marked = [one for _ in range(_MARKED_FAMILIES) for one in inventor.marked()]
    paired = [one for _ in range(_PAIRED_FAMILIES) for one in inventor.paired()]
    return [
        Source(omniglot, share=0.27, upright=0.1, faded=0.5),
        Source(detexify, share=0.22, upright=0.3, faded=0.45),
        Source(familiar, share=0.11, upright=0.8, faded=0.6),
        Source(marked, share=0.28, upright=0, faded=0.8),
        Source(paired, share=0.12, upright=0.3, faded=0.55),
    ]


class Lessons:
    """Classes are numbered through all the sources, and their drawings through all the classes."""

    def __init__(self, given: list[Source], seed: int) -> None:
        classes = [members for source in given for members in source.classes]
        self._seed, self._sizes = seed, np.array([len(members) for members in classes])
        self._starts = self._sizes.cumsum() - self._sizes
        self._augmenter = Augmenter([one for members in classes for one in members], seed=seed, workers=1)
        counts = [len(source.classes) for source in given]
        origin = np.repeat(np.arange(len(given)), counts)
        self._upright = np.array([source.upright for source in given])[origin]
        self._faded = np.array([source.faded for source in given])[origin]
        shares = np.array([source.share for source in given])
        self._chances = self._sizes * (shares / shares.sum() / np.bincount(origin, self._sizes))[origin]
        parts = np.split(np.arange(len(classes)), np.cumsum(counts)[:-1])
        self._alike = np.concatenate([self._nearest(part) for part in parts])

    def batches(self, done: int, steps: int) -> Iterator[Batch]:
        """The batches after `done` of `steps`. Two bitmaps show one symbol if they have the same class and pose."""
        for step in range(done, steps):
            rng = seeds.generator(self._seed, 0, step)
            leaders = rng.choice(len(self._sizes), _GROUPS, p=self._chances)
            others = rng.permuted(self._alike[leaders], axis=1)[:, : _GROUP - 1]
            classes = np.column_stack([leaders, others]).ravel()
            poses = self._poses(leaders, rng)
            fading = float(np.interp(step / steps, _FADING, [0, 1]))
            images = self._drawings(classes, _HANDS, fading, rng).reshape(_GROUPS, _GROUP * _HANDS, SIZE, SIZE)
            yield {
                "pixels": inputs_of(np.concatenate([posed(*group) for group in zip(images, poses, strict=True)])),
                "classes": classes.repeat(_HANDS),
                "poses": poses.repeat(_GROUP * _HANDS),
            }

    def sample(self, count: int, each: int) -> Pixels:
        """`each` drawings of `count` symbols, chosen as for a batch. Shape (count, each, 28, 28)."""
        rng = seeds.generator(self._seed, 1)
        classes = rng.choice(len(self._sizes), count, p=self._chances)
        images = self._drawings(classes, each, 1, rng).reshape(count, each, SIZE, SIZE)
        return np.array([posed(*symbol) for symbol in zip(images, self._poses(classes, rng), strict=True)])

    def _poses(self, classes: Ints, rng: np.random.Generator) -> Ints:
        return np.where(rng.random(len(classes)) < self._upright[classes], 0, rng.integers(POSES, size=len(classes)))

    def _drawings(self, classes: Ints, each: int, fading: float, rng: np.random.Generator) -> Pixels:
        """Variants of `each` different drawings of every class, in a row. Shape (classes × each, 28, 28)."""
        sizes = self._sizes[classes, None]
        steps = rng.integers(1, np.maximum(sizes // each, 1) + 1, (len(classes), each))
        parents = (self._starts[classes, None] + (rng.integers(sizes) + steps.cumsum(1)) % sizes).ravel()
        first = int(rng.integers(1 << 60))
        strengths = rng.uniform(*_STRENGTHS, len(parents)) * (1 + fading * (self._faded[classes] - 1)).repeat(each)
        images = self._augmenter.variants(parents, first, strengths)
        some = rng.random(len(images)) < _OTHER_PEN_SHARE
        unshaped = np.zeros(some.sum())
        images[some] = warped(images[some], unshaped, unshaped, _OTHER_PEN_MOVEMENT, self._seed, first)
        return images

    def _nearest(self, classes: Ints) -> Ints:
        """For each of `classes`, those among them whose mean bitmap is most like its own. Shape (classes, nearest)."""
        each = 8
        images = self._drawings(classes, each, 0, seeds.generator(self._seed))
        means = images.reshape(len(classes), each, SIZE // 2, 2, SIZE // 2, 2).mean((1, 3, 5), np.float32)
        means = means.reshape(len(classes), -1)
        means -= means.mean(0)
        means /= np.linalg.norm(means, axis=1, keepdims=True)
        likeness = means @ means.T
        np.fill_diagonal(likeness, -np.inf)
        return np.asarray(classes[np.argpartition(-likeness, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]])


def posed(images: Pixels, pose: int) -> Pixels:
    """Bitmaps in one of the eight poses of a square. Their middle is pixel 14 of 28, so a mirror also moves them."""
    if pose & 1:
        images = np.roll(images[:, :, ::-1], 1, 2)
    if pose & 2:
        images = np.roll(images[:, ::-1], 1, 1)
    return images.transpose(0, 2, 1) if pose & 4 else images
