"""Compiling, the cache, and loading a file again."""

import gc
import subprocess
from pathlib import Path
from typing import Any

import brook
import numpy as np
import pytest

FILL = "kernel void fill(out int r<>) { r = %s; }\n"


def filled(module: brook.Module) -> int:
    r = np.zeros(1, np.int32)
    module.fill(r)
    return int(r[0])


@pytest.fixture
def runs(monkeypatch: pytest.MonkeyPatch) -> list[Any]:
    """The commands that have been started."""
    commands, run = [], subprocess.run

    def noting(command: Any, **options: Any) -> Any:
        commands.append(command)
        return run(command, **options)

    monkeypatch.setattr(subprocess, "run", noting)
    return commands


def test_every_edit_is_seen(scratch: Path, runs: list[Any]) -> None:
    Path("far").mkdir()
    Path("far/value.h").write_text("#define VALUE 1")
    Path("k.br").write_text('#include "value.h"\n' + FILL % "VALUE")

    def load() -> brook.Module:
        return brook.load("k.br", include_dirs=["far"])

    first = load()
    assert (filled(first), filled(load()), len(runs)) == (1, 1, 1)
    Path("far/value.h").write_text("#define VALUE 2")
    assert filled(load()) == 2
    Path("value.h").write_text("#define VALUE 3")
    assert filled(load()) == 3
    Path("k.br").write_text(FILL % 4)
    assert (filled(load()), filled(first)) == (4, 1)


def test_a_bad_cache_is_a_miss(scratch: Path, runs: list[Any]) -> None:
    first = brook.compile(FILL % 5)
    (entry,) = Path("cache/brook/python").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert (filled(brook.compile(FILL % 5)), filled(first), len(runs)) == (5, 5, 2)
    Path("cache").rename("gone")
    Path("cache").write_text("not a folder")
    assert filled(brook.compile(FILL % 5)) == 5


def test_no_compiler_is_needed(scratch: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    path = Path('-a "b" ??= $(é).br')
    path.write_text(FILL % "N + M" + "int main() { return only_the_host_needs_this(); }")
    # PoCL needs a linker of its own to run the kernel.
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "/nonexistent")
        bare.setenv("CXX", "/nonexistent")
        module = brook.load(path, defines={"N": 6, "M": None}, cache=False)
    assert filled(module) == 7
    assert list(scratch.iterdir()) == [scratch / path]


def test_a_template_keeps_the_text_that_was_loaded(scratch: Path) -> None:
    Path("value.h").write_text("#define VALUE 1")
    Path("k.br").write_text('#include "value.h"\ntemplate <int N> ' + FILL % "N + VALUE")
    module = brook.load("k.br")
    Path("k.br").unlink()
    r = np.zeros(1, np.int32)
    module.fill[-3](r)
    assert r == -2
    Path("value.h").write_text("#define VALUE 2")
    with pytest.raises(brook.CompileError, match="value.h has changed"):
        module.fill[4]


def test_messages(scratch: Path) -> None:
    with pytest.raises(brook.CompileError, match=r"^<string>:1:37: error.*\n.*r = nothing"):
        brook.compile(FILL % "nothing")
    with pytest.raises(brook.CompileError, match="needs N"):
        brook.compile("#ifndef N\n#error needs N\n#endif\n")
    with pytest.raises(brook.CompileError, match="absent.h"):
        brook.compile('#include "absent.h"\n')
    with pytest.raises(brook.CompileError, match="unknown flag"):
        brook.compile("", flags=["--quick"])
    with pytest.raises(FileNotFoundError):
        brook.load("absent.br")
    for _ in "compiled", "cached":
        with pytest.warns(brook.CompileWarning, match="warning"):
            brook.compile("kernel void k(out int r<>) { r == 1; }")
    assert list(brook.compile("#if 0\n#error no\n#endif\n")) == []


def test_checked_mode() -> None:
    text = "kernel void k(int g[], out int r<>) { r = g[instance().x] + 1; }"
    r = np.zeros(6, np.int32)
    with pytest.raises(brook.Error, match="outside gather 'g'"):
        brook.compile(text, flags=["--check-bounds"]).k(np.zeros(2, np.int32), r[::2])
    assert r.tolist() == [1, 0] * 3


def test_streams_and_kernels_outlive_their_module() -> None:
    s = brook.Stream.zeros(1 << 17, np.int32)
    fill = brook.compile(FILL % 8).fill
    gc.collect()
    fill(s)
    loaded = Path("/proc/self/maps").read_text().count("memfd:brook")
    del fill
    gc.collect()
    assert Path("/proc/self/maps").read_text().count("memfd:brook") < loaded
    assert (np.asarray(s) == 8).all()
