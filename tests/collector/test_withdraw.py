import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import contents, run, written
from sets import tree, write

from inkcalc.augment.grow import grow
from inkcalc.collector.withdraw import withdraw
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.train.export import export


def writers(folder):
    return [sample.writer for sample in load(folder).samples]


def test_one_augmented_set_inside_another(starter_set):
    grow(starter_set, "outer", 400, seed=1)
    grow(starter_set, "inner", 400, seed=2)
    shutil.move("inner", "outer")
    before = writers("outer")
    assert withdraw(gone := before[0], "outer") == before.count(gone)
    assert writers("outer") == [writer for writer in before if writer != gone]
    assert not any(gone.encode() in content for content in contents(Path("outer")).values())
    assert not list(Path().rglob("contact-sheet.png"))


def test_class_folders_that_were_copied_without_their_manifest(starter_set):
    grow(starter_set, "grown", 400)
    expected = load("grown")
    shutil.copytree("grown", "copy/renamed", ignore=shutil.ignore_patterns("manifest.jsonl"))
    assert len(load("copy", variants=False)) == len(expected.originals()) == 192
    gone = expected.samples[0].writer
    assert withdraw(gone, "copy") == writers("grown").count(gone) > 16


def test_tables_links_hidden_folders_and_pages():
    tree("data", "a")
    Path("data/x").symlink_to(tree("elsewhere", "x").resolve() / "x")
    write("data/labels.tsv", "file\twriter\na/img0.png\tann\na/img1.png\tann\nx/img0.png\tann\nx/img1.png\tbob\n")
    write("data/symbols.tsv", "nmae\nbroken")
    store.move(Path("data"), "a/img1.png", ".rejected/a/img1.png")
    for file, writer in (("data/.sums/1", "ann"), ("data-pages/1", "ann"), ("data-pages/2", "bob")):
        write(f"{file}.inkml", inkml.write(inkml.Ink(written("1"), notes={"writer": writer})))
    assert withdraw("ann", "data") == 5
    assert sorted(file for file in contents(Path()) if "tsv" not in file) == [
        "data-pages/2.inkml",
        "elsewhere/x/img1.png",
    ]


@pytest.mark.parametrize("form", ["npz", "idx", "ndjson"])
def test_it_fails_and_says_what_is_left(data, form):
    export(data, "shared", form, held_out=0)
    gone = writers(data)[0]
    assert "must be made again" in run("withdraw", gone, "shared", data, code=1).stderr
    assert gone not in writers(data)


@pytest.mark.parametrize("form", ["folders", "huggingface", "inkml"])
def test_exports_of_single_files(starter_set, form):
    export(starter_set, "shared", form)
    assert withdraw(gone := writers(starter_set)[0], "shared") == 16
    assert not any(gone.encode() in content for content in contents(Path("shared")).values())


def test_a_damaged_sample_of_theirs_is_named():
    content = store.encode(np.eye(28, dtype=np.uint8), store.Record([], "ann", "pen"))
    write("data/a/1.png", content.replace(b'"format"', b"?" * 8))
    with pytest.raises(InkcalcError, match=r"1\.png"):
        withdraw("ann", "data")
