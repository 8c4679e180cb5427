"""The advice as an HTML page, with its learning curves."""

import math
from typing import Any

import numpy as np

from inkcalc.symbols import SymbolTable
from inkcalc.train.advice import sentences
from inkcalc.train.reports.rendering import rendered

_RECALL_STEPS = (1, 2, 5, 10, 20)
"""Between the chart's lines, in points."""
_MOST_LINES = 6


def advice_page(name: str, found: dict[str, Any], table: SymbolTable) -> str:
    curves = {way: found[way]["curve"] for way in ("writers", "samples") if found[way]}
    return rendered(
        "advice.html",
        title=f"Advice: {name}",
        found=found,
        topics=sentences.topics(found, table),
        method=sentences.method(found, table),
        curves=curves,
        chart=_chart(curves) if curves else None,
        amount=sentences.amount,
    )


def _chart(curves: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """Positions are shares of the chart's width and height. Each doubling of the samples is as wide as any other."""
    everything = [point for curve in curves.values() for point in curve]
    fewest, most = min(point["count"] for point in everything), max(point["count"] for point in everything)
    recalls = 100 * np.array([(point["mean_recall"], *point["spread"]) for point in everything])
    step = next(step for step in _RECALL_STEPS if np.ptp(recalls) <= step * (_MOST_LINES - 1))
    high = max(math.ceil(round(recalls.max(), 6) / step), 1) * step
    low = min(math.floor(recalls.min() / step) * step, high - step)

    def across(count: float) -> float:
        return math.log(count / fewest) / math.log(most / fewest)

    def up(recall: float) -> float:
        return float((100 * recall - low) / (high - low))

    def drawn(curve: list[dict[str, Any]]) -> dict[str, list[tuple[float, float]]]:
        floor, ceiling = ([(across(point["count"]), up(point["spread"][side])) for point in curve] for side in (0, 1))
        line = [(across(point["count"]), up(point["mean_recall"])) for point in curve]
        return {"line": line, "band": floor + ceiling[::-1]}

    longest = min(curves.values(), key=lambda curve: curve[0]["count"])
    return {
        "recalls": [(percent, up(percent / 100)) for percent in range(low, high + 1, step)],
        "counts": [(round(point["count"]), across(point["count"])) for point in longest],
        "curves": {way: drawn(curve) for way, curve in curves.items()},
    }
