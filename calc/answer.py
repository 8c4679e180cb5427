"""What the solver says about one line."""

from dataclasses import dataclass, field

from inkcalc import limits

TOO_SLOW = f"this takes more than {limits.SOLVE_SECONDS:g} seconds to work out"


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
    sign: str = ""
    """What stands between the line and its result: =, →, ✓, ✗ or nothing."""
    notes: list[str] = field(default_factory=list)
    """What was assumed, and what another habit would give. They belong wherever the result is shown."""
    approximate: bool = False
    """The result was found as a number, with no exact form."""
    step: bool = False
    """The line was checked against the one above. A step that follows from a wrong one has no `correct`."""
    echo: bool = False
    """The result only repeats the line, as that of `a=3` does."""
    parts: list[tuple[str, str]] = field(default_factory=list)
    """The result as (text, LaTeX), cut where it may wrap: between solutions, and never inside one."""
    wrong_at: int | None = None
    """The sign at which a wrong line fails, counted as `error_at` is."""

    @property
    def verdict(self) -> str:
        """The answer as it is shown beside its line."""
        return self.error or f"{self.sign} {self.result or ''}".strip()

    @property
    def in_full(self) -> str:
        """The verdict and its notes, on one line."""
        return f"{self.verdict}  ({'; '.join(self.notes)})" if self.notes else self.verdict
