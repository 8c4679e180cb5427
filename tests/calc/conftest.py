import pytest

from inkcalc.disk.entries import entries
from inkcalc.symbols import builtin
from inkcalc.train.evaluate.expressions import problems_in


@pytest.fixture(scope="session")
def crohme_2013(real):
    with entries(real / "crohme/test2013.zip") as files:
        return problems_in(files, builtin())
