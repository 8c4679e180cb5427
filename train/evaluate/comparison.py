"""Ranking models that were scored on the same samples."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from inkcalc.formats import inkml
from inkcalc.strokes import Floats, Ints
from inkcalc.train import paired
from inkcalc.train.evaluate.exam import Examined
from inkcalc.train.scoring import balancing_weights


def of(results: Mapping[str, Examined]) -> dict[str, Any]:
    """What `evaluate --json` prints for several models: each one's own figures, and their rankings."""
    found: dict[str, Any] = {"models": [{"model": name} | result.summary for name, result in results.items()]}
    first = next(iter(results.values()))
    if first.scored:
        right = {name: 1.0 * (one.scored.answers == one.scored.truth) for name, one in results.items() if one.scored}
        writers = [sample.writer for sample in first.scored.data.samples]
        found["symbols"] = _ranking(right, first.scored.truth, writers)
    if first.problems:
        right = {name: _solved(one) for name, one in results.items()}
        writers = [inkml.writer_of(problem.ink, problem.file) if problem.ink else "" for problem in first.problems]
        found["expressions"] = _ranking(right, np.zeros(len(writers), np.int64), writers)
    return found


def _solved(result: Examined) -> Floats:
    misread = {file for file, *_ in result.summary["expressions"]["misread"]}
    return np.array([problem.file not in misread for problem in result.problems], float)


def _ranking(right: Mapping[str, Floats], labels: Ints, writers: Sequence[str]) -> dict[str, Any]:
    """`right` has a 1 or a 0 for each sample. Models come best first, and each later one has the `lead` of the best."""
    weights = balancing_weights(labels)
    scores = {name: float(np.average(hits, weights=weights)) for name, hits in right.items()}
    best, *others = sorted(scores, key=lambda name: -scores[name])
    # The best is picked after the fact, so any pair might have been the one to look at (Bonferroni).
    level = paired.LEVEL / math.comb(len(right), 2)
    ranking: list[dict[str, Any]] = [{"model": best, "score": scores[best]}]
    for name in others:
        gained = right[best] - right[name]
        lead = asdict(paired.difference(gained, labels, writers, level))
        lead |= {"won": int((gained > 0).sum()), "lost": int((gained < 0).sum())}
        ranking.append({"model": name, "score": scores[name], "lead": lead})
    return {"count": len(labels), "ranking": ranking}
