#!/usr/bin/env python3
"""Times a 5-point stencil on two ranks, beside a version written for MPI and beside one process.

It also gives the bytes that a rank sends in a step, and its peak memory on four ranks, and
what the runtime itself costs in a job of up to 1,000.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MEMORY_SIDE = "8192"
# kRounds * kSteps in stencil.h.
STEPS = 120

# For each rank: the milliseconds of a step, a checksum, and Brook's bytes sent and KiB in use.
Rows = list[list[float]]


def run(command: list[str | Path], **settings: str) -> Rows:
    environment = {**os.environ, "BRT_RUNTIME": "cpu", **settings}
    output = subprocess.check_output(["timeout", "600", *command], env=environment, text=True)
    return [[float(number) for number in line.split()] for line in output.splitlines()]


def compare_times(brook: Path, peer: Path, rounds: int) -> bool:
    two: list[str | Path] = ["mpirun", "-n", "2"]
    best: dict[str, float] = {}
    checksums = set()
    for _ in range(rounds):
        for name, rows in {
            "two ranks of one thread": run([*two, brook], BRT_MPI="1", BRT_THREADS="1"),
            "by hand, two ranks": run([*two, peer]),
            "two threads, no fusion": run([brook], BRT_THREADS="2", BRT_FUSION="0"),
        }.items():
            best[name] = min(best.get(name, float("inf")), max(row[0] for row in rows))
            checksums.add(sum(row[1] for row in rows))
    ours = next(iter(best.values()))
    print("| version | ms a step | two ranks over it |\n|---|--:|--:|")
    for name, time in best.items():
        print(f"| {name} | {time:.3f} | {ours / time:.2f} |")
    return len(checksums) == 1


def compare_sizes(brook: Path) -> None:
    four: list[str | Path] = ["mpirun", "-n", "4", "--oversubscribe", brook]
    sent = sorted(int(row[2]) for row in run(four, BRT_MPI="1"))
    print(f"bytes that each of four ranks sends in a step: {sent}")
    alone = run([brook, MEMORY_SIDE, MEMORY_SIDE], BRT_FUSION="0")[0][3]
    most = max(row[3] for row in run([*four, MEMORY_SIDE, MEMORY_SIDE], BRT_MPI="1"))
    print(f"peak memory at a side of {MEMORY_SIDE}: {most / 1024:.0f} MiB on each of four ranks,")
    print(f"{most / alone:.2f} of one process's {alone / 1024:.0f} MiB")


def pretend(brook: Path, libraries: Path) -> None:
    """With four short rows for each rank, nearly all of a step is the runtime's own work."""
    folder = brook.parent
    for library in libraries.glob("libbrook.so*"):
        shutil.copy(library, folder, follow_symlinks=False)
    runtime = HERE.parents[1] / "runtime"
    flags = ["-std=c++20", "-shared", "-fPIC", f"-I{runtime}", f"-I{runtime}/include"]
    source = HERE / "peer_pretended.cpp"
    subprocess.run(["g++", *flags, source, "-o", folder / "libbrook-mpi.so"], check=True)
    print("| pretended ranks | µs a step | messages | comparisons |\n|--:|--:|--:|--:|")
    for ranks in (10, 100, 1000):
        settings = {"BRT_MPI": "1", "BRT_MPI_SMALL": "0", "PRETENDED_RANKS": str(ranks)}
        command: list[str | Path] = [brook, str(4 * ranks), "64"]
        [time, *_], counts = run(command, LD_LIBRARY_PATH=str(folder), **settings)
        print(f"| {ranks} | {1000 * time:.0f} |", *(f"{each / STEPS:.0f} |" for each in counts))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brcc", type=Path, default=HERE.parents[1] / "build/bin/brcc")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        brook, peer = Path(scratch, "brook"), Path(scratch, "peer")
        subprocess.run([arguments.brcc, "build", HERE / "stencil.br", "-o", brook], check=True)
        flags = ["-std=c++17", "-O3", "-march=native", "-ffp-contract=off"]
        subprocess.run(["mpicxx", *flags, HERE / "peer_mpi.cpp", "-o", peer], check=True)
        if not compare_times(brook, peer, arguments.rounds):
            print("the results differ", file=sys.stderr)
            return 1
        compare_sizes(brook)
        pretend(brook, arguments.brcc.resolve().parents[1] / "lib")
    return 0


if __name__ == "__main__":
    sys.exit(main())
