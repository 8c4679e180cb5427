"""How fast people can give samples, how often they are queried, and which prompts make the most of them."""

import json
import random
import re
import string
import zipfile
from collections import Counter, defaultdict

import numpy as np
from common import data, say

from inkcalc import bitmap
from inkcalc.calc.calculator import Calculator
from inkcalc.collector.collection import Collection, Queried
from inkcalc.collector.outlook import Outlook
from inkcalc.collector.prompts import next_symbol
from inkcalc.data.store import Record
from inkcalc.formats import inkml
from inkcalc.maths.tree import RIGHT, ROOT
from inkcalc.model import backbone
from inkcalc.model.head import Head
from inkcalc.strokes import boxes, checked

TIMER = 0.9
"""Seconds of rest after which a collector with a timer saves, as inkcalc 0.1 did."""
SUM_LENGTH = 5
SLOW_LOOK = 1.0
"""Seconds to read a prompt and bring the hand there, for someone who does not read ahead. No data set records it."""

ALPHABETS = {
    "digits and signs": string.digits + "+-()=/*",
    "small letters": string.ascii_lowercase,
    "capitals": string.ascii_uppercase,
    "digits and capitals": string.digits + string.ascii_uppercase,
}
STAGES = (2, 4, 6, 9, 14)
"""The numbers of contributors after which the collection is scored, and leaning prompts take a new direction."""
REPLAYS = 20
DEPTH = 6
"""The most drawings of one class that are taken from one writer."""
STRANGERS = 100
"""Drawings of each class that a collection is scored on."""
LEANINGS = (0.3, 1.0)
"""A class is wanted in proportion to 1 + one of these × its share of errors over the mean share."""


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
            prompt = collection.prompt_of([ink.labels[at] for at in order[1:]])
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


def unipen_hands():
    """UNIPEN's isolated characters, as the lines of its file: by writer, then by class."""
    hands = defaultdict(lambda: defaultdict(list))
    with zipfile.ZipFile(data("strokes/unipen.zip")) as files:
        for line in files.open("unipen.jsonl"):
            if b'"in_word":true' not in line:
                row = json.loads(line[: line.index(b',"strokes"')] + b"}")  # the strokes can wait
                hands[row["writer"]][row["label"]].append(line)
    return hands


def features_of(lines):
    return backbone.features(np.array([bitmap.from_strokes(checked(json.loads(line)["strokes"])) for line in lines]))


def cast(hands, classes):
    """The contributors, who drew every class at least twice, and drawings by all the other writers: as features."""
    able = [hand for hand in hands.values() if all(len(hand[name]) >= 2 for name in classes)]
    others, rng = [hand for hand in hands.values() if not any(hand is one for one in able)], random.Random(0)
    strangers = {}
    for name in classes:
        lines = [line for hand in others for line in hand[name][:2]]
        strangers[name] = features_of(rng.sample(lines, min(len(lines), STRANGERS)))
    return [{name: features_of(hand[name][:DEPTH]) for name in classes} for hand in able], strangers


def wishes(outlook, classes, leaning):
    """How much each class is wanted, with a mean of 1."""
    errors = np.array([1 - outlook.recalls.get(name, 1) for name in classes])
    wanted = 1 + leaning * errors / max(errors.mean(), 1e-9)
    return dict(zip(classes, wanted / wanted.mean(), strict=True))


def replay(contributors, strangers, leaning, seed):
    """Each contributor answers as many prompts as there are classes, and skips a class that they have run out of.

    Gives, for each of `STAGES`, the error on strangers and what the collector said at the time.
    """
    rng, classes, rows, counts, stages = random.Random(seed), list(strangers), [], Counter(), []
    wanted = dict.fromkeys(classes, 1)
    people = [{name: rng.sample(list(own), len(own)) for name, own in hand.items()} for hand in contributors]
    for number, left in enumerate(rng.sample(people, STAGES[-1]), 1):
        for _ in classes:
            name = next_symbol({name: counts[name] / wanted[name] for name in classes if left[name]}, None, rng)
            counts[name] += 1
            rows.append((left[name].pop(), name, str(number)))
        if number in STAGES:
            features, labels, writers = zip(*rows, strict=True)
            head, outlook = Head.fit(np.array(features), labels), Outlook.of(np.array(features), labels, writers)
            read = {name: np.array(head.classes)[head.judge(own).argmax(1)] for name, own in strangers.items()}
            stages.append((np.mean([np.mean(read[name] != name) for name in classes]), outlook))
            wanted = wishes(outlook, classes, leaning)
    return stages


def leaning_prompts():
    """Replays UNIPEN with even prompts, and with prompts that lean toward the classes that are misread so far."""
    hands = unipen_hands()
    for title, classes in ALPHABETS.items():
        contributors, strangers = cast(hands, classes)
        errors = {}
        for leaning in (0, *LEANINGS):
            runs = [replay(contributors, strangers, leaning, seed) for seed in range(REPLAYS)]
            errors[leaning] = np.array([[error for error, _ in stages] for stages in runs])
        say(f"{title}: errors at {STAGES} a class", " ".join(f"{one:.1%}" for one in errors[0].mean(0)))
        for leaning in LEANINGS:
            figures = " ".join(f"{one:.1%}" for one in errors[leaning].mean(0))
            say(f"  leaning {leaning}", f"{figures}; needs {samples_needed(errors[leaning], errors[0])}")


def samples_needed(errors, even):
    """As a multiple of what even prompts need for the same errors. Both arrays have shape (replays, stages)."""
    # The first stage is the same for both. After it, errors fall about as a power of the number of samples.
    power = np.polyfit(np.log(STAGES[1:]), np.log(even.mean(0)[1:]), 1)[0]
    more = np.log(errors / even)[:, 1:].mean(1) / -power
    spread = 2 * more.std(ddof=1) / np.sqrt(len(more))
    return "{1:.2f}x the samples ({0:.2f} to {2:.2f})".format(*np.exp(more.mean() + np.array([-spread, 0, spread])))


def shown_figure():
    """How far the collector's figure lies from the accuracy on other writers, who come from the same pool."""
    hands, told = unipen_hands(), defaultdict(list)
    for classes in ALPHABETS.values():
        able = [hand for hand in hands.values() if all(hand[name] for name in classes)]
        people = [{name: features_of(hand[name][:2]) for name in classes} for hand in able]
        for seed in range(REPLAYS):
            order = random.Random(seed).sample(people, len(people))
            strangers = {name: np.concatenate([one[name] for one in order[STAGES[-1] :]]) for name in classes}
            for number, stage in zip(STAGES, replay(order[: STAGES[-1]], strangers, 0, seed), strict=True):
                told[number].append(stage)
    for number, stage in told.items():
        off = 100 * np.array([outlook.accuracy - (1 - error) for error, outlook in stage])
        within = np.mean([outlook.likely[0] <= 1 - error <= outlook.likely[1] for error, outlook in stage])
        figures = f"{off.mean():+.1f} ± {off.std():.1f} points; its range holds {within:.0%} of the time"
        say(f"the figure shown after {number} writers, less the strangers'", figures)
