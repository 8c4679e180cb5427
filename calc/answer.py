"""What the solver says about one line."""

from dataclasses import dataclass


@dataclass
class Answer:
    """Either `result` or `error` is set."""

    result: str | None = None
    result_latex: str | None = None
    result_mathml: str | None = None
    value: int | float | None = None
    """The answer as one real number, if it is one."""
    error: str | None = None
    error_at: int | None = None
    """The symbol to blame, as an index into the line's symbols; for typed text, its column."""
    correct: bool | None = None
    """Whether a line that states its own result is right."""
    bases: dict[str, str] | None = None
    plot: list[list[float | None]] | None = None
    """[x, y] points of y = f(x); y is None where the curve breaks."""
