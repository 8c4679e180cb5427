"""How strongly bitmaps are changed."""

from dataclasses import asdict, dataclass

from inkcalc.errors import InkcalcError

_LARGEST = {"rotation": 180, "shear": 1, "scale": 0.5, "shift": 6, "elastic": 4, "pen": 1, "noise": 0.5}


@dataclass(frozen=True)
class Settings:
    """Each variant draws its own amount of each change, up to these. Zero turns a change off."""

    rotation: float = 15.0
    """Degrees either way, but never more than the class's limit in the symbol table."""
    shear: float = 0.2
    """Sideways slant per unit of height, held to the same limit."""
    scale: float = 0.14
    shift: float = 1.2
    """Pixels."""
    elastic: float = 0.8
    """Standard deviation of the smooth displacement, in pixels."""
    pen: float = 0.7
    """1 widens or narrows the ink by up to a pixel on each side."""
    noise: float = 0.1
    """Standard deviation of each pixel's change, as a share of its value. The background stays black."""

    def __post_init__(self) -> None:
        for name, amount in asdict(self).items():
            if not 0 <= amount <= _LARGEST[name]:
                raise InkcalcError(f"{name} must be from 0 to {_LARGEST[name]}")
