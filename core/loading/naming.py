"""From labels as a set spells them to class names. An alias only respells a name: it never joins two classes."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

from inkcalc import limits
from inkcalc.symbols import SymbolTable, cased_name, folder_name

_DIGEST_DIGITS = 8


def class_names(side_by_side: Collection[set[str]], table: SymbolTable) -> tuple[dict[str, str], list[str]]:
    """The class of each label, and those of the labels that would otherwise have shared one.

    Each of `side_by_side` has labels that stand for different classes: the folders of one folder, say.
    """
    texts = set().union(*side_by_side)
    # `X` is a capital, unless the whole set is in capitals, as `ADD` shows.
    shouting = any(len(text) > 1 and text.isupper() for text in texts) and not any(map(str.islower, texts))
    names = {text: _usual_name(text.lower() if shouting and text.isascii() else text, table) for text in texts}
    contested = set()
    for labels in side_by_side:
        holders = defaultdict(list)
        for text in labels:
            holders[names[text]].append(text)
        contested |= {name for name, spellings in holders.items() if len(spellings) > 1}
    taken = set(names.values()) - contested
    rivals = [text for text in texts if names[text] in contested]
    for text in sorted(rivals, key=lambda text: (text != names[text], not text.islower(), text)):
        names[text] = next(name for name in _choices(text, names[text], table) if name not in taken)
        taken.add(names[text])
    return names, sorted(rivals)


def _usual_name(text: str, table: SymbolTable) -> str:
    known = table.find(text)
    return known.name if known else _within_limit(folder_name(text) or "unnamed")


def _choices(text: str, usual: str, table: SymbolTable) -> Iterator[str]:
    """Names for a label that shares its usual one, best first. Among rivals, `delta` and `Delta` are read as LaTeX."""
    for symbol in table.symbols.values():
        if text in (symbol.latex, symbol.glyph) or symbol.latex == "\\" + text:
            yield symbol.name
    own = _within_limit(cased_name(text))
    if own == usual or own not in table.symbols:
        yield own
    for number in count(2):
        yield _within_limit(f"{own}_{number}")


def _within_limit(name: str) -> str:
    if len(name) <= limits.NAME_LENGTH:
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:_DIGEST_DIGITS]
    return f"{name[: limits.NAME_LENGTH - _DIGEST_DIGITS - 1].rstrip('_')}_{digest}"
