import numpy as np
import pytest
from helpers import written

from inkcalc.disk.entries import entries
from inkcalc.strokes import resample
from inkcalc.symbols import builtin
from inkcalc.train.evaluate.expressions import problems_in


@pytest.fixture
def unclear():
    """A wrong sum in a very shaky hand."""
    rng = np.random.default_rng(1)
    return [stroke + rng.normal(0, 12, stroke.shape) for stroke in resample(written("34+57=26"), 7)]


@pytest.fixture(scope="session")
def crohme_2013(real):
    with entries(real / "crohme/test2013.zip") as files:
        return problems_in(files, builtin())
