import csv

import numpy as np
from helpers import contents

from inkcalc.augment import starter
from inkcalc.augment.photos.hands import Hands
from inkcalc.augment.photos.scenes import Scenes
from inkcalc.augment.photos.writing import write_photos
from inkcalc.symbols import builtin
from inkcalc.train.evaluate import evaluate


def test_the_truth_lies_where_the_ink_is():
    scenes, darker = Scenes(Hands([], [], builtin(), 0), 0), []
    for unit in np.linspace(10, 50, 60):
        photo = scenes.photo(unit)
        height, width = photo.distance.shape
        assert photo.colours.shape == (height, width, 3)
        x, y = np.clip(np.rint(photo.writing.points[:, 16]).astype(int), 0, (width - 1, height - 1)).T
        assert photo.distance[y, x].max() < 1 + unit / 25
        assert (photo.symbol[y, x] == photo.writing.owner).mean() >= 0.5
        grey = photo.colours.mean(2)
        darker.append(grey[photo.distance < 0.7].mean() < grey[(photo.distance > 2) & (photo.distance < 4)].mean())
    assert all(darker)


def test_a_folder_of_photos_is_repeatable_and_can_be_scored(tmp_path):
    starter.write_starter_set(tmp_path / "mine", each=3)
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_photos(tmp_path / "mine", tmp_path / name, 12, seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    rows = list(csv.DictReader((tmp_path / "a/labels.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
    assert sorted(row["file"] for row in rows) == sorted(file.name for file in (tmp_path / "a").glob("*.jpg"))
    found = evaluate(tmp_path / "a")
    assert (found["count"], found["accuracy"] >= 0.25) == (12, True)
