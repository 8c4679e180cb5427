"""What the window and the page share: prompts, queries, and the folder's inventory."""

import random
import shutil
import zipfile
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import drawn

from inkcalc import bitmap
from inkcalc.collector import checks
from inkcalc.collector.collection import Collection, Queried
from inkcalc.collector.inventory import Inventory
from inkcalc.collector.prompts import FILLERS, next_symbol
from inkcalc.collector.session import Session
from inkcalc.collector.words import in_words
from inkcalc.data.store import Record
from inkcalc.data.writer import Writer
from inkcalc.formats import inkml
from inkcalc.model import shipped
from inkcalc.strokes import bounds
from inkcalc.symbols import SETS, builtin

DOT = np.array([[3.0, 3]])


def in_a_box(name):
    return [20 + 60 * stroke for stroke in drawn(name)]


def query(collection, names, strokes):
    try:
        collection.save(collection.prompt_of(names.split()), Record(strokes, "", ""), "key", ask=True)
    except Queried as asked:
        return str(asked)
    return ""


def test_prompts_fill_the_short_classes_in_shuffled_order():
    rng, counts, asked = random.Random(0), Counter(a=40, b=0, c=0, d=0), [None]
    for _ in range(200):
        asked.append(next_symbol(counts, asked[-1], rng))
        counts[asked[-1]] += 1
    assert asked[:60].count("a") <= 1
    assert max(counts.values()) - min(counts.values()) <= 2
    assert all(one != other for one, other in pairwise(asked))


@pytest.mark.parametrize("symbols", [*SETS, "x y ★", "=", ")", "0"])
def test_sums_are_short_well_formed_and_reach_every_class(symbols, calculator):
    collection = Collection("data", symbols, sums=True)
    collection.rng.seed(0)
    prompts = collection.prompts(20 * len(collection.symbols), collection.counts())
    asked = Counter(symbol.name for prompt in prompts for symbol in prompt.symbols)
    assert set(collection.symbols) <= set(asked) <= {*collection.symbols, *FILLERS}
    assert min(asked[name] for name in collection.symbols) >= 10
    assert 4 <= max(len(prompt.symbols) for prompt in prompts) <= 8
    for prompt in [prompt for prompt in prompts if prompt.is_sum][:10]:
        assert calculator.text(prompt.latex)[0].answer.error_at is None or "0" in prompt.name, prompt.latex


def test_sums_are_made_of_the_short_classes():
    collection = Collection("data", sums=True)
    collection.rng.seed(0)
    counts = dict.fromkeys(collection.symbols, 500) | {"7": 0, "div": 0}
    asked = Counter(symbol.name for prompt in collection.prompts(30, counts) for symbol in prompt.symbols)
    assert asked["7"] + asked["div"] > 0.6 * asked.total()


def test_look_alikes_have_different_words():
    words = [in_words(builtin()[glyph]) for glyph in "×xX0oO1l|()7"]
    assert words[:4] == ["times sign", "small letter x", "capital letter X", "zero"]
    named = [in_words(symbol) for symbol in builtin().symbols.values() if len(symbol.glyph) == 1]
    assert len(set(named) - {""}) == len(named)


def test_dots_scribbles_and_other_symbols_are_queried(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "symbols.tsv").write_text("name\tstrokes\nsharp\t4\n")
    collection, rng = Collection("data"), np.random.default_rng(0)
    cases = [
        ("7", [DOT], "This is only a dot."),
        ("heart", [DOT], "This is only a dot."),
        ("heart", [rng.uniform(20, 80, (30, 2))], "This looks like a scribble."),
        ("7", in_a_box("8"), "This looks more like 8"),
        ("add", in_a_box("minus"), "This looks more like −"),
        ("div", [*in_a_box("minus"), DOT, DOT + 20, DOT + 70], "This has a dot too many."),
        ("sharp", in_a_box("add"), "This looks unfinished."),
        ("1 add 2", in_a_box("1"), "This looks unfinished."),
        ("dot", in_a_box("7"), "This is more than a dot."),
        ("dot", [DOT], ""),
        ("comma", [np.array([[50.0, 50], [51, 52], [49, 55]])], ""),
        ("colon", [DOT, DOT + np.array([0, 30])], ""),
        ("heart", in_a_box("8"), ""),
        ("x", in_a_box("mul"), ""),
    ]
    for names, strokes, expected in cases:
        assert query(collection, names, strokes) == expected, names


def test_queries_spare_real_hands_and_catch_the_wrong_symbol(real):
    collection, rng, right, wrong = Collection("data"), random.Random(0), [], []

    def queried(name, strokes):
        prompt, pixels = collection.prompt_of([name]), bitmap.from_strokes(strokes)
        (of_shape,) = checks.queries_of_shapes([prompt], pixels[None], shipped(), builtin())
        return bool(checks.query_of_ink(prompt, strokes) or of_shape)

    with zipfile.ZipFile(real / "crohme/test2013.zip") as archive:
        inks = [inkml.read(archive.read(name)) for name in archive.namelist() if name.endswith(".inkml")]
    for ink in inks:
        for group, name in zip(ink.groups, ink.labels, strict=True):
            box = bounds([ink.strokes[at] for at in group])
            if name in collection.symbols and (size := (box[2:] - box[:2]).max()):
                strokes = [(ink.strokes[at] - box[:2]) * 60 / size for at in group]
                other = rng.choice([other for other in collection.symbols if other != name])
                right.append(queried(name, strokes))
                wrong.append(queried(other, strokes))
    assert np.mean(right) < 0.012
    assert np.mean(wrong) > 0.94


@pytest.mark.parametrize(("name", "kept"), [("7", 0), ("div", 1), ("heart", 1)])
def test_stray_taps_go_only_from_symbols_known_to_have_no_dots(name, kept):
    strokes = in_a_box("7")
    record = Record([DOT, *strokes, strokes[0][:1]], "", "")
    tidied = checks.without_stray_taps(Collection("data").prompt_of([name]), record)
    assert len(tidied.strokes) == kept + len(strokes) + 1


def test_two_collectors_share_a_folder_and_a_restart_resumes(tmp_path):
    sessions = [Session(tmp_path / "data", "+ -", writer=Writer(tmp_path / "memory")) for _ in range(2)]
    for session in sessions * 3:
        assert session.prompt.name == session.save(np.array([[[0.0, 0], [50, 50]]])).parent.name
    ids = [session.writer.id for session in sessions]
    del sessions, session
    again = Session(tmp_path / "data", "+ -", writer=Writer(tmp_path / "memory"))
    assert (sum(again.counts.values()), again.given) == (6, 3)
    assert again.writer.id == ids[0] != ids[1]


def test_the_inventory_agrees_with_the_disk_whatever_happens_to_it(tmp_path):
    rng, data = random.Random(0), tmp_path / "data"
    inventory = Inventory(data)
    for step in range(200):
        folder = data / rng.choice(["add", "7", ".rejected/7", "old/7"])
        folder.mkdir(parents=True, exist_ok=True)
        files, chance = sorted(data.rglob("*.png")), rng.random()
        if chance < 0.6 or not files:
            (folder / f"w0000000{step % 3}-{step // 6}-{step}.png").touch()
        elif chance < 0.95:
            file = rng.choice(files)
            file.rename(folder / file.name)
        else:
            shutil.rmtree(folder)
        inventory.refresh()
        on_disk = sorted(path.relative_to(data).as_posix() for path in data.rglob("*.png"))
        assert sorted(inventory.files()) == on_disk
        assert sorted(file for writer in inventory.drawings for file in inventory.files_of(writer)) == on_disk
        assert sum(inventory.tallies.values(), Counter()) == Counter(file.split("/")[0] for file in on_disk)
