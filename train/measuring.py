"""Measuring a network on held-out samples before it learns from them too."""

from dataclasses import dataclass
from typing import Any

from inkcalc.data.dataset import Sample
from inkcalc.train import headline
from inkcalc.train.classifier.learner import Learner
from inkcalc.train.corpus import MNIST, Division, is_own
from inkcalc.train.scoring import Scored, score


@dataclass
class Measured:
    own: Scored | None
    """The user's held-out originals."""
    own_by_saved_model: bool
    """False if `own` was scored before the network learned from those samples."""
    strangers: bool
    """Whether the network had seen none of the writers in `own`."""
    mnist: Scored | None
    """MNIST's test part, with the saved model choosing among the digits."""
    every: Scored | None
    """All held-out originals, MNIST's too."""
    classes: list[str]
    """The user's."""

    def figures(self) -> dict[str, Any]:
        """The `scores` of model.json. Like the rest of a model folder, they name no writer."""
        figures: dict[str, Any] = {}
        if self.own:
            per_class = self.own.per_class()
            figures["own"] = headline.of(self.own) | {
                "strangers": self.strangers,
                "by_saved_model": self.own_by_saved_model,
                "not_measured": [name for name in self.classes if name not in per_class],
                "per_class": per_class,
            }
        if self.mnist:
            accuracies = {"accuracy": self.mnist.accuracy, "accuracy_all_classes": self.mnist.among_all().accuracy}
            figures["mnist"] = accuracies | {"count": len(self.mnist.truth)}
        for title, part in (("validation", "val"), ("test", "test")):
            if self.every and (scored := self.every.where([s.split == part for s in self.every.data.samples])):
                figures[title] = scored.brief()
        return figures


def learn_and_measure(learner: Learner, parts: Division) -> Measured:
    """Train `learner`. Samples that it ends by learning from are scored just before; the rest, at the end."""
    reserved = {(sample.source, sample.file) for sample in parts.reserved.samples}
    borrowed = parts.held_out.where(lambda sample: (sample.source, sample.file) not in reserved)
    early = None
    if len(borrowed):
        learner.learn(parts.first, borrowed, final=False)
        early = score(borrowed, learner, narrow=False)
    learner.learn(parts.final, parts.reserved.where(lambda sample: sample.split == "val"), final=True)
    digits, others = parts.reserved.where(_tests_mnist), parts.reserved.where(lambda sample: not _tests_mnist(sample))
    mnist = score(digits, learner) if len(digits) else None
    late = score(others, learner, narrow=False) if len(others) else None

    own, by_saved_model = _of_user(late), True
    if not (own and any(sample.split == "test" for sample in own.data.samples)) and _of_user(early):
        own, by_saved_model = _of_user(early), False
    seen = {sample.writer for sample in (parts.final if by_saved_model else parts.first).where(is_own).samples}
    strangers = bool(own and all(sample.writer and sample.writer not in seen for sample in own.data.samples))
    scored = [part for part in (early, late, mnist and mnist.among_all()) if part]
    every = Scored.joined(scored) if scored else None
    return Measured(own, by_saved_model, strangers, mnist, every, parts.final.where(is_own).classes)


def _tests_mnist(sample: Sample) -> bool:
    return sample.source == MNIST and sample.split == "test"


def _of_user(scored: Scored | None) -> Scored | None:
    return scored.where([is_own(sample) for sample in scored.data.samples]) if scored else None
