"""Runs ruff, mypy and import-linter on the checkout: uv run python tools/check.py

Static tools cannot follow the mapping of folders to packages in pyproject.toml, so they are shown a tree of links
that looks like the installed package.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LINKS = ROOT / ".links"
CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["lint-imports", "--no-cache"], ["mypy", "-p", "inkcalc"])


def link_packages():
    link = os.link if os.name == "nt" else os.symlink  # on Windows, only hard links need no privilege
    shutil.rmtree(LINKS, ignore_errors=True)
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-dir"]
    for package, folder in folders.items():
        place = LINKS.joinpath(*package.split("."))
        shutil.copytree(ROOT / folder, place, copy_function=link, ignore=shutil.ignore_patterns("__pycache__"))


def passes(tool, *arguments):
    program = shutil.which(tool, path=Path(sys.executable).parent)
    return subprocess.call([program, *arguments], cwd=ROOT, env=os.environ | {"PYTHONPATH": str(LINKS)}) == 0


if __name__ == "__main__":
    link_packages()
    failed = [" ".join(check) for check in CHECKS if not passes(*check)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
