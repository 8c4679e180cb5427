"""Seeded mutations of good input. Each parser must answer or refuse, in a process capped in memory and time."""

import json
import random
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import written

from inkcalc import model
from inkcalc.augment.synthesise.expressions import Expressions
from inkcalc.calc.syntax import parser, typed
from inkcalc.collector.server.intake import Intake
from inkcalc.data import manifest, store
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.maths import notation
from inkcalc.symbols import builtin

PIECES = [
    *'{}[]()<>"\\,.:|^_-!=/ \t0\0é²',
    "1e999",
    "NaN",
    "null",
    "true",
    "[[",
    "9" * 5000,
    r"\frac",
    r"\sqrt",
    "{" * 300,
]
STROKES = [[[0, 0], [5, 9]], [[1, 2]]]


def mutations(text, count):
    rng = random.Random(0)
    for _ in range(count):
        changed = text
        for _ in range(rng.randint(1, 4)):
            at, other = rng.randrange(len(changed) + 1), rng.randrange(len(changed) + 1)
            insert = rng.choice([rng.choice(PIECES), "", changed[other : other + rng.randint(1, 40)]])
            changed = changed[:at] + insert + changed[at + rng.choice([0, 1, 1, 5]) :]
        yield changed


def expression(text):
    for tokens in typed.lines_of(text):
        notation.text(tokens), notation.mathml(tokens)
        notation.mathml(parser.parse(tokens)[1])


def metadata(text):
    store.parsed(text.encode())


def model_manifest(text):
    Path(model.MANIFEST).write_text(text, "utf-8")
    model.Model(".")


def upload(text):
    with suppress(json.JSONDecodeError):
        if "9999" not in text and isinstance(sent := json.loads(text), dict):
            Intake(Path("data")).accept(sent)


def targets():
    ink = Expressions([], [], builtin(), 3).one().ink(builtin())
    ink.strokes = [stroke[::16] for stroke in ink.strokes]
    return {
        "expression": (expression, r"\sum_{k=1}^{3}\frac{|k-2,5|}{\sqrt[3]{8}}+\int_0^1 x^2dx=sin(30°)!%+log_2 8"),
        "inkml": (lambda text: inkml.read(text.encode()), inkml.write(ink).decode()),
        "trace": (lambda text: inkml.read(f"<ink><trace>{text}</trace></ink>".encode()), "1 2 3, '1 '2 0, \"1 -2.5 0"),
        "metadata": (metadata, json.dumps({"format": 1, "writer": "w", "device": "pen", "strokes": STROKES})),
        "model": (model_manifest, json.dumps({"format": 1, "classes": ["0", "add"], "prior": [0.5, 0.5]})),
        "manifest": (
            lambda text: list(manifest.rows(text.encode())),
            manifest.header() + manifest.line("a", parent="b"),
        ),
        "symbols": (lambda text: builtin().extended(text.encode()), "name\tglyph\trotation\tstrokes\nstar\t★\t12\t1\n"),
        "upload": (upload, json.dumps({"secret": "s", "id": "i", "label": "add", "device": "pen", "strokes": STROKES})),
    }


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_no_parser_crashes_hangs_or_swells():
    environment = {"PYTHONPATH": str(Path(written.__code__.co_filename).parent), "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True, timeout=200, env=environment)
    assert done.returncode == 0, done.stderr[-3000:]
    refused = json.loads(done.stdout.splitlines()[-1])
    assert refused.keys() == targets().keys()
    assert all(0 < count < 1500 for count in refused.values()), refused


if __name__ == "__main__":
    import contextlib
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    counts = dict.fromkeys(targets(), 0)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name, (attempt, good) in targets().items():
            attempt(good)
            for mutated in mutations(good, 1500):
                try:
                    attempt(mutated)
                except InkcalcError:
                    counts[name] += 1
    print(json.dumps(counts))
