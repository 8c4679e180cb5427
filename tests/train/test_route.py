"""The tutorial's commands at their defaults, on a small real collection, judged on other writers."""

import json
import zipfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

import cv2
import numpy as np
import pytest
from helpers import run

from inkcalc import InkcalcError, Model, load
from inkcalc.data import store
from inkcalc.formats import inkml
from inkcalc.maths import tree
from inkcalc.symbols import OPERATORS, SETS
from inkcalc.train.scoring import score

CHANGES = {
    "blur": lambda image: cv2.GaussianBlur(image, (0, 0), 0.7),
    "wider pen": lambda image: cv2.dilate(image, np.ones((2, 2))),
    "narrower pen": lambda image: cv2.erode(image, np.ones((2, 2))),
    "half a pixel": lambda image: cv2.warpAffine(image, np.float32([[1, 0, 0.5], [0, 1, 0.5]]), (28, 28)),
}


@pytest.fixture(scope="module")
def crohme(real):
    return load(real / "crohme/train.zip").where(lambda sample: sample.writer and sample.label in SETS["default"])


@pytest.fixture(scope="module")
def taught(real, crohme, tmp_path_factory):
    """The model from twenty of each operator by five writers, and those writers."""
    folder, drawn = tmp_path_factory.mktemp("route"), defaultdict(list)
    for sample in crohme.samples:
        drawn[sample.writer, sample.label].append(sample.strokes)
    everyone = sorted({sample.writer for sample in crohme.samples})
    writers = [writer for writer in everyone if all(len(drawn[writer, label]) >= 4 for label in OPERATORS)][:5]
    for writer in writers:
        for label in OPERATORS:
            for number, strokes in enumerate(drawn[writer, label][:4]):
                key = f"{writers.index(writer)}-{number}"
                store.save(folder / "data", label, store.Record(strokes, writer, "pen"), key=key)
    run("augment", folder / "data", "-o", folder / "grown")
    run("train", folder / "grown", "-o", folder / "model", "--mnist", real / "mnist")
    return Model(folder / "model"), writers


@pytest.fixture(scope="module")
def strangers(crohme, taught):
    """Up to 300 of each class."""
    others = crohme.where(lambda sample: sample.writer not in taught[1])
    order = np.random.default_rng(0).permutation(len(others))
    return others.take(np.concatenate([order[others.labels()[order] == label][:300] for label in range(16)]))


def recalls(samples, model):
    return np.array([each["recall"] for each in score(samples, model, narrow=False).per_class().values()])


def test_every_class_is_read(taught, strangers):
    found = recalls(strangers, taught[0])
    assert found.mean() > 0.97
    assert found.min() > 0.89
    assert taught[0].facts["scores"]["mnist"]["accuracy"] > 0.993


@pytest.mark.parametrize("change", CHANGES)
def test_how_a_bitmap_was_made_does_not_decide_its_class(taught, strangers, change):
    changed = replace(strangers, images=np.array([CHANGES[change](image) for image in strangers.images]))
    assert np.abs(recalls(changed, taught[0]) - recalls(strangers, taught[0])).max() < 0.065


def sums_in(archive):
    """The left sides of the equations that have nothing but the 16 classes on one line there."""
    for name in archive.namelist():
        if name.endswith(".inkml") and b"=" in (content := archive.read(name)):
            with suppress(InkcalcError):
                ink = inkml.read(content)
                order = sorted(
                    range(len(ink.groups)), key=lambda at, ink=ink: ink.strokes[ink.groups[at][0]][:, 0].min()
                )
                left = list(takewhile(lambda at, ink=ink: ink.labels[at] != "eq", order))
                labels = [ink.labels[at] for at in left]
                flat = ink.edges and all(ink.edges[at][1] == tree.RIGHT for at in left)
                if flat and len(labels) >= 5 and set(labels) <= set(SETS["default"]):
                    yield ink.notes.get("writer"), [ink.strokes[s] for at in left for s in ink.groups[at]], labels


def test_the_calculator_reads_strangers_sums(real, taught, tmp_path):
    with zipfile.ZipFile(real / "crohme/train.zip") as archive:
        sums = [(strokes, labels) for writer, strokes, labels in sums_in(archive) if writer not in taught[1]]
    files = [tmp_path / f"{number}.inkml" for number in range(len(sums))]
    for file, (strokes, _) in zip(files, sums, strict=True):
        file.write_bytes(inkml.write(inkml.Ink(strokes)))
    records = map(json.loads, run("calc", *files, "--model", taught[0].folder, "--json").stdout.splitlines())
    read = [[symbol["label"] for line in record["lines"] for symbol in line["symbols"]] for record in records]
    right = [found == labels for found, (_, labels) in zip(read, sums, strict=True)]
    assert sum("lp" in labels for _, labels in sums) > 20
    assert np.mean(right) > 0.8
