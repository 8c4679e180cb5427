"""What goes with an exported model: the bitmap rule, a guide, a program that checks it, and a C header."""

import inspect
import re
from collections.abc import Iterable, Sequence
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import jinja2

from inkcalc import bitmap
from inkcalc.model import SHIPPED, Model

_RULE = "bitmap_rule"
_RULE_DOOR = '''"""From a drawing or a picture of one symbol to its bitmap. Needs NumPy and OpenCV."""

from .bitmap import from_strokes
from .cleaning import from_grey

__all__ = ["from_grey", "from_strokes"]
'''
_OWN_IMPORT = re.compile(r"^from (inkcalc[\w.]*) import (.+)$", re.MULTILINE)
_HEADER_VECTORS = 2
_A_LINE = bitmap.SIZE
"""Numbers on a line of the header."""


def write_bitmap_rule(folder: Path) -> None:
    """A package of the very modules that make inkcalc's bitmaps, side by side, so that the two cannot differ."""
    wanted = ["inkcalc.bitmap", "inkcalc.data.cleaning"]

    def relative(line: re.Match[str]) -> str:
        home, names = line.groups()
        is_package = hasattr(import_module(home), "__path__")
        needed = [f"{home}.{name.strip()}" for name in names.split(",")] if is_package else [home]
        wanted.extend(name for name in needed if name not in wanted)
        return f"from .{'' if is_package else _last(home)} import {names}"

    (package := folder / _RULE).mkdir()
    (package / "__init__.py").write_text(_RULE_DOOR, "utf-8")
    for name in wanted:  # it grows as imports are found
        source = _OWN_IMPORT.sub(relative, inspect.getsource(import_module(name)))
        (package / f"{_last(name)}.py").write_text(source, "utf-8")


def write_guides(folder: Path, form: str, file: str, model: Model, header: bool, operators: Sequence[str]) -> None:
    """`file` is the exported model's path from `folder`."""
    _fill(folder / "check.py", form=form, file=file)
    facts = {"model": model, "header": header, "operators": operators, "shipped": SHIPPED, "bitmap": bitmap}
    _fill(folder / "README.md", form=form, file=file, **facts)


def write_header(folder: Path, content: bytes, model: Model, vectors: list[dict[str, Any]], tolerance: float) -> None:
    tests = [
        {
            "input": _numbers(pixel - 128 for row in vector["bitmap"] for pixel in row),
            "output": _numbers(round(256 * chance) - 128 for chance in vector["probabilities"]),
            "answer": model.classes.index(vector["answer"]),
        }
        for vector in vectors[:_HEADER_VECTORS]
    ]
    _fill(
        folder / "model.h",
        content=_numbers(content),
        size=len(content),
        names=[_c_string(name) for name in model.classes],
        glyphs=[_c_string(model.table[name].glyph) for name in model.classes],
        tests=tests,
        tolerance=round(256 * tolerance),
    )


def _fill(file: Path, /, **values: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["repr"] = repr
    template = environment.get_template(f"{file.name}.jinja")
    file.write_text(template.render(values, version=metadata.version("inkcalc")), "utf-8")


def _numbers(values: Iterable[int]) -> str:
    texts = [f"{value}," for value in values]
    return "\n".join("".join(texts[start : start + _A_LINE]) for start in range(0, len(texts), _A_LINE))


def _c_string(text: str) -> str:
    """UTF-8, with an octal escape for all but letters and digits, so that no glyph can end the string."""
    return '"' + re.sub(rb"\W", lambda byte: b"\\%03o" % ord(byte[0]), text.encode()).decode() + '"'


def _last(module: str) -> str:
    return module.rpartition(".")[2]
