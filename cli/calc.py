"""The calculator command."""

from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkcalc.cli.common import DEFAULT_DATA, AsJson, Grouping, ModelFolder, finish, note, progress_bars
from inkcalc.errors import InkcalcError

if TYPE_CHECKING:
    from inkcalc.calc.batch import Answered
    from inkcalc.calc.reading import Line

_FORMS = ("text", "latex", "mathml")
_DEFAULT_CSV = Path("inkcalc-answers.csv")
_LONGEST_ECHO = 500
"""Characters of a line that are repeated before its error."""


def calc(
    files: Annotated[list[Path] | None, typer.Argument(help="InkML files, pictures, or folders of them.")] = None,
    text: Annotated[list[str] | None, typer.Option(help="A typed expression; ; separates lines.")] = None,
    model: ModelFolder = None,
    grouping: Grouping = "learned",
    degrees: Annotated[bool, typer.Option("--degrees", help="Angles are in degrees, not radians.")] = False,
    form: Annotated[str, typer.Option("--format", help="text, latex or mathml.")] = "text",
    annotate: Annotated[bool, typer.Option("--annotate", help="Write NAME.annotated.png for each picture.")] = False,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="The folder for annotated pictures.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write a CSV file; a folder gives inkcalc-answers.csv.")] = None,
    data: Annotated[Path, typer.Option(help="Where the window saves corrections.")] = DEFAULT_DATA,
    as_json: AsJson = False,
) -> None:
    """Read handwriting and answer. With no input, opens the calculator.

    Example: inkcalc calc homework.jpg --annotate
    """
    from inkcalc.calc.batch import Setup, answers
    from inkcalc.disk.outputs import require_replaceable

    files, text, form = files or [], text or [], form.lower()
    if form not in _FORMS:
        raise InkcalcError(f"the format is one of {', '.join(_FORMS)}")
    if not csv and not as_json and any(file.is_dir() for file in files):
        csv = _DEFAULT_CSV
    paths = [found for file in files for found in _listed(file)]
    targets = _annotated_names(paths, files, out) if annotate and files else {}
    for target in filter(None, (csv, *targets.values())):
        require_replaceable(target, *files)
    if csv and not files and not text:
        raise InkcalcError(f"there is nothing to read: --csv took {csv} as the file to write")
    if not files and not text:
        from inkcalc.calc.calculator import Calculator
        from inkcalc.cli.collect import open_window

        calculator = Calculator(model, grouping, degrees)
        calculator.ink([])  # a wrong model folder is reported before the window opens
        open_window(data, calculator=calculator).run()
        return

    inputs: list[Path | str] = [*text, *paths]
    failed = False

    def records() -> Iterator[dict[str, Any]]:
        """Each is printed as it is made."""
        nonlocal failed
        results = answers(Setup(model, grouping, degrees), text, [(path, targets.get(path)) for path in paths])
        with progress_bars(len(inputs) > 1) as progress:
            for done, (source, answered) in enumerate(zip(inputs, results, strict=True), 1):
                failed |= bool(answered.error)
                if isinstance(source, str):
                    failed |= any(line.answer.error for line in answered.lines)
                yield _reported(source, answered, None if as_json else form, named=len(inputs) > 1)
                progress("Reading", done, len(inputs))

    if csv:
        from inkcalc.calc.spreadsheet import write_csv

        write_csv(csv, records())
        note(f"Wrote {csv}")
    else:
        for _ in records():
            pass
    raise typer.Exit(int(failed))


def _reported(source: Path | str, answered: "Answered", form: str | None, named: bool) -> dict[str, Any]:
    """Print what came of one input, as JSON if there is no `form`. Returns its record."""
    from inkcalc.calc.calculator import record_of

    lines = [record_of(line) for line in answered.lines]
    record: dict[str, Any] = {"file": None if isinstance(source, str) else str(source), "lines": lines}
    if answered.error and not lines:
        record["error"] = answered.error
    if not form:
        finish(True, record)
    elif lines:
        _print(answered.lines, form, source, named)
    if answered.error and (form or lines):
        note(f"inkcalc: {source or 'the text'}: {answered.error}")
    if answered.annotated:
        note(f"Wrote {answered.annotated}")
    return record


def _listed(path: Path) -> Iterator[Path]:
    from inkcalc.disk.entries import entries
    from inkcalc.formats.pictures import SUFFIXES

    if not path.is_dir():
        yield path
        return
    with entries(path) as files:
        wanted = [entry for entry in files if entry.suffix in (*SUFFIXES, ".inkml") and ".annotated." not in entry.base]
    if not wanted:
        raise InkcalcError(f"{path} holds no pictures or InkML files")
    yield from (path / entry.name for entry in wanted)


def _annotated_names(pictures: list[Path], given: list[Path], out: Path | None) -> dict[Path, Path]:
    """Each picture's annotated file: beside it, or under `out` in the folders that tell the `given` paths apart."""
    shared = reduce(_shared_start, [(path if path.is_dir() else path.parent).resolve().parts for path in given])
    names = {}
    for picture in pictures:
        folder = picture.parent
        if out:
            parts = folder.resolve().parts
            own = parts[len(_shared_start(shared, parts)) :]
            folder = out.joinpath(*(part.strip(":\\") for part in own))  # on Windows, the first may be a drive
        names[picture] = folder / f"{picture.name}.annotated.png"
    return names


def _shared_start(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    while other[: len(one)] != one:
        one = one[:-1]
    return one


def _print(lines: list["Line"], form: str, source: Path | str, named: bool) -> None:
    if named and isinstance(source, Path):
        print(f"{source}:")
    for line in lines:
        print(_shown(line, form, "column" if isinstance(source, str) else "symbol"), flush=True)
        for remark in line.remarks:
            if form == "text":
                print(f"  {remark}", flush=True)
            else:  # what is piped on stays LaTeX or MathML
                note(remark)


def _shown(line: "Line", form: str, counted: str) -> str:
    answer, read = line.answer, getattr(line, form)
    if answer.error:
        where = "" if answer.error_at is None else f" ({counted} {answer.error_at + 1})"
        return f"{read[:_LONGEST_ECHO]}  error: {answer.error}{where}"
    if form == "text":
        return f"{read.removesuffix('=')} {line.verdict}"
    return f"{read}\n{getattr(answer, f'result_{form}') or answer.result}"
