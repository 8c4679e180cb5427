"""Whether one way of reading beats another on the same samples by more than chance.

If the two were equally good, each writer would as likely favour one as the other. So the writers' differences are
given random signs, many times over, and the real difference is set beside those: a paired permutation test.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkcalc import seeds
from inkcalc.strokes import Floats, Ints
from inkcalc.train.scoring import balancing_weights

LEVEL = 0.05
"""How often a difference may be called real when there is none."""

_LEAST_WRITERS = 8
"""With fewer, even a unanimous vote is hardly beyond chance. Samples then vote, and speak only for these writers."""
_FLIPS = 20_000
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Difference:
    """Between two mean recalls, as shares."""

    gain: float
    by_chance: float
    """The largest difference, either way, that chance alone would give."""
    p_value: float
    beyond_chance: bool
    by_writer: bool
    """Whether it holds for other writers too, or only for more samples by these."""

    @property
    def helps(self) -> bool:
        return self.beyond_chance and self.gain > 0


def difference(gained: Floats, labels: Ints, writers: Sequence[str], level: float = LEVEL) -> Difference:
    """`gained` is, for each sample, how much more often the second way read it rightly: from −1 to 1."""
    votes = gained * balancing_weights(labels)
    names, voter = np.unique(writers, return_inverse=True)
    by_writer = bool(np.count_nonzero(names) >= _LEAST_WRITERS)
    if by_writer:
        named = names[voter] != ""
        votes = np.concatenate([np.bincount(voter[named], votes[named]), votes[~named]])
    rng, flipped = seeds.generator(0), np.zeros(_FLIPS)
    # Votes of one size are flipped together, so the time does not grow with the samples.
    for size, count in zip(*np.unique(np.abs(votes[votes != 0]), return_counts=True), strict=True):
        flipped += size * (2 * rng.binomial(count, 0.5, _FLIPS) - count)
    gain, flipped = float(votes.sum()), np.abs(flipped)
    p_value = (1 + int(np.count_nonzero(flipped >= abs(gain) - _ROUNDING))) / (1 + _FLIPS)
    return Difference(gain, float(np.quantile(flipped, 1 - level)), p_value, p_value < level, by_writer)
