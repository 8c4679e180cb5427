"""The command that scores models."""

from pathlib import Path
from typing import Annotated

import typer

from inkcalc.cli.common import AsJson, Data, Grouping, Report, finish, name_skipped, progress_bars


def evaluate(
    data: Data,
    model: Annotated[
        str | None, typer.Option(help="A model folder, 'shipped' or 'morphology'.  [default: shipped]")
    ] = None,
    robustness: Annotated[bool, typer.Option("--robustness", help="Also score under blur, noise and so on.")] = False,
    grouping: Grouping = "learned",
    report: Report = Path("inkcalc-evaluation.html"),
    as_json: AsJson = False,
) -> None:
    """Score a model on class folders, labelled InkML or labelled photos.

    Example: inkcalc evaluate other-peoples-data --model my-model
    """
    from inkcalc.data.dataset import Skipped
    from inkcalc.symbols import table_of
    from inkcalc.train import evaluate as evaluating
    from inkcalc.train import headline

    with progress_bars() as progress:
        found = evaluating.evaluate(data, model, report, robustness, grouping, progress)
    name_skipped([Skipped(**one) for one in found.get("skipped", [])])
    lines = headline.of_evaluation(found, table_of(data)) if "mean_recall" in found else []
    lines.append(f"Accuracy: {found['accuracy']:.2%} of {found['count']:,}")
    if "accuracy_all_classes" in found:
        lines[-1] += f" symbols ({found['accuracy_all_classes']:.2%} among all the model's classes)"
    shares = {name: value for name, value in found.get("expressions", {}).items() if isinstance(value, float)}
    lines += [f"  {name.replace('_', ' ')}: {value:.2%}" for name, value in shares.items()]
    for kind, levels in found.get("robustness", {}).items():
        lines.append(f"  {kind}: " + ", ".join(f"{share:.1%} at {level}" for level, share in levels.items()))
    finish(as_json, found, *lines, f"Report: {report}")
