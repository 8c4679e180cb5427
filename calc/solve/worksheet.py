"""A page as worked problems. A line follows from the one above, defines something, or starts a new problem."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from inkcalc.calc.answer import Answer
from inkcalc.calc.solve import angles, claims, plots
from inkcalc.calc.solve.algebra import numeric
from inkcalc.calc.solve.algebra.exact import worked_out
from inkcalc.calc.solve.algebra.terms import Term, in_order, variable
from inkcalc.calc.solve.claims import checked, shown, sides_of
from inkcalc.calc.solve.meaning import CALCULUS, CONSTANT_OF_INTEGRATION, Definition, Scope, meaning
from inkcalc.calc.solve.printing import letter, signs
from inkcalc.calc.solve.problems import Problem
from inkcalc.calc.solve.wording import ABOUT, answer, brief, equals, listed, phrase, said
from inkcalc.calc.solve.working import Working
from inkcalc.calc.syntax.nodes import BLANK, Refusal, Syntax
from inkcalc.calc.syntax.parser import Statement
from inkcalc.maths.tree import Row

_NAMES = ("letter", "word")


@dataclass
class Worksheet:
    """Takes lines from top to bottom, and remembers what they define."""

    degrees: bool
    given: dict[str, Syntax] = field(default_factory=dict)
    """Letters that were given a value. They keep it until they are given another."""
    formulas: dict[str, Syntax] = field(default_factory=dict)
    functions: dict[str, Definition] = field(default_factory=dict)
    solved: dict[str, Term] = field(default_factory=dict)
    """What the last problem's unknowns came to. They count in sums further down, but bind no equation."""
    pending: frozenset[str] = frozenset()
    """Letters that were defined by a sum or a formula, whose result has not been written yet."""
    working: Working = field(default_factory=Working)
    run: tuple[Syntax, Syntax] | None = None
    """The first and the latest side of the sum that a line starting with = would continue."""
    revised: dict[int, Answer] = field(default_factory=dict)
    """New answers that the latest line gave to earlier ones."""

    def copy(self) -> "Worksheet":
        twin = replace(self, working=self.working.copy(), revised={})
        twin.given, twin.formulas = dict(self.given), dict(self.formulas)
        twin.functions, twin.solved = dict(self.functions), dict(self.solved)
        return twin

    def after_a_failure(self) -> "Worksheet":
        """The lines under one that has no answer are not marked against those above it."""
        return replace(self.copy(), working=Working(), run=None, pending=frozenset())

    @property
    def argument_counts(self) -> dict[str, int]:
        """As the parser wants them."""
        counts = dict.fromkeys(self.given, -1) | dict.fromkeys(self.formulas, 0)
        return counts | {name: len(definition.arguments) for name, definition in self.functions.items()}

    def answer(self, index: int, statement: Statement) -> Answer:
        """Raises `Refusal`."""
        chain = statement.chains[0]
        if statement.numbered:
            self.working, self.run = Working(), None
        if len(statement.chains) > 1 and not self._is_one_statement(statement):
            return self._one_by_one(index, statement)
        if chain.parts[0].parts[0].kind == "above":
            return self._continued(statement)
        sides = [link.parts[0] for link in statement.chains[-1].parts if link.parts]
        self.run = (sides[0] if len(sides) == 1 else sides[1], sides[-1])
        if len(sides) == 1:
            return self._worked_out(statement)
        if sides[-1].kind == "remainder":
            return claims.checked_remainder(chain, self._scope(statement))
        if made := self._as_function(statement):
            return made
        scope = self._scope(statement, for_equations=True)
        if made := self.working.mark(index, statement, scope):
            self._after_step(statement, scope, made)
            return made
        return self._as_definition(index, statement) or self._as_claim(statement) or self._posed(index, statement)

    def _scope(self, statement: Statement, for_equations: bool = False) -> Scope:
        """In an equation, a letter with a formula is an unknown like any other, unless the formula has a value."""
        scope = Scope(self.formulas | self.given, self.functions, self.formulas)
        lines = [statement, *self.working.posed.values()] if for_equations else [statement]
        has_degrees = any(scope.holds(chain, "°") for line in lines for chain in line.chains)
        scope = replace(scope, degrees=self.degrees or has_degrees)
        if not for_equations:
            return scope
        posed = {name for line in self.working.posed.values() for chain in line.chains for name in chain.letters()}
        valued = {name: body for name, body in self.formulas.items() if name not in posed and _has_a_value(body, scope)}
        return replace(scope, letters=valued | self.given)

    def _is_one_statement(self, statement: Statement) -> bool:
        """Whether its chains are a system, cases or answers; and not definitions or sums that share a line."""
        scope = self._scope(statement, for_equations=True)
        if any(len([link for link in chain.parts if link.parts]) == 1 for chain in statement.chains):
            return False
        heads = [chain.parts[0].parts[0] for chain in statement.chains]
        if any(head.kind == "call" and head.text not in self.functions for head in heads):
            return False
        if all(head.kind in _NAMES for head in heads) and all(
            c.parts[1].kind in ("=", ABOUT) for c in statement.chains
        ):
            names = {head.text for head in heads}
            if statement.either or len(names) < len(heads):
                return True
            if not any(link.letters() - set(self.given) for chain in statement.chains for link in chain.parts[1:]):
                return self.working.copy().mark(0, statement, scope) is not None
        return bool(Problem([statement], scope).unknowns)

    def _one_by_one(self, index: int, statement: Statement) -> Answer:
        """Definitions first, as in `2x+1 where x=3`."""
        chains = sorted(statement.chains, key=lambda chain: len([link for link in chain.parts if link.parts]) == 1)
        answers = [self.answer(index, replace(statement, chains=(chain,), numbered=False)) for chain in chains]
        if wrong := next((each for each in answers if each.correct is False), None):
            return wrong
        if answers[-1].sign != "→":
            return answers[-1]
        rows = [equals(head.text, worked_out(meaning(head, self._scope(statement))))
                for chain in chains if (head := chain.parts[0].parts[0]).kind in _NAMES]  # fmt: skip
        if not rows:
            return answers[-1]
        return replace(answer(listed(rows, ", "), "→"), echo=all(a.echo for a in answers), notes=answers[-1].notes)

    def _worked_out(self, statement: Statement) -> Answer:
        chain, scope = statement.chains[0], self._scope(statement)
        node = chain.parts[0].parts[0]
        terms = [meaning(node, replace(scope, sign=sign)) for sign in ((1, -1) if node.holds(r"\pm", r"\mp") else (1,))]
        if node.kind == "letter" and terms[0].letters and node.text not in self.solved and self.working.posed:
            problem = self.working.problem(self._scope(statement, for_equations=True))
            if problem.unknowns == [node.text]:
                return problem.answer()
        if node.kind not in _NAMES:
            self.working = Working()
        usable = {} if statement.numbered or scope.holds(node, *CALCULUS) else self._solved_in(terms[0])
        notes = []
        if usable:
            notes.append(f"with {_values(usable)}")
            if node.kind not in _NAMES:
                notes.append(f"for any {', '.join(usable)} it is {said(shown(terms[0])[0])}")
        elif scope.holds(node, "derivative", "prime") and (used := self._given_in(node, scope)):
            notes.append(f"with {used}")
        results = dict.fromkeys(worked_out(term.replaced(usable)) for term in terms)
        each = [shown(term.replaced(usable), node.holds("frac")) for term in terms[: len(results)]]
        made = answer(listed((row for row, _ in each), " or "), "=", each[0][1] if len(each) == 1 else None)
        made.notes, made.echo = notes, node.kind == "number" or _repeats(made, statement)
        return made

    def _solved_in(self, term: Term) -> dict[str, Term]:
        return {name: self.solved[name] for name in in_order(term.letters) if name in self.solved}

    def _given_in(self, node: Syntax, scope: Scope) -> str:
        free = meaning(node, replace(scope, letters=self.formulas)).letters
        return _values({name: meaning(self.given[name], scope) for name in in_order(free) if name in self.given})

    def _continued(self, statement: Statement) -> Answer:
        chain = statement.chains[0]
        if not self.run:  # =2+3, as a spreadsheet has it
            first = replace(chain.parts[1], kind="")
            return self.answer(0, replace(statement, chains=(replace(chain, parts=(first, *chain.parts[2:])),)))
        start, latest = self.run
        sides = [link.parts[0] for link in chain.parts[1:] if link.parts]
        if not sides:
            raise Refusal("there is nothing to work out", chain.at)
        self.run = (start, sides[-1])

        def against(node: Syntax) -> Answer:
            joined = replace(chain, parts=(Syntax("", chain.at, (node,)), *chain.parts[1:]))
            scope = self._scope(replace(statement, chains=(joined,)))
            if sides[-1].kind == "remainder":
                return claims.checked_remainder(joined, scope)
            made = checked(sides_of(joined, scope), names_the_first=True)
            puts_values_in = not meaning(sides[-1], scope).letters and not scope.holds(joined, *CALCULUS)
            if not made.correct and puts_values_in:
                made = checked(sides_of(joined, scope.binding(self.solved)), names_the_first=True)
            return replace(made, step=True)

        made = against(latest)
        if latest is start:
            return made
        whole = against(start)
        if whole.correct or not made.correct:
            return whole if whole.correct else made
        truth = shown(meaning(start, self._scope(statement)))
        row = phrase("follows from the line above", "; ", "the first line gives ", truth[0])
        return replace(answer(row, "→", truth[1]), step=True)

    def _as_function(self, statement: Statement) -> Answer | None:
        chain = statement.chains[0]
        head, body = chain.parts[0].parts[0], chain.parts[1].parts[0]
        if head.kind != "call" or chain.parts[1].kind != "=" or any(part.kind != "letter" for part in head.parts):
            return None
        name, arguments = head.text, tuple(part.text for part in head.parts)
        is_known = name in self.functions or name in self.formulas
        if is_known and (body.holds("call", "prime") or not body.letters() & set(arguments)):
            return None  # f(x)=0 and f(x)=g(x) are equations
        scope = self._scope(statement).binding({argument: variable(argument) for argument in arguments})
        term = meaning(body, replace(scope, within=(name,)))
        is_alike = name in self.functions and len(arguments) == len(self.functions[name].arguments)
        if is_alike and numeric.are_equal(meaning(head, scope), term):
            return replace(checked(sides_of(chain, scope)), step=True)
        rest = sides_of(replace(chain, parts=chain.parts[1:]), scope)
        self.given.pop(name, None)
        self.formulas.pop(name, None)
        self.functions[name], self.working = Definition(arguments, body), Working()
        named = [*letter(name), *signs("("), *listed(map(letter, arguments), ", "), *signs(")", "=")]
        made = checked(rest) if len(rest) > 1 else answer(named + shown(term)[0], "→")
        made.plot = plots.curve(term) if term.letters <= set(arguments) else None
        made.echo = _repeats(made, statement)
        return made

    def _after_step(self, statement: Statement, scope: Scope, made: Answer) -> None:
        working = self.working
        if working.is_settled:
            self.revised, working.partial = working.partial, {}
        head, body = (link.parts[0] for link in statement.chains[0].parts[:2])
        if head.kind != "letter" or not made.correct or len(statement.chains) > 1:
            return
        term = meaning(body, scope)
        if term.letters and head.text not in term.letters and not self.solved.get(head.text):
            self.formulas[head.text], made.plot = body, plots.curve(term)
        elif not term.letters and not body.holds(r"\pm") and head.text not in working.problem(scope).only_solution:
            self.solved[head.text] = term  # the root that was chosen

    def _as_definition(self, index: int, statement: Statement) -> Answer | None:
        chain = statement.chains[0]
        head, body = chain.parts[0].parts[0], chain.parts[1].parts[0]
        signs_used = {link.kind for link in chain.parts[1:] if link.parts}
        if len(statement.chains) > 1 or head.kind not in _NAMES or head.text == BLANK or not signs_used <= {"=", ABOUT}:
            return None
        name, scope = head.text, self._scope(statement)
        scope = replace(scope, letters={key: node for key, node in scope.letters.items() if key != name})
        if chain.holds(r"\pm", r"\mp") or name in body.letters():
            return None
        rest = sides_of(replace(chain, parts=chain.parts[1:]), scope)
        term = rest[0].term
        if name in term.letters:
            return self._posed(index, statement)
        if len(rest) > 1 and any(side.term.letters for side in rest) and not checked(rest).correct:
            if not rest[-1].term.letters and not all(name in self.solved for name in term.letters):
                return None  # y=x²=4
            scope = scope.binding(self.solved)
            rest = sides_of(replace(chain, parts=chain.parts[1:]), scope)
        if not term.letters and (made := self._as_result(name, statement)):
            return made
        row, value = shown(term)
        made = answer(_named(name, row), "→", value)
        made.echo = _repeats(made, statement)
        if len(rest) > 1:
            made = checked(rest)
        is_finished = claims.is_plain(rest[-1].written)
        self.pending = self.pending - {name} if is_finished else self.pending | {name}
        self.functions.pop(name, None)
        self.solved.pop(name, None)
        self.given.pop(name, None)
        if body.letters() - {"e", "i"} or term.letters:
            self.formulas[name] = body
            return self._with_formula(index, statement, term, made) if term.letters else made
        self.formulas.pop(name, None)
        self.given[name] = body
        self._solve_again(statement, made)
        return made

    def _as_result(self, name: str, statement: Statement) -> Answer | None:
        """`A=12` under `A=3×4` or under a formula whose letters have values is a result, and no new definition."""
        body, scope = self.formulas.get(name) or self.given.get(name), self._scope(statement)
        if not body or name not in self.pending or not _has_a_value(body, scope):
            return None
        made = checked(sides_of(statement.chains[0], scope), names_the_first=True)
        if claims.is_plain(statement.chains[0].parts[-1].parts[0] if statement.chains[0].parts[-1].parts else body):
            self.pending -= {name}
        elif not made.correct:
            return None
        return replace(made, step=True)

    def _with_formula(self, index: int, statement: Statement, term: Term, made: Answer) -> Answer:
        """A formula is also an equation, which may complete a system."""
        plot, usable = plots.curve(term), self._solved_in(term)
        if CONSTANT_OF_INTEGRATION in term.letters or len(statement.chains[0].parts) > 2:
            return replace(made, plot=plot)
        earlier, solved = self.working.copy(), dict(self.solved)
        with suppress(Refusal):
            together = self._posed(index, statement)
            if len(self.working.posed) > 1 and not self._is_open(statement):
                return replace(together, plot=plot, notes=[])
        if index not in self.working.posed:
            self.working = earlier
        self.revised, self.solved = {}, solved
        if set(usable) == term.letters:
            with suppress(Refusal):
                name = statement.chains[0].parts[0].parts[0].text
                made.notes.append(f"with {_values(usable)}, {_values({name: term.replaced(usable)})}")
        return replace(made, plot=plot)

    def _is_open(self, statement: Statement) -> bool:
        problem = self.working.problem(self._scope(statement, for_equations=True))
        return len(problem.unknowns) > 1 and problem.assignments.is_open

    def _solve_again(self, statement: Statement, made: Answer) -> None:
        """A value may be all that the problem above was waiting for."""
        name = statement.chains[0].parts[0].parts[0].text
        if not any(name in chain.letters() for line in self.working.posed.values() for chain in line.chains):
            return
        self.working = Working(self.working.posed)
        with suppress(Refusal):
            problem = self.working.problem(self._scope(statement, for_equations=True))
            if not problem.unknowns:
                self.working = Working()
            elif not self._is_open(statement):
                self._remember(problem)
                made.notes.append(f"so {said(problem.row())}")

    def _as_claim(self, statement: Statement) -> Answer | None:
        """A line with nothing unknown in it, or one that states what some calculus comes to."""
        chain, scope = statement.chains[0], self._scope(statement, for_equations=True)
        if len(statement.chains) > 1:
            return None
        if chain.holds(r"\pm", r"\mp"):
            if Problem([statement], scope).unknowns:
                return None
            raise Refusal("± can only be worked out on its own, or in an equation", chain.at)
        sides = sides_of(chain, scope)
        if any(side.term.letters for side in sides):
            return checked(sides) if _states_a_form(sides, scope) else None
        made = checked(sides)
        if made.correct is False and (used := self._given_in(chain.parts[0].parts[0], scope)):
            if statement.numbered:
                self.given = {name: body for name, body in self.given.items() if name not in chain.letters()}
                return None
            made.notes.append(f"with {used}")
        return made

    def _posed(self, index: int, statement: Statement) -> Answer:
        scope = self._scope(statement, for_equations=True)
        line = Problem([statement], scope)
        if not line.unknowns:
            return checked(line.sides[0])
        if line.is_identity:
            return line.answer()
        posed = {}
        if self.working.posed and line.is_equation and self._is_open(statement):
            shared = set(line.unknowns) & set(self.working.problem(scope).unknowns)
            posed = self.working.posed if shared else {}
        self.working = Working(posed | {index: statement})
        problem = self.working.problem(self._scope(statement, for_equations=True))
        made = problem.answer()
        self.revised = {earlier: replace(made) for earlier in posed}
        if self._is_open(statement):
            made.notes += self._with_solved(problem)
        else:
            self._remember(problem)
        return made

    def _with_solved(self, problem: Problem) -> list[str]:
        """What the last solution would make of an equation in two letters."""
        known = {name: self.solved[name] for name in problem.unknowns if name in self.solved}
        if len(problem.unknowns) - len(known) != 1:
            return []
        statements = list(self.working.posed.values())
        rest = Problem(statements, self._scope(statements[-1], for_equations=True).binding(known))
        self.solved |= rest.terms_of(rest.only_solution)
        return [f"with {_values(known)}, {said(rest.row())}"]

    def _remember(self, problem: Problem) -> None:
        for name in problem.unknowns:
            self.solved.pop(name, None)
        self.solved |= problem.terms_of(problem.only_solution)
        self.solved.pop(BLANK, None)
        if BLANK in problem.unknowns:
            self.working = Working()


def _has_a_value(body: Syntax, scope: Scope) -> bool:
    try:
        return not meaning(body, scope).letters
    except Refusal:
        return False


def _states_a_form(sides: list[claims.Side], scope: Scope) -> bool:
    """`d/dx x³=3x²` and `2(x+1)=2x+2=2+2x` say what something is. `f'(x)=0` asks for x."""
    if any(side.sign != "=" for side in sides[1:]):
        return False
    if any(CONSTANT_OF_INTEGRATION in side.term.letters for side in sides):
        return True
    first, letters = sides[0], [side.term.letters for side in sides]
    if first.written.holds(*CALCULUS) and not any(side.written.holds("call") for side in sides[1:]):
        return all(each and each <= letters[0] | first.written.letters() for each in letters[1:])
    return len(sides) > 2 and all(each == letters[0] for each in letters) and claims.agreement(first, sides[1]).holds


def _named(name: str, row: Row) -> Row:
    return letter(name) + row if row[0].latex == ABOUT else letter(name) + signs("=") + row


def _values(terms: Mapping[str, Term]) -> str:
    rows = (
        letter(name) + signs("=") + brief(worked_out(term), angles.is_in_degrees(term)) for name, term in terms.items()
    )
    return said(listed(rows, ", "))


def _repeats(made: Answer, statement: Statement) -> bool:
    return (made.result or "").replace(" ", "") == statement.explicit.replace(" ", "")
