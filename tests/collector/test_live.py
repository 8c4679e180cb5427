"""The model of the samples so far, and what it says of them."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import drawn, until

from inkcalc.collector import live
from inkcalc.collector.collection import Collection
from inkcalc.collector.outlook import Outlook
from inkcalc.data import store
from inkcalc.model import backbone
from inkcalc.symbols import builtin


def outlook_of(shapes, writers=6, each=4):
    """`shapes(label, writer)` numbers the shape that a writer draws for a label. Shapes lie far apart."""
    rng, width = np.random.default_rng(0), backbone.features(np.zeros((1, 28, 28), np.uint8)).shape[1]
    rows = [(label, writer) for label in "abc" for writer in range(writers) for _ in range(each)]
    features = rng.normal(size=(100, width))[[shapes(*row) for row in rows]] + rng.normal(0, 0.1, (len(rows), width))
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    return Outlook.of(features, [label for label, _ in rows], [str(writer) for _, writer in rows])


def test_a_writer_is_never_read_by_a_model_that_has_seen_them():
    alike = outlook_of(lambda label, writer: "abc".index(label))
    assert (alike.accuracy, alike.pairs) == (1, [])
    assert alike.headline == "So far, a model reads 99% of a new writer's symbols"
    assert outlook_of(lambda label, writer: 3 * writer + "abc".index(label), writers=20).accuracy < 0.6


def test_the_confused_pair_is_named():
    outlook = outlook_of(lambda label, writer: int(label == "b"))
    ((pair, often),) = outlook.mix_ups(builtin())
    assert (pair, outlook.recalls["b"]) == ("a and c", 1)
    assert often.endswith("of 48 drawings")


def test_few_writers_give_no_figure_or_a_rough_one():
    one, two, many = (outlook_of(lambda label, writer: "abc".index(label), count, 10) for count in (1, 2, 12))
    assert (one.accuracy, two.rough, many.rough) == (None, True, False)
    assert two.likely[0] < many.likely[0] < 1
    assert two.notes(["a", "add"], builtin())[-1].endswith("drawn them: +")


def test_a_program_that_ends_while_work_is_inside_a_network_ends_well():
    code = """
import threading, numpy
from inkcalc.model import backbone
from inkcalc.ui.background import in_background, rest

def work():
    while True:
        backbone.features(numpy.zeros((16, 28, 28), numpy.uint8))
        begun.set()
        rest(0)

begun = threading.Event()
in_background(work)
begun.wait()
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


@pytest.mark.parametrize("way", ["withdrawn", "deleted by another program"])
def test_no_model_holds_ink_that_has_gone(tmp_path, monkeypatch, way):
    monkeypatch.setattr(live, "STALE", 0)
    data = tmp_path / "data"
    kept = [store.save(data, name, store.Record(drawn(name), "w00000001", "pen")) for name in ("add", "mul")]
    gone = store.save(data, "heart", store.Record(drawn("8"), "w00000002", "pen"))
    (data / "add" / "damaged.png").write_bytes(kept[0].read_bytes()[:-200])
    (data / "add" / "variant.png").write_bytes(
        store.encode(np.zeros((28, 28), np.uint8), store.Record([], "w00000002", "", drawing_id="a", variant=True))
    )
    collection = Collection(data, "+ × heart")
    model = live.LiveModel(collection)
    assert until(model.outlook).samples == 3
    assert {"heart", "7"} <= set(model.head().classes)
    if way == "withdrawn":
        collection.delete("w00000002")
    else:
        gone.unlink()

    assert "heart" not in model.head().classes
    assert sorted(path.name for path in tmp_path.rglob("*") if path.is_file()) == sorted(
        [*(path.name for path in kept), "damaged.png", "variant.png"]
    )
