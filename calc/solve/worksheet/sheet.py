"""What the lines of a page leave for those under them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve import angles
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.algebra.terms import Term, in_order
from inkcalc.calc.solve.meaning import Definition, Scope, meaning
from inkcalc.calc.solve.printing import letter, signs
from inkcalc.calc.solve.problems import Equations
from inkcalc.calc.solve.wording import brief, listed, said
from inkcalc.calc.solve.worksheet.working import Working
from inkcalc.calc.syntax.nodes import Refusal, Syntax
from inkcalc.calc.syntax.parser import Statement


@dataclass(frozen=True)
class OpenSum:
    """The sum that a line starting with = would continue."""

    first: Syntax
    latest: Syntax
    has_strayed: bool = False


@dataclass
class Worksheet:
    degrees: bool
    given: dict[str, Syntax] = field(default_factory=dict)
    """Letters that were given a value. They keep it until they are given another."""
    formulas: dict[str, Syntax] = field(default_factory=dict)
    functions: dict[str, Definition] = field(default_factory=dict)
    solved: dict[str, Term] = field(default_factory=dict)
    """What problems' unknowns came to. They count in sums further down, but bind no equation."""
    unknowns: frozenset[str] = frozenset()
    """Every letter that some problem was solved for."""
    pending: str | None = None
    """The letter that the line above defined by a sum, whose result may come next."""
    working: Working = field(default_factory=Working)
    open_sum: OpenSum | None = None
    refuted: tuple[tuple[int, Statement], ...] = ()
    """The lines just above that are false with the given values. They may yet turn out to be a new problem."""
    revised: dict[int, Answer] = field(default_factory=dict)
    """New answers that the latest line gave to earlier ones."""

    def copy(self) -> "Worksheet":
        twin = replace(self, working=self.working.copy(), revised={})
        twin.given, twin.formulas = dict(self.given), dict(self.formulas)
        twin.functions, twin.solved = dict(self.functions), dict(self.solved)
        return twin

    def after_a_failure(self) -> "Worksheet":
        """The lines under one that has no answer are not marked against those above it."""
        return replace(self.copy(), working=Working(), open_sum=None, pending=None, refuted=())

    def forget(self, *names: str) -> None:
        for name in names:
            for table in (self.given, self.formulas, self.functions, self.solved):
                table.pop(name, None)

    @property
    def argument_counts(self) -> dict[str, int]:
        """As the parser wants them."""
        counts = dict.fromkeys(self.given, -1) | dict.fromkeys(self.formulas, 0)
        return counts | {name: len(definition.arguments) for name, definition in self.functions.items()}

    def scope(self, *lines: Statement) -> Scope:
        """For sums. A ° anywhere in the lines makes all their angles degrees."""
        scope = Scope(self.formulas | self.given, self.functions, self.formulas)
        has_degrees = any(scope.holds(chain, "°") for line in lines for chain in line.chains)
        return replace(scope, degrees=self.degrees or has_degrees)

    def equation_scope(self, *lines: Statement) -> Scope:
        """In an equation, a letter with a formula is an unknown like any other, unless the formula has a value."""
        scope, posed = self.scope(*lines, *self.working.posed.values()), self.working.letters
        valued = {name: body for name, body in self.formulas.items() if name not in posed and has_a_value(body, scope)}
        return replace(scope, letters=valued | self.given)

    def problem(self) -> Equations:
        """The one that is being worked."""
        return self.working.problem(self.equation_scope())

    def solved_in(self, term: Term) -> dict[str, Term]:
        return {name: self.solved[name] for name in in_order(term.letters) if name in self.solved}

    def given_in(self, *nodes: Syntax) -> dict[str, Term]:
        scope = self.scope()
        free = {name for node in nodes for name in meaning(node, replace(scope, letters=self.formulas)).letters}
        return {name: meaning(self.given[name], scope) for name in in_order(free) if name in self.given}


def has_a_value(body: Syntax, scope: Scope) -> bool:
    try:
        return not meaning(body, scope).letters
    except Refusal:
        return False


def values_text(terms: Mapping[str, Term]) -> str:
    """`x = 6, y = 4`."""
    values = {name: brief(worked_out(term), angles.is_in_degrees(term)) for name, term in terms.items()}
    return said(listed((letter(name) + signs("=") + value for name, value in values.items()), ", "))
