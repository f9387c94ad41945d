#!/usr/bin/env python3
"""Times the benchmarks and the examples beside themselves with BRT_FUSION=0.

A ratio is the time with fusion over the time without: the median of pairs of runs that follow each
other, since a machine's speed drifts. Each chain has a process of its own. An example is timed from
start to exit, once the driver's cache is warm.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import suites
from suites import Results

EXAMPLES = suites.HERE.parent / "examples"


def measure(command: list[str], device: str, fusion: str, is_example: bool) -> Results:
    program = Path(command[0])
    environment = {**os.environ, "BRT_RUNTIME": device, "BRT_FUSION": fusion}
    start = time.perf_counter()
    progress = subprocess.DEVNULL if is_example else None
    output = subprocess.check_output(
        command, env=environment, cwd=program.parent, stderr=progress, text=True
    )
    if is_example:
        return {program.name: ((time.perf_counter() - start) * 1e3, 0)}
    return suites.parse(output)


def compare(command: list[str], device: str, rounds: int, is_example: bool) -> list[str]:
    """Prints a row for each workload of a program, and gives those whose checksums changed."""
    runs: dict[str, list[Results]] = {"1": [], "0": []}
    for turn in range(rounds):
        for fusion in sorted(runs, reverse=turn % 2 == 1):
            runs[fusion].append(measure(command, device, fusion, is_example))
    changed = []
    for workload, (_, right) in runs["0"][0].items():
        fused, plain = ([run[workload][0] for run in runs[fusion]] for fusion in "10")
        ratio = median(a / b for a, b in zip(fused, plain))
        times = f"{median(fused):.3f} | {median(plain):.3f}"
        print(f"| {workload} | {device} | {times} | {ratio:.2f} |", flush=True)
        if not abs(runs["1"][0][workload][1] - right) <= suites.TOLERANCE * abs(right):
            changed.append(f"{workload} on {device}")
    return changed


def main() -> int:
    examples = sorted(source.stem for source in EXAMPLES.glob("*.br"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=["chains", *suites.SUITES, *examples])
    parser.add_argument("--brcc", type=Path, default=suites.HERE.parent / "build/bin/brcc")
    parser.add_argument("--devices", default="cpu,opencl")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    changed = []
    print("| workload | device | fused | `BRT_FUSION=0` | ratio |\n|---|---|--:|--:|--:|")
    for name in arguments.programs:
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch, name if name in examples else "brook")
            if name in examples:
                sources = [EXAMPLES / f"{name}.br", *EXAMPLES.glob(f"{name}.host.cpp")]
                suites.run(arguments.brcc, "build", "-std=c++20", *sources, "-o", program)
            else:
                suites.build_brook(name, arguments.brcc, program.parent)
            commands = [[str(program)]]
            if name == "chains":
                chains = subprocess.check_output([program, "--list"], text=True).split()
                commands = [[str(program), chain] for chain in chains]
            for device, command in itertools.product(arguments.devices.split(","), commands):
                changed += compare(command, device, arguments.rounds, name in examples)
    print("changed checksums: " + ", ".join(changed) if changed else "all checksums agree")
    return 1 if changed else 0


if __name__ == "__main__":
    raise SystemExit(main())
