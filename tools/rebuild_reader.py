"""Train the shipped reader's networks. Run it again to resume.

python tools/rebuild_reader.py DATA OUT --start READER
"""

import argparse
from pathlib import Path

import reader_data

from inkcalc.cli.common import progress_bars
from inkcalc.symbols import builtin
from inkcalc.train.reader.training import Material, fit_reader

STEPS = 6000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real handwriting")
    parser.add_argument("out", type=Path, help="the reader folder to write")
    parser.add_argument("--start", type=Path, help="a reader folder whose networks to carry on from")
    parser.add_argument("--steps", type=int, default=STEPS)
    given = parser.parse_args()
    parts = (reader_data.formulas, reader_data.pen_symbols, reader_data.paper_symbols)
    material = Material(*(part(given.data) for part in parts), builtin())
    work = given.out.with_name(f"{given.out.name}-checkpoints")
    work.mkdir(parents=True, exist_ok=True)
    with progress_bars() as progress:
        fit_reader(material, given.out, work, given.steps, 0, given.start, progress)


if __name__ == "__main__":
    main()
