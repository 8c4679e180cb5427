"""The HTML reports of training and evaluation."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

import numpy as np

from inkcalc.data.dataset import Skipped
from inkcalc.train.reports.html import Html, figures, gallery, page, percent, section, skipped, table, tag
from inkcalc.train.scoring import Scored

_WORST = 48
_LARGEST_MATRIX = 130


def training(
    name: str, facts: dict[str, Any], history: list[list[float]], scored: dict[str, Scored], left: Sequence[Skipped]
) -> str:
    """`history` has rows of (epoch, training loss, validation loss)."""
    headline = {f"{title} accuracy": percent(found.brief()["accuracy"]) for title, found in scored.items()}
    headline |= {
        "classes": str(len(facts["classes"])),
        f"{facts['recipe']} recipe": f"{facts['training_seconds']:.0f} s",
    }
    parts = [figures(headline), section("Loss", _curves(history))]
    parts.append(section("Trained on", table(("Source", "Samples"), ((s, f"{n:,}") for s, n in facts["data"].items()))))
    if folds := facts["scores"].get("folds"):
        spread = f"Mean {percent(statistics.mean(folds))}, standard deviation {percent(statistics.stdev(folds))}."
        rows = ((number, percent(accuracy)) for number, accuracy in enumerate(folds, 1))
        parts.append(section("Cross-validation", tag("p", spread), table(("Fold", "Accuracy"), rows)))
    if scored:
        title = list(scored)[-1]
        parts += [tag("p", f"The rest is measured on the {title} part's originals."), *_details(scored[title])]
    return page(f"Training report: {name}", *parts, skipped(left))


def evaluation(name: str, scored: Scored | None, summary: dict[str, Any]) -> str:
    headline = {"accuracy": percent(summary["accuracy"]), "samples": f"{summary['count']:,}"}
    if scored:
        headline["among all the model's classes"] = percent(summary["accuracy_all_classes"])
    parts = [figures(headline)]
    if unknown := summary.get("unknown_classes"):
        parts.append(section("Not scored: classes that the model lacks", table(("Class", "Samples"), unknown.items())))
    if ink := summary.get("expressions"):
        rows = ((key.replace("_", " "), percent(value)) for key, value in ink.items() if isinstance(value, float))
        parts.append(section(f"Expressions: {ink['count']:,}", table(("Measure", "Right"), rows)))
        parts.append(section("Misread expressions", table(("File", "Truth", "Read"), ink["misread"][:300])))
    if changes := summary.get("robustness"):
        levels = ([kind, *(f"{percent(a)} at {level}" for level, a in each.items())] for kind, each in changes.items())
        parts.append(section("Robustness", table(("Change", "Accuracy", "", ""), levels)))
    return page(f"Evaluation: {name}", *parts, *([*_details(scored), skipped(scored.data.skipped)] if scored else []))


def _details(scored: Scored) -> list[Html]:
    glyphs = {name: scored.data.table[name].glyph for name in scored.classes}
    parts = []
    for field in ("source", "writer"):
        worst_first = sorted(scored.per(field).items(), key=lambda item: item[1]["accuracy"])
        if rows := [(value, percent(each["accuracy"]), each["count"]) for value, each in worst_first]:
            parts.append(section(f"Accuracy per {field}", table((field.title(), "Accuracy", "Samples"), rows)))
    classes = (
        (glyphs[name], name, *(percent(each[key]) for key in ("precision", "recall", "f1")), each["count"])
        for name, each in scored.per_class().items()
    )
    parts.append(section("Classes", table(("", "Class", "Precision", "Recall", "F1", "Samples"), classes)))
    if len(glyphs) <= _LARGEST_MATRIX:
        parts.append(section("Confusion matrix: truth down, answer across", _matrix(scored, list(glyphs.values()))))
    wrong = np.flatnonzero(scored.truth != scored.answers)
    cards = []
    for index in wrong[np.argsort(-scored.confidence[wrong])][:_WORST]:
        sample, answer = scored.data.samples[index], scored.classes[scored.answers[index]]
        caption = f"{glyphs[sample.label]} read as {glyphs[answer]} ({scored.confidence[index]:.0%})"
        cards.append((scored.data.images[index], sample.file, caption))
    return [*parts, section(f"Worst mistakes, of {len(wrong):,}", gallery(cards))]


def _matrix(scored: Scored, glyphs: list[str]) -> Html:
    rows = [tag("tr", tag("th"), *(tag("th", glyph) for glyph in glyphs))]
    for truth, counts in enumerate(scored.confusion().tolist()):
        cells, total = [], sum(counts)
        for answer, count in enumerate(counts):
            hue = "58 96 232" if answer == truth else "220 60 60"
            shade = {"style": f"background:rgb({hue}/{0.12 + 0.4 * (count / total) ** 0.5:.2f})"} if count else {}
            cells.append(tag("td", count or "", **shade))
        rows.append(tag("tr", tag("th", glyphs[truth]), *cells))
    return tag("div", tag("table", *rows, class_="matrix"), class_="scroll")


def _curves(history: list[list[float]]) -> Html:
    """Both losses over the epochs, on a logarithmic scale."""
    logs = np.log10(np.clip(np.array(history)[:, 1:], 1e-4, 1e4))
    finite = np.append(logs[np.isfinite(logs)], 0)
    low, high = math.floor(finite.min() - 1e-9), math.ceil(finite.max())
    xs = [50 + 640 * row[0] / history[-1][0] for row in history]
    marks = [tag("text", f"epoch {history[-1][0]:.3g}", x=690, y=278, text_anchor="end")]
    for power in range(low, high + 1):
        y = 260 - 240 * (power - low) / (high - low)
        marks += [tag("path", d=f"M50 {y}H690", stroke="#dde0ea"), tag("text", f"{10.0**power:g}", x=4, y=y + 4)]
    for column, (name, colour) in enumerate((("training", "#3a60e8"), ("validation", "#e8843a"))):
        ys = 260 - 240 * (logs[:, column] - low) / (high - low)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True) if math.isfinite(y))
        marks.append(tag("polyline", points=points, fill="none", stroke=colour, stroke_width=2.5))
        marks.append(tag("text", name, x=540 + 70 * column, y=12, fill=colour))
    return tag("svg", *marks, viewBox="0 0 700 284", role="img", aria_label="Loss curves")
