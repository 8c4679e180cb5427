"""What variants teach: the errors on other writers of a plain network that does no augmenting of its own."""

from dataclasses import replace
from itertools import product

import numpy as np
import real
from common import peer, say

from inkcalc import Augmenter, Dataset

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
