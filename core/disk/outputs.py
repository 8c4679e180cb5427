"""The rule for every output: a command replaces only what inkcalc itself wrote there, and never an input."""

import re
from pathlib import Path

from inkcalc.errors import InkcalcError

OWN_PREFIX = ".inkcalc."
"""Of the hidden files and folders that a run keeps inside its output folder."""

_OWN_FILE = re.compile(
    rb"""
      <!doctype\ html>.*<meta\ name="generator"\ content="inkcalc"  # a report
    | <!doctype\ html><html\ lang="en"><head><meta\ charset="utf-8">
      <meta\ name="viewport"\ content="width=device-width"><title>(Audit|Evaluation):\   # a report in format 1
    | \xef\xbb\xbffile,line,text,latex,result,value,correct,confidence,error[,\r]  # readings
    | \x89PNG.*tEXtSoftware\0inkcalc  # a picture to look at; a sample has no such chunk
    """,
    re.VERBOSE | re.DOTALL,
)
_MARK_WITHIN_BYTES = 1024
_OF_THE_SYSTEM = (".DS_Store", "lost+found", "System Volume Information", "$RECYCLE.BIN", "desktop.ini")
"""A folder that holds only these is empty to its user."""


def require_replaceable(file: Path, *inputs: Path) -> None:
    """Refuse an output file that would replace anything but a report, table or picture of inkcalc's own."""
    if not file.exists():
        if blocking := next((parent for parent in file.parents if parent.exists() and not parent.is_dir()), None):
            raise InkcalcError(f"{file} cannot be written: {blocking} is not a folder")
        return
    if any(source.exists() and file.samefile(source) for source in inputs):
        raise InkcalcError(f"{file} is an input; choose another name for the output")
    if file.is_file():
        with file.open("rb") as earlier:
            start = earlier.read(_MARK_WITHIN_BYTES)
        if not start or _OWN_FILE.match(start):
            return
    raise InkcalcError(f"{file} already exists and is not inkcalc's own output; choose another name or move it away")


def require_free(out: Path, *sources: Path) -> None:
    """Refuse an output folder that would replace someone's files or land inside its own input."""
    if out.exists() and not (out.is_dir() and is_empty(out)):
        raise InkcalcError(f"{out} already exists and is not an empty folder; choose another name or move it away")
    require_outside(out, *sources)


def require_outside(out: Path, *sources: Path) -> None:
    """Refuse an output that the next run would load as part of its input."""
    for source in sources:
        if out.resolve().is_relative_to(source.resolve()):
            raise InkcalcError(f"{out} is inside {source}; choose a place outside the data")


def is_empty(folder: Path) -> bool:
    """Whether a folder holds nothing of its user's."""
    return all(item.name.startswith(OWN_PREFIX) or item.name in _OF_THE_SYSTEM for item in folder.iterdir())
