"""What would make a model read better: more writers, more samples from each, or variants.

Every figure is measured with heads on the backbone, as the instant recipe makes them, since it takes a hundred models.

May import: the core, `augment`, `scoring`, `headline`, `paired` and `reports`.
"""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from inkcalc import seeds
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.bitmap import Pixels
from inkcalc.disk.files import write_whole
from inkcalc.disk.outputs import require_replaceable
from inkcalc.loading import load
from inkcalc.model import backbone
from inkcalc.model.certainty import unit_rows
from inkcalc.progress import Progress, silent
from inkcalc.strokes import Floats
from inkcalc.train import paired
from inkcalc.train.advice.report import advice_page
from inkcalc.train.advice.trials import Outcome, Trials, Usable, Variants, usable

_SHARES = (1 / 2, 1 / 4, 1 / 8, 1 / 16)
"""Of the writers, or of each one's samples, at the earlier points of a curve."""
_LEAST_STEP = 1.25
"""Times as many samples, from one point to the next. Shares are rounded up, so halving may change next to nothing."""
_STRENGTHS = (0.5, 1.0, 1.5)
_VARIANTS_EACH = 4
"""Twice as many change a head's gain by about a point."""
_MOST_VARIANTS = 3_000
_BLUR = 1.2
"""In pixels: so that strokes which nearly meet count as alike."""
_WEAKEST = 5
_WELL_READ = 0.99
"""A class with this recall is not worth naming."""


@dataclass
class _Curve:
    points: list[Outcome]
    """From the fewest samples to all of them."""

    @property
    def gained(self) -> Floats:
        """What each sample gained by the last step, scaled to a doubling of the samples."""
        before, after = self.points[-2:]
        return (after.right - before.right) / math.log2(after.figures["count"] / before.figures["count"])


def advise(
    source: Path | str, report_file: Path | str | None = None, seed: int = 0, progress: Progress = silent
) -> dict[str, Any]:
    """The figures that `inkcalc advise --json` prints; see docs/data.md."""
    source = Path(source)
    if report_file:
        require_replaceable(Path(report_file), source)
    loaded = load(source, progress, variants=False)
    chosen = usable(loaded, seed)
    data = chosen.data
    progress("Looking at the samples", 0, 1)
    trials = Trials(chosen, backbone.features(data.images), seed, progress)
    progress("Looking at the samples", 1, 1)
    whole = trials.outcome("Learning from all the samples")
    recalls = trials.recalls(whole)
    weakest = [name for name in sorted(recalls, key=recalls.__getitem__)[:_WEAKEST] if recalls[name] < _WELL_READ]
    writer_count = len({sample.writer for sample in data.samples} - {""})
    found = {
        "recipe": "instant",
        "count": len(data),
        "class_count": len(data.classes),
        "writer_count": writer_count,
        "strangers": chosen.strangers,
        "trials": len(trials),
        "mean_recall": whole.figures["mean_recall"],
        "spread": whole.figures["spread"],
        "weakest": [{"class": name, "recall": recalls[name]} for name in weakest],
        **_collecting(trials, whole, bool(writer_count)),
        "augmenting": _augmenting(chosen, trials, whole, seed, progress),
        "left_out": chosen.left_out,
        "not_measured": chosen.unmeasured,
        "skipped": [asdict(one) for one in loaded.skipped],
    }
    if report_file:
        write_whole(Path(report_file), advice_page(source.resolve().name, found, data.table).encode())
    return found


def _collecting(trials: Trials, whole: Outcome, has_writers: bool) -> dict[str, Any]:
    """The two learning curves, and what they say to collect. A curve is None where there is nothing to halve."""
    found: dict[str, Any] = {"writers": None, "samples": None, "writers_over_samples": None}
    curves = {way: curve for way in ("writers", "samples") if (curve := _curve(trials, whole, way))}
    helping = []
    for way, curve in curves.items():
        doubling = trials.difference(curve.gained)
        found[way] = {"curve": [point.figures for point in curve.points], "doubling": asdict(doubling)}
        if doubling.helps:
            helping.append(way)
    writers_lead = False
    if len(curves) == 2:
        lead = trials.difference(curves["writers"].gained - curves["samples"].gained)
        found["writers_over_samples"], writers_lead = asdict(lead), lead.helps
    if not has_writers:
        return found | {"collect": "samples" if helping else "unclear"}
    # New writers bring new samples too, so they are never the worse choice.
    if "writers" not in curves or helping == ["writers"] or (helping and writers_lead):
        return found | {"collect": "writers"}
    return found | {"collect": "either" if helping else "unclear"}


def _curve(trials: Trials, whole: Outcome, way: str) -> _Curve | None:
    points = [whole]
    for share in _SHARES:
        writers, samples = (share, 1.0) if way == "writers" else (1.0, share)
        if trials.size(writers, samples) * _LEAST_STEP <= points[0].figures["count"]:
            points.insert(0, trials.outcome(f"Learning from fewer {way}", writers, samples))
    return _Curve(points) if len(points) > 1 else None


def _augmenting(chosen: Usable, trials: Trials, whole: Outcome, seed: int, progress: Progress) -> dict[str, Any]:
    """What variants do for a head on the backbone, and for one on pixels, which knows no handwriting beforehand."""
    data = chosen.data
    parents = np.resize(seeds.generator(seed).permutation(len(data)), min(_VARIANTS_EACH * len(data), _MOST_VARIANTS))
    augmenter = Augmenter(data, seed=seed)
    images = {strength: augmenter.variants(parents, 0, strength) for strength in _STRENGTHS}

    def described(features: Callable[[Pixels], Floats]) -> dict[float, Variants]:
        return {strength: Variants(features(variants), parents) for strength, variants in images.items()}

    plain = Trials(chosen, _blurred(data.images), seed, progress)
    on_pixels = _with_variants(plain, plain.outcome("Learning from pixels"), described(_blurred))
    on_backbone = _with_variants(trials, whole, described(backbone.features))
    return on_backbone | {"variants": len(parents), "on_pixels": on_pixels}


def _with_variants(trials: Trials, alone: Outcome, variants: dict[float, Variants]) -> dict[str, Any]:
    """`alone` is the outcome of the originals alone. `strength` is the best one, or 0 if none helps."""
    levels, helping = [], {}
    for strength, rows in variants.items():
        outcome = trials.outcome(f"Learning with variants of strength {strength:g}", variants=rows)
        # The best of several is picked after the fact, so each must pass a stricter test.
        change = trials.difference(outcome.right - alone.right, paired.LEVEL / len(variants))
        levels.append({"strength": strength, "mean_recall": outcome.figures["mean_recall"]} | asdict(change))
        if change.helps:
            helping[strength] = change.gain
    best = max(helping, key=helping.__getitem__, default=0.0)
    return {"helps": bool(helping), "strength": best, "mean_recall": alone.figures["mean_recall"], "levels": levels}


def _blurred(images: Pixels) -> Floats:
    """Features that nothing has taught: every other pixel of the blurred bitmap, in rows of length 1."""
    return unit_rows(np.array([cv2.GaussianBlur(1.0 * image, (0, 0), _BLUR)[::2, ::2].ravel() for image in images]))
