"""The rule for outputs, and disks and systems that behave otherwise, by simulation."""

import errno
import os
import stat
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import contents
from sets import write

from inkcalc.data import manifest, shards, store
from inkcalc.disk import files
from inkcalc.disk.outputs import require_replaceable
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.loading import load

PIXELS = np.eye(28, dtype=np.uint8)


@pytest.mark.parametrize(
    "content",
    ["notes on inkcalc", "<!doctype html><title>Audit: mine</title>", store.encode(PIXELS, store.Record([], "w", ""))],
    ids=range(3),
)
def test_only_our_own_output_is_replaced(content):
    write("theirs", content)
    write("ours", pictures.png(PIXELS))
    require_replaceable(Path("ours"), Path("theirs"))
    with pytest.raises(InkcalcError, match="not inkcalc's own"):
        require_replaceable(Path("theirs"))
    with pytest.raises(InkcalcError, match="is an input"):
        require_replaceable(Path("ours"), Path("ours").resolve())


def test_an_empty_folder_is_filled_and_not_replaced(tmp_path, monkeypatch):
    """Nothing is made beside it either, as its parent may be another disk."""
    (out := tmp_path / "mounted").mkdir(0o700)
    (out / "lost+found").mkdir()
    monkeypatch.chdir(out)
    before = out.stat()
    with files.staged(Path()) as stage:
        write(stage / "add/1.png", "x")
        assert list(tmp_path.iterdir()) == [out]
    assert (out.stat().st_ino, out.stat().st_mode) == (before.st_ino, before.st_mode)
    assert sorted(path.name for path in Path().iterdir()) == ["add", "lost+found"]


def test_a_folder_that_was_half_filled_does_not_load(data):
    (data / files.MOVING).mkdir()
    with pytest.raises(InkcalcError, match="unfinished"):
        load(data)


def test_a_disk_that_cannot_sync_a_folder(monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    files.write_whole(Path("new/file"), b"x")
    assert Path("new/file").read_bytes() == b"x"


def test_windows_syncs_every_file_and_waits_for_a_virus_scanner(monkeypatch):
    synced, refusals, replace = set(), [5, 32], os.replace

    def held(source, target):
        assert len(synced) == 2
        if refusals:
            error = PermissionError(errno.EACCES, "Access is denied")
            error.winerror = refusals.pop()
            raise error
        return replace(source, target)

    with files.staged(Path("out")) as stage:
        write(stage / "a/1.png", "x")
        write(stage / "b/1.png", "y")
        monkeypatch.setattr(sys, "platform", "win32")
        monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
        monkeypatch.setattr(os, "replace", held)
    assert synced == {path.stat().st_ino for path in Path("out").glob("*/*.png")}


def test_shards_that_run_at_once():
    header = manifest.header()
    with shards.staged_part(Path("out"), 1, 2, header) as one, shards.staged_part(Path("out"), 2, 2, header) as other:
        for number, stage in enumerate((one, other)):
            write(stage / manifest.FILE, header)
            write(stage / f"add/{number}.png", "x")
    assert sorted(contents(Path())) == ["out/add/0.png", "out/add/1.png", "out/manifest.jsonl"]
