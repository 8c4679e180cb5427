"""Writing commands, killed at random moments and run out of disk."""

import random
import sys
import time

import pytest
from helpers import contents, run, started, until

from inkcalc.augment import starter
from inkcalc.loading import load

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the file size limit is Linux's")

COMMANDS = {"augment": ["--count", 6000], "import": [], "export": ["--format", "inkml"]}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults") / "data"
    starter.write_starter_set(folder, each=40)
    return folder


@pytest.fixture(autouse=True)
def no_bytecode(monkeypatch):
    """Under a file size limit, Python would leave truncated .pyc files behind."""
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def full_disk():
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))


@pytest.mark.parametrize("command", COMMANDS)
def test_killed_or_out_of_room_it_leaves_all_or_nothing(source, tmp_path, command):
    before, rng = contents(source), random.Random(0)
    run(command, source, "-o", "whole", *COMMANDS[command])
    assert "too large" in run(command, source, "-o", "out", *COMMANDS[command], code=1, preexec_fn=full_disk).stderr
    assert not (tmp_path / "out").exists()
    for attempt in range(2):
        out = tmp_path / f"out{attempt}"
        with started(command, source, "-o", out, *COMMANDS[command]):
            until(lambda out=out: out.exists() or any(out.parent.glob(f".{out.name}.partial/*/*")))
            time.sleep(rng.random() * 0.1)
        if not out.exists():
            run(command, source, "-o", out, *COMMANDS[command])
        assert contents(out) == contents(tmp_path / "whole")
    assert contents(source) == before


def test_a_killed_import_leaves_the_collection_whole(source, data, tmp_path):
    before = contents(data)
    with started("import", source, "-o", data):
        until(lambda: len(list(data.glob("*/*.png"))) > len(before))
    assert (load(data).skipped, before.items() <= contents(data).items()) == ([], True)
    run("import", source, "-o", data)
    assert {image.tobytes() for image in load(source).images} <= {image.tobytes() for image in load(data).images}


def test_a_killed_training_run_is_no_model(source, tmp_path):
    with started("train", source, "-o", "model", "--no-mnist"):
        until(lambda: any(tmp_path.glob(".model.partial/*/*")), 120)
    assert "not a model folder" in run("evaluate", source, "--model", "model", code=1).stderr


@pytest.mark.parametrize("arguments", [["audit", "--report"], ["evaluate", "--report"]])
def test_a_report_that_does_not_fit_leaves_the_last_one(starter_set, tmp_path, arguments):
    run(*arguments, "report.html", starter_set)
    before = contents(tmp_path)
    assert "too large" in run(*arguments, "report.html", starter_set, code=1, preexec_fn=full_disk).stderr
    assert contents(tmp_path) == before
