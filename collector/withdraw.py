"""Deleting everything that one writer gave."""

from contextlib import suppress
from pathlib import Path

from inkcalc.data import manifest, store
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError


def withdraw(writer: str, data: Path | str) -> int:
    """Delete the writer's samples under `data`, rejected ones and variants too, and return their number."""
    data, removed = Path(data), 0
    if not writer or not data.is_dir():
        raise InkcalcError(f"{data} is not a folder" if writer else "name the writer to withdraw")
    listed: set[Path] = set()
    for path in data.rglob(manifest.FILE):
        if content := manifest.read(path.read_bytes()):
            header, rows = content
            owners = {Path(row["file"]).name: row.get("writer") for row in rows}
            files = [file for file in path.parent.rglob("*.png") if file.name in owners]
            listed.update(files)
            if writer in owners.values():
                # The manifest changes last, so that a run which is cut short can be run again.
                (path.parent / manifest.CONTACT_SHEET).unlink(missing_ok=True)
                for file in files:
                    if owners[file.name] == writer:
                        file.unlink()
                        removed += 1
                kept = [manifest.line(**row) for row in rows if row.get("writer") != writer]
                write_whole(path, "".join([manifest.header(**header), *kept]).encode())
    for file in set(data.rglob("*.png")) - listed:
        with suppress(InkcalcError, FileNotFoundError):
            record = store.record_in(file.read_bytes())
            if record and record.writer == writer:
                file.unlink()
                removed += 1
    return removed
