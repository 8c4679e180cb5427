"""The advice in plain sentences, under the questions that they answer."""

from dataclasses import dataclass
from typing import Any

from inkcalc.symbols import SymbolTable
from inkcalc.train.headline import counted, listed, points

_COLLECT = {
    "writers": "Collect from more writers.",
    "either": "Collect more, either way: more samples from the same writers help too.",
    "samples": "Collect more samples.",
    "unclear": "No gain is large enough to tell from chance. If you collect more, new writers are the safer choice.",
}
_LEFT_OUT = {
    "test_part": "in the test part",
    "duplicates": "duplicated",
    "no_writer": "with no writer",
    "thinned": "to save time, so the whole set has less to gain than this",
}


@dataclass
class Topic:
    question: str
    answer: str
    reasons: list[str]


def topics(found: dict[str, Any], table: SymbolTable) -> dict[str, Topic]:
    """`found` is what `advise` returns."""
    return {"now": _now(found, table), "collecting": _collecting(found), "augmenting": _augmenting(found["augmenting"])}


def method(found: dict[str, Any], table: SymbolTable) -> list[str]:
    """What the figures were measured with, and on."""
    whose = f" by {counted(found['writer_count'], 'writer')}" if found["writer_count"] else ""
    lines = [
        f"Measured with the instant recipe's model, a head on the shipped backbone, in {found['trials']} trials on "
        f"{found['count']:,} originals of {found['class_count']:,} classes{whose}. A network that starts from nothing "
        "needs more data."
    ]
    if reasons := [f"{count:,} {_LEFT_OUT[why]}" for why, count in found["left_out"].items()]:
        lines.append(f"Samples left out: {'; '.join(reasons)}.")
    if found["not_measured"]:
        needed = "two writers" if found["strangers"] else "two samples"
        lines.append(
            f"Not measured, as each needs {needed}, so collect these first: {listed(found['not_measured'], table)}."
        )
    return lines


def amount(number: float) -> str:
    """A mean count."""
    return f"{number:,.1f}".removesuffix(".0")


def _now(found: dict[str, Any], table: SymbolTable) -> Topic:
    low, high = found["spread"]
    whose = "writers whom it has not seen" if found["strangers"] else "held-out samples"
    reasons = [f"Eight trials in ten gave {low:.1%} to {high:.1%}."]
    if not found["strangers"]:
        reasons.append("No writer could be held out, so expect strangers to be read less well.")
    if weakest := found["weakest"]:
        named = (f"{listed([one['class']], table)} ({one['recall']:.0%})" for one in weakest)
        reasons.append(f"Read least well: {', '.join(named)}.")
    return Topic("How well does a model read now?", f"Mean recall is {found['mean_recall']:.1%}, on {whose}.", reasons)


def _collecting(found: dict[str, Any]) -> Topic:
    answer, reasons = _COLLECT[found["collect"]], []
    if writers := found["writers"]:
        reasons.append(_step(writers, "writers_a_class", "writers a class"))
    elif found["writer_count"]:
        reasons.append("What writers add cannot be measured until three have drawn the same classes.")
    else:
        reasons.append("What writers add cannot be measured, as the samples name none.")
    if samples := found["samples"]:
        reasons.append(_step(samples, "samples_each", "samples a class" + (" from each" if found["strangers"] else "")))
    else:
        reasons.append("What samples from each add cannot be measured until writers have drawn a class several times.")
    if lead := found["writers_over_samples"]:
        ahead = "writers gained" if lead["gain"] >= 0 else "samples from each gained"
        reasons.append(f"For the same number of drawings, {ahead} {points(lead['gain'])} more, {_verdict(lead)}.")
    if any(way and way["doubling"]["gain"] > 0 for way in (writers, samples)):
        reasons.append("The next doubling usually gains less than the last.")
    return Topic("Would more writers help, or more samples from each?", answer, reasons)


def _step(way: dict[str, Any], measure: str, unit: str) -> str:
    (before, after), doubling = way["curve"][-2:], way["doubling"]
    return (
        f"From {amount(before[measure])} to {amount(after[measure])} {unit}, mean recall went from "
        f"{before['mean_recall']:.1%} to {after['mean_recall']:.1%}: {_signed(doubling['gain'])} a doubling, "
        f"{_verdict(doubling)}."
    )


def _augmenting(found: dict[str, Any]) -> Topic:
    on_pixels = found["on_pixels"]
    answer = f"For a model that starts from nothing: {_effect(on_pixels)}. For one on the backbone: {_effect(found)}."
    reasons = [_levels("A head on plain pixels", on_pixels), _levels("A head on the backbone", found)]
    reasons.append(
        "Strength 1 is the default of inkcalc augment. The instant recipe skips variants, as the backbone knows "
        "handwriting already. A convolutional network that starts from nothing gains more than either head."
    )
    return Topic("Does augmenting help here, and how strongly?", answer, reasons)


def _effect(found: dict[str, Any]) -> str:
    if found["helps"]:
        best = next(one for one in found["levels"] if one["strength"] == found["strength"])
        return f"yes, by {points(best['gain'])} at --strength {best['strength']:g}"
    if harmful := [one["strength"] for one in found["levels"] if one["beyond_chance"]]:
        return f"no, and at strength {min(harmful):g} it does harm"
    return "not measurably"


def _levels(model: str, found: dict[str, Any]) -> str:
    levels = (f"{one['mean_recall']:.1%} at {one['strength']:g}" for one in found["levels"])
    return f"{model} has {found['mean_recall']:.1%} with no variants, and by their strength {', '.join(levels)}."


def _signed(gain: float) -> str:
    return ("−" if gain < 0 and points(gain) != points(0) else "+") + points(gain)


def _verdict(difference: dict[str, Any]) -> str:
    if difference["beyond_chance"]:
        return "beyond chance"
    if points(difference["by_chance"]) == points(0):
        return "which could be chance"
    return f"within chance (±{100 * difference['by_chance']:.1f})"
