"""The rules of docs/architecture.md that import-linter cannot hold, and the front door."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name

import pytest

import inkcalc

ROOT = Path(__file__).parents[1]
STAGES = ("core", "collector", "augment", "calc", "train", "cli")
FILES = [
    path
    for stage in STAGES
    for path in (ROOT / stage).rglob("*")
    if path.is_file() and path.parent.name != "__pycache__"
]


def test_no_folder_holds_more_than_fourteen_files():
    assert [folder for folder, count in Counter(path.parent for path in FILES).items() if count > 14] == []


def test_each_package_says_what_it_may_import():
    packages = {path.parent for path in FILES if path.suffix == ".py"} - {ROOT / "core"}
    assert [folder for folder in packages if "May import" not in (folder / "__init__.py").read_text("utf-8")] == []


def test_no_two_public_classes_share_a_name():
    modules = [ast.parse(path.read_text("utf-8")) for path in FILES if path.suffix == ".py"]
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_the_front_door_opens_without_importing_a_stage():
    code = "import sys, inkcalc; print([m for m in sys.modules if m.startswith(('inkcalc.', 'numpy'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
    assert all(callable(getattr(inkcalc, name)) for name in inkcalc.__all__ if name != "__version__")
    assert not hasattr(inkcalc, "Augmentor")


@pytest.mark.parametrize(
    "path",
    [
        *("errors:InkcalcError", "loading:load", "model:Model", "calc.calculator:Calculator"),
        *("collector.session:Session", "collector.server:make_app", "collector.paper:sheet_pdf"),
        *("collector.importing:merge", "collector.withdraw:withdraw", "augment.settings:Settings"),
        *("augment.grow:grow", "augment.synthesise:synthesise", "augment.bitmaps:batches", "augment.bitmaps:Augmenter"),
        *("train.audit:audit", "train.export:export", "train.training:train", "train.evaluate:evaluate"),
    ],
)
def test_a_documented_name_lives_at_its_path(path):
    assert resolve_name(f"inkcalc.{path}").__module__.startswith(f"inkcalc.{path.partition(':')[0]}")
