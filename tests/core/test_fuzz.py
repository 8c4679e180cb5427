"""Seeded mutations of good input. Each parser must answer or refuse, in a process capped in memory and time."""

import json
import random
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import written
from sets import write

from inkcalc import model
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.calc.syntax import parser, typed
from inkcalc.collector.server.intake import Intake
from inkcalc.data import manifest, store
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml, png
from inkcalc.loading import load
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
VIEWS = (
    '<ink><context id="c"><inkSource><traceFormat><channel name="X"/><channel name="Y"/><channel name="F" max="9"/>'
    '</traceFormat><channelProperty channel="X" name="resolution" value="9"/></inkSource></context>'
    '<traceGroup id="g" contextRef="#c"><trace>1 2 3, 4 5 6</trace></traceGroup>'
    '<traceView traceDataRef="#g" from="1:1" to="1:2"/></ink>'
)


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


def loaded_with(name):
    """Loads a folder of one picture and the file `name`."""

    def load_it(text):
        folder = Path(f"with-{name}")
        write(folder / "0/1.png", png.write(np.eye(28, dtype=np.uint8) * 255))
        write(folder / name, text)
        if skipped := load(folder).skipped:
            raise InkcalcError(skipped[0].reason)

    return load_it


def targets():
    ink = FormulaSupply([], [], builtin(), 3).one().ink(builtin())
    ink.strokes = [stroke[::16] for stroke in ink.strokes]
    return {
        "expression": (expression, r"\sum_{k=1}^{3}\frac{|k-2,5|}{\sqrt[3]{8}}+\int_0^1 x^2dx=sin(30°)!%+log_2 8"),
        "inkml": (lambda text: inkml.read(text.encode()), inkml.write(ink).decode()),
        "trace": (lambda text: inkml.read(f"<ink><trace>{text}</trace></ink>".encode()), "1 2 3, '1 '2 0, \"1 -2.5 0"),
        "metadata": (
            metadata,
            json.dumps(
                {"format": 1, "writer": "w", "device": "pen", "strokes": STROKES, "times": [[0, 1], [2]], "pad": [9, 9]}
            ),
        ),
        "model": (model_manifest, json.dumps({"format": 1, "classes": ["0", "add"], "prior": [0.5, 0.5]})),
        "manifest": (
            lambda text: list(manifest.rows(text.encode())),
            manifest.header() + manifest.line("a", parent="b"),
        ),
        "symbols": (lambda text: builtin().extended(text.encode()), "name\tglyph\trotation\tstrokes\nstar\t★\t12\t1\n"),
        "views": (lambda text: inkml.read(text.encode()), VIEWS),
        "writers": (loaded_with("labels.csv"), 'file,label,writer\n0/1.png,3,"Ann"\n'),
        "rows": (loaded_with("metadata.jsonl"), json.dumps({"file_name": "0/1.png", "label": 0, "augmented": True})),
        "classes": (loaded_with("classes.txt"), "0 add\n"),
        "mapping": (loaded_with("emnist-mapping.txt"), "0 48\n1 65 97\n"),
        "pixels": (
            loaded_with("a.csv"),
            "".join(f"{n},{','.join('0909000' * 9)},0\n" for n in (1, 2)).replace("9", "255"),
        ),
        "drawings": (
            loaded_with("a.json"),
            json.dumps([{"word": "7", "drawing": [[[0, 5], [1, 9], [0, 8]]], "pad": [9, 9]}]),
        ),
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
            for mutated in mutations(good, 300 if attempt.__name__ == "load_it" else 1500):
                try:
                    attempt(mutated)
                except InkcalcError:
                    counts[name] += 1
    print(json.dumps(counts))
