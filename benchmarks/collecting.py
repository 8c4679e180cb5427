"""How fast people can give samples, estimated from recorded pen times, and how often they are queried."""

import json
import re
import zipfile

import numpy as np
from common import data, say

from inkcalc.calc.calculator import Calculator
from inkcalc.collector.collection import Collection, Queried
from inkcalc.data.store import Record
from inkcalc.formats import inkml
from inkcalc.maths.tree import RIGHT, ROOT
from inkcalc.strokes import boxes

TIMER = 0.9
"""Seconds of rest after which a collector with a timer saves, as inkcalc 0.1 did."""
SUM_LENGTH = 5
SLOW_LOOK = 1.0
"""Seconds to read a prompt and bring the hand there, for someone who does not read ahead. No data set records it."""


def inks(archive, folders=("",)):
    with zipfile.ZipFile(data(archive)) as files:
        names = [name for name in files.namelist() if name.endswith(".inkml") and name.startswith(folders)]
        return [inkml.read(files.read(name)) for name in names]


def spans(times):
    """When each stroke began and ended, in seconds: shape (strokes, 2)."""
    return np.array([(stroke[0], stroke[-1]) for stroke in times]) / 1000


def short_sums():
    """CROHME 2013's expressions of 3 to 8 symbols on one line, as prompts: the shares that are cut, and queried."""
    reader, cut, queried = Calculator().reader, [], 0
    collection = Collection("data", sums=True, reader=lambda: reader)
    for ink in inks("crohme/test2013.zip"):
        on_one_line = ink.edges and all(parent == ROOT or how == RIGHT for parent, how in ink.edges)
        if on_one_line and 3 <= len(ink.labels) <= 8:
            after, order = {parent: at for at, (parent, _) in enumerate(ink.edges)}, [ROOT]
            while order[-1] in after:
                order.append(after[order[-1]])
            prompt = collection.prompt_of(ink.labels[at] for at in order[1:])
            height = np.ptp(np.concatenate(ink.strokes)[:, 1])
            strokes = [stroke * 50 / height for stroke in ink.strokes]
            cut.append(reader.align(strokes, prompt.latex) is not None)
            try:
                collection.save(prompt, Record(strokes, "", ""), "key", ask=True)
            except Queried:
                queried += 1
    say(f"{len(cut)} short sums of CROHME 2013", f"{np.mean(cut):.1%} cut, {queried / len(cut):.1%} queried")
    return np.mean(cut)


def samples_a_minute():
    """Every mode pays the same time to go from one prompt to the next; the timer adds its wait to that."""
    expressions = inks("strokes/mathwriting.zip", ("train/", "valid/"))
    hops, seconds, symbols = [], 0, 0
    for ink in (ink for ink in expressions if "\\begin" not in ink.notes["normalizedLabel"]):
        times, edges = spans(ink.pen.times), boxes(ink.strokes)
        clear_of_the_rest = edges[1:, 0] > np.maximum.accumulate(edges[:-1, 2])
        hops += list((times[1:, 0] - times[:-1, 1])[clear_of_the_rest])
        seconds += np.ptp(times)
        symbols += len(re.findall(r"\\[a-zA-Z]+|\\.|[^{}^_ ]", ink.notes["normalizedLabel"]))
    hop, in_a_sum, cut = np.mean(hops), seconds / symbols, short_sums()
    say("MathWriting: from one symbol to the next; a symbol in all", f"{hop:.2f} s; {in_a_sum:.2f} s")

    with zipfile.ZipFile(data("strokes/omniglot.zip")) as files:
        characters = [json.loads(line)["strokes"] for line in files.open("omniglot-strokes.jsonl")]
    drawings = {
        "MathWriting": [spans(ink.pen.times) for ink in inks("strokes/mathwriting.zip", ("symbols/",))],
        "Omniglot": [spans([np.array(stroke)[:, 2] for stroke in strokes]) for strokes in characters],
    }
    for name, times in drawings.items():
        drawing = np.mean([np.ptp(one) for one in times])
        whole = np.mean([not (one[1:, 0] - one[:-1, 1] > TIMER).any() for one in times])
        say(f"{name}: {len(times):,} symbols", f"{drawing:.2f} s each; the timer cuts {1 - whole:.1%}")
        for look in (hop, SLOW_LOOK):
            rates = {"timer": 60 / (drawing + look + TIMER), "boxes": 60 / (drawing + look)}
            rates["timer, whole ones"] = whole * rates["timer"]
            if name == "MathWriting":
                rates["sums"] = 60 * cut * SUM_LENGTH / (SUM_LENGTH * in_a_sum + look)
            figures = ", ".join(f"{mode} {rate:.1f}" for mode, rate in rates.items())
            say(f"  samples a minute, with {look:.2f} s between prompts", figures)
