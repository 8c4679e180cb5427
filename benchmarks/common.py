"""What the benchmarks share. Each runs in a scratch folder of its own."""

import json
import os
import shutil
import subprocess
import sys
import time
import venv
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
COMMAND = shutil.which("inkcalc", path=Path(sys.executable).parent)
_DATA = os.environ.get("INKCALC_DATA") and Path(os.environ["INKCALC_DATA"]).resolve()
_PEERS = Path(os.environ.get("INKCALC_PEERS", HERE / ".venv")).resolve()


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str

    @property
    def json(self):
        return json.loads(self.output)

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def data(name=""):
    if not _DATA:
        sys.exit("Set INKCALC_DATA to the folder of real handwriting; see docs/development.md")
    return _DATA / name


def timed(*command):
    """Runs a command from cold. A small parent starts it, or this process's memory would count as its peak."""
    watcher = "import resource, subprocess, sys, time; t = time.perf_counter(); code = subprocess.call(sys.argv[1:]); "
    watcher += "print(time.perf_counter() - t, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
    done = subprocess.run([sys.executable, "-c", watcher, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    *output, last = done.stdout.splitlines()
    seconds, kilobytes = map(float, last.split())
    return Run(seconds, kilobytes / 1024, "\n".join(output))


def inkcalc(*arguments):
    return timed(COMMAND, *arguments)


def peer(script, *arguments):
    """Runs a script in the peers' environment, which is made on first use."""
    python = _PEERS / "bin/python"
    if not python.exists():
        venv.create(_PEERS, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", HERE / "peers.txt"], check=True)
    return timed(python, HERE / script, *arguments)


def seconds_of(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def say(what, figure):
    print(f"{what:62} {figure}", flush=True)
