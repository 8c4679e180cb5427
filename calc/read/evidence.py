"""The reader's three networks, and how their opinions of a symbol are put together."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkcalc import bitmap, model
from inkcalc.calc.read import weights
from inkcalc.calc.read.block import Block, Found, Writing
from inkcalc.calc.read.features import JUNK, STRAY, stroke_inputs, symbol_inputs
from inkcalc.calc.read.prior import Prior
from inkcalc.calc.read.teaching import Corrections
from inkcalc.calc.read.weights import CERTAIN
from inkcalc.calc.reading import Group
from inkcalc.errors import InkcalcError
from inkcalc.maths.tree import RIGHT
from inkcalc.model.certainty import unit_rows
from inkcalc.model.head import Head
from inkcalc.strokes import Floats, Ints, Strokes, bounds, resample, standardise, unit_length
from inkcalc.symbols import SymbolTable

UNSEEN = float(np.log(0.03))
"""The log score of a class that a network was not trained on: that of a fair runner-up."""

_DOTS = ("dot", "cdot")
_LEAST_CHANCE = 1e-4
"""Added before a logarithm, so that one symbol cannot rule out its whole grouping."""


@dataclass
class Evidence:
    """What the networks say of one grouping, whose n symbols are numbered from left to right."""

    groups: list[Group]
    scores: Floats
    """(n, classes): log-probabilities."""
    first_choices: list[str]
    """The layout network's own for each, leaving `JUNK` out."""
    stray: Floats
    """(n,): whether `STRAY` beats everything, `JUNK` included."""
    soundness: Floats
    """(n,): the log-probability that a group is not `JUNK`."""
    sizes: Floats
    """(n,): the longer side, in units of the writing."""
    parents: Floats
    """(n, n * relations + 1): log-probabilities of the slot that each hangs from. The last is the start of a line."""
    children: Floats
    """(n, relations, n + 1): log-probabilities of what hangs from each slot. The last is nothing."""


class Networks:
    """With a `folder`, that model names the symbols. The shipped networks group and place them, if it has none."""

    def __init__(self, folder: Path | str | None) -> None:
        self.model = model.Model(folder) if folder else model.shipped()
        self.table = self.model.table
        self._namer: model.Model | Head = self.model
        self.bitmap_only = not (self.model.folder / model.READER).is_dir()
        """Whether the bitmap network is under test, and so names the symbols with no help."""
        home = (model.SHIPPED if self.bitmap_only else self.model.folder) / model.READER
        self._layout_classes: list[str] = model.read_manifest(home / model.MANIFEST)["classes"]
        if self._layout_classes[-2:] != [STRAY, JUNK]:
            raise InkcalcError(f"{home / model.MANIFEST} is damaged")
        self._grouper = model.Network(home / "grouping.onnx")
        self._layout = model.Network(home / "layout.onnx")
        self.prior = Prior.load(home, self._layout_classes)
        self.pen_weights, self.picture_weights = weights.load(home)
        symbols = self._layout_classes[:-2]
        self.classes = list(self.model.classes)
        if not self.bitmap_only:
            self.classes += [name for name in symbols if name not in self.model.classes]
        self._in_layout = self._places_in_layout()

    def naming_with(self, head: Head, table: SymbolTable) -> "Networks":
        """The same loaded networks, with `head` alone naming the symbols."""
        other = copy.copy(self)
        other._namer, other.table, other.classes, other.bitmap_only = head, table, list(head.classes), True
        other._in_layout = other._places_in_layout()
        return other

    def together(self, block: Block) -> Floats:
        """(strokes, strokes): the logit that two strokes are of one symbol."""
        logits = _run(self._grouper, stroke_inputs(block.points, block.writing.traced))[0]
        for group in (*block.found, *block.fixed):
            logits[list(group)] = logits[:, list(group)] = -CERTAIN
            logits[np.ix_(group, group)] = CERTAIN
        return logits

    def evidence(self, block: Block, groups: Sequence[Group]) -> Evidence:
        groups = sorted(groups, key=lambda group: block.boxes[list(group), 0].min())
        inputs, outputs, votes = self._opinions(block, groups)
        labels, _, parents, children = outputs[:4]
        vote = block.weights.adapted_vote if self.model.facts.get("adapted") else block.weights.vote
        scores = self._combined(labels, votes, vote, block.weights.unvoted)
        if block.writing.found and not self.bitmap_only:
            scores = self._with_found(scores, groups, block, block.writing.found)
        if block.writing.found:
            _add_places(parents, children, groups, block, block.writing.found)
        if block.writing.corrections and not self.bitmap_only:
            boxes = np.array([block.box_of(group) for group in groups])
            scores = scores + block.writing.corrections.gains(_looks(inputs, outputs), boxes, self.classes)
            scores -= log_sum_exp(scores)
        return Evidence(
            groups,
            scores=scores,
            first_choices=[self._layout_classes[at] for at in labels[:, :-1].argmax(1)],
            stray=labels.argmax(1) == self._layout_classes.index(STRAY),
            soundness=np.log1p(_LEAST_CHANCE - np.exp(labels[:, -1])),
            sizes=(inputs["facts"][:, 2:4] - inputs["facts"][:, :2]).max(1),
            parents=parents,
            children=children,
        )

    def corrections(self, writing: Writing) -> Corrections | None:
        fixed = {
            group: label
            for group, label in writing.fixed.items()
            if 0 <= min(group) <= max(group) < len(writing.strokes)
        }
        if not fixed:
            return None
        looks, unit = [], unit_length(writing.boxes)
        for group in fixed:
            points = resample([writing.strokes[at] for at in group])
            points = np.asarray((points - points.min((0, 1))) / unit, np.float32)
            inputs = symbol_inputs(points, np.zeros(len(group), int), writing.traced, unit=1.0)
            looks.append(_looks(inputs, _run(self._layout, inputs))[0])
        boxes = [bounds([writing.strokes[at] for at in group]) for group in fixed]
        return Corrections(list(fixed.values()), np.array(looks), np.array(boxes))

    def isolated(self, symbols: Sequence[Strokes], images: bitmap.Pixels) -> Floats:
        """(symbols, classes): log-probabilities for symbols seen one at a time, by their strokes and their bitmaps."""
        inputs = [symbol_inputs(standardise(strokes), np.zeros(len(strokes), int), False) for strokes in symbols]
        batch = {name: np.stack([one[name] for one in inputs]) for name in self._layout.inputs}
        return self._combined(self._layout(**batch)[1][:, 0], self._namer.scores(images), vote=1.0, unvoted=0.0)

    def _places_in_layout(self) -> Ints:
        """(classes,): each one's column in the layout network's scores, or -1."""
        symbols = self._layout_classes[:-2]
        return np.array([symbols.index(name) if name in symbols else -1 for name in self.classes])

    def _with_found(self, scores: Floats, groups: Sequence[Group], block: Block, found: Found) -> Floats:
        """(n, classes): `scores`, with the pixels' evidence leading for the groups that have it."""
        place = {name: at for at, name in enumerate(found.classes)}
        columns = np.array([place.get(name, -1) for name in self.classes])
        for at, group in enumerate(groups):
            if group in block.found:
                seen = np.where(columns >= 0, found.scores[block.found[group], columns], UNSEEN)
                scores[at] = block.weights.found * seen + block.weights.beside_found * scores[at]
        return np.asarray(scores - log_sum_exp(scores))

    def _opinions(self, block: Block, groups: Sequence[Group]) -> tuple[dict[str, Floats], list[Floats], Floats]:
        """The layout network's inputs and outputs, and the bitmap network's votes. No weight plays a part in them."""
        owner = np.zeros(len(block.strokes), int)
        for number, group in enumerate(groups):
            owner[list(group)] = number
        inputs = symbol_inputs(block.points, owner, block.writing.traced)
        return inputs, _run(self._layout, inputs), self._votes(block, groups)

    def _votes(self, block: Block, groups: Sequence[Group]) -> Floats:
        if new := [group for group in groups if group not in block.votes]:
            unit = unit_length(block.boxes)
            images = np.array([bitmap.from_strokes([block.strokes[at] for at in group], unit) for group in new])
            block.votes |= zip(new, self._namer.scores(images), strict=True)
        return np.array([block.votes[group] for group in groups])

    def _combined(self, labels: Floats, votes: Floats, vote: float, unvoted: float) -> Floats:
        """(n, classes), from the layout network's (n, its classes) and the bitmap network's (n, its classes)."""
        known = np.where(self._in_layout >= 0, labels[:, self._in_layout], UNSEEN)
        if self.bitmap_only:
            scores = votes.astype(np.float64)
            # A decimal point and · have one bitmap; only their place on the line tells them apart.
            dots = [at for at, name in enumerate(self.classes) if name in _DOTS]
            if len(dots) == len(_DOTS):
                scores[:, dots] = log_sum_exp(scores[:, dots]) + known[:, dots] - log_sum_exp(known[:, dots])
            return scores
        likelihoods = votes - np.log(self.model.prior * len(self.model.prior))
        # The vote shares out what the layout network gives to its classes; of the others it has nothing to say.
        voted, others = np.split(known, [votes.shape[1]], 1)
        shared = voted + vote * likelihoods
        scores = np.concatenate([shared - log_sum_exp(shared) + log_sum_exp(voted), others + unvoted], 1)
        return np.asarray(scores - log_sum_exp(scores))


def _add_places(parents: Floats, children: Floats, groups: Sequence[Group], block: Block, found: Found) -> None:
    """Add what the pixels say of each symbol's place to `parents` and `children`, as in `Evidence`."""
    for at, group in enumerate(groups):
        if group in block.found:
            relations, holds = found.relations[block.found[group]], found.holds[block.found[group], :, None]
            hanging = block.weights.found_place * np.log(relations + _LEAST_CHANCE)
            parents[at] += np.append(np.tile(hanging, len(groups)), hanging[RIGHT])
            children[at, :, :-1] += block.weights.found_place * np.log(holds + _LEAST_CHANCE)
            children[at, :, -1:] += block.weights.found_place * np.log1p(_LEAST_CHANCE - holds)


def log_sum_exp(scores: Floats) -> Floats:
    """(..., n) to (..., 1)."""
    peak = scores.max(-1, keepdims=True)
    return np.asarray(peak + np.log(np.exp(scores - peak).sum(-1, keepdims=True)))


def _looks(inputs: dict[str, Floats], outputs: list[Floats]) -> Floats:
    """(n, features): each symbol's grid, beside how the layout network sees it. Format 1 does not give the latter."""
    grids = inputs["shapes"].reshape(len(inputs["shapes"]), -1)
    return np.concatenate([unit_rows(part) for part in (grids, *outputs[4:])], 1)


def _run(network: model.Network, inputs: dict[str, Floats]) -> list[Floats]:
    """The outputs for one example, with no batch axis on either side."""
    return [output[0] for output in network(**{name: inputs[name][None] for name in network.inputs})]
