"""Errors on other writers after a few samples: what variants teach a plain network, and what the backbone knows."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import real
import route
from common import data, inkcalc, peer, say

from inkcalc import Augmenter, Dataset, Model, Plan, train_model
from inkcalc.data import cleaning
from inkcalc.disk.entries import entries
from inkcalc.formats import pictures
from inkcalc.model import backbone
from inkcalc.model.head import Head
from inkcalc.symbols import OPERATORS

VARIANTS = 16_000
DRAWS = 2
PEERS = {"albumentations": "Albumentations", "trivial": "TrivialAugment"}


def sets():
    return {"16 classes": real.sixteen(), "letters": real.letters()} | {n: real.alphabet(n) for n in real.ALPHABETS}


def errors(taught, strangers, seed, ways):
    """The mean error over the classes for each of `ways`: "strokes", "pictures", or a way that judge.py knows."""
    parents = np.arange(VARIANTS) % len(taught)
    arrays = {"originals": taught.images, "labels": taught.labels(), "parents": parents}
    arrays |= {"test": strangers.images, "test_labels": strangers.labels(taught.classes)}
    pictures = Dataset(taught.images, [replace(sample, strokes=None) for sample in taught.samples])
    for way, given in (("strokes", taught), ("pictures", pictures)):
        if way in ways:
            arrays[way] = Augmenter(given, seed=seed).variants(parents)
    np.savez("case.npz", **arrays)
    return dict(zip(ways, map(float, peer("judge.py", "case.npz", seed, *ways).output.split()), strict=True))


def few_samples():
    ways, ratios = ["none", *PEERS, "strokes", "pictures"], []
    say("errors, %", " ".join(f"{way:>14}" for way in ways))
    for name, every in sets().items():
        # Omniglot has 20 writers with one sample each, so 15 is the most that leaves strangers.
        for each in (1, 5, 15 if name in real.ALPHABETS else 20):
            draws = [errors(*real.collection(every, each, seed), seed, ways) for seed in range(100, 100 + DRAWS)]
            mean = {way: np.mean([draw[way] for draw in draws]) for way in ways}
            ratios.append([mean[way] / min(mean[other] for other in PEERS) for way in ("strokes", "pictures")])
            shares = "; of the best peer's {:.2f} and {:.2f}".format(*ratios[-1])
            say(f"{name}, {each} each", " ".join(f"{100 * mean[way]:14.1f}" for way in ways) + shares)
    say("geometric mean, from strokes and from pictures", "{:.2f} and {:.2f}".format(*np.exp(np.log(ratios).mean(0))))


def peer_settings():
    """The search that chose the peers' settings in judge.py. It uses other draws than `few_samples` does."""
    grid = product((1, 1.6, 2.2), (10, 25, 40), (0, 1))
    ways = [f"albumentations:{affine},{elastic},{shift}" for affine, elastic, shift in grid]
    ways += ["trivial:all", "trivial:geometry", "trivial:gentle"]
    cases = [real.collection(every, 5, 0) for every in (real.sixteen(), real.letters(), real.alphabet("Balinese"))]
    found = [errors(*case, 0, ways) for case in cases]
    for way in ways:
        say(way, f"{np.exp(np.mean([np.log(case[way]) for case in found])):.2%}")


def instant(taught, name, digits=False):
    """The model that `train --recipe instant` makes of these samples."""
    route.save(taught, Path(name, "data"), as_pictures=False)
    return train_model(Path(name, "data"), Path(name, "model"), Plan("instant", mnist=None if digits else False))


def mean_error(strangers, model):
    return 1 - np.mean(list(route.recalls(strangers, model).values()))


def backbone_errors(beside_peer=True):
    """The instant recipe on the draws of `few_samples`, beside the plain network with Albumentations."""
    for name, every in sets().items():
        for each in (1, 5, 15 if name in real.ALPHABETS else 20):
            found = []
            for seed in range(100, 100 + DRAWS):
                taught, strangers = real.collection(every, each, seed)
                theirs = (
                    errors(taught, strangers, seed, ["albumentations"])["albumentations"] if beside_peer else np.nan
                )
                found.append((mean_error(strangers, instant(taught, f"{name} {each} {seed}")), theirs))
            ours, theirs = np.mean(found, 0)
            say(f"{name}, {each} each", f"{ours:.1%} errors; Albumentations {theirs:.1%}; {ours / theirs:.2f} of those")
    for title, classes in (("16 classes", real.sixteen().classes), ("operators", OPERATORS)):
        found = []
        for seed in range(100, 100 + DRAWS):
            taught, strangers = real.collection(real.sixteen(), 5, seed)
            taught = taught.where(lambda sample, classes=classes: sample.label in classes)
            found.append(mean_error(strangers, instant(taught, f"{title} {seed}", digits=True)))
        say(f"{title}, 5 each, with the stored digits", f"{np.mean(found):.1%} errors on the 16 classes")


def instant_time():
    """32 Sanskrit characters, 20 of each, from a cold start."""
    every = real.alphabet("Sanskrit")
    route.save(every.take(np.flatnonzero(every.labels() < 32)), Path("data"), as_pictures=False)
    say("train --recipe instant", inkcalc("train", "data", "-o", "model", "--recipe", "instant"))


def one_shot(runs=50):
    """Lake's task on Omniglot's evaluation alphabets: 20 characters of one alphabet by one writer, then by another."""
    alphabets, rng, right = {}, np.random.default_rng(0), []
    with entries(data("symbols/omniglot.zip")) as files:
        for entry in files:
            if entry.name.startswith("images_evaluation/"):
                _, alphabet, character, _ = entry.name.split("/")
                image = cleaning.from_grey(pictures.grey_pages(entry.read())[0])
                alphabets.setdefault(alphabet, {}).setdefault(character, []).append(image)
    for characters in alphabets.values():
        features = np.array([backbone.features(np.array(images)) for images in characters.values()])
        for _ in range(runs):
            chosen, writers = rng.choice(len(features), 20, replace=False), rng.choice(20, 2, replace=False)
            head = Head.solve(list(map(str, chosen)), features[chosen, writers[0]], np.arange(20))
            right.append(np.mean(head.judge(features[chosen, writers[1]]).argmax(1) == np.arange(20)))
    say(
        "20-way one-shot, within an alphabet",
        f"{np.mean(right):.1%} in {len(right)} runs on {len(alphabets)} alphabets",
    )


def say_certainty(title, model, known, foreign):
    """`known` is a data set, and `foreign` bitmaps. The calibration error is over ten bands of confidence."""
    known = known.where(lambda sample: sample.label in model.classes)
    answers, others = model.predict_bitmaps(known.images), model.predict_bitmaps(foreign)
    confidence = np.array([answer.confidence for answer in answers])
    right = np.array([answer.nearest == sample.label for answer, sample in zip(answers, known.samples, strict=True)])
    miscalibration = np.abs(np.bincount((confidence * 10).astype(int).clip(0, 9), confidence - right)).sum() / len(
        right
    )
    named, unknown = np.mean([one.label is not None for one in answers]), np.mean([not one.label for one in others])
    sure = np.mean([one.confidence > 0.9 for one in others])
    say(title, f"known: {named:.1%} named, calibration error {miscalibration:.3f}; "
        f"foreign: {sure:.1%} over 0.9, {unknown:.0%} unknown")  # fmt: skip


def certainty():
    """`Model.predict` on other writers' symbols of its classes, and on the tuning alphabets that it does not know."""
    alphabets = {name: real.alphabet(name) for name in real.ALPHABETS}
    foreign = np.concatenate([every.images for every in alphabets.values()])
    say_certainty("shipped", Model("shipped"), real.crohme_2013(), foreign)
    operators = real.collection(real.sixteen(), 20, 1)[0].where(lambda sample: sample.label in OPERATORS)
    say_certainty("instant, 20 of each operator", instant(operators, "operators", True), real.crohme_2013(), foreign)
    taught, strangers = real.collection(alphabets["Balinese"], 5, 1)
    others = np.concatenate([alphabets[name].images for name in ("Sanskrit", "Tagalog")])
    say_certainty("instant, 5 of each Balinese character", instant(taught, "Balinese"), strangers, others)
