"""The symbol table: what each class is called, how it is shown, and how far it may be rotated."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from inkcalc import limits
from inkcalc.errors import InkcalcError

TABLE_FILE = "symbols.tsv"
COLUMNS = ("name", "glyph", "latex", "aliases", "lookalikes", "rotation", "zone", "strokes")
ZONE_METRICS = {
    "tall": (1.0, -0.1), "small": (0.64, 0.08), "deep": (1.15, 0.4), "long": (1.65, 0.15), "middle": (0.64, 0.0),
    "low": (0.45, 0.45), "high": (0.42, -0.5), "bracket": (1.5, -0.11), "big": (1.9, -0.1),
}  # fmt: skip
"""Each zone's usual height, and how far its centre lies under the line's axis, in digit heights."""

DIGITS = tuple("0123456789")
OPERATORS = ("add", "minus", "mul", "div", "lp", "rp")
SETS = {
    "operators": OPERATORS,
    "default": DIGITS + OPERATORS,
    "calculator": (
        *DIGITS, *OPERATORS, "eq", "dot", "comma", "slash", "cdot", "ast", "caret", "percent", "colon", "sqrt",
        "factorial", "lbracket", "rbracket", "bar", "lt", "gt", "pi", "e", "a", "b", "x", "y", "z",
    ),
}  # fmt: skip

_ESCAPE = re.compile(r"(?<![a-z0-9])u([0-9a-f]{4}|1[0-9a-f]{4})(?![a-z0-9])")
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


@dataclass(frozen=True)
class Symbol:
    """One class. `name` is its folder; `rotation` is in degrees; `zone` is where it sits on a line."""

    name: str
    glyph: str
    latex: str
    aliases: tuple[str, ...] = ()
    lookalikes: tuple[str, ...] = ()
    rotation: float = 10.0
    zone: str = "tall"
    strokes: int = 1
    """How many it usually takes at least. The collector waits longer for a drawing that has fewer."""


class SymbolTable:
    """Looks a symbol up by any of its names. A name that is not in the table makes a new symbol."""

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self.symbols = {symbol.name: symbol for symbol in symbols}
        self._position = {name: index for index, name in enumerate(self.symbols)}
        spellings = {text: s for s in self.symbols.values() for text in (*s.aliases, s.latex, s.glyph)}
        self._spellings = spellings | self.symbols

    def find(self, text: str) -> Symbol | None:
        """The known symbol that `text` names. Letter case matters only for single letters."""
        text = text.strip()
        return self._spellings.get(text) or self._spellings.get(folder_name(text))

    def __getitem__(self, text: str) -> Symbol:
        if known := self._spellings.get(text) or self.find(text):
            return known
        name = folder_name(text)
        if not 0 < len(name) <= limits.NAME_LENGTH:
            raise InkcalcError(f"a symbol's name needs 1 to {limits.NAME_LENGTH} characters: {text[:80]!r}")
        glyph = " ".join(_ESCAPE.sub(_unescape, name).replace("_", " ").split())
        return Symbol(name, glyph, glyph if len(glyph) == 1 and not glyph.isascii() else _latex_word(glyph))

    def ordered(self, names: Iterable[str]) -> list[str]:
        """The distinct names in label order: the table's first, then the rest alphabetically."""
        return sorted(set(names), key=lambda name: (self._position.get(name, len(self._position)), name))

    def extended(self, content: bytes) -> "SymbolTable":
        """This table plus the rows of a symbols.tsv. A row for a known symbol changes the cells it fills."""
        return SymbolTable([*self.symbols.values(), *(self._symbol_of(row) for row in _rows(content))])

    def additions(self) -> bytes:
        """A symbols.tsv of the rows that differ from the built-in table; empty if none do."""
        rows = [
            (
                s.name,
                s.glyph,
                s.latex,
                " ".join(s.aliases),
                " ".join(s.lookalikes),
                f"{s.rotation:g}",
                s.zone,
                str(s.strokes),
            )
            for s in self.symbols.values()
            if s != builtin().symbols.get(s.name)
        ]
        return "".join("\t".join(row) + "\n" for row in [COLUMNS, *rows]).encode() if rows else b""

    def _symbol_of(self, row: dict[str, str]) -> Symbol:
        base = self[row["name"]]
        try:
            rotation = float(row.get("rotation", str(base.rotation)).replace(",", "."))
            strokes = int(row.get("strokes", base.strokes))
        except ValueError:
            rotation = strokes = -1
        zone = row.get("zone", base.zone).lower()
        if not 0 <= rotation <= 180 or zone not in ZONE_METRICS:
            raise InkcalcError(
                f"{TABLE_FILE}: {base.name} needs a rotation from 0 to 180, a whole number of strokes, "
                f"and a zone among {', '.join(ZONE_METRICS)}"
            )
        return replace(
            base,
            glyph=row.get("glyph", base.glyph),
            latex=row.get("latex", base.latex),
            aliases=(*base.aliases, *(a for a in row.get("aliases", "").split() if a not in base.aliases)),
            lookalikes=tuple(row.get("lookalikes", "").split()) or base.lookalikes,
            rotation=rotation,
            zone=zone,
            strokes=strokes,
        )


def folder_name(text: str) -> str:
    """`text` as a name that is safe, and distinct, on any disk: `My sign` is `my_sign` and `★` is `u2605`."""
    text = unicodedata.normalize("NFC", text.strip())
    if len(text) > 1:
        text = re.sub(r"(?<=\w)[\s-]+(?=\w)", "_", text.lower().removeprefix("\\"))
    name = re.sub(r"[^a-z0-9_]", lambda match: f"_u{ord(match[0]):04x}_", text)
    name = re.sub("_+", "_", name).strip("_") or "u005f" * bool(text)
    return name + "_sign" if _WINDOWS_DEVICES.fullmatch(name) else name


@cache
def builtin() -> SymbolTable:
    """The table that ships with inkcalc."""
    return SymbolTable([]).extended(Path(__file__).with_name(TABLE_FILE).read_bytes())


def table_of(folder: Path) -> SymbolTable:
    """The built-in table, extended by the folder's own symbols.tsv if it has one."""
    own = folder / TABLE_FILE
    return builtin().extended(own.read_bytes()) if own.is_file() else builtin()


def symbol_set(choice: str, table: SymbolTable) -> list[Symbol]:
    """The symbols that `choice` asks for: a name in `SETS`, a text file, or a list such as `+ - ★ heart`."""
    if choice.lower() in SETS:
        return [table[name] for name in SETS[choice.lower()]]
    if choice.lower().endswith((".txt", ".csv")):
        choice = decoded(Path(choice).read_bytes(), choice)
    words = [word for chunk in choice.split() for word in (re.split("[,;]", chunk) if len(chunk) > 1 else [chunk])]
    chosen = {symbol.name: symbol for symbol in (table[word] for word in words if word)}
    if not 0 < len(chosen) <= limits.CLASSES:
        raise InkcalcError(f"list 1 to {limits.CLASSES:,} symbols, or name a set: {', '.join(SETS)}")
    return list(chosen.values())


def decoded(content: bytes, name: str) -> str:
    """The text of a UTF-8 file, with or without a byte-order mark."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InkcalcError(f"{name} is not UTF-8 text; save it as UTF-8") from error


def _rows(content: bytes) -> list[dict[str, str]]:
    lines = [line for line in decoded(content, TABLE_FILE).splitlines() if line.strip()]
    rows = [
        {key.strip().lower(): cell.strip() for key, cell in row.items() if key and cell and cell.strip()}
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    ]
    if not all("name" in row for row in rows):
        raise InkcalcError(f"{TABLE_FILE} needs tabs between its columns, a header line, and a name in every row")
    return rows


def _unescape(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16))
    return character if character.isprintable() else match[0]


def _latex_word(glyph: str) -> str:
    return r"\mathrm{" + re.sub(r"[^\w]+", "", glyph) + "}" if len(glyph) > 1 or glyph in "#$&\\~" else glyph
