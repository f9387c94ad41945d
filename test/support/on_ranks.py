"""Runs a program as one process and on several ranks, and compares what each rank gives with that.

That is its standard output, and the files that it leaves in its folder.
"""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TIMEOUT_SECONDS = 600
# Open MPI on this machine alone, with more ranks than cores, and perhaps in a container.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
IN_OWN_FOLDER = 'r=${OMPI_COMM_WORLD_RANK:-0} && mkdir "$r" && cd "$r" && exec "$@" > stdout'

Files = dict[str, bytes]


def run(command: list[str], ranks: int, settings: dict[str, str], pattern: str) -> list[Files]:
    """Without any ranks it is a plain process."""
    launcher = ["env", "BRT_MPI=1", "mpirun", "-n", str(ranks)] if ranks else []
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), *launcher, "sh", "-c", IN_OWN_FOLDER, "sh", *command],
            cwd=scratch,
            env={**os.environ, **OPEN_MPI, **settings},
            stdin=subprocess.DEVNULL,
            check=True,
        )
        folders = [Path(scratch, str(rank)) for rank in range(max(ranks, 1))]
        return [{path.name: path.read_bytes() for path in each.glob(pattern)} for each in folders]


def differences(alone: Files, given: Files) -> list[str]:
    def lines(files: Files) -> list[str]:
        return files["stdout"].decode(errors="replace").splitlines()

    text = list(difflib.unified_diff(lines(alone), lines(given), "alone", "rank", lineterm="", n=1))
    names = [name for name in sorted({*alone, *given}) if alone.get(name) != given.get(name)]
    return [f"{name} differs" for name in names] + text[:20]


def agrees(command: list[str], counts: list[int], settings: dict[str, str], pattern: str) -> bool:
    """Compares the files whose names match the pattern."""
    [alone] = run(command, 0, settings, pattern)
    if not any(alone.values()):
        print(f"{command[0]} gives nothing to compare")
        return False
    for count in counts:
        for rank, given in enumerate(run(command, count, settings, pattern)):
            if found := differences(alone, given):
                print(f"{command[0]}, rank {rank} of {count}, with {settings}:", *found, sep="\n")
                return False
    return True


def parse_counts(text: str) -> list[int]:
    return [int(count) for count in text.split(",")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ranks", type=parse_counts, help="such as 2,3,5")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    return 0 if agrees(arguments.command, arguments.ranks, {}, "*") else 1


if __name__ == "__main__":
    sys.exit(main())
