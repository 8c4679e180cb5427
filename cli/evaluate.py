"""The commands that measure: how well models read a data set, and what would make one read better."""

from pathlib import Path
from typing import Annotated, Any

import typer

from inkcalc.cli.common import AsJson, Data, Grouping, Report, Seed, finish, name_skipped, progress_bars

_PARTS_OF_READING = ("grouping", "symbols", "structure", "isolated_symbols")


def evaluate(
    data: Data,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", help="A model folder, 'shipped' or 'morphology'; repeat to compare.  [default: shipped]"
        ),
    ] = None,
    robustness: Annotated[bool, typer.Option("--robustness", help="Also score under blur, noise and so on.")] = False,
    grouping: Grouping = "learned",
    report: Report = Path("inkcalc-evaluation.html"),
    as_json: AsJson = False,
) -> None:
    """Score a model, or compare several, on class folders, labelled InkML or labelled photos.

    Example: inkcalc evaluate other-peoples-data --model my-model --model shipped
    """
    from inkcalc.data.dataset import Skipped
    from inkcalc.symbols import table_of
    from inkcalc.train import evaluate as evaluating
    from inkcalc.train import headline

    names = list(dict.fromkeys(models or ["shipped"]))
    with progress_bars() as progress:
        if len(names) > 1:
            found = evaluating.compare(data, names, report, robustness, grouping, progress)
            summaries, lines = found["models"], headline.of_comparison(found, table_of(data))
        else:
            found = evaluating.evaluate(data, names[0], report, robustness, grouping, progress)
            summaries, lines = [found], headline.of_evaluation(found, table_of(data))
    name_skipped([Skipped(**one) for one in summaries[0].get("skipped", [])])
    for summary in summaries:
        lines += _figures(summary)
    finish(as_json, found, *lines, f"Report: {report}")


def advise(data: Data, report: Report = Path("inkcalc-advice.html"), seed: Seed = 0, as_json: AsJson = False) -> None:
    """Say whether more writers, more samples from each, or augmenting would help.

    Example: inkcalc advise my-data
    """
    from inkcalc.data.dataset import Skipped
    from inkcalc.symbols import table_of
    from inkcalc.train import advice
    from inkcalc.train.advice import sentences

    with progress_bars() as progress:
        found = advice.advise(data, report, seed, progress)
    name_skipped([Skipped(**one) for one in found["skipped"]])
    table, lines = table_of(data), []
    for topic in sentences.topics(found, table).values():
        lines += [topic.question, *(f"  {sentence}" for sentence in (topic.answer, *topic.reasons))]
    finish(as_json, found, *lines, *sentences.method(found, table), f"Report: {report}")


def _figures(summary: dict[str, Any]) -> list[str]:
    whose = f" of {summary['model']}" if "model" in summary else ""
    lines = [f"Accuracy{whose}: {summary['accuracy']:.2%} of {summary['count']:,}"]
    if "accuracy_all_classes" in summary:
        lines[0] += f" symbols ({summary['accuracy_all_classes']:.2%} among all the model's classes)"
    expressions = summary.get("expressions", {})
    lines += [
        f"  {name.replace('_', ' ')}: {expressions[name]:.2%}" for name in _PARTS_OF_READING if name in expressions
    ]
    for kind, levels in summary.get("robustness", {}).items():
        lines.append(f"  {kind}: " + ", ".join(f"{share:.1%} at {level}" for level, share in levels.items()))
    return lines
