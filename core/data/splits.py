"""Splitting a data set so that nothing scored has a relative in training."""

from collections import Counter, defaultdict
from collections.abc import Hashable

import numpy as np

from inkcalc import bitmap, seeds
from inkcalc.data.dataset import PARTS, Dataset
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Ints

TRAIN, VAL, TEST = range(3)

_LEAST_WRITERS = 3


def families(data: Dataset) -> Ints:
    """A number for each sample, shared by an original, its variants and its exact duplicates."""
    leader = list(range(len(data)))

    def find(index: int) -> int:
        while leader[index] != index:
            leader[index] = index = leader[leader[index]]
        return index

    first: dict[Hashable, int] = {}
    dot = bitmap.dot().tobytes()  # every dot has this bitmap, whoever drew it
    for index, (image, sample) in enumerate(zip(data.images, data.samples, strict=True)):
        keys: list[Hashable] = [(sample.source, sample.parent or sample.file)]
        if (content := image.tobytes()) != dot:
            keys += [hash(content), sample.drawing_id] if sample.drawing_id else [hash(content)]
        for key in keys:
            if (other := first.setdefault(key, index)) != index:
                low, high = sorted((find(index), find(other)))
                leader[high] = low
    return np.array([find(index) for index in range(len(data))], np.int64)


def split(
    data: Dataset, seed: int = 0, share: float = 0.1, least_writers: int = _LEAST_WRITERS, family: Ints | None = None
) -> Ints:
    """`TRAIN`, `VAL` or `TEST` for each sample, with about `share` of each source in either held-out part.

    Whole writers are held out where a source has `least_writers`; otherwise whole families, class by class.
    A validation or test part that a source's makers chose is kept. `family` saves finding `families` again.
    """
    family = families(data) if family is None else family
    labels, rng = data.labels(), seeds.generator(seed)
    parts = np.array([PARTS.index(sample.split) if sample.split in PARTS else TRAIN for sample in data.samples])
    given = {(sample.source, sample.split) for sample in data.samples}
    spare = np.bincount(labels[parts == TRAIN], minlength=labels.max() + 1) // 2
    for pool in _pools(data, family, least_writers) if share else []:
        total, source = sum(map(len, pool)), data.samples[pool[0][0]].source
        groups = [pool[index] for index in rng.permutation(len(pool))]
        for part in (TEST, VAL):
            if (source, PARTS[part]) in given:
                continue
            wanted = min(total * share, 200) if (source, "test") in given else total * share
            taken = 0
            # Groups too large to fit come last, smallest first, and are used only if nothing else was.
            for group in sorted(groups, key=lambda group: max(len(group), 1.5 * wanted)):
                if taken >= wanted or (taken and len(group) > 1.5 * wanted):
                    break
                counts = np.bincount(labels[group], minlength=len(spare))
                if not parts[group].any() and (counts <= spare).all():
                    parts[group], taken, spare = part, taken + len(group), spare - counts
    held = np.zeros(len(data), np.int64)
    np.maximum.at(held, family, parts)
    return held[family]


def folds(data: Dataset, count: int, seed: int = 0) -> Ints:
    """A fold from 0 to `count - 1` for each sample: by writer where a source has that many, else by family."""
    family, rng = families(data), seeds.generator(seed)
    fold, sizes = np.zeros(len(data), np.int64), np.zeros(count, np.int64)
    for pool in _pools(data, family, count):
        for group in sorted((pool[index] for index in rng.permutation(len(pool))), key=len, reverse=True):
            fold[group] = smallest = int(sizes.argmin())
            sizes[smallest] += len(group)
    if len(np.unique(fold[family])) < count:
        raise InkcalcError(f"there are too few distinct samples for {count} folds")
    return fold[family]


def _pools(data: Dataset, family: Ints, least_writers: int) -> list[list[list[int]]]:
    """Groups of samples that stay together, in pools that are each divided on their own."""
    writers = Counter(source for source, writer in {(s.source, s.writer) for s in data.samples} if writer)
    pools: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
    home: dict[str, str] = {}
    for index, (sample, kin) in enumerate(zip(data.samples, family.tolist(), strict=True)):
        if sample.writer and writers[sample.source] >= least_writers:
            home.setdefault(sample.writer, sample.source)
        head = data.samples[kin]
        if sample.writer in home:
            pools[home[sample.writer]][sample.writer].append(index)
        else:
            pools[head.source, head.label][kin].append(index)
    return [list(pool.values()) for pool in pools.values()]
