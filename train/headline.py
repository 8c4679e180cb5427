"""The figure that a report leads with: the mean of the classes' recalls, with its uncertainty and the worst class.

Accuracy would hide a small class that is never found behind the large ones that are.
"""

from typing import Any

import numpy as np

from inkcalc.intervals import wilson
from inkcalc.symbols import SymbolTable
from inkcalc.train.scoring import Scored, balancing_weights

_UNREAD = 1 / 3
"""A class with less recall than this is said not to be read."""
_TELLING_COUNT = 3
"""Fewer samples of a class may all be misread by bad luck."""
_Z = 1.96
"""For a 95% interval."""
_LEAST_DEGREES = 3
"""Of freedom. With fewer, one mistake would swing the interval from narrow to everything."""
_NAMED = 12


def of(scored: Scored) -> dict[str, Any]:
    """The headline's figures, for JSON."""
    per_class = scored.per_class()
    worst_first = sorted(per_class, key=lambda name: (per_class[name]["recall"], -per_class[name]["count"]))
    classes = [
        {"class": name, "recall": per_class[name]["recall"], "count": per_class[name]["count"]} for name in worst_first
    ]
    mean = float(np.mean([each["recall"] for each in per_class.values()]))
    return {
        "mean_recall": mean,
        "interval": list(wilson(mean, _effective_count(scored, mean), _Z)),
        "worst": classes[0],
        "unread": [each for each in classes if per_class[str(each["class"])]["recall"] < _UNREAD],
        "class_count": len(classes),
        "count": len(scored.truth),
        "writer_count": len(scored.per("writer")),
    }


def of_training(scores: dict[str, Any], table: SymbolTable) -> list[str]:
    """The `scores` of a model's manifest in sentences, the most important first."""
    lines = []
    if own := scores.get("own"):
        if own["strangers"]:
            whose = f"by {counted(own['writer_count'], 'writer')} whom the model had not seen"
        else:
            whose = "held out, but not by writer, so expect strangers to be read less well"
        lines += [*warning(own, table), *sentences(own, table, whose)]
        if own["not_measured"]:
            lines.append(f"Not measured, as none were held out: {listed(own['not_measured'], table)}.")
        if own["by_saved_model"]:
            lines.append("That is the saved model, on the part that your data keeps for scoring.")
        else:
            lines.append("That was measured first; the saved model then learned from those samples too.")
    else:
        lines.append("None of your samples was held out, so how well the model reads them is not measured.")
    if mnist := scores.get("mnist"):
        among_all = f"{mnist['accuracy_all_classes']:.2%} when your classes compete with them"
        lines.append(f"MNIST, apart: {mnist['accuracy']:.2%} of its {mnist['count']:,} test digits, or {among_all}.")
    if folds := scores.get("folds"):
        lines.append(f"Accuracy in {len(folds)} folds: {', '.join(f'{share:.1%}' for share in folds)}.")
    return lines


def of_evaluation(summary: dict[str, Any], table: SymbolTable) -> list[str]:
    """What `evaluate` found in sentences, the most important first."""
    lines = _of_symbols(summary, table) if "mean_recall" in summary else []
    if expressions := summary.get("expressions"):
        if count := expressions["count"]:
            right = f"{count - len(expressions['misread']):,} of {count:,}"
            lines.append(f"Whole expressions read rightly: {expressions['whole_expressions']:.1%} ({right}).")
        lines += _expressions_left_out(expressions, table, "the model")
    return lines


def of_comparison(found: dict[str, Any], table: SymbolTable) -> list[str]:
    """What `evaluate` found of several models, in sentences."""
    first, lines = found["models"][0], []
    if "symbols" in found:
        what = f"{counted(first['count'], 'sample')} of {_classes(first['class_count'])}"
        lines += _ranked(f"Mean recall on the same {what}", found["symbols"]["ranking"], "samples")
        lines += [line for one in found["models"] for line in warning(one, table, one["model"])]
        lines += _symbols_left_out(first, table, "one of the models")
    if "expressions" in found:
        what = counted(found["expressions"]["count"], "expression")
        lines += _ranked(f"Read rightly, of the same {what}", found["expressions"]["ranking"], "expressions")
    if "expressions" in first:
        lines += _expressions_left_out(first["expressions"], table, "one of the models")
    return lines + [_learned_from(one["model"]) for one in found["models"] if one.get("learned_from")]


def points(share: float) -> str:
    """A difference between two shares."""
    return f"{100 * abs(share):.1f} points"


def _ranked(measure: str, ranking: list[dict[str, Any]], things: str) -> list[str]:
    best, *others = ranking
    lines = [f"{measure}: " + ", ".join(f"{one['model']} {one['score']:.1%}" for one in ranking) + "."]
    for other in others:
        lead = other["lead"]
        if not lead["won"] and not lead["lost"]:
            lines.append(f"{best['model']} and {other['model']} are right on just the same {things}.")
            continue
        verdict = "is beyond chance" if lead["beyond_chance"] else "could be chance"
        if lead["beyond_chance"] and not lead["by_writer"]:
            verdict += ", though too few writers are named to say so of other people's writing"
        standing = f"leads {other['model']} by {points(lead['gain'])}, which {verdict}"
        if points(lead["gain"]) == points(0):
            standing = f"is level with {other['model']}"
        lines.append(
            f"{best['model']} {standing}. "
            f"It alone is right on {lead['won']:,} of the {things}, and {other['model']} alone on {lead['lost']:,}."
        )
    return lines


def _of_symbols(summary: dict[str, Any], table: SymbolTable) -> list[str]:
    whose = f"by {counted(summary['writer_count'], 'writer')}" if summary["writer_count"] else ""
    among_all = summary["among_all_classes"]
    lines = [*warning(summary, table), *sentences(summary, table, whose)]
    if among_all["mean_recall"] < summary["mean_recall"]:
        lines.append(
            f"That is choosing among these classes only. Among all the model's, mean recall is "
            f"{among_all['mean_recall']:.1%}, and the worst is {_found(among_all['worst'], table)}."
        )
    if summary["learned_from"]:
        lines.append(_learned_from("The model"))
    return lines + _symbols_left_out(summary, table, "the model")


def _learned_from(model: str) -> str:
    return f"{model} learned from these very drawings, so this says nothing about how it reads strangers."


def _symbols_left_out(summary: dict[str, Any], table: SymbolTable, model: str) -> list[str]:
    if not (unknown := summary["unknown_classes"]):
        return []
    count = counted(sum(unknown.values()), "sample")
    return [f"Not scored, as {model} lacks their classes: {count} of {listed(list(unknown), table)}."]


def _expressions_left_out(expressions: dict[str, Any], table: SymbolTable, model: str) -> list[str]:
    if not (left_out := expressions["left_out"]):
        return []
    count, lacking = expressions["count"], listed(list(expressions["unknown_classes"]), table)
    return [
        f"Scored: {count:,} of {counted(count + left_out, 'expression')}. "
        f"Left out: {left_out:,} with a symbol that {model} has no class for: {lacking}."
    ]


def warning(figures: dict[str, Any], table: SymbolTable, model: str = "The model") -> list[str]:
    """A sentence that names the classes that are not read, if there are any."""
    if not (unread := figures["unread"]):
        return []
    more = f"; and {len(unread) - _NAMED} more" if len(unread) > _NAMED else ""
    verb = "cannot read" if any(each["count"] >= _TELLING_COUNT for each in unread) else "may be unable to read"
    return [f"{model} {verb} {'; '.join(_found(each, table) for each in unread[:_NAMED])}{more}."]


def sentences(figures: dict[str, Any], table: SymbolTable, whose: str) -> list[str]:
    low, high = figures["interval"]
    samples = f"{counted(figures['count'], 'sample')} {whose}".strip()
    classes = _classes(figures["class_count"])
    interval = f"95% interval {low:.1%} to {high:.1%}"
    lines = [f"Mean recall over {classes}: {figures['mean_recall']:.1%} ({interval}), on {samples}."]
    if figures["worst"]["recall"] < 1:
        return [*lines, f"Worst class: {_found(figures['worst'], table)}."]
    return [*lines, "Worst class: none, as every sample was read rightly."]


def _effective_count(scored: Scored, mean: float) -> float:
    """How many independent samples would say as much about the mean recall as these do.

    Small classes weigh more, which lowers it; so do writers who differ more than chance would have them.
    """
    counts, right = np.bincount(scored.truth), scored.truth == scored.answers
    weights = balancing_weights(scored.truth)
    count = 1 / float((weights**2).sum())
    writers, writer = np.unique([sample.writer for sample in scored.data.samples], return_inverse=True)
    if len(writers) > 1:
        recall = np.bincount(scored.truth, right)[scored.truth] / counts[scored.truth]
        by_writer = np.bincount(writer, weights * (right - recall))
        variance = float((by_writer**2).sum()) * len(writers) / (len(writers) - 1)
        # A few writers give only a rough variance, so it is widened by about Student's t over the normal's z.
        variance *= (1 + 1.5 / max(len(writers) - 1, _LEAST_DEGREES)) ** 2
        if variance > 0:
            count = min(count, mean * (1 - mean) / variance)
    return count


def _found(each: dict[str, Any], table: SymbolTable) -> str:
    return f"{_name(each['class'], table)}, found in {round(each['recall'] * each['count']):,} of {each['count']:,}"


def _name(name: str, table: SymbolTable) -> str:
    glyph = table[name].glyph
    return name if glyph.replace(" ", "_") == name else f"{name} “{glyph}”"


def listed(names: list[str], table: SymbolTable) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(_name(name, table) for name in names[:_NAMED]) + more


def _classes(count: int) -> str:
    return "1 class" if count == 1 else f"{count:,} classes"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
