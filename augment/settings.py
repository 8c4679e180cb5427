"""How strongly samples are varied."""

from dataclasses import asdict, dataclass

from inkcalc.errors import InkcalcError

_SIZES = range(16, 129)
STRONGEST = 3
_LARGEST = {
    "rotation": 180, "shear": 1, "scale": 1, "shift": 6, "elastic": 4, "pen": 1, "noise": 0.5, "hand": 3,
    "strength": STRONGEST,
}  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """Each variant draws its own amount of each change. Zero turns a change off. Pixels are those of a 28×28 bitmap."""

    rotation: float = 15.0
    """Degrees either way, but never more than the class's limit in the symbol table."""
    shear: float = 0.3
    """Sideways slant per unit of height either way, but never steeper than one and a half times that limit."""
    scale: float = 0.5
    """How much wider or narrower, as a natural logarithm. The longer side is always fitted afterwards."""
    shift: float = 0.0
    """Pixels off centre either way. Originals are centred, so any shift tells a variant from them."""
    elastic: float = 1.2
    """Standard deviation of the smooth bending, in pixels."""
    pen: float = 0.3
    """Pixels by which the ink is widened or narrowed on each side."""
    noise: float = 0.1
    """Standard deviation of a pixel's change, as a share of its value, at most. It roughens the ink's edges."""
    hand: float = 1.0
    """How freely the pen's movement is varied: the curve, length and ends of strokes, and where each one lies."""
    strength: float = 1.0
    """Multiplies all the others."""

    def __post_init__(self) -> None:
        for name, amount in asdict(self).items():
            if not 0 <= amount <= _LARGEST[name]:
                raise InkcalcError(f"{name} must be from 0 to {_LARGEST[name]}")


def checked_size(size: int) -> int:
    if size not in _SIZES:
        raise InkcalcError(f"the size must be from {_SIZES[0]} to {_SIZES[-1]} pixels")
    return int(size)
