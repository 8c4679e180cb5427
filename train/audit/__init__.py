"""Finding what is wrong with a data set. Samples are compared with each other, so any classes will do.

May import: the core and `reports`.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import shipped
from inkcalc.strokes import Floats, Ints

_REFERENCES = 6000
_NEIGHBOURS = 10
_NEAR_DUPLICATE = 0.06
"""The distance between two bitmaps, as a share of their ink, under which they count as copies."""
_LEAST_SAMPLES = 20


@dataclass
class Suspect:
    """`kind` is label, scribble, blank, unreadable, duplicate or near-duplicate. `score` runs from 0 to 1."""

    file: str
    reason: str
    kind: str
    score: float
    label: str | None = None
    suggestion: str | None = None
    writer: str | None = None


@dataclass
class Audit:
    count: int
    suspects: list[Suspect]
    classes: dict[str, int]
    short_classes: dict[str, int]
    """How many more samples each needs."""
    careless_writers: list[dict[str, Any]]
    look_alikes: list[dict[str, Any]]
    advice: list[str]


def audit(data: Dataset) -> Audit:
    """Check the originals of a data set. Suspects come strongest first."""
    data = data.originals()
    labels, classes = data.labels(), data.classes
    belief, oddness = _judged(data, labels)
    own = belief[np.arange(len(data)), labels]
    belief[np.arange(len(data)), labels] = -1
    rival, doubt = belief.argmax(1), (1 + belief.max(1).clip(0) - own) / 2
    copies, found = _copies(data.images), []
    for at, sample in enumerate(data.samples):
        other, kinds = classes[rival[at]], []
        if doubt[at] > 0.4 and other != sample.label:
            kinds.append((float(doubt[at]), "label", f"looks more like {other} than {sample.label}"))
        if oddness[at] > 0:
            kinds.append((min(0.7 + 0.5 * float(oddness[at]), 0.95), "scribble", "looks like a scribble"))
        first, exact = (data.samples[copies[at][0]], copies[at][1]) if at in copies else (None, False)
        # Two people's minus signs can be all but the same.
        if first and (exact or first.writer == sample.writer or not (first.writer and sample.writer)):
            kind = "duplicate" if exact else "near-duplicate"
            kinds.append((0.3 if exact else 0.2, kind, f"{kind} of {first.file}"))
        if kinds:
            score, kind, _ = max(kinds)
            reason = "; ".join(text for _, _, text in sorted(kinds, reverse=True))
            suggestion = other if kind == "label" else None
            found.append(
                Suspect(sample.file, reason, kind, round(score, 4), sample.label, suggestion, sample.writer or None)
            )
    found += [Suspect(s.file, s.reason, "blank" if s.reason == "blank" else "unreadable", 1.0) for s in data.skipped]
    found.sort(key=lambda suspect: -suspect.score)

    counts = dict(zip(classes, np.bincount(labels).tolist(), strict=True))
    enough = max(_LEAST_SAMPLES, int(np.median(list(counts.values()))))
    short = {name: enough - count for name, count in counts.items() if count < max(0.6 * enough, _LEAST_SAMPLES)}
    careless, alike = _careless(data, found), _look_alikes(data, labels, rival, doubt)
    return Audit(len(data), found, counts, short, careless, alike, _advice(data, short, careless, alike))


def _judged(data: Dataset, labels: Ints) -> tuple[Floats, Floats]:
    """What the other samples say each one's class is, shape (samples, classes), and how scribbled it is (above 0)."""
    model, size = shipped(), len(data.classes)
    scores, learned = model.look(data.images)
    # The network's features know the shipped classes well; plain shape keeps apart those that it never saw.
    features = _unit(np.concatenate([_unit(learned - learned.mean(0)), 0.6 * _unit(_outlines(data.images))], 1))
    order = np.random.default_rng(0).permutation(len(data))
    chosen = np.concatenate([order[labels[order] == label][: max(_REFERENCES // size, 20)] for label in range(size)])
    references, count = features[chosen], min(_NEIGHBOURS, len(chosen) - 1)
    weight = 1 / np.minimum(np.bincount(labels[chosen]), count + 1)
    belief, nearest = np.zeros((len(data), size), np.float32), np.ones(len(data), np.float32)
    for start in range(0, len(data) * (count > 0), 1000):
        alike = features[start : start + 1000] @ references.T
        alike[alike > 0.999] = -1  # itself and its copies have no say
        close = np.argpartition(alike, -count, 1)[:, -count:]
        nearness, voted = np.take_along_axis(alike, close, 1), labels[chosen[close]]
        np.add.at(belief, (np.arange(start, start + len(close))[:, None], voted), np.exp(8 * nearness) * weight[voted])
        nearest[start : start + 1000] = nearness.max(1)
    belief /= np.maximum(belief.sum(1, keepdims=True), 1e-9)
    # A sample with no classmates to vouch for it, and a dot, are not thereby wrong.
    alone = (np.bincount(labels)[labels] < 3) | (data.images == bitmap.dot()).all((1, 2)) & np.isin(
        labels, [at for at, name in enumerate(data.classes) if name in ("dot", "cdot")]
    )
    belief[alone] = np.eye(size, dtype=np.float32)[labels[alone]]
    known = np.array([name in model.classes for name in data.classes])
    if known.sum() > 1:
        said = np.exp(scores[:, [model.classes.index(name) for name in np.array(data.classes)[known]]])
        share = belief[:, known].sum(1, keepdims=True) * known[labels, None] * ~alone[:, None]
        belief[:, known] += 0.4 * (share * said / said.sum(1, keepdims=True) - belief[:, known] * (share > 0))
    kin = np.array([[c in (name, *data.table[name].lookalikes) for c in model.classes] for name in data.classes])
    unsure = np.where(known[labels], 1 - (np.exp(scores) * kin[labels]).sum(1), 0.5)
    return belief, _oddness(data.images, labels, nearest, unsure)


def _oddness(images: Pixels, labels: Ints, nearest: Floats, unsure: Floats) -> Floats:
    """Above 0 for far more ink than the class usually has, in a shape that is new to the set and to the network."""
    solid = images > 100
    edges = (solid[:, 1:] != solid[:, :-1]).sum((1, 2)) + (solid[:, :, 1:] != solid[:, :, :-1]).sum((1, 2))
    measures = np.stack([edges, solid.sum((1, 2))], 1)
    usual = np.array([np.median(measures[labels == at], 0) for at in range(labels.max() + 1)])[labels]
    excess = (measures / (usual + 10) - 1).max(1).clip(0, 1)
    strange = np.clip((np.median(nearest) - nearest) / 0.2, 0, 2)
    # A scribble that fills its own outline has been fitted as a dot.
    blot = (images == bitmap.dot()).all((1, 2)) & (usual[:, 1] > 1.3 * measures[:, 1])
    return np.asarray(np.maximum(np.sqrt(excess * strange) * unsure - 0.45, blot - 0.5))


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)


def _outlines(images: Pixels) -> Floats:
    """How much edge runs in each of four directions, in each cell of a 5×5 grid."""
    rows = []
    near = np.exp(-0.5 * ((np.arange(bitmap.SIZE) - np.linspace(5, 22, 5)[:, None]) / 2.4) ** 2).astype(np.float32)
    for start in range(0, len(images), 2000):
        down, across = np.gradient(images[start : start + 2000].astype(np.float32), axis=(1, 2))
        turns = (down, across, (down + across) * 0.7, (down - across) * 0.7)
        rows.append(np.sqrt(np.concatenate([near @ np.abs(t) @ near.T for t in turns], 1)).reshape(-1, 100))
    every = np.concatenate(rows)
    return np.asarray(every - every.mean(0))


def _copies(images: Pixels) -> dict[int, tuple[int, bool]]:
    """For each copy, an earlier sample that it repeats, and whether exactly."""
    first: dict[bytes, int] = {}
    found, dot = {}, bitmap.dot().tobytes()
    for at, image in enumerate(images):
        if (content := image.tobytes()) != dot and first.setdefault(content, at) != at:
            found[at] = (first[content], True)
    distinct = np.array(list(first.values()), int)
    soft = _unit(np.array([cv2.pyrDown(images[at]).ravel() for at in distinct], np.float32).reshape(-1, 196))
    # Near copies are neighbours when sorted along almost any direction, which spares comparing every pair.
    for direction in np.random.default_rng(0).standard_normal((6, 196), np.float32):
        order = np.argsort(soft @ direction)
        ranked = soft[order]
        for step in range(1, min(24, len(order))):
            for at in np.flatnonzero(np.einsum("ij,ij->i", ranked[step:], ranked[:-step]) > 0.998).tolist():
                early, late = sorted(distinct[order[[at, at + step]]].tolist())
                gap = np.abs(images[early].astype(int) - images[late]).sum()
                if gap < 2 * _NEAR_DUPLICATE * images[early].sum():
                    found.setdefault(late, (early, False))
    return found


def _careless(data: Dataset, suspects: list[Suspect]) -> list[dict[str, Any]]:
    totals = Counter(sample.writer for sample in data.samples)
    bad = Counter(s.writer for s in suspects if s.kind in ("label", "scribble") and s.score > 0.5)
    found = []
    for writer, count in bad.most_common():
        others = (bad.total() - count) / max(len(data) - totals[writer or ""], 1)
        if writer and count >= 3 and count / totals[writer] > max(0.12, 3 * others):
            found.append({"writer": writer, "suspects": count, "samples": totals[writer]})
    return found


def _look_alikes(data: Dataset, labels: Ints, rival: Ints, doubt: Floats) -> list[dict[str, Any]]:
    """Pairs that the symbol table warns of, and pairs whose samples here lie between the two."""
    classes, sizes = data.classes, np.bincount(labels)
    between = (doubt > 0.2) & (doubt < 0.9) & (labels != rival)
    torn = Counter(map(tuple, np.sort(np.stack([labels, rival], 1)[between], 1).tolist()))
    place = {name: at for at, name in enumerate(classes)}
    warned = {
        tuple(sorted((at, place[o]))) for name, at in place.items() for o in data.table[name].lookalikes if o in place
    }
    pairs = warned | {pair for pair, count in torn.items() if count >= max(3, 0.02 * sizes[list(pair)].sum())}
    ranked = sorted(pairs, key=lambda pair: (-torn[pair], pair))
    return [{"classes": [classes[at] for at in pair], "in_between": torn[pair]} for pair in ranked]


def _advice(
    data: Dataset, short: dict[str, int], careless: list[dict[str, Any]], alike: list[dict[str, Any]]
) -> list[str]:
    advice = [f"Collect {more} more of {name}." for name, more in sorted(short.items(), key=lambda pair: -pair[1])]
    writers = {sample.writer for sample in data.samples} - {""}
    if len(writers) < 10:
        advice.append(
            f"Collect from more people: {len(writers)} writers are known, and scores on new hands need ten or so."
        )
    advice += [
        "Collect more of {} and {}, which are confused here.".format(*p["classes"])
        for p in alike[:3]
        if p["in_between"] >= 3
    ]
    advice += [f"Look through the samples of writer {one['writer']}." for one in careless]
    if not set(data.classes) & set("0123456789"):
        advice.append("Collect digits too, so that a network cannot tell classes apart by where they came from.")
    return advice or ["The classes are balanced; more writers will help most."]
