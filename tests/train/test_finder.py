import numpy as np

from inkcalc import model
from inkcalc.augment.photos.hands import Hands
from inkcalc.augment.photos.scenes import Scenes
from inkcalc.calc.photo.planes import CELL, REACH
from inkcalc.symbols import builtin
from inkcalc.train.photo.batches import batches
from inkcalc.train.photo.training import train_finder


def test_a_cell_lies_on_ink_inside_the_box_that_it_is_taught():
    hands = Hands([], [], builtin(), 0)
    batch = next(batches(Scenes(hands, 0), list(hands.bank.glyphs), np.random.default_rng(0)))
    rows, columns = batch["cells"].T * CELL
    assert (batch["writing"][rows, columns] > 0).mean() > 0.85
    assert (REACH * np.sinh(batch["reaches"]) > -2).all(1).mean() > 0.97


def test_training_lowers_the_loss_and_writes_a_network_that_runs(tmp_path):
    hands = Hands([], [], builtin(), 0)
    curve = train_finder(hands, tmp_path, steps=8)
    assert curve[-1][1] < curve[0][1]
    writing, *_ = model.Network(tmp_path / "finder.onnx")(planes=np.zeros((1, 32, 48, 4), np.float32))
    assert writing.shape == (32, 48)
    assert set(model.read_manifest(tmp_path / "model.json")["classes"]) == set(hands.bank.glyphs)
