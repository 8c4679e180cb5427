"""Finding what is wrong with a data set. Samples are compared with each other, so any classes will do.

May import: the core and `reports`.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset, Sample, drawing_id_of
from inkcalc.strokes import Ints
from inkcalc.symbols import DIGITS
from inkcalc.train.audit.copies import Copy, copies_in
from inkcalc.train.audit.opinions import Opinions, opinions_of

_LEAST_SAMPLES = 20
_SHORT = 0.6
"""A class is short with less than this share of the median class's samples."""
_LEAST_WRITERS = 10
_DOUBTFUL = 0.4
"""A little under even, so that near ties are listed too."""
_LIKELY = 0.5
_TORN = (0.2, 0.9)
"""The doubt of a sample that lies between two classes, and is not simply misfiled."""
_TORN_SHARE = 0.02
_CARELESS_SHARE = 0.12
_LEAST_CASES = 3
"""Fewer bad samples than this say nothing about a writer or a pair of classes."""
# Scores. A copy does little harm, so it comes after any doubt about a label; only unusable files score 1.
_DUPLICATE, _NEAR_DUPLICATE, _SCRIBBLE, _WORST_SCRIBBLE = 0.3, 0.2, 0.7, 0.95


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
    opinions = opinions_of(data, labels)
    suspects = _suspects(data, classes, opinions, copies_in(data.images))
    counts = dict(zip(classes, np.bincount(labels).tolist(), strict=True))
    short, careless, alike = _short(counts), _careless(data, suspects), _look_alikes(data, labels, opinions)
    return Audit(len(data), suspects, counts, short, careless, alike, _advice(data, short, careless, alike))


def _suspects(data: Dataset, classes: list[str], opinions: Opinions, copies: dict[int, Copy]) -> list[Suspect]:
    suspects = []
    for at in sorted({*np.flatnonzero((opinions.doubt > _DOUBTFUL) | (opinions.oddness > 0)).tolist(), *copies}):
        sample, rival = data.samples[at], classes[opinions.rival[at]]
        findings = []
        if opinions.doubt[at] > _DOUBTFUL and rival != sample.label:
            findings.append((float(opinions.doubt[at]), "label", f"looks more like {rival} than {sample.label}"))
        if opinions.oddness[at] > 0:
            score = min(_SCRIBBLE + float(opinions.oddness[at]) / 2, _WORST_SCRIBBLE)
            findings.append((score, "scribble", "looks like a scribble"))
        if copy := copies.get(at):
            first = data.samples[copy.of]
            if copy.exact and not _drawn_apart(first, sample, data.images[at]):
                findings.append((_DUPLICATE, "duplicate", f"duplicate of {first.file}"))
            elif not copy.exact and _may_be_one_hand(first, sample):  # two people's minus signs can be all but the same
                findings.append((_NEAR_DUPLICATE, "near-duplicate", f"near-duplicate of {first.file}"))
        if findings:
            findings.sort(reverse=True)
            score, kind, _ = findings[0]
            reason, suggestion = "; ".join(text for _, _, text in findings), rival if kind == "label" else None
            suspects.append(
                Suspect(sample.file, reason, kind, round(score, 4), sample.label, suggestion, sample.writer or None)
            )
    for one in data.skipped:
        suspects.append(Suspect(one.file, one.reason, "blank" if one.reason == "blank" else "unreadable", 1.0))
    return sorted(suspects, key=lambda suspect: -suspect.score)


def _drawn_apart(one: Sample, other: Sample, image: Pixels) -> bool:
    """Whether two samples with this bitmap are known to be different drawings."""
    ids = {one.drawing_id, other.drawing_id}
    return len(ids - {"", drawing_id_of(image)}) == 2


def _may_be_one_hand(one: Sample, other: Sample) -> bool:
    return one.writer == other.writer or not (one.writer and other.writer)


def _short(counts: dict[str, int]) -> dict[str, int]:
    enough = max(_LEAST_SAMPLES, int(np.median(list(counts.values()))))
    return {name: enough - count for name, count in counts.items() if count < max(_SHORT * enough, _LEAST_SAMPLES)}


def _careless(data: Dataset, suspects: list[Suspect]) -> list[dict[str, Any]]:
    """Writers with many bad samples, and three times as many as the others."""
    totals = Counter(sample.writer for sample in data.samples)
    bad = Counter(s.writer for s in suspects if s.kind in ("label", "scribble") and s.score > _LIKELY)
    found = []
    for writer, count in bad.most_common():
        others = (bad.total() - count) / max(len(data) - totals[writer or ""], 1)
        if writer and count >= _LEAST_CASES and count / totals[writer] > max(_CARELESS_SHARE, 3 * others):
            found.append({"writer": writer, "suspects": count, "samples": totals[writer]})
    return found


def _look_alikes(data: Dataset, labels: Ints, opinions: Opinions) -> list[dict[str, Any]]:
    """Pairs that the symbol table warns of, and pairs whose samples here lie between the two."""
    classes, sizes = data.classes, np.bincount(labels)
    rival, doubt = opinions.rival, opinions.doubt
    between = (doubt > _TORN[0]) & (doubt < _TORN[1]) & (labels != rival)
    torn = Counter(map(tuple, np.sort(np.stack([labels, rival], 1)[between], 1).tolist()))
    place = {name: at for at, name in enumerate(classes)}
    warned = {
        tuple(sorted((at, place[o]))) for name, at in place.items() for o in data.table[name].lookalikes if o in place
    }
    pairs = warned | {
        pair for pair, count in torn.items() if count >= max(_LEAST_CASES, _TORN_SHARE * sizes[list(pair)].sum())
    }
    ranked = sorted(pairs, key=lambda pair: (-torn[pair], pair))
    return [{"classes": [classes[at] for at in pair], "in_between": torn[pair]} for pair in ranked]


def _advice(
    data: Dataset, short: dict[str, int], careless: list[dict[str, Any]], alike: list[dict[str, Any]]
) -> list[str]:
    advice = []
    if wanted := [f"{more} more of {name}" for name, more in sorted(short.items(), key=lambda pair: -pair[1])]:
        advice.append(f"Collect {', '.join(wanted)}.")
    writers = {sample.writer for sample in data.samples} - {""}
    if len(writers) < _LEAST_WRITERS:
        advice.append(
            f"Collect from more people: {len(writers)} writers are known, and scores on new hands need ten or so."
        )
    advice += [
        "Collect more of {} and {}, which are confused here.".format(*p["classes"])
        for p in alike[:3]
        if p["in_between"] >= _LEAST_CASES
    ]
    advice += [f"Look through the samples of writer {one['writer']}." for one in careless]
    if not set(data.classes) & set(DIGITS):
        advice.append("Collect digits too, so that a network cannot tell classes apart by where they came from.")
    return advice or ["The classes are balanced; more writers will help most."]
