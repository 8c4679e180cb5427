"""Options and output that the commands share."""

import json
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkcalc.progress import Progress

if TYPE_CHECKING:
    from inkcalc.data.dataset import Skipped

Data = Annotated[Path, typer.Argument(help="Class folders, an archive of them, or a data file.")]
Out = Annotated[Path, typer.Option("--out", "-o", help="The folder to write.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Symbols = Annotated[str, typer.Option(help="operators, default, calculator, a list such as '+ - ★', or a .txt file.")]
Goal = Annotated[int, typer.Option(min=1, help="Samples wanted of each class.")]
ModelFolder = Annotated[Path | None, typer.Option("--model", help="A model folder, or 'shipped'.  [default: shipped]")]
Grouping = Annotated[str, typer.Option(help="How strokes are grouped: learned or projection.")]
HeldOut = Annotated[float, typer.Option(help="The share kept for validation, and again for testing.")]
Report = Annotated[Path, typer.Option(help="Where the HTML report goes.")]

DEFAULT_DATA = Path("inkcalc-data")

_NAMED = 10


@contextmanager
def progress_bars(wanted: bool = True) -> Iterator[Progress]:
    """Bars on a terminal; elsewhere, a line every few seconds."""
    if not (wanted and sys.stderr.isatty()):
        yield _logged()
        return
    import rich.console
    import rich.markup
    import rich.progress

    tasks: dict[str, rich.progress.TaskID] = {}
    with rich.progress.Progress(
        console=rich.console.Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bars:

        def show(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(rich.markup.escape(task))
            bars.update(tasks[task], completed=done, total=total)

        yield show


def _logged() -> Progress:
    last = time.monotonic()

    def show(task: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > 5:
            last = time.monotonic()
            note(f"{task}: {min(done / max(total, 1), 1):.0%}")

    return show


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Notes(logging.Handler):
    """Prints the library's log. Progress bars stand in for standard error, so it is looked up each time."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def finish(as_json: bool, facts: Any, *lines: str) -> None:
    print(json.dumps(facts) if as_json else "\n".join(line for line in lines if line), flush=True)


def name_skipped(skipped: Sequence["Skipped"]) -> None:
    if skipped:
        note(f"Skipped {len(skipped):,} {'file' if len(skipped) == 1 else 'files'}:")
    for one in skipped[:_NAMED]:
        note(f"  {one.file}: {one.reason}")
    if len(skipped) > _NAMED:
        note(f"  and {len(skipped) - _NAMED:,} more; --json or `inkcalc audit` lists them all")


def memory_for(data: Path) -> Path:
    """Where this user's writer id and links for a data set are kept. They stay out of the set, which gets shared."""
    import hashlib

    return Path(typer.get_app_dir("inkcalc")) / hashlib.sha256(bytes(data.resolve())).hexdigest()[:16]
