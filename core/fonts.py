"""DejaVu Sans, which has every math glyph. Matplotlib ships it."""

from importlib.util import find_spec
from pathlib import Path


def path(bold: bool = False) -> Path:
    # Importing Matplotlib just to ask for its data folder would cost a third of a second.
    package = find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / name
