"""The calculator command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkcalc.cli.common import DEFAULT_DATA, AsJson, Grouping, ModelFolder, finish, note, progress_bars
from inkcalc.errors import InkcalcError, explain

if TYPE_CHECKING:
    from inkcalc.calc.calculator import Calculator
    from inkcalc.calc.reading import Line

_FORMS = ("text", "latex", "mathml")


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

    if form.lower() not in _FORMS:
        raise InkcalcError(f"the format is one of {', '.join(_FORMS)}")
    calculator = Calculator(model, grouping, degrees)
    if files or not text:
        calculator.ink([])  # a wrong model folder is reported once, not for every file
    if not files and not text:
        from inkcalc.cli.collect import open_window

        open_window(data, calculator=calculator).run()
        return
    if not csv and not as_json and any(file.is_dir() for file in files or []):
        csv = Path("inkcalc-answers.csv")
    inputs: list[Path | str] = [*(text or []), *(found for file in files or [] for found in _listed(file))]
    records, failed = [], False
    with progress_bars(len(inputs) > 1) as progress:
        for done, source in enumerate(inputs, 1):
            record: dict[str, Any] = {"file": None if isinstance(source, str) else str(source), "lines": []}
            try:
                lines = calculator.text(source) if isinstance(source, str) else calculator.file(source)
                record["lines"] = [record_of(line) for line in lines]
                named = [f"{source}:"] * (len(inputs) > 1 and isinstance(source, Path))
                finish(as_json, record, *named, *(_shown(line, form.lower(), source) for line in lines))
                if annotate and isinstance(source, Path):
                    _annotate(source, lines, calculator, out)
                failed |= isinstance(source, str) and any(line.answer.error for line in lines)
            except (InkcalcError, OSError) as error:
                if isinstance(error, BrokenPipeError):
                    raise
                failed, record["error"] = True, getattr(error, "strerror", None) or explain(error)
                if as_json and not record["lines"]:
                    finish(as_json, record)
                else:
                    note(f"inkcalc: {source or 'the text'}: {record['error']}")
            records += [record] * bool(csv)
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


def _shown(line: "Line", form: str, source: Path | str) -> str:
    answer = line.answer
    if answer.error:
        where = (
            ""
            if answer.error_at is None
            else f" ({'column' if isinstance(source, str) else 'symbol'} {answer.error_at + 1})"
        )
        return f"{getattr(line, form)[:500]}  error: {answer.error}{where}"
    if form == "text":
        return f"{line.text.removesuffix('=')} {line.verdict}"
    return f"{getattr(line, form)}\n{getattr(answer, f'result_{form}')}"


def _annotate(source: Path, lines: list["Line"], calculator: "Calculator", folder: Path | None) -> None:
    from inkcalc.calc.annotate import annotated
    from inkcalc.calc.photo.picture import open_photo
    from inkcalc.disk.files import write_whole
    from inkcalc.formats import inkml

    if not inkml.is_xml(content := source.read_bytes()):
        colours, shrunk = open_photo(content)
        file = (folder or source.parent) / f"{source.name}.annotated.png"
        write_whole(file, annotated(colours, lines, calculator.reader.table, shrunk))
        note(f"Wrote {file}")
