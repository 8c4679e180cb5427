"""Which class, part and writer each picture is taken to have."""

import json
import shutil
import tarfile
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sets import picture, tree, write

from inkcalc.collector.importing import merge
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.train.export import export


@pytest.mark.parametrize(
    ("folders", "classes"),
    [
        ("cross times point period dot train test arrow", "cross mul point period dot train test rightarrow"),
        ("plus Minus X x", "add minus cap_x x"),
        ("ADD X", "add x"),
        ("train/plus test/add val/plus", "add"),
        ("add/train add/test heart/train", "add heart"),
        ("root/add root/heart root/star", "add heart star"),
        (
            "Greek/character01 Greek/character02 Latin/character01",
            "greek_character01 greek_character02 latin_character01",
        ),
        ("1/heart 1/star 2/heart 2/star", "heart star"),
        ("add/1 add/2 minus/1 minus/2", "add minus"),
        ("add/0 add/1 minus/0 minus/1", "add minus"),
        ("add/ann add/bob minus/ann", "add minus"),
        ("A/0 A/1 B/0 B/1", "0 1"),
        ("ann/plus ann/7 bob/add bob/7", "add 7"),
        ("digits/0 digits/1 signs/add", "0 1 add"),
        ("my-sign my_sign", "my_sign my_sign_2"),
        ("0 10 11", "0 10 11"),
    ],
)
def test_trees(folders, classes):
    found = load(tree("set", folders))
    assert (sorted(found.classes), len(found)) == (sorted(classes.split()), 2 * len(folders.split()))


def test_letter_case_tells_latex_names_apart():
    with zipfile.ZipFile("set.zip", "w") as archive:  # some disks cannot hold both
        for name in ("delta", "Delta", "gamma", "Gamma", "Sigma", "sigma", "Rightarrow", "rightarrow"):
            picture("one.png")
            archive.write("one.png", f"{name}/1.png")
    found = load("set.zip")
    glyphs = {sample.file.partition("/")[0]: found.table[sample.label].glyph for sample in found.samples}
    assert (len(found.classes), glyphs["delta"], glyphs["Delta"], glyphs["gamma"]) == (8, "δ", "Δ", "γ")


def test_a_doubt_is_named_and_an_option_settles_it():
    tree("set", "heart/1 heart/2 star/1 star/2")
    with pytest.raises(InkcalcError, match="--class-from"):
        load("set")
    assert load("set", class_from="parent").classes == ["heart", "star"]
    assert load("set", class_from="folder").classes == ["1", "2"]
    assert merge(["set"], "out", class_from="path").added == 8
    assert load("out").classes == ["heart_1", "heart_2", "star_1", "star_2"]
    assert "--class-from" in load(tree("other", "upper/a lower/a")).about.notes[0]


def test_classes_that_were_kept_apart_stay_apart():
    before = load(tree("set", "cross times point dot + add"))
    merge(["set"], "imported")
    export("imported", "exported", held_out=0)
    shutil.rmtree("imported/mul")
    assert len(before.classes) == 6
    assert load("exported").classes == before.classes
    assert "cross" in load("imported").classes


def test_collecting_beside_a_folder_of_another_spelling_adds_no_class():
    tree("set", "plus minus")
    store.save(Path("set"), "add", store.Record([np.eye(2)], store.new_writer(), "pen"))
    assert Counter(sample.label for sample in load("set").samples) == {"add": 3, "minus": 2}


def test_classes_from_file_names():
    for name in ("add-1", "add-2", "7-1", "heart-1"):
        picture(f"set/all/{name}.png")
    assert load("set").classes == ["7", "add", "heart"]
    for name in ("heart/1-1", "heart/2-1", "star/1-1", "star/2-1"):
        picture(f"other/{name}.png")
    assert load("other").classes == ["heart", "star"]


@pytest.mark.parametrize(
    "listing",
    ["left paren\nplus\nheart\n", "\ufeffleft paren\r\nplus\r\nheart\r\n\r\n", "2 heart\n0: lp\n1,add", "lp add heart"],
)
def test_a_list_names_numbered_folders(listing):
    write(tree("set", "train/0 train/1 train/2") / "classes.txt", listing)
    assert [sample.label for sample in load("set").samples[::2]] == ["lp", "add", "heart"]


def test_a_list_that_is_too_short():
    write(tree("set", "0 1 2") / "classes.txt", "a\nb\n")
    with pytest.raises(InkcalcError, match="lacks 2"):
        load("set")


TABLE = "file\twriter\na/img0.png\tJosé\na/img1.png\tAnn\nx/img0.png\tBob\nx/img1.png\tAnn\n"
SAVED = {
    "plain": TABLE.encode(),
    "capitals": TABLE.replace("file\twriter", " File Name\tWRITER").encode(),
    "backslashes": TABLE.replace("/", "\\").replace("\n", "\r\n").encode("utf-8-sig"),
    "dots": TABLE.replace("\na/", "\n./a/").encode(),
    "absolute": TABLE.replace("\nx/", "\nC:\\Data\\set\\x\\").encode(),
    "title": ("Our samples, 2024\n\n" + TABLE + "\t\n").encode(),
    "commas": TABLE.replace("\t", ", ").encode(),
    "semicolons": ("sep=;\n" + TABLE.replace("\t", ";")).encode(),
    "quoted": "".join('"' + line.replace("\t", '","') + '"\n' for line in TABLE.splitlines()).encode(),
    "accents apart": TABLE.replace("é", "e\u0301").encode(),
    "unicode text": TABLE.encode("utf-16"),
}


@pytest.mark.parametrize("way", SAVED)
def test_writers_however_the_table_was_saved(way):
    write(tree("set", "a x") / "labels.tsv", SAVED[way])
    assert [sample.writer for sample in load("set").samples] == ["José", "Ann", "Bob", "Ann"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE.replace("\tAnn", '\t"Ann', 1).encode() + b"x/y.png\tz\n" * 20_000, "line 3"),
        (TABLE.encode("cp1252"), "save it as UTF-8"),
        (TABLE.replace("file", "picture").encode(), "column named file"),
    ],
    ids=range(3),
)
def test_tables_that_cannot_be_read(content, message):
    write(tree("set", "a x") / "labels.tsv", content)
    with pytest.raises(InkcalcError, match=message):
        load("set")


@pytest.mark.parametrize("name", ["metadata.jsonl", "metadata.csv"])
def test_hugging_face_metadata(name):
    rows = [
        {"file_name": f"images/img{n}.png", "label": 1 - n, "writer": f"w{n}", "augmented": bool(n)} for n in (0, 1)
    ]
    table = "\n".join(",".join(map(str, cells)) for cells in [rows[0], *(row.values() for row in rows)])
    write(
        tree("set", "validation/images") / "validation" / name,
        table if "csv" in name else "\n".join(map(json.dumps, rows)),
    )
    label = "{name: label, dtype: {class_label: {names: [star, plus]}}}"
    write("set/README.md", f"---\ndataset_info:\n  features:\n  - {label}\n---\n")
    found = [(s.label, s.writer, s.split, bool(s.parent)) for s in load("set").samples]
    assert found == [("add", "w0", "val", False), ("star", "w1", "val", True)]


def test_a_zip_that_does_not_say_that_its_names_are_utf8():
    picture("one.png")
    with zipfile.ZipFile("set.zip", "w") as archive:
        archive.write("one.png", "@@/1.png")
    write("set.zip", Path("set.zip").read_bytes().replace(b"@@/", "÷/".encode()))
    assert load("set.zip").classes == ["div"]


@pytest.mark.parametrize("form", ["tar", "gztar", "xztar"])
def test_a_tar_loads_as_its_folder_does(form):
    assert load(shutil.make_archive("packed", form, tree("set", "a b"))).fingerprint() == load("set").fingerprint()


def test_bad_tars():
    with tarfile.open("set.tgz", "w:gz") as archive:
        archive.add(tree("set", "a"), "../out")
    write("cut.tar.gz", Path(shutil.make_archive("whole", "gztar", "set")).read_bytes()[:300])
    for file, message in (("set.tgz", "leaves the archive"), ("cut.tar.gz", "not a readable archive")):
        with pytest.raises(InkcalcError, match=message):
            load(file)


@pytest.mark.parametrize(("file", "name"), [("digits.h5", "HDF5"), ("a.mat", "MATLAB"), ("set.rar", "RAR")])
def test_other_formats_are_refused_by_name(file, name):
    write(file, "x")
    with pytest.raises(InkcalcError, match=name):
        load(file)
