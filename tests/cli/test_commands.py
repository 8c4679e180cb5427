import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import contents, run, run_json, written
from sets import rich_set, write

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


def test_info_and_the_line_of_every_command_that_loads(tmp_path):
    write(rich_set("set") / "add/broken.png", "x")
    said = run_json("info", "set", "--sheet", "sheet.png")
    assert (said["count"], said["variants"], said["parts"]) == (48, 18, {"train": 36, "val": 6, "test": 6})
    assert (len(said["writers"]), said["classes"]["add"], said["polarity"]) == (5, 8, {"light on dark": 48})
    assert "add/broken.png: not a readable picture" in run("info", "set", "--sheet", "sheet.png").stdout
    line = "set: 48 samples (pictures, light on dark), 6 classes (7 add dot cap_x small_delta u2605), 5 writers, "
    assert line + "36 train, 6 val, 6 test, 18 variants, 1 skipped" in run("export", "set", "-o", "out").stderr


@pytest.mark.parametrize("command", ["audit", "evaluate"])
def test_a_report_replaces_neither_the_data_nor_notes(starter_set, tmp_path, command):
    shutil.make_archive("set", "zip", starter_set)
    write("notes.txt", "mine")
    before = contents(tmp_path)
    for report in before:
        run(command, "set.zip", "--report", report, code=1)
    assert contents(tmp_path) == before


def test_a_run_leaves_nothing_in_an_empty_home(starter_set, tmp_path):
    """With its telemetry on, ONNX Runtime stores a device id there. It takes `CI` as a reason not to."""
    (home := tmp_path / "home").mkdir()
    run("audit", starter_set, env={"HOME": str(home), "USERPROFILE": str(home), "PATH": os.environ["PATH"]})
    assert contents(home) == {}


def test_windows_pipes_get_utf8_and_a_star_is_no_pattern(tmp_path):
    (tmp_path / "2-and-3").touch()
    windows = "import os, types, typer.core; from inkcalc.cli.main import main; "
    windows += "typer.core.os = types.SimpleNamespace(**vars(os) | {'name': 'nt'}); main()"
    for text, said in (("2*3", "2*3 = 6"), ("√4", "√(4) = 2")):
        command = [sys.executable, "-c", windows, "calc", "--text", text]
        assert (
            subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode().strip() == said
        )
