import os
import shutil
import zipfile
from pathlib import Path

import pytest

os.environ["SDL_VIDEODRIVER"] = "dummy"
os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"

from helpers import missing

from inkcalc.augment import starter
from inkcalc.calc.calculator import Calculator


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    """No test writes into the checkout or the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path_factory.getbasetemp() / "settings"))


@pytest.fixture(scope="session")
def real():
    if not (folder := os.environ.get("INKCALC_DATA")):
        missing("INKCALC_DATA does not name the folder of real handwriting; see docs/development.md")
    return Path(folder)


@pytest.fixture(scope="session")
def validation_ink(real, tmp_path_factory):
    """Every sixth expression of CROHME 2013."""
    folder = tmp_path_factory.mktemp("ink")
    with zipfile.ZipFile(real / "crohme/test2013.zip") as archive:
        for name in sorted(name for name in archive.namelist() if name.endswith(".inkml"))[::6]:
            (folder / Path(name).name).write_bytes(archive.read(name))
    return folder


@pytest.fixture(scope="session")
def starter_set(tmp_path_factory):
    """Synthetic: 16 classes, 12 writers, one sample each. Read only."""
    folder = tmp_path_factory.mktemp("starter") / "data"
    starter.write_starter_set(folder, each=12)
    return folder


@pytest.fixture
def data(starter_set, tmp_path):
    return Path(shutil.copytree(starter_set, tmp_path / "data"))


@pytest.fixture(scope="session")
def calculator():
    return Calculator()
