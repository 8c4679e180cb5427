"""What each kind of evidence counts for when readings are compared."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from inkcalc.disk.entries import read_file
from inkcalc.errors import InkcalcError

FILE = "weights.json"
"""In a reader's folder: under `pen` and `picture`, the weights that differ for its networks."""

CERTAIN = 30.0
"""In nats: more than any network says, so that a user's correction always wins."""


@dataclass(frozen=True)
class Weights:
    """In nats beside the layout network's log-probabilities. The defaults suit a reader of format 1."""

    vote: float = 0.5
    """The bitmap network."""
    adapted_vote: float = 0.65
    """A bitmap network that has been adapted to the writer's hand."""
    found: float = 1.0
    """The network that finds symbols in a picture's pixels."""
    beside_found: float = 0.4
    """What the other networks say of such a symbol, from its traced strokes and its place."""
    found_place: float = 1.0
    """What the network that found it says of its place, beside the layout network."""
    prior: float = 0.3
    """The token prior."""
    new_letter: float = 0.9
    """Expressions reuse their letters."""
    first_letter: float = 2.0
    """More again for an expression's first letter: many have none at all."""
    rare_letter: float = 0.0
    """More again for a new letter other than a, b, c, x, y and z."""
    capital: float = 1.3
    """In favour of capitals."""
    unvoted: float = 0.0
    """In favour of the classes that the bitmap network lacks, which are the rarer ones."""
    both_cases: float = 0.0
    """More again for a new letter whose other case the expression has already."""
    open_bracket: float = 1.2
    """For each bracket without a partner."""
    ungrammatical: float = 0.7
    """For a reading that does not parse. It is small, so that a slip of the writer's is read as written."""
    structure: float = 0.6
    """The layout tree."""
    grouping: float = 0.75
    """The grouping network."""
    doubt: float = 4.5
    """Groupings that cost less than this are tried as well."""
    least_symbol: float = 0.08
    """In units of the writing: no digit or letter is smaller than this."""
    temperature: float = 1.2
    """Scores are divided by this to give calibrated chances."""
    slip: float = 0.012
    """The chance that a symbol is wrong in a way that the search does not see."""


PEN = Weights()
PICTURE = Weights(first_letter=3.0, new_letter=0.7, rare_letter=0.8, capital=0.8, least_symbol=0.17, doubt=6.0)
"""Traced strokes say less than a pen's, and photos are mostly of school work."""


def load(folder: Path) -> tuple[Weights, Weights]:
    """A reader's weights for a pen and for a picture."""
    if not (folder / FILE).is_file():
        return PEN, PICTURE
    try:
        saved = json.loads(read_file(folder / FILE))
        pen, picture = ({name: float(value) for name, value in saved[kind].items()} for kind in ("pen", "picture"))
        return replace(PEN, **pen), replace(PICTURE, **picture)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InkcalcError(f"{folder / FILE} is damaged") from error
