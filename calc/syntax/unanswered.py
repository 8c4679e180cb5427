"""What can be read or typed but not worked out, and the reason that is given for each."""

from collections.abc import Sequence

from inkcalc.calc.syntax.nodes import Refusal, is_letter
from inkcalc.calc.syntax.words import MOD
from inkcalc.maths.glyphs import glyph_of
from inkcalc.maths.tree import Token

MATRIX, COLUMN_SUM, CASES = r"\text{[matrix]}", r"\text{[column sum]}", r"\text{[cases]}"
UNREAD = {
    MATRIX: "a matrix, vector or determinant is not read; write a binomial as 5C2",
    COLUMN_SUM: "a column sum is not read; write it on one line",
    CASES: "a definition by cases is not read",
}
"""Each is the only token of a line that the reader knows by its layout, and does not read."""

_TOPICS = {
    "sets": (r"\cup", r"\cap", r"\subset", r"\subseteq", r"\in", r"\notin", r"\emptyset"),
    "statements of logic": (r"\forall", r"\exists"),
    "vectors": (r"\vec", r"\nabla"),
    "matrices": (r"\begin", r"\det"),
    "compositions of functions": (r"\circ",),
    "left arrows": (r"\leftarrow",),
    "ranges and similarities": (r"\sim",),
}
_TOPIC_OF = {token: topic for topic, tokens in _TOPICS.items() for token in tokens}
_SHOWN = {r"\vec": "an arrow over a letter", r"\begin": r"\begin", r"\circ": "∘"}


def refuse_any(tokens: Sequence[Token]) -> None:
    """Raises `Refusal` at the first token that no answer can be given for."""
    for token in tokens:
        if token.text in UNREAD:
            raise Refusal(UNREAD[token.text])
        if topic := _TOPIC_OF.get(token.text):
            shown = _SHOWN.get(token.text) or glyph_of(token.text)
            raise Refusal(f"{topic} cannot be worked out ({shown})", token.at)
        if token.text == r"\equiv" and not _could_be_an_identity([each.text for each in tokens]):
            raise Refusal("congruences cannot be worked out (≡); for a remainder, write 17 mod 5", token.at)


def _could_be_an_identity(texts: list[str]) -> bool:
    return any(map(is_letter, texts)) and not {MOD, r"\mod", r"\pmod"} & set(texts)
