"""The symbol table: what each class is called, how it is shown, and how far it may be rotated."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from inkcalc import limits
from inkcalc.disk import tables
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
    """How many it usually takes at least. For a symbol of the user's own, the collector queries fewer."""


class SymbolTable:
    """Looks a symbol up by any of its names. A name that is not in the table makes a new symbol."""

    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self.symbols = {symbol.name: symbol for symbol in symbols}
        self._position = {name: index for index, name in enumerate(self.symbols)}
        spellings = {text: s for s in self.symbols.values() for text in (*s.aliases, s.latex, s.glyph)}
        self._spellings = spellings | self.symbols

    def find(self, text: str) -> Symbol | None:
        """The known symbol that `text` names. Letter case matters only for single letters and in LaTeX."""
        text = text.strip()
        return self._spellings.get(text) or self._spellings.get(folder_name(text))

    def __getitem__(self, text: str) -> Symbol:
        return self._spellings.get(text) or self.find(text) or _new_symbol(text)

    def with_classes(self, names: Iterable[str]) -> "SymbolTable":
        """A table in which each of the names is a class of its own, even one that is an alias here."""
        separate = [name for name in names if (known := self.find(name)) and known.name != name]
        return SymbolTable([*self.symbols.values(), *map(self._separate, separate)]) if separate else self

    def ordered(self, names: Iterable[str]) -> list[str]:
        """The distinct names in label order: the table's first, then the rest alphabetically."""
        return sorted(set(names), key=lambda name: (self._position.get(name, len(self._position)), name))

    def extended(self, content: bytes) -> "SymbolTable":
        """This table plus the rows of a symbols.tsv. A row for a known symbol changes the cells it fills."""
        return SymbolTable([*self.symbols.values(), *(self._symbol_of(row) for row in _rows(content))])

    def additions(self) -> bytes:
        """A symbols.tsv of the rows that differ from the built-in table; empty if none do."""
        rows = self.added_rows()
        return tables.Table(b"name\n", TABLE_FILE, ["name"], "\t", 0).with_rows(rows) if rows else b""

    def added_rows(self) -> list[dict[str, str]]:
        """The rows that differ from the built-in table, by column."""
        rows = []
        for symbol in self.symbols.values():
            if symbol != builtin().symbols.get(symbol.name):
                names = (symbol.name, symbol.glyph, symbol.latex, " ".join(symbol.aliases), " ".join(symbol.lookalikes))
                cells = (*names, f"{symbol.rotation:g}", symbol.zone, str(symbol.strokes))
                rows.append(dict(zip(COLUMNS, cells, strict=True)))
                if builtin()[symbol.name].name != symbol.name:
                    rows[-1]["separate"] = "yes"
        return rows

    def _separate(self, name: str) -> Symbol:
        """A new symbol, which leaves the glyph of the one that it is an alias of to that one."""
        symbol = _new_symbol(name)
        return replace(symbol, glyph=name, latex=_latex_word(name)) if len(symbol.glyph) == 1 else symbol

    def _symbol_of(self, row: dict[str, str]) -> Symbol:
        base = self[row["name"]]
        if row.get("separate", "").lower() in ("yes", "true", "1") and base.name != folder_name(row["name"]):
            base = self._separate(folder_name(row["name"]))
        try:
            rotation = float(row.get("rotation", str(base.rotation)).replace(",", "."))
            strokes = int(tables.cell_text(row.get("strokes", str(base.strokes))))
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
        if text.startswith("\\"):  # in LaTeX, \Gamma is not \gamma
            text = _capitals_spelt_out(text[1:])
        text = re.sub(r"(?<=\w)[\s-]+(?=\w)", "_", text.lower())
    name = re.sub(r"[^a-z0-9_]", lambda match: f"_u{ord(match[0]):04x}_", text)
    name = re.sub("_+", "_", name).strip("_")
    if text and not name:
        return "u005f"
    return name + "_sign" if _WINDOWS_DEVICES.fullmatch(name) else name


def cased_name(text: str) -> str:
    """As `folder_name`, but letter case is kept: `Gamma` is `cap_gamma`."""
    return folder_name(_capitals_spelt_out(text.removeprefix("\\")) or text)


@cache
def builtin() -> SymbolTable:
    """The table that ships with inkcalc."""
    return SymbolTable([]).extended(Path(__file__).with_name(TABLE_FILE).read_bytes())


def table_of(folder: Path) -> SymbolTable:
    """The built-in table, extended by the folder's own symbols.tsv if it has one."""
    own = folder / TABLE_FILE
    return builtin().extended(own.read_bytes()) if own.is_file() else builtin()


def words_of(choice: str) -> list[str]:
    """The symbols, as spelt, that `choice` asks for: a name in `SETS`, a text file, or a list such as `+ - ★ heart`."""
    if choice.lower() in SETS:
        return list(SETS[choice.lower()])
    if choice.lower().endswith((".txt", ".csv")):
        choice = decoded(Path(choice).read_bytes(), choice)
    words = (word for chunk in choice.split() for word in (re.split("[,;]", chunk) if len(chunk) > 1 else [chunk]))
    return [word for word in words if word]


def symbol_set(choice: str, table: SymbolTable) -> list[Symbol]:
    """The distinct symbols that `choice` asks for; see `words_of`."""
    chosen = {symbol.name: symbol for symbol in (table[word] for word in words_of(choice))}
    if not 0 < len(chosen) <= limits.CLASSES:
        raise InkcalcError(f"list 1 to {limits.CLASSES:,} symbols, or name a set: {', '.join(SETS)}")
    return list(chosen.values())


def decoded(content: bytes, name: str) -> str:
    """The text of a UTF-8 or UTF-16 file."""
    return "".join(tables.lines(content, name))


def _rows(content: bytes) -> list[dict[str, str]]:
    table = tables.Table.find(content, TABLE_FILE, ["name"])
    rows = list(table.rows()) if table else []
    if (not table and decoded(content, TABLE_FILE).strip()) or not all("name" in row for row in rows):
        raise InkcalcError(f"{TABLE_FILE} needs tabs between its columns, a header line, and a name in every row")
    return rows


def _new_symbol(text: str) -> Symbol:
    name = folder_name(text)
    if not 0 < len(name) <= limits.NAME_LENGTH:
        raise InkcalcError(f"a symbol's name needs 1 to {limits.NAME_LENGTH} characters: {text[:80]!r}")
    glyph = " ".join(_ESCAPE.sub(_unescape, name).replace("_", " ").split())
    return Symbol(name, glyph, glyph if len(glyph) == 1 and not glyph.isascii() else _latex_word(glyph))


def _capitals_spelt_out(text: str) -> str:
    return re.sub("[A-Z]+", lambda run: f"_cap_{run[0]}" if len(run[0]) == 1 else f"_caps_{run[0]}_", text)


def _unescape(match: re.Match[str]) -> str:
    character = chr(int(match[1], 16))
    return character if character.isprintable() else match[0]


def _latex_word(glyph: str) -> str:
    return r"\mathrm{" + re.sub(r"[^\w]+", "", glyph) + "}" if len(glyph) > 1 or glyph in "#$&\\~" else glyph
