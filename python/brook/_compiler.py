"""Runs brcc, and loads what it writes.

brcc is a process of its own. Its LLVM would crash PoCL, and clash with Numba's.
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import os
import subprocess
import tempfile
import weakref
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _cache, _native
from ._elements import Element, Json

_LIBRARY = Path(os.fsdecode(_native.library_path())).resolve()
BRCC = _LIBRARY.parent.parent / "bin" / "brcc"
# What brcc and the compilers behind it take from the environment.
_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "CXX")


class CompileError(_native.Error):
    """brcc refused the source. The text has its messages."""


class CompileWarning(UserWarning):
    """brcc had warnings or remarks for source that it accepted."""


@dataclass(frozen=True)
class Source:
    """All that brcc is given. It holds the text, so a later edit changes no template's instance."""

    path: str
    text: bytes
    flags: tuple[str, ...]
    folder: str
    """What relative paths in the flags start from, and those in messages."""
    uses_cache: bool


class Unit:
    """The loaded result of one run of brcc. It is unloaded with the last of its kernels."""

    def __init__(self, source: Source, image: bytes, messages: str) -> None:
        self.source, self.image, self.messages = source, image, messages
        self.native = _open(image)
        self.description: Json = json.loads(self.native.description())
        self.structs_found: dict[Element, Element] = {}
        """For the elements of an array, the struct of this unit that has their layout."""

    def variant(self, *flags: str, appendix: str = "") -> Unit:
        """The same source, compiled with more flags and text."""
        text = self.source.text + appendix.encode()
        unit = build(replace(self.source, text=text, flags=self.source.flags + flags))
        now = unit.description["dependencies"]["headers"]
        for header, digest in self.description["dependencies"]["headers"].items():
            if now.get(header) != digest:
                raise CompileError(
                    f"{header} has changed since its kernels were loaded; load again"
                )
        return unit

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, (self.source, self.image, self.messages)


_loaded: weakref.WeakValueDictionary[tuple[Source, bytes], Unit] = weakref.WeakValueDictionary()


def _load(source: Source, image: bytes, messages: str) -> Unit:
    unit = _loaded.get((source, image))
    return unit or _loaded.setdefault((source, image), Unit(source, image, messages))


def _memory_file() -> int:
    # A Python that was built for an old C library, as conda's is, has no os.memfd_create.
    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"brook", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _open(image: bytes) -> _native.Module:
    # From memory, since a folder may forbid running code, and a file may change under its mapping.
    # The link gives it a name that no earlier module has: dlopen would return that one.
    with open(_memory_file(), "wb") as memory, tempfile.TemporaryDirectory() as folder:
        memory.write(image)
        memory.flush()
        link = Path(folder, hashlib.sha256(image).hexdigest() + ".so")
        link.symlink_to(f"/proc/self/fd/{memory.fileno()}")
        return _native.Module(bytes(link))


def _stamp(path: str | Path) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _digest(path: str) -> str | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:
        return None


def _key(source: Source) -> str:
    settings = [os.environ.get(name) for name in _VARIABLES]
    return hashlib.sha256(
        ascii((source, settings, _stamp(BRCC), _stamp(_LIBRARY))).encode()
    ).hexdigest()


def _reuse(source: Source, entry: bytes) -> Unit | None:
    head, _, image = entry.partition(b"\n")
    digests, stamps, messages = json.loads(head)
    if any(_digest(path) != digest for path, digest in digests.items()):
        return None
    if any(_stamp(path) != stamp for path, stamp in stamps.items()):
        return None
    return _load(source, image, messages)


def _keep(key: str, unit: Unit) -> None:
    dependencies = unit.description["dependencies"]
    if not dependencies["volatile"]:
        stamps = {path: _stamp(path) for path in dependencies["others"]}
        head = json.dumps([dependencies["headers"], stamps, unit.messages])
        _cache.store(key, head.encode() + b"\n" + unit.image)


def _run_brcc(source: Source) -> Unit:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "module.so")
        run = subprocess.run(
            [str(BRCC), "module", "--stdin", *source.flags, "-o", str(output), source.path],
            input=source.text,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # The folder may have been a temporary one, which is gone when a template is first used.
            cwd=source.folder if os.path.isdir(source.folder) else None,
            check=False,
        )
        messages = run.stdout.decode(errors="replace").rstrip()
        prefix = source.folder + os.sep
        messages = "\n".join(line.removeprefix(prefix) for line in messages.splitlines())
        if run.returncode != 0 or not output.exists():
            raise CompileError(messages or f"brcc ended with the status {run.returncode}")
        return _load(source, output.read_bytes(), messages)


def build(source: Source) -> Unit:
    if not source.uses_cache:
        return _run_brcc(source)
    key = _key(source)
    entry = _cache.find(key)
    unit = _reuse(source, entry) if entry else None
    if unit is None:
        unit = _run_brcc(source)
        _keep(key, unit)
    return unit
