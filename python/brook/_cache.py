"""Keeps compiled modules on the disk, so that loading one again does not even start brcc.

An entry has a checksum and is published by a rename, so processes need no lock. A damaged entry,
or any failure of the disk, is a miss.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import tempfile
import time
from pathlib import Path

_MOST_BYTES = 256 << 20
_MOST_ENTRIES = 4096
_LIFETIME_SECONDS = 30 * 24 * 3600


def _folder() -> Path | None:
    for variable, below in (("XDG_CACHE_HOME", "."), ("HOME", ".cache")):
        base = Path(os.environ.get(variable, ""))
        if base.is_absolute():
            return base / below / "brook" / "python"
    return None


def _checksum(key: str, contents: bytes) -> bytes:
    """It covers the key, so a misplaced entry fails too."""
    return hashlib.sha256(key.encode() + contents).hexdigest().encode()


def find(key: str) -> bytes | None:
    folder = _folder()
    try:
        entry = (folder / key).read_bytes() if folder else b""
    except OSError:
        return None
    checksum, _, contents = entry.partition(b"\n")
    if not folder or checksum != _checksum(key, contents):
        return None
    with contextlib.suppress(OSError):
        os.utime(folder / key)
    return contents


def store(key: str, contents: bytes) -> None:
    folder = _folder()
    if not folder:
        return
    with contextlib.suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # A draft that a killed process leaves behind is pruned like an entry.
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(_checksum(key, contents) + b"\n" + contents)
        os.replace(draft.name, folder / key)
        _prune(folder)


def _prune(folder: Path) -> None:
    entries = [(path.stat(), path) for path in folder.iterdir()]
    entries.sort(key=lambda entry: entry[0].st_mtime, reverse=True)
    total = 0
    for newer, (status, path) in enumerate(entries):
        total += status.st_size
        is_old = time.time() - status.st_mtime > _LIFETIME_SECONDS
        if is_old or total > _MOST_BYTES or newer >= _MOST_ENTRIES:
            path.unlink(missing_ok=True)
