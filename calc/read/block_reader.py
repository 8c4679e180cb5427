"""Reading one line, or a tangle of lines: group the strokes, name the symbols, lay them out."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from inkcalc import bitmap, limits, model
from inkcalc.calc.read import grouping, naming, structure
from inkcalc.calc.read.features import JUNK, STRAY, stroke_inputs, symbol_inputs
from inkcalc.calc.read.grouping import Group, Grouping
from inkcalc.calc.read.naming import Choices, Weights
from inkcalc.calc.read.prior import Prior
from inkcalc.calc.reading import Line, Mark
from inkcalc.calc.syntax.parser import Refusal, parse
from inkcalc.errors import InkcalcError
from inkcalc.maths import tree
from inkcalc.maths.tree import Edge, Token
from inkcalc.strokes import Floats, Strokes, standardise, unit_length

GROUPINGS = ("learned", "projection")

_TRIED_GROUPINGS = 3
_TRIED_TREES = 4
_CHOICES = 6
_READINGS = 5
_RANKED = 10
_HOPELESS = 6.0
_CERTAIN = 30.0
_SPECK = 0.35
_SMALL = ("dot", "cdot", "comma", "prime", "minus")
_EXTRA_LINE = 3.0


@dataclass
class Writing:
    """A whole page. `familiar` letters have been read elsewhere on it."""

    strokes: Strokes
    boxes: Floats
    traced: bool
    fixed: Mapping[Group, str]
    familiar: Container[str] = ()


class _Block:
    """Strokes that are read together. Groups number them from 0; `indices` are their places on the page."""

    def __init__(self, page: Writing, indices: list[int], one_line: bool, weights: Weights) -> None:
        self.page, self.indices, self.one_line, self.weights = page, indices, one_line, weights
        self.strokes, self.boxes = [page.strokes[index] for index in indices], page.boxes[indices]
        self.points, place = standardise(self.strokes), {stroke: at for at, stroke in enumerate(indices)}
        self.fixed = {tuple(place[s] for s in g): label for g, label in page.fixed.items() if set(g) <= set(place)}
        self.votes: dict[Group, Floats] = {}


@dataclass
class _Guess:
    score: float
    groups: Grouping
    choices: list[Choices]
    edges: list[Edge]
    labels: list[str]
    tokens: list[Token] = field(default_factory=list)


class BlockReader:
    """With a `folder`, that model names the symbols. The shipped networks group and place them, if it has none."""

    weights = Weights()
    picture_weights = Weights(
        vote=0.5, first_letter=3.0, new_letter=0.7, rare_letter=0.8, capital=0.8, least_symbol=0.17, doubt=6.0
    )
    """Traced strokes say less than a pen's, and photos are mostly of school work."""

    def __init__(self, folder: Path | str | None = None, grouping: str = "learned") -> None:
        if grouping not in GROUPINGS:
            raise InkcalcError(f"the grouping is {' or '.join(GROUPINGS)}")
        self.model = model.Model(folder) if folder else model.shipped()
        self.table, self.grouping = self.model.table, grouping
        self._alone = not (self.model.folder / model.READER).is_dir()
        home = (model.SHIPPED if self._alone else self.model.folder) / model.READER
        self._classes: list[str] = model.read_manifest(home / model.MANIFEST)["classes"]
        if self._classes[-2:] != [STRAY, JUNK]:
            raise InkcalcError(f"{home / model.MANIFEST} is damaged")
        self._grouper, self._layout = model.Network(home / "grouping.onnx"), model.Network(home / "layout.onnx")
        self._prior = Prior.load(home, self._classes)
        self.classes = list(dict.fromkeys(self.model.classes + ([] if self._alone else self._classes[:-2])))
        self._in_layout = np.array([self._classes.index(c) if c in self._classes[:-2] else -1 for c in self.classes])

    def _block_lines(self, page: Writing, indices: list[int], one_line: bool) -> list[Line]:
        if len(indices) > limits.LINE_STROKES:
            raise InkcalcError(f"more than {limits.LINE_STROKES} strokes with no gap between lines")
        block = _Block(page, indices, one_line, self.picture_weights if page.traced else self.weights)
        guesses = self._guesses(block)
        if one_line or len(firsts := tree.roots(guesses[0].edges)) == 1:
            return [self._line(block, guesses)]
        slots, groups = tree.children(guesses[0].edges), guesses[0].groups
        parts = [sorted({indices[s] for at, _ in tree.walk(slots, first) for s in groups[at]}) for first in firsts]
        parts.sort(key=lambda part: np.median(page.boxes[part, 1]))
        found = [self._block_lines(page, part, True)[0] for part in parts]
        found[0].ignored += tuple(sorted(set(indices).difference(*parts)))
        return found

    def isolated(self, symbols: Sequence[Strokes], images: bitmap.Pixels) -> Floats:
        """Log scores over `classes` for symbols seen one at a time, by their strokes and their bitmaps."""
        inputs = [symbol_inputs(standardise(s), np.zeros(len(s), int), False) for s in symbols]
        batch = {name: np.stack([one[name] for one in inputs]) for name in inputs[0]}
        return self._named(self._layout(**batch)[1][:, 0], self.model.scores(images), vote=1.0)

    def _guesses(self, block: _Block) -> list[_Guess]:
        """Readings, best first. Doubtful groupings are changed one at a time, and kept if they read better."""
        if self.grouping == "projection":
            return self._ranked(block, self._read_as(block, grouping.by_projection(block.boxes), 0))
        inputs = stroke_inputs(block.points, block.page.traced)
        together = self._grouper(**{name: values[None] for name, values in inputs.items()})[0][0]
        for group in block.fixed:
            together[list(group)] = together[:, list(group)] = -_CERTAIN
            together[np.ix_(group, group)] = _CERTAIN
        groups, spent = grouping.likeliest(together), 0.0
        guesses = self._read_as(block, groups, 0)
        for cost, removed, added in grouping.changes(groups, together, block.weights.doubt)[:_TRIED_GROUPINGS]:
            if set(removed) <= set(groups):
                changed = [group for group in groups if group not in removed] + added
                tried = self._read_as(block, changed, spent + cost)
                if max(guess.score for guess in tried) > max(guess.score for guess in guesses):
                    groups, spent = changed, spent + cost
                guesses += tried
        return self._ranked(block, guesses)

    def _read_as(self, block: _Block, groups: Grouping, cost: float) -> list[_Guess]:
        groups, weights = sorted(groups, key=lambda group: block.boxes[list(group), 0].min()), block.weights
        owner = np.zeros(len(block.strokes), int)
        for number, group in enumerate(groups):
            owner[list(group)] = number
        inputs = symbol_inputs(block.points, owner, block.page.traced)
        labels, _, parents, children = (out[0] for out in self._layout(**{k: v[None] for k, v in inputs.items()}))
        if new := [group for group in groups if group not in block.votes]:
            unit = unit_length(block.boxes)
            images = np.array([bitmap.from_strokes([block.strokes[s] for s in group], unit) for group in new])
            block.votes |= zip(new, self.model.scores(images), strict=True)
        vote = weights.adapted_vote if self.model.facts.get("adapted") else weights.vote
        scores = self._named(labels, np.array([block.votes[group] for group in groups]), vote)
        # Only a speck can be stray: ink of any size is read as something. The least specks are dots or nothing.
        sizes = (inputs["facts"][:, 2:4] - inputs["facts"][:, :2]).max(1)
        least = (sizes < weights.least_symbol) & ~np.isin(np.array(self._classes)[labels[:, :-1].argmax(1)], _SMALL)
        stray = least | ((sizes < _SPECK) & (labels.argmax(1) == len(self._classes) - 2))
        stray &= [group not in block.fixed for group in groups]
        kept = [at for at in range(len(groups)) if not stray[at]] or list(range(len(groups)))
        choices = [self._choices(scores[at], block.fixed.get(groups[at])) for at in kept]
        base = float(np.log1p(-np.exp(labels[:, -1]) + 1e-4).sum()) - weights.grouping * cost
        # A model under test names the symbols without help, so the search gets only its first choice.
        offered = [options[:1] for options in choices] if self._alone else choices
        trees = structure.trees(parents, children, kept, _CERTAIN**2 if block.one_line else _EXTRA_LINE)
        return [
            _Guess(base + weights.structure * shape + score, [groups[at] for at in kept], choices, edges, named)
            for shape, edges in trees[:_TRIED_TREES]
            if weights.structure * (trees[0][0] - shape) < _HOPELESS
            for score, named in naming.names(offered, edges, self._prior, weights, block.page.familiar)
        ]

    def _named(self, labels: Floats, votes: Floats, vote: float) -> Floats:
        """Log-probabilities over `classes`, from the layout network's and the bitmap network's."""
        known = np.where(self._in_layout >= 0, labels[:, self._in_layout], np.log(0.03))
        if self._alone:
            scores = votes.astype(np.float64)
            # A decimal point and · have one bitmap; only their place on the line tells them apart.
            if len(dots := [at for at, name in enumerate(self.classes) if name in ("dot", "cdot")]) == 2:
                scores[:, dots] = _total(scores[:, dots]) + known[:, dots] - _total(known[:, dots])
            return scores
        evidence = votes - np.log(self.model.prior * len(self.model.prior))
        scores = known + vote * np.pad(evidence, ((0, 0), (0, len(self.classes) - votes.shape[1])))
        return np.asarray(scores - _total(scores))

    def _choices(self, scores: Floats, fixed: str | None) -> Choices:
        best = [(self.classes[at], float(scores[at])) for at in np.argsort(-scores)[:_CHOICES]]
        return [(fixed, 0.0), *((label, -_CERTAIN) for label, _ in best if label != fixed)] if fixed else best

    def _ranked(self, block: _Block, guesses: list[_Guess]) -> list[_Guess]:
        """Best first, once those that are not mathematics have paid for it."""
        guesses.sort(key=lambda guess: -guess.score)
        ranked = [guess for guess in guesses[:_RANKED] if guess.score > guesses[0].score - _HOPELESS]
        for guess in ranked:
            spelled = [tree.tokens(guess.labels, guess.edges, first, self.table) for first in tree.roots(guess.edges)]
            guess.tokens = [token for line in spelled for token in line]
            try:
                for line in spelled * (len(ranked) > 1):
                    parse(line)
            except Refusal:
                guess.score -= block.weights.ungrammatical
        return sorted(ranked, key=lambda guess: -guess.score)

    def _line(self, block: _Block, guesses: list[_Guess]) -> Line:
        best, weights = guesses[0], block.weights
        scores = np.array([guess.score for guess in guesses]) / weights.temperature
        readings: dict[str, float] = defaultdict(float)
        support: dict[tuple[Group, str], float] = defaultdict(float)
        for guess, chance in zip(guesses, np.exp(scores - _total(scores)).tolist(), strict=True):
            readings[tree.latex(guess.tokens)] += chance * (1 - weights.slip) ** len(best.labels)
            for pair in zip(guess.groups, guess.labels, strict=True):
                support[pair] += chance * (1 - weights.slip)
        marks, doubt = [], 1.0
        for group, label, choices in zip(best.groups, best.labels, best.choices, strict=True):
            own = {name: float(np.exp(score)) for name, score in choices}
            chances = own if self._alone or group in block.fixed else {name: support[group, name] for name in own}
            doubt *= chances[label] if self._alone else 1
            others = sorted(((name, c) for name, c in chances.items() if name != label), key=lambda pair: -pair[1])
            box = np.concatenate([block.boxes[list(group), :2].min(0), block.boxes[list(group), 2:].max(0)])
            marks.append(Mark(label, tuple(block.indices[s] for s in group), box, min(chances[label], 1), others))
        first, *rest = ((latex, chance * doubt) for latex, chance in readings.items())
        ranked = [first, *sorted(((latex, min(c, first[1])) for latex, c in rest), key=lambda pair: -pair[1])]
        ignored = tuple(sorted(set(block.indices).difference(*(mark.strokes for mark in marks))))
        return Line(best.tokens, marks, best.edges, ranked[:_READINGS], ignored)


def _total(scores: Floats) -> Floats:
    """The log of the sum of the exponentials along the last axis."""
    peak = scores.max(-1, keepdims=True)
    return np.asarray(peak + np.log(np.exp(scores - peak).sum(-1, keepdims=True)))
