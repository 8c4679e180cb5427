import shutil
from collections import Counter

import numpy as np
import pytest
from helpers import contents, difference, run
from PIL import Image
from scipy import ndimage

from inkcalc import Settings, bitmap
from inkcalc.augment.creating import create_all
from inkcalc.augment.grow import grow
from inkcalc.collector.withdraw import withdraw
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.loading import load


def test_exact_balanced_and_traceable(data, tmp_path):
    before = contents(data)
    grow(data, tmp_path / "out", 1001)
    grown = load(tmp_path / "out")
    assert len(list(tmp_path.glob("out/*/*.png"))) == len(grown) == 1001
    assert set(Counter(s.label for s in grown.samples).values()) == {62, 63}
    assert {i.tobytes() for i in grown.originals().images} == {i.tobytes() for i in load(data).images}
    named = {s.file: s for s in grown.samples}
    assert all(
        (named[s.parent].writer, named[s.parent].label) == (s.writer, s.label) for s in grown.samples if s.parent
    )
    assert contents(data) == before


@pytest.mark.parametrize("strokes", [False, True])
def test_workers_and_shards_give_the_same_bytes(starter_set, tmp_path, strokes):
    grow(starter_set, tmp_path / "one", 500, workers=1, strokes=strokes)
    grow(starter_set, tmp_path / "many", 500, workers=3, strokes=strokes)
    for part in (2, 3, 1):
        if part != 2:
            with pytest.raises(InkcalcError, match="unfinished"):
                load(tmp_path / "shards")
        grow(starter_set, tmp_path / "shards", 500, shard=(part, 3), strokes=strokes)
    assert contents(tmp_path / "one") == contents(tmp_path / "many") == contents(tmp_path / "shards")
    assert all(s.strokes for s in load(tmp_path / "one").samples) == strokes


def test_shards_made_apart_merge_by_copying(starter_set, tmp_path):
    for part in (0, 1):
        grow(starter_set, tmp_path / str(part), 400, shard=(part, 2))
        shutil.copytree(tmp_path / str(part), tmp_path / "all", dirs_exist_ok=True)
    assert len(load(tmp_path / "all")) == 400
    with pytest.raises(InkcalcError, match="other data or settings"):
        grow(starter_set, tmp_path / "1", 400, seed=1, shard=(2, 2))


def test_it_writes_over_nothing(data, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/thesis.txt").write_text("mine")
    for out in (tmp_path / "theirs", data, data / "more"):
        with pytest.raises(InkcalcError):
            grow(data, out, 100)
    assert contents(tmp_path / "theirs") == {"thesis.txt": b"mine"}


def test_preview_writes_only_the_contact_sheet(starter_set, tmp_path):
    run("augment", starter_set, "--preview")
    assert list(contents(tmp_path)) == ["inkcalc-preview.png"]


def test_withdrawing_a_writer_removes_their_variants(data, tmp_path):
    grow(data, tmp_path / "out", 960)
    assert (withdraw("synthetic03", data), withdraw("synthetic03", tmp_path / "out")) == (16, 80)
    assert len(load(tmp_path / "out")) == 880
    assert not any(b"synthetic03" in content for content in contents(tmp_path).values())


def test_expressions_use_the_users_own_symbols(data, tmp_path):
    (data / "7").rename(data / "hook")
    run("augment", data, "-o", "ink", "--expressions", "--count", 60)
    inks = [inkml.read(path.read_bytes()) for path in tmp_path.glob("ink/*.inkml")]
    assert len(inks) == 60
    assert all(ink.edges and sorted(np.concatenate(ink.groups)) == list(range(len(ink.strokes))) for ink in inks)
    assert any("hook" in ink.labels for ink in inks)


def test_an_npz_holds_what_the_folders_do(starter_set, tmp_path):
    run("augment", starter_set, "-o", "set.npz", "--count", 500)
    grow(starter_set, "set", 500)

    def facts(found):
        return sorted(
            (i.tobytes(), s.label, s.writer, s.drawing_id, bool(s.parent))
            for i, s in zip(found.images, found.samples, strict=True)
        )

    assert facts(load("set.npz")) == facts(load("set"))
    assert "set.npz" in run("augment", starter_set, "-o", "set.npz", code=1).stderr


def test_a_larger_size_keeps_detail_that_28_pixels_lose(tmp_path):
    picture = np.full((200, 200), 255, np.uint8)
    picture[20:180, 20:180] = np.where(np.arange(160) % 12 < 4, 0, 255)
    (tmp_path / "data/comb").mkdir(parents=True)
    Image.fromarray(picture).save("data/comb/1.png")
    run(
        "augment",
        "data",
        "-o",
        "out",
        "--size",
        128,
        "--count",
        9,
        "--hand",
        0,
        "--elastic",
        0,
        "--pen",
        0,
        "--scale",
        0,
    )
    made = [np.asarray(Image.open(path)) for path in tmp_path.glob("out/comb/*.png")]
    assert [(image.shape, ndimage.label(image > 128, np.ones((3, 3)))[1]) for image in made] == [((128, 128), 14)] * 9


def test_a_capped_rotation_is_said_only_to_one_who_asked(starter_set):
    assert "minus 10°" in run("augment", starter_set, "--preview", "--rotation", 13).stdout
    assert "capped" not in run("augment", starter_set, "--preview").stdout


def test_kept_strokes_are_those_that_the_variant_was_drawn_from(starter_set):
    grow(starter_set, "out", 400, Settings(pen=0), strokes=True)
    variants = load("out").where(lambda sample: sample.parent)
    redrawn = [bitmap.from_strokes(sample.strokes) for sample in variants.samples]
    assert np.mean(list(map(difference, redrawn, variants.images))) < 4


def test_the_contact_sheet_shows_three_originals_of_each_class(starter_set):
    grow(starter_set, "out", 400)
    sheet, data = np.asarray(Image.open("out/contact-sheet.png")), load(starter_set)
    label_of = {image.tobytes(): sample.label for image, sample in zip(data.images, data.samples, strict=True)}
    for row, label in zip(np.split(sheet, 16), data.classes, strict=True):
        cells = [cell[2:-2:2, 2:-2:2].tobytes() for cell in np.split(row[:, 130:], 21, axis=1)]
        assert [label_of.get(cell) for cell in cells] == [label, *[None] * 6] * 3
        assert row[:, :130].max() > 200


def test_the_strength_option_scales_every_change(starter_set):
    for strength in (0, 1):
        run("augment", starter_set, "-o", f"{strength}.npz", "--count", 1000, "--strength", strength)
    still, usual = (len({image.tobytes() for image in load(f"{strength}.npz").images}) for strength in (0, 1))
    assert still <= 2 * len(load(starter_set)) < usual


def test_files_are_created_whole_up_to_one_that_cannot_be(tmp_path):
    wanted = {"a.png": b"one", "÷ é.png": bytes(range(256)) * 300, "empty": b""}
    with pytest.raises(FileNotFoundError, match="nowhere"):
        create_all([*wanted, "nowhere/b.png", "c.png"], [*wanted.values(), b"two", b"three"])
    assert contents(tmp_path) == wanted
