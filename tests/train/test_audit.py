import numpy as np
import pytest
from helpers import run_json

from inkcalc import bitmap
from inkcalc.augment import starter
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.loading import load
from inkcalc.train.audit import audit


def test_moved_files_come_first(real):
    data, rng = load(real / "symbols/operators.zip"), np.random.default_rng(0)
    moved, classes = [data.samples[at] for at in rng.choice(len(data), 51, replace=False)], data.classes
    for sample in moved:
        sample.label = rng.choice([name for name in classes if name != sample.label])
    top = {suspect.file for suspect in audit(data).suspects[: len(data) // 50]}
    assert np.mean([sample.file in top for sample in moved]) >= 0.95


def test_wrong_labels_in_classes_that_the_model_does_not_know():
    shapes = starter.samples(["4", "percent", "3"], 30)
    turned = Dataset(np.rot90(shapes.images, 1, (1, 2)).copy(), shapes.samples)
    for sample in turned.samples:
        sample.label = f"rune_{sample.label}"
    turned.samples[5].label = "rune_3"
    first = audit(turned).suspects[0]
    assert (first.file, first.suggestion) == (turned.samples[5].file, "rune_4")


def test_a_scribble_in_a_class_that_the_model_does_not_know():
    shapes = starter.samples(["4", "7", "3"], 20)
    shapes.images[5] = bitmap.from_strokes([np.random.default_rng(0).random((25, 2))])
    for sample in shapes.samples:
        sample.label = f"rune_{sample.label}"
    first = audit(shapes).suspects[0]
    assert (first.file, "scribble" in first.reason) == (shapes.samples[5].file, True)


def test_scribbles_copies_short_classes_and_careless_writers(starter_set):
    data, rng = load(starter_set), np.random.default_rng(0)
    extra = [
        (bitmap.from_strokes([rng.random((25, 2))]), Sample(f"mess{n}", str(n), writer="rushed")) for n in range(4)
    ]
    near = data.images[0].copy()
    near[near > 200] -= 3
    extra += [(data.images[0], Sample("copy", "0")), (near, Sample("near", "0"))]
    found = audit(Dataset.joined([data, Dataset.of(extra)]))
    reasons = {suspect.file: suspect.reason for suspect in found.suspects}
    assert all("scribble" in reasons[f"mess{n}"] for n in range(4))
    assert (reasons["copy"].split()[0], reasons["near"].split()[0]) == ("duplicate", "near-duplicate")
    assert [writer["writer"] for writer in found.careless_writers] == ["rushed"]
    assert found.short_classes["add"] == 8
    assert {("1", "lp"), ("add", "mul")} <= {tuple(pair["classes"]) for pair in found.look_alikes}


@pytest.mark.parametrize("each", [1, 2])
def test_a_tiny_set(each):
    assert audit(starter.samples(["add"], each)).suspects == []


def test_the_command_reports_blanks_and_keeps_names_as_text(data, tmp_path):
    (data / "add/<img src=x>.png").write_bytes(b"")
    assert run_json("audit", data)["suspects"][0]["file"] == "add/<img src=x>.png"
    assert "<img src=x>" not in (tmp_path / "inkcalc-audit.html").read_text("utf-8")
