"""Text files and tables, as people, Windows and spreadsheets save them."""

import codecs
import csv
import io
import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from inkcalc.errors import InkcalcError

DELIMITERS = "\t,;"
TITLE_LINES = 20
"""How many lines may stand above a table's header."""

_WHOLE_NUMBER = re.compile(r"([0-9]+)[.,]0+")
_LONE_QUOTE = re.compile(r'(?<![^\t])"(?=\t|\r?\n?$)')


def lines(content: bytes, name: str) -> Iterator[str]:
    """The lines of a UTF-8 or UTF-16 file, with their ends."""
    try:
        yield from io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), newline="")
    except UnicodeError as error:
        raise InkcalcError(f"{name} is not UTF-8 text; save it as UTF-8") from error


def column_name(cell: str) -> str:
    """A header cell as code spells it: `File Name` is `file_name`."""
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def cell_text(cell: str) -> str:
    """A cell in one spelling, whether a Mac wrote its accents or a spreadsheet its whole number as `3.0`."""
    whole = _WHOLE_NUMBER.fullmatch(cell)
    return whole[1] if whole else unicodedata.normalize("NFC", cell)


@dataclass
class Table:
    """A table with a header. Tabs, commas or semicolons part its cells, and a title may stand above it."""

    content: bytes
    name: str
    columns: list[str]
    delimiter: str
    header_at: int

    @classmethod
    def find(cls, content: bytes, name: str, keys: Collection[str]) -> "Table | None":
        """The header is the first line that has one of the columns `keys`. None if there is no such line."""
        for at, line in enumerate(islice(lines(content, name), TITLE_LINES)):
            for delimiter in DELIMITERS:
                columns = [column_name(cell.strip().strip('"')) for cell in line.split(delimiter)]
                if any(column in keys for column in columns):
                    return cls(content, name, columns, delimiter, at)
        return None

    def rows(self) -> Iterator[dict[str, str]]:
        """The filled cells of each row that has any, by column."""
        body: Iterator[str] = islice(lines(self.content, self.name), self.header_at + 1, None)
        if self.delimiter == "\t":
            body = (_LONE_QUOTE.sub('""""', line) for line in body)  # the glyph ", typed as it is
        reader = csv.reader(body, delimiter=self.delimiter, strict=True, skipinitialspace=True)
        rows_end = 0
        try:
            for cells in reader:
                rows_end = reader.line_num
                if row := {key: cell.strip() for key, cell in zip(self.columns, cells, strict=False) if cell.strip()}:
                    yield row
        except csv.Error as error:
            line = self.header_at + rows_end + 2
            raise InkcalcError(f'{self.name}, line {line}: a cell starts with " and does not end with one') from error

    def with_rows(self, rows: Sequence[dict[str, str]]) -> bytes:
        """The file with rows added, and any columns that they need. All that it had stays as it was typed."""
        added = [column for column in dict.fromkeys(chain.from_iterable(rows)) if column not in self.columns]
        kept = list(lines(self.content, self.name))
        header = kept[self.header_at].rstrip("\r\n")
        end = kept[self.header_at][len(header) :] or "\n"
        kept[self.header_at] = self.delimiter.join([header, *added]) + end
        text = io.StringIO()
        text.write("".join(kept) if kept[-1].endswith(("\r", "\n")) else "".join(kept) + end)
        writer = csv.writer(text, delimiter=self.delimiter, lineterminator=end)
        writer.writerows([row.get(column, "") for column in [*self.columns, *added]] for row in rows)
        return codecs.encode(text.getvalue(), json.detect_encoding(self.content))
