"""The `inkcalc` command. Commands import what they need when they run, so that `--help` is quick."""

import gc
import io
import os
import sys

import typer

from inkcalc.cli import augment, calc, collect, data, demo, train
from inkcalc.errors import InkcalcError, explain

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(collect.window)
for _command in (
    *(demo.demo, collect.collect, collect.serve, collect.sheet, data.import_, data.export, data.audit, data.withdraw),
    *(augment.augment, train.train, train.evaluate, calc.calc),
):
    app.command(_command.__name__.rstrip("_"))(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Matrices here are small; BLAS threads would only spin beside the real work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading makes many small objects and no cycles; by default, collection would keep scanning them.
    gc.set_threshold(50_000)
    try:
        app()
    except (InkcalcError, OSError) as error:
        sys.exit(f"inkcalc: {explain(error)}")
