"""Training beside the classic recipes, and what augmenting and adapting are worth."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import real
import route
from common import data, inkcalc, say

from inkcalc import Plan, advise, bitmap, export_model, train_model
from inkcalc.calc.read.reader import Reader
from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.disk.entries import entries
from inkcalc.formats.inkml import writer_of
from inkcalc.loading import load
from inkcalc.model import Model, backbone, shipped
from inkcalc.model.head import Head
from inkcalc.progress import silent
from inkcalc.symbols import DIGITS, builtin
from inkcalc.train import headline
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


def saved(samples, name):
    route.save(samples, Path(name), as_pictures=False)
    return name


def advice(draws=2):
    """What `advise` says of a small collection, beside what strangers show of it and of one twice as large.

    Omniglot's collections double their writers, from five. CROHME's letters double five writers' samples, from two.
    """
    cases = [(name, real.alphabet(name), 5, "writers") for name in real.ALPHABETS]
    for name, every, each, way in [*cases, ("letters", real.letters(), 10, "samples")]:
        figures, verdicts = [], []
        for seed in range(draws):
            small, (large, strangers) = real.collection(every, each, seed)[0], real.collection(every, 2 * each, seed)
            found = advise(saved(small, f"{name}{seed}"))
            heads = (Head.fit(backbone.features(one.images), [s.label for s in one.samples]) for one in (small, large))
            now, later = (headline.of(score(strangers, head))["mean_recall"] for head in heads)
            figures.append([found["mean_recall"], now, found[way]["doubling"]["gain"], later - now])
            verdicts.append(found["collect"])
        form = "said {:.1%}, strangers {:.1%}; last doubling {:+.1%}, next {:+.1%}"
        say(f"{name}, more {way}", f"{form.format(*np.mean(figures, 0))}; collect {', '.join(verdicts)}")


def exports():
    """What rounding to eight bits costs, on strangers."""
    models = [("shipped", "shipped", data("crohme/test2013.zip"))]
    for name, every in (("16 classes", real.sixteen()), ("Sanskrit", real.alphabet("Sanskrit"))):
        taught, strangers = real.collection(every, 5, 0)
        saved(taught, name)
        saved(strangers, f"{name} strangers")
        for recipe in ("instant", "default"):
            made = train_model(name, f"{name} {recipe}", Plan(recipe, mnist=False))
            models.append((f"{recipe}, {name}", made.folder, f"{name} strangers"))
    for title, folder, strangers in models:
        found = export_model(folder, form="litert", check=strangers)
        before, after = (found["check"][which]["accuracy"] for which in ("original", "exported"))
        say(title, f"{found['bytes'] / 1000:,.0f} kB; {before:.2%} to {after:.2%} of {found['check']['count']:,}")
