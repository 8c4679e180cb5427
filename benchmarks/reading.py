"""How well and how fast expressions are read, from strokes and from pictures."""

import random
from functools import partial

import numpy as np
from common import data, inkcalc, say, seconds_of
from PIL import Image

from inkcalc.augment import photos
from inkcalc.calc.calculator import Calculator
from inkcalc.disk.entries import entries
from inkcalc.symbols import builtin
from inkcalc.train.evaluate.expressions import lines_in, problems_in

COMER_P95_MS = 1340
"""As stated for its int8 ONNX build on 2 cores; it is not run here."""
ARITHMETIC = {*"0123456789+-()/.=!^{}", r"\times", r"\div", r"\cdot", r"\pi", r"\pm", r"\sqrt", r"\frac"}


def crohme(year=2014):
    with entries(data(f"crohme/test{year}.zip")) as files:
        return problems_in(files, builtin())


def ink():
    reader, problems, pages, times = Calculator().reader, crohme(), [], []
    for problem in problems:
        times.append(1000 * seconds_of(lambda p=problem: pages.append(reader.read(p.ink.strokes))))
    right = np.array([problem.solved_by(lines) for problem, lines in zip(problems, pages, strict=True)])
    simple = np.array([{t.text for line in problem.truth for t in line} <= ARITHMETIC for problem in problems])
    say("expressions", f"{right.mean():.1%} of {len(right)}; arithmetic {right[simple].mean():.1%} of {simple.sum()}")
    median, p95 = np.percentile(times, [50, 95])
    say("reading", f"median {median:.1f} ms, p95 {p95:.1f} ms, {COMER_P95_MS / p95:.0f}x CoMER")
    sure = np.array([np.prod([line.confidence for line in lines]) for lines in pages])
    tenths = np.minimum(sure * 10, 9).astype(int)
    say("calibration error", f"{np.abs(np.bincount(tenths, sure - right)).sum() / len(sure):.1%}")
    unsure = np.array([any(line.unsure for line in lines) for lines in pages])
    say(
        "called unsure",
        f"{unsure.mean():.1%}; right of these {right[unsure].mean():.1%}, of the rest {right[~unsure].mean():.1%}",
    )
    surest = np.cumsum(right[np.argsort(-sure)]) / np.arange(1, len(right) + 1)
    say("right of the surest 60%", f"{surest[len(right) * 6 // 10]:.1%}")
    say("the most that can be kept with 97% right", f"{np.flatnonzero(surest >= 0.97).max(initial=0) / len(right):.1%}")
    for name, part in (("strokes/mathwriting.zip", "valid/"), ("expressions/mathnote.zip", "")):
        with entries(data(name)) as files:
            others = problems_in([file for file in files if file.name.startswith(part)], builtin())
        say(
            f"{name} {part}",
            f"{np.mean([p.solved_by(reader.read(p.ink.strokes)) for p in others]):.1%} of {len(others)}",
        )
    found = inkcalc("evaluate", data("crohme/test2014.zip"), "--json").json
    for name in ("grouping", "symbols", "structure", "isolated_symbols"):
        say(name, f"{found['expressions'][name]:.1%}")
    say("isolated symbols, bitmap alone", f"{found['accuracy']:.1%}")


def alignment():
    """Each expression's own truth is its prompt. The thresholds were set on 2013."""
    reader = Calculator().reader
    for year in (2013, 2014):
        truths, cut, right = [problem.ink for problem in crohme(year)], 0, []
        for truth in truths:
            if ink := reader.align(truth.strokes, truth.notes.get("truth", "")):
                cut += 1
                samples = list(zip(truth.groups, truth.labels, strict=True))
                right += [sample in samples for sample in zip(ink.groups, ink.labels, strict=True)]
        say(f"CROHME {year}, expressions cut", f"{cut / len(truths):.1%} of {len(truths)}")
        say(f"CROHME {year}, samples right", f"{np.mean(right):.2%} of {len(right):,}")
    rng, kept = random.Random(0), {"changed": [], "added": [], "left out": []}
    for ink in (problem.ink for problem in crohme(2013)):
        latex = ink.notes.get("truth", "")
        if digits := [at for at, character in enumerate(latex) if character.isdigit()]:
            at = rng.choice(digits)
            other = rng.choice([digit for digit in "0123456789" if digit != latex[at]])
            for how, new in zip(kept, (other, latex[at] + other, "{}"), strict=True):
                kept[how].append(bool(reader.align(ink.strokes, latex[:at] + new + latex[at + 1 :])))
    for how, cuts in kept.items():
        say(f"cut though a digit of the prompt is {how}", f"{np.mean(cuts):.1%} of {len(cuts)}")


def pictures():
    calculator, problems, rng = Calculator(), crohme(), np.random.default_rng(0)
    found = inkcalc("evaluate", data("photos"), "--json").json
    say("photos with every line right", f"{found['accuracy']:.1%} of {found['count']}")
    with entries(data("expressions/pupils.zip")) as files:
        pupils = [problem for problem in problems_in(files, builtin()) if problem.file.startswith("hme-")]
        right = [problem.solved_by(lines_in(problem.picture, calculator.reader)) for problem in pupils]
    say("pupils' photos that nothing was tuned on", f"{np.mean(right):.1%} of {len(right)}")
    clean = [problem.solved_by(lines_in(problem.picture, calculator.reader)) for problem in problems]
    say("CROHME 2014, drawn black on white", f"{np.mean(clean):.1%} of {len(clean)}")
    poor = [
        p.solved_by(lines_in(partial(photos.photographed, p.ink.strokes, rng), calculator.reader))
        for p in problems[::4]
    ]
    say("every fourth, on synthetic paper", f"{np.mean(poor):.1%}; black on white {np.mean(clean[::4]):.1%}")
    large = [file for file in sorted(data("photos").glob("*.jpg")) if np.prod(Image.open(file).size) > 11e6]
    calculator.file(large[0])
    say(
        f"slowest of {len(large)} 12-megapixel photos, decoding included",
        f"{max(seconds_of(partial(calculator.file, f)) for f in large):.2f} s",
    )
    say("the command on one of them", inkcalc("calc", large[0]))
