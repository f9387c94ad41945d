#!/usr/bin/env python3
"""Times the benchmarks and the examples beside themselves with BRT_FUSION=0.

A ratio is the time with fusion over the time without. An example is timed from start to exit, once
the driver's cache is warm.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import suites
from suites import Results

EXAMPLES = suites.HERE.parent / "examples"


def measure(program: Path, device: str, fusion: str, is_example: bool) -> Results:
    environment = {**os.environ, "BRT_RUNTIME": device, "BRT_FUSION": fusion}
    start = time.perf_counter()
    output = subprocess.check_output(program, env=environment, cwd=program.parent, text=True)
    if is_example:
        return {program.name: ((time.perf_counter() - start) * 1e3, 0)}
    return suites.parse(output)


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
            for device in arguments.devices.split(","):
                best: dict[str, Results] = {"1": {}, "0": {}}
                for fusion in list(best) * arguments.rounds:
                    suites.keep_best(
                        best[fusion], measure(program, device, fusion, name in examples)
                    )
                for workload, (fused, checksum) in best["1"].items():
                    plain, right = best["0"][workload]
                    ratio = fused / plain
                    print(f"| {workload} | {device} | {fused:.3f} | {plain:.3f} | {ratio:.2f} |")
                    if not abs(checksum - right) <= suites.TOLERANCE * abs(right):
                        changed.append(f"{workload} on {device}")
    print("changed checksums: " + ", ".join(changed) if changed else "all checksums agree")
    return 1 if changed else 0


if __name__ == "__main__":
    raise SystemExit(main())
