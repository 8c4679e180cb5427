import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import run, run_json, written

from inkcalc.cli.main import app
from inkcalc.formats import inkml

ROOT = Path(__file__).parents[2]


def test_the_demo(tmp_path):
    assert "(3+2)÷2 = 2.5" in run("demo", "-o", "demo", "--count", 2000).stdout
    assert len(list(tmp_path.glob("demo/augmented/*/*.png"))) == 2000


@pytest.mark.parametrize("name", [command.name for command in app.registered_commands])
def test_help_has_an_example(name):
    assert f"Example: inkcalc {name}" in " ".join(run(name, "--help").stdout.split())


def test_a_bad_file_gets_its_own_line_and_the_rest_go_on(tmp_path):
    (tmp_path / "good.inkml").write_bytes(inkml.write(inkml.Ink(written("6÷0", "7-4"))))
    (tmp_path / "bad.inkml").write_text("<ink><trace>")
    done = run("calc", "bad.inkml", "gone.png", "good.inkml", "--json", code=1)
    bad, gone, good = map(json.loads, done.stdout.splitlines())
    assert (bool(bad["error"]), bool(gone["error"]), good["file"]) == (True, True, "good.inkml")
    said = [(line["latex"], line["value"], line["error"], len(line["symbols"])) for line in good["lines"]]
    assert said == [(r"6\div 0", None, "division by zero", 3), ("7-4", 3, None, 3)]


def test_a_users_own_scripts_shadow_nothing(tmp_path):
    for name in ("train.py", "sympy.py", "json.py"):
        (tmp_path / name).write_text("raise SystemExit('shadowed')")
    assert run_json("calc", "--text", "1+1")["lines"][0]["value"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("augment nowhere -o out", "does not exist"),
        ("augment . -o ../out --noise 7", "noise must be"),
        ("evaluate .", "no samples"),
        ("calc x.png --model .", "not a model folder"),
        ("export . -o out --format csv", "format is one of"),
    ],
)
def test_plain_messages(arguments, message):
    assert message in run(*arguments.split(), code=1).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_said_plainly():
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")}
    assert "no display" in run(code=1, env=bare).stderr


def test_help_loads_no_heavy_library():
    script = "import sys, inkcalc.cli.main; print({'numpy', 'pygame', 'sympy', 'tensorflow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(("name", "said"), [("read_ink.py", "= 2.5"), ("augment_for_keras.py", "accuracy")])
def test_the_examples(name, said, capsys):
    runpy.run_path(str(ROOT / "examples" / name))
    assert said in capsys.readouterr().out


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [
        page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
