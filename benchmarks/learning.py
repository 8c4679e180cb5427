"""Training beside the classic recipes, and what augmenting and adapting are worth."""

from collections import Counter, defaultdict
from pathlib import Path

from common import data, inkcalc, say

from inkcalc import bitmap
from inkcalc.calc.read.reader import Reader
from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.disk.entries import entries
from inkcalc.formats.inkml import writer_of
from inkcalc.loading import load
from inkcalc.model import Model, shipped
from inkcalc.progress import silent
from inkcalc.symbols import DIGITS, builtin
from inkcalc.train.evaluate.expressions import problems_in, score_expressions
from inkcalc.train.scoring import score


def only(found, labels):
    return found.take([at for at, sample in enumerate(found.samples) if sample.label in labels])


def accuracy(found, model, key="accuracy"):
    return f"{score(found, model).summary()[key]:.2%}"


def on_mnist(facts):
    return "MNIST {accuracy:.2%}, or {accuracy_all_classes:.2%} among all classes".format(**facts["scores"]["mnist"])


def beside_lenet():
    inkcalc("augment", data("symbols/operators.zip"), "-o", "grown")
    digits, runs = only(load(data("crohme/test2014.zip")), DIGITS), {}
    for recipe in ("lenet", "default"):
        runs[recipe] = run = inkcalc(
            "train", "grown", "-o", recipe, "--mnist", data("mnist"), "--recipe", recipe, "--json"
        )
        fitting, classic = run.json["training_seconds"], runs["lenet"]
        say(f"{recipe}: fitting", f"{fitting:.0f} s, {fitting / classic.json['training_seconds']:.2f} of lenet's")
        say(f"{recipe}: whole command", f"{run}, {run.seconds / classic.seconds:.2f} of lenet's")
        pen = [accuracy(digits, Model(recipe), key) for key in ("accuracy", "accuracy_all_classes")]
        say(f"{recipe}: accuracy", f"{on_mnist(run.json)}; CROHME 2014 digits {pen[0]}, or {pen[1]} among 16 classes")


def best_on_mnist():
    inkcalc("demo", "-o", "demo", "--count", 16)
    for folder in Path("demo/starter").iterdir():
        for file in sorted(folder.iterdir())[folder.name in DIGITS :]:
            file.unlink()
    # `train` wants some DATA: one synthetic sample of each digit.
    run = inkcalc("train", "demo/starter", "-o", "best", "--mnist", data("mnist"), "--recipe", "best", "--json")
    say("best", f"{on_mnist(run.json)} in {run}")


def classics():
    run = inkcalc("train", data("mnist"), "-o", "small", "--no-mnist", "--recipe", "small-cnn", "--json")
    say("small-cnn", f"MNIST {run.json['scores']['test']['accuracy']:.2%} in {run}")
    run = inkcalc(
        "train",
        data("crohme/train.zip"),
        "-o",
        "deep",
        "--no-mnist",
        "--recipe",
        "deep-cnn",
        "--held-out",
        0,
        "--epochs",
        2,
    )
    say("deep-cnn", f"CROHME 2014 symbols {accuracy(load(data('crohme/test2014.zip')), Model('deep'))} in {run}")


def shipped_model():
    say("CROHME 2014 digits", accuracy(only(load(data("crohme/test2014.zip")), DIGITS), shipped()))
    for name in ("mnist", "symbols/usps-test.txt.gz", "symbols/operators.zip", "symbols/sagyam.zip"):
        found = inkcalc("evaluate", data(name), "--json").json
        say(
            name,
            f"{found['accuracy']:.2%} of {found['count']:,}; {found['accuracy_all_classes']:.2%} among all classes",
        )
    say(
        "mnist, by morphology",
        f"{inkcalc('evaluate', data('mnist'), '--model', 'morphology', '--json').json['accuracy']:.2%}",
    )


def symbols_of(ink):
    for group, label in zip(ink.groups, ink.labels, strict=True):
        strokes = [ink.strokes[index] for index in group]
        yield bitmap.of_class(label, strokes), Sample("", label, strokes=strokes)


def adapting():
    """For the eight most prolific writers of CROHME 2013: adapt on half of their expressions, read the rest."""

    with entries(data("crohme/test2013.zip")) as files:
        problems = [problem for problem in problems_in(files, builtin()) if problem.ink.edges]
    by_writer, tally, seconds = defaultdict(list), Counter(), []
    for problem in problems:
        by_writer[writer_of(problem.ink, problem.file) or problem.file.rpartition("/")[2].split("_")[0]].append(problem)
    others = load(data("symbols/sagyam.zip"))
    for number, own in enumerate(sorted(by_writer.values(), key=len)[-8:]):
        for _, sample in (pair for problem in own[::2] for pair in symbols_of(problem.ink)):
            store.save(Path(f"hand{number}"), sample.label, store.Record(sample.strokes, "own", "pen"))
        seconds.append(inkcalc("train", f"hand{number}", "-o", f"model{number}", "--from", "shipped").seconds)
        for name, reader in (("shipped", Reader()), ("adapted", Reader(f"model{number}"))):
            found, symbols = score_expressions(own[1::2], reader, silent), sum(len(p.ink.groups) for p in own[1::2])
            tally.update(
                {(name, "symbols"): found["symbols"] * symbols, (name, "whole"): found["count"] - len(found["misread"])}
            )
            unseen = Dataset.of(pair for problem in own[1::2] for pair in symbols_of(problem.ink))
            tally[name, "bitmaps"] += score(unseen, reader.model).among_all().accuracy * len(unseen)
            tally[name, "others"] += score(others, reader.model).brief()["accuracy"] / 8
        tally.update(symbols=symbols, bitmaps=symbols, whole=len(own[1::2]))
    for name in ("shipped", "adapted"):
        shares = ", ".join(
            f"{tally[name, k] / tally[k]:.1%} of {tally[k]} {k}" for k in ("bitmaps", "symbols", "whole")
        )
        say(name, f"{shares}; sagyam {tally[name, 'others']:.1%}")
    say("longest run of train --from", f"{max(seconds):.0f} s")
