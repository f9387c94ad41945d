"""Builds the test programs and the examples, and checks that ranks give one process's output."""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import on_ranks

ROOT = Path(__file__).resolve().parents[2]
# Float atomics make their pictures, whose last bits differ even between threads.
INEXACT_FILES = {"nbody"}


def sources() -> list[Path]:
    programs = [
        expected.with_suffix(".br")
        for folder in ("programs", "compat", "stdlib")
        for expected in sorted(ROOT.glob(f"test/{folder}/*.expected"))
    ]
    return programs + sorted(ROOT.glob("examples/*.br"))


def build(brcc: Path, source: Path, folder: Path) -> list[str]:
    """Returns the command that runs it, with the flags and the arguments of its own test."""
    program = folder / source.stem
    checked = re.search(r"%check-program %s(.*)", source.read_text())
    flags = re.findall(r" (?!--no-oclgrind)(-\S+)", checked[1]) if checked else []
    inputs = [path for path in (source, source.with_suffix(".host.cpp")) if path.exists()]
    subprocess.run([brcc, "build", "-O0", *flags, *inputs, "-o", program], check=True)
    test = ROOT / "test/examples" / f"{source.stem}.test"
    given = re.search(r"=cpu \S+ (\d+) \|", test.read_text()) if test.exists() else None
    return [str(program), *(given.groups() if given else [])]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("brcc", type=Path)
    parser.add_argument("programs", nargs="*", help="their names; the default is all")
    parser.add_argument("--ranks", type=on_ranks.parse_counts, default=[2, 3, 5])
    parser.add_argument("--small", default="0", help="BRT_MPI_SMALL; 0 spreads every stream")
    arguments = parser.parse_intermixed_args()

    known = {source.stem: source for source in sources()}
    failed = []
    for name in arguments.programs or known:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                command = build(arguments.brcc, known[name], Path(scratch))
                settings = {"BRT_MPI_SMALL": arguments.small}
                pattern = "stdout" if name in INEXACT_FILES else "*"
                passes = on_ranks.agrees(command, arguments.ranks, settings, pattern)
            except subprocess.CalledProcessError as failure:
                print(failure)
                passes = False
        print("ok    " if passes else "FAILED", name, flush=True)
        failed += [] if passes else [name]
    if failed:
        print("failed:", *failed)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
