"""Random numbers from a seed as users give it: any whole number, however large or negative."""

import numpy as np

_SEEDS = 1 << 63


def safe(seed: int) -> int:
    """The seed as NumPy and the compiled kernels take it."""
    return int(seed) % _SEEDS


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Random numbers for a seed. Each `stream` of one seed is independent of the others."""
    return np.random.default_rng([safe(seed), *stream])
