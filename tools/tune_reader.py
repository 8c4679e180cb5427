"""Choose a reader's search weights for a pen, on CROHME 2013 and MathWriting's training part.

python tools/tune_reader.py DATA MODEL
"""

import argparse
import json
import math
from dataclasses import replace
from pathlib import Path

from inkcalc import model
from inkcalc.calc.read import weights
from inkcalc.calc.read.evidence import Networks
from inkcalc.calc.read.reader import Reader
from inkcalc.disk.entries import entries
from inkcalc.symbols import builtin
from inkcalc.train.evaluate.expressions import problems_in

VALIDATION = {"crohme/test2013.zip": "", "strokes/mathwriting.zip": "train/"}
"""Each set, and the part of it. The shipped reader learns from neither."""
SEARCHED = {
    "vote": (0.3, 0.15), "temperature": (1.2, 0.15), "structure": (0.7, 0.15), "prior": (0.15, 0.1),
    "new_letter": (0.6, 0.3), "first_letter": (0.0, 0.5), "capital": (0.0, 0.4), "unvoted": (0.0, 0.5),
    "both_cases": (0.5, 0.5), "grouping": (0.75, 0.2), "open_bracket": (1.2, 0.6),
}  # fmt: skip
"""Each weight's start, and its step."""
_ROUNDS = 2
_STEP_COST = 0.0015
"""What the square of a weight's steps from its start costs. These few writers have habits that strangers lack."""
_FLOOR = 0.05
"""Added to the truth's chance before the logarithm, so that hopeless lines do not count."""


class _Remembering(Networks):
    """Runs each network once on any ink."""

    def __init__(self, folder):
        super().__init__(folder)
        self._known = {}

    def together(self, block):
        return self._once(super().together, block)

    def _opinions(self, block, groups):
        return self._once(super()._opinions, block, tuple(groups))

    def _once(self, work, block, *more):
        key = block.points.tobytes(), *more
        if key not in self._known:
            self._known[key] = work(block, *more)
        return self._known[key]


def merit(reader, problems, steps):
    """The mean log chance of the truth, less what the steps cost; and the share of lines that are right."""
    reader._networks.pen_weights = replace(weights.PEN, **values_of(steps))
    total = right = 0
    for problem in problems:
        lines = reader.read(problem.ink.strokes)
        readings = lines[0].readings if len(lines) == 1 else []
        total += math.log(_FLOOR + sum(one.confidence for one in readings if problem.solved_by([one])))
        right += problem.solved_by(lines)
    return total / len(problems) - _STEP_COST * sum(step**2 for step in steps.values()), right / len(problems)


def values_of(steps):
    return {name: round(start + steps[name] * step, 2) for name, (start, step) in SEARCHED.items()}


def search(reader, problems):
    """One weight at a time, a step either way for as long as that gains."""
    steps = dict.fromkeys(SEARCHED, 0)
    best = merit(reader, problems, steps)
    for _ in range(_ROUNDS):
        before = steps
        for name in SEARCHED:
            at = steps[name]
            for way in (1, -1):
                while (found := merit(reader, problems, tried := steps | {name: steps[name] + way}))[0] > best[0]:
                    steps, best = tried, found
                if steps[name] != at:
                    break
            print(f"{name} {values_of(steps)[name]}: merit {best[0]:.4f}, right {best[1]:.1%}", flush=True)
        if steps == before:
            break
    return values_of(steps)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real handwriting")
    parser.add_argument("model", type=Path, help="a model folder with a reader, whose weights.json is rewritten")
    given, problems = parser.parse_args(), []
    for name, part in VALIDATION.items():
        with entries(given.data / name) as files:
            problems += problems_in([file for file in files if file.name.startswith(part)], builtin())
    reader, path = Reader(given.model), given.model / model.READER / weights.FILE
    reader._networks = _Remembering(given.model)
    saved = json.loads(path.read_text("utf-8")) if path.is_file() else {"pen": {}, "picture": {}}
    saved["pen"] |= search(reader, problems)
    path.write_text(json.dumps(saved, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
