"""Rebuild the network that finds symbols in pictures. Run it again to resume.

python tools/make_finder.py DATA OUT [--steps N] [--float32]
"""

import argparse
from pathlib import Path

import reader_data

from inkcalc import seeds
from inkcalc.augment.photos.hands import Hands
from inkcalc.cli.common import progress_bars
from inkcalc.loading import load
from inkcalc.symbols import builtin
from inkcalc.train.photo.training import train_finder
from inkcalc.train.reader.traced import traced_bitmaps

STEPS = 28_300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with crohme/, strokes/ and mnist/")
    parser.add_argument("out", type=Path, help="where finder.onnx and model.json go, beside a checkpoint")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--float32", action="store_true", help="for a processor with no bfloat16 instructions")
    asked = parser.parse_args()
    digits = load(asked.data / "mnist").where(lambda sample: sample.split != "test")
    samples = reader_data.pen_symbols(asked.data) + traced_bitmaps(digits, seeds.generator(0))
    hands = Hands(reader_data.formulas(asked.data), samples, builtin(), seed=0)
    with progress_bars() as progress:
        train_finder(hands, asked.out, asked.steps, 0, "float32" if asked.float32 else "mixed_bfloat16", progress)


if __name__ == "__main__":
    main()
