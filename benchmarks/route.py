"""The whole route at default settings: a small real collection, `augment`, `train`, and then strangers."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import real
from common import data, inkcalc, say
from PIL import Image

from inkcalc import Calculator, Model, load
from inkcalc.data import store
from inkcalc.disk.entries import entries
from inkcalc.progress import silent
from inkcalc.symbols import OPERATORS, SETS, builtin
from inkcalc.train.evaluate.expressions import problems_in, score_expressions
from inkcalc.train.scoring import score

CHANGES = {
    "blur": lambda image: cv2.GaussianBlur(image, (0, 0), 0.7),
    "wider pen": lambda image: cv2.dilate(image, np.ones((2, 2))),
    "narrower pen": lambda image: cv2.erode(image, np.ones((2, 2))),
    "half a pixel": lambda image: cv2.warpAffine(image, np.float32([[1, 0, 0.5], [0, 1, 0.5]]), (28, 28)),
}


def save(samples, folder, as_pictures):
    """As the collector saves them; or as plain dark-on-white files, with a table of their writers."""
    rows = ["file\twriter"]
    for number, (image, sample) in enumerate(zip(samples.images, samples.samples, strict=True)):
        file = folder / sample.label / f"{number}.png"
        file.parent.mkdir(parents=True, exist_ok=True)
        if as_pictures:
            Image.fromarray(255 - image).save(file)
            rows.append(f"{sample.label}/{file.name}\t{sample.writer}")
        else:
            file.write_bytes(store.encode(image, store.Record(sample.strokes, sample.writer, "pen")))
    if as_pictures:
        (folder / "labels.tsv").write_text("\n".join(rows))


def recalls(samples, model):
    return {name: each["recall"] for name, each in score(samples, model, narrow=False).per_class().items()}


def summary(recall):
    worst = min(recall, key=recall.get)
    return f"{np.mean(list(recall.values())):.1%} (worst {worst} {recall[worst]:.0%})"


def one_case(classes, each, form, seed, augmented):
    """`form` is "strokes" or "pictures"."""
    name = f"{len(classes)} classes, {each} each, {form}, seed {seed}, {'augmented' if augmented else 'originals'}"
    taught, strangers = real.collection(real.sixteen(), each, seed)
    source = Path(name, "data")
    save(taught.where(lambda sample: sample.label in classes), source, form == "pictures")
    if augmented:
        inkcalc("augment", source, "-o", Path(name, "grown"), "--seed", seed)
        source = Path(name, "grown")
    facts = inkcalc("train", source, "-o", Path(name, "model"), "--mnist", data("mnist"), "--seed", seed, "--json").json
    model = Model(Path(name, "model"))
    recall, validation = recalls(strangers, model), recalls(real.crohme_2013(), model)
    mnist = "{accuracy:.2%}, or {accuracy_all_classes:.2%} among all".format(**facts["scores"]["mnist"])
    say(name, f"strangers {summary(recall)}; CROHME 2013 {summary(validation)}; MNIST {mnist}")
    moved = []
    for kind, change in CHANGES.items():
        changed = recalls(replace(strangers, images=np.array([change(image) for image in strangers.images])), model)
        most = max(recall, key=lambda label: abs(changed[label] - recall[label]))
        moved.append(f"{kind}: {most} {100 * (changed[most] - recall[most]):+.1f}")
    say("  the largest change of a class's recall", "; ".join(moved))


def every_case(sizes=(20, 5, 200), seeds=(1,)):
    for each in sizes:
        for classes in (OPERATORS, SETS["default"]):
            for seed in seeds:
                # Training on the originals uses only their bitmaps, which are the same in both forms.
                for form, augmented in (("strokes", False), ("strokes", True), ("pictures", True)):
                    one_case(classes, each, form, seed, augmented)


def tutorial():
    """The tutorial's case on CROHME 2014, which nothing was tuned on: its symbols, and its sums through `calc`."""
    taught, _ = real.collection(real.sixteen(), 20, 1)
    save(taught.where(lambda sample: sample.label in OPERATORS), Path("data"), as_pictures=False)
    say("augment", inkcalc("augment", "data", "-o", "grown"))
    say("train", inkcalc("train", "grown", "-o", "model", "--mnist", data("mnist")))
    say("CROHME 2014's symbols", summary(recalls(load(data("crohme/test2014.zip")), Model("model"))))
    say(
        "USPS",
        f"{inkcalc('evaluate', data('symbols/usps-test.txt.gz'), '--model', 'model', '--json').json['accuracy']:.1%}",
    )
    with entries(data("crohme/test2014.zip")) as files:
        every = problems_in(files, builtin())
    sums = [one for one in every if one.ink.labels and set(one.ink.labels) <= set(SETS["default"])]
    found = score_expressions(sums, Calculator("model").reader, silent)
    say("its expressions that have only the 16 classes", f"{found['whole_expressions']:.1%} of {found['count']}")


def spread():
    """The tutorial's case again, with other writers and seeds."""
    for seed in (2, 3):
        for augmented in (False, True):
            one_case(OPERATORS, 20, "strokes", seed, augmented)
