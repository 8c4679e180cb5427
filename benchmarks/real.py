"""Small collections of real handwriting, as a user would have them, and the strangers that they are scored on."""

import json
import zipfile
from collections import Counter
from functools import cache

import numpy as np
from common import data

from inkcalc import bitmap, load
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.symbols import SETS

ALPHABETS = ("Balinese", "Sanskrit", "Tagalog")
"""Omniglot's, kept for tuning as symbols that inkcalc does not know."""

_LEAST_WRITERS = 5
_LEAST_LETTERS = 300
_STRANGERS_EACH = 300


@cache
def crohme():
    """The symbols of CROHME's training part whose writer is known."""
    return load(data("crohme/train.zip")).where(lambda sample: bool(sample.writer))


@cache
def crohme_2013():
    return load(data("crohme/test2013.zip"))


def sixteen():
    return crohme().where(lambda sample: sample.label in SETS["default"])


def letters():
    counts = Counter(sample.label for sample in crohme().samples)
    names = {name for name, count in counts.items() if len(name) == 1 and name.isalpha() and count >= _LEAST_LETTERS}
    return crohme().where(lambda sample: sample.label in names)


def alphabet(name):
    with zipfile.ZipFile(data("strokes/omniglot.zip")) as archive:
        rows = [row for row in map(json.loads, archive.open("omniglot-strokes.jsonl")) if row["alphabet"] == name]
    pairs = []
    for number, row in enumerate(rows):
        strokes = [np.array(stroke, float)[:, :2] for stroke in row["strokes"]]
        sample = Sample(str(number), row["label"].rpartition("/")[2], writer=row["writer"], strokes=strokes)
        pairs.append((bitmap.from_strokes(strokes), sample))
    return Dataset.of(pairs)


def collection(every, each, seed):
    """`each` samples of every class from a few writers, and samples of all the writers who gave none.

    Those who drew the most classes are asked first. Each gives a fifth of a class at most, until no one is left.
    """
    rng, labels = np.random.default_rng(seed), every.labels()
    names, writers = np.unique([sample.writer for sample in every.samples], return_inverse=True)
    drawn = np.zeros((len(names), labels.max() + 1), bool)
    drawn[writers, labels] = True
    rank = np.argsort(np.argsort(rng.random(len(names)) - drawn.sum(1)))[writers]
    chosen, share = [], -(-each // _LEAST_WRITERS)
    for label in range(labels.max() + 1):
        members = rng.permutation(np.flatnonzero(labels == label))
        members = members[np.argsort(rank[members], kind="stable")]
        turn = (np.arange(len(members)) - np.searchsorted(rank[members], rank[members])) // share
        chosen += members[np.argsort(turn, kind="stable")][:each].tolist()
    others = rng.permutation(np.flatnonzero(~np.isin(writers, writers[chosen])))
    strangers = [at for label in range(labels.max() + 1) for at in others[labels[others] == label][:_STRANGERS_EACH]]
    return every.take(chosen), every.take(strangers)
