"""The `inkcalc` command. Commands import what they need when they run, so that `--help` is quick."""

import gc
import io
import logging
import os
import sys

import typer

from inkcalc.cli import augment, calc, collect, data, demo, evaluate, train
from inkcalc.cli.common import Notes
from inkcalc.errors import InkcalcError, explain

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(collect.window)
for _command in (
    *(
        demo.demo,
        collect.collect,
        collect.serve,
        collect.sheet,
        data.info,
        data.import_,
        data.export,
        data.audit,
        data.withdraw,
    ),
    *(augment.augment, train.train, evaluate.advise, evaluate.evaluate, calc.calc),
):
    app.command(_command.__name__.rstrip("_"))(_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Into a pipe or a file, Windows would write its ANSI code page, which has no √.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    log = logging.getLogger("inkcalc")
    log.addHandler(Notes())
    log.setLevel(logging.INFO)
    log.propagate = False
    # Matrices here are small; BLAS threads would only spin beside the real work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading makes many small objects and no cycles; by default, collection would keep scanning them.
    gc.set_threshold(50_000)
    try:
        app(windows_expand_args=False)  # it would take --text "2*3" for a pattern of files
    except (InkcalcError, OSError) as error:
        sys.exit(f"inkcalc: {explain(error)}")
    finally:
        gc.freeze()  # or Python would scan every object once more on its way out
