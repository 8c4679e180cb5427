"""The HTML reports of training and evaluation."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from inkcalc.data.dataset import Skipped
from inkcalc.symbols import SymbolTable, builtin
from inkcalc.train import headline
from inkcalc.train.reports.rendering import rendered
from inkcalc.train.scoring import Scored

_WORST_MISTAKES = 48
_CONFUSED_PAIRS = 10
_LARGEST_MATRIX = 130


def training(
    name: str, facts: dict[str, Any], curve: list[list[float]], own: Scored | None, skipped: Sequence[Skipped]
) -> str:
    """`curve` has rows of (epoch, training loss, validation loss).

    This report travels with the model, so it names no writer, and no file, since a file's name may hold one.
    """
    return rendered(
        "training.html",
        title=f"Training report: {name}",
        facts=facts,
        figures=facts["scores"].get("own"),
        sentences=headline.of_training(facts["scores"], own.data.table if own else builtin()),
        chart=_chart(curve) if curve else None,
        details=_details(own) if own else None,
        skipped=Counter(one.reason for one in skipped).most_common(),
    )


def evaluation(name: str, scored: Scored | None, summary: dict[str, Any], table: SymbolTable) -> str:
    return rendered(
        "evaluation.html",
        title=f"Evaluation: {name}",
        summary=summary,
        figures=summary if scored else None,
        sentences=headline.of_evaluation(summary, scored.data.table if scored else table),
        details=_details(scored) if scored else None,
        skipped=scored.data.skipped if scored else [],
    )


def comparison(name: str, found: dict[str, Any], table: SymbolTable) -> str:
    """Classes come in the order of how much the models differ on them."""
    models = found["models"]
    per_class = models[0].get("per_class", {})
    recalls = {label: [one["per_class"][label]["recall"] for one in models] for label in per_class}
    classes = [
        (label, table[label].glyph, recalls[label], per_class[label]["count"])
        for label in sorted(recalls, key=lambda label: min(recalls[label]) - max(recalls[label]))
    ]
    return rendered(
        "comparison.html",
        title=f"Comparison: {name}",
        found=found,
        sentences=headline.of_comparison(found, table),
        classes=classes,
        skipped=models[0].get("skipped", []),
    )


def _details(scored: Scored) -> dict[str, Any]:
    confusion, per_class = scored.confusion(), scored.per_class()
    seen = {name for pair in confusion for name in pair}
    shown = [name for name in scored.classes if name in seen]
    wrong = np.flatnonzero(scored.truth != scored.answers)
    mistakes = [
        {
            "image": scored.data.images[at],
            "sample": scored.data.samples[at],
            "answer": scored.classes[scored.answers[at]],
            "confidence": scored.confidence[at],
        }
        for at in wrong[np.argsort(-scored.confidence[wrong])][:_WORST_MISTAKES]
    ]
    pairs = [
        (*pair, count, count / per_class[pair[0]]["count"]) for pair, count in confusion.items() if pair[0] != pair[1]
    ]
    return {
        "glyphs": {name: scored.data.table[name].glyph for name in shown},
        "classes": sorted(per_class.items(), key=lambda item: item[1]["recall"]),
        "per_class": per_class,
        "pairs": sorted(pairs, key=lambda pair: -pair[3])[:_CONFUSED_PAIRS],
        "confusion": confusion if len(shown) <= _LARGEST_MATRIX else None,
        "sources": scored.per("source"),
        "writers": sorted(scored.per("writer").items(), key=lambda item: item[1]["accuracy"]),
        "mistakes": mistakes,
        "mistake_count": len(wrong),
    }


def _chart(curve: list[list[float]]) -> dict[str, Any]:
    """The loss curves on a logarithmic scale, with x and y as shares of the chart's width and height."""
    rows = np.array(curve)
    logs = np.log10(np.clip(rows[:, 1:], 1e-4, 1e4))
    low, high = math.floor(np.nanmin(logs) - 1e-9), math.ceil(np.nanmax(logs))
    xs, ys = rows[:, 0] / rows[-1, 0], (logs - low) / (high - low)
    return {
        "epochs": rows[-1, 0],
        "ticks": [(10.0**power, (power - low) / (high - low)) for power in range(low, high + 1)],
        "lines": [[(x, y) for x, y in zip(xs, column, strict=True) if math.isfinite(y)] for column in ys.T],
    }
