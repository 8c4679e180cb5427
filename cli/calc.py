"""The calculator command."""

from collections.abc import Iterator
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkcalc.cli.common import DEFAULT_DATA, AsJson, Grouping, ModelFolder, finish, note, progress_bars
from inkcalc.errors import InkcalcError, explain

if TYPE_CHECKING:
    from inkcalc.calc.calculator import Calculator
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
    from inkcalc.calc.calculator import Calculator, record_of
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
    calculator = Calculator(model, grouping, degrees)
    if files or not text:
        calculator.ink([])  # a wrong model folder is reported once, not for every file
    if not files and not text:
        from inkcalc.cli.collect import open_window

        open_window(data, calculator=calculator).run()
        return

    inputs: list[Path | str] = [*text, *paths]
    records, failed = [], False
    with progress_bars(len(inputs) > 1) as progress:
        for done, source in enumerate(inputs, 1):
            record: dict[str, Any] = {"file": None if isinstance(source, str) else str(source), "lines": []}
            try:
                lines = calculator.text(source) if isinstance(source, str) else calculator.file(source)
                record["lines"] = [record_of(line) for line in lines]
                if as_json:
                    finish(as_json, record)
                else:
                    _print(lines, form, source, named=len(inputs) > 1)
                if isinstance(source, str):
                    failed |= any(line.answer.error for line in lines)
                elif annotate:
                    _annotate(source, lines, calculator, targets[source])
            except BrokenPipeError:
                raise
            except (InkcalcError, OSError) as error:
                failed, record["error"] = True, getattr(error, "strerror", None) or explain(error)
                if as_json and not record["lines"]:
                    finish(as_json, record)
                else:
                    note(f"inkcalc: {source or 'the text'}: {record['error']}")
            if csv:
                records.append(record)
            progress("Reading", done, len(inputs))
    if csv:
        from inkcalc.calc.spreadsheet import as_csv
        from inkcalc.disk.files import write_whole

        write_whole(csv, as_csv(records))
        note(f"Wrote {csv}")
    raise typer.Exit(int(failed))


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


def _annotate(source: Path, lines: list["Line"], calculator: "Calculator", target: Path) -> None:
    from inkcalc.calc.annotate import annotated
    from inkcalc.calc.photo.picture import open_photo
    from inkcalc.disk.files import write_whole
    from inkcalc.formats import inkml

    if not inkml.is_xml(content := source.read_bytes()):
        colours, shrunk = open_photo(content)
        write_whole(target, annotated(colours, lines, calculator.reader.table, shrunk))
        note(f"Wrote {target}")
