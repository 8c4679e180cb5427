"""How far a measured share may be from the true one."""

import math


def wilson(share: float, count: float, z: float) -> tuple[float, float]:
    """Wilson's score interval, `z` standard deviations each way. It stays wide when a few samples are all right."""
    centre = share + z**2 / (2 * count)
    reach = z * math.sqrt(share * (1 - share) / count + (z / (2 * count)) ** 2)
    low, high = (min(max((centre + side * reach) / (1 + z**2 / count), 0.0), 1.0) for side in (-1, 1))
    return low, high
