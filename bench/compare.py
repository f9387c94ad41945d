#!/usr/bin/env python3
"""Times Brook beside ISPC and hand-written OpenCL, checks its results, and prints Markdown tables.

Needs `ispc` on PATH or in $ISPC (conda-forge has it), and Boost's headers for the OpenCL peer.
Each figure is the best of all rounds, in milliseconds. A ratio is Brook's time over the peer's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
TOLERANCE = 1e-4
ISPC, OPENCL = "ISPC", "plain OpenCL"
PEERS = {"cpu": ISPC, "opencl": OPENCL}

Results = dict[str, tuple[float, float]]  # workload -> (milliseconds, checksum)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def build(suite: Path, brcc: Path, devices: list[str], scratch: Path) -> list[tuple[str, Path]]:
    """Gives each program with its label. ISPC gets two widths, and keeps the better time."""
    run(brcc, "build", suite / "workloads.br", f"-I{HERE}", "-o", scratch / "brook")
    programs = [(device, scratch / "brook") for device in devices]
    cxx = ["g++", "-O2", "-w", f"-I{HERE}", f"-I{scratch}"]
    family = "avx512skx" if "avx512vl" in Path("/proc/cpuinfo").read_text() else "avx2"
    for width in (8, 16):
        ispc = [os.environ.get("ISPC", "ispc"), "-O3", "--pic", "--woff"]
        kernels, program = scratch / "peer.o", scratch / f"ispc{width}"
        target = f"--target={family}-i32x{width}"
        run(*ispc, target, suite / "peer.ispc", "-o", kernels, "-h", scratch / "peer.h")
        run(*cxx, "-fopenmp", suite / "peer_ispc.cpp", kernels, "-o", program)
        programs.append((ISPC, program))
    if "opencl" in devices and (suite / "peer_opencl.cpp").exists():
        run(*cxx, suite / "peer_opencl.cpp", "-lOpenCL", "-o", scratch / "opencl")
        programs.append((OPENCL, scratch / "opencl"))
    return programs


def measure(programs: list[tuple[str, Path]], rounds: int) -> dict[str, Results]:
    best: dict[str, Results] = {label: {} for label, _ in programs}
    for label, program in programs * rounds:
        output = subprocess.check_output(
            program, env={**os.environ, "BRT_RUNTIME": label}, text=True
        )
        for name, milliseconds, checksum in map(str.split, output.splitlines()):
            result = (float(milliseconds), float(checksum))
            best[label][name] = min(best[label].get(name, result), result)
    return best


def show(device: str, brook: Results, peer: Results) -> None:
    ratios = {name: brook[name][0] / peer[name][0] for name in peer}
    print(f"| workload | Brook `{device}` | {PEERS[device]} | ratio |\n|---|--:|--:|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {brook[name][0]:.2f} | {peer[name][0]:.2f} | {ratio:.2f} |")
    mean = geometric_mean(ratio for name, ratio in ratios.items() if name != "small_calls")
    print(f"| geometric mean of the large ones | | | {mean:.2f} |\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=["kernels", "applications"])
    parser.add_argument("--brcc", type=Path, default=HERE.parent / "build/bin/brcc")
    parser.add_argument("--devices", default="cpu,opencl")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    devices = arguments.devices.split(",")

    wrong = []
    for suite in arguments.suites:
        with tempfile.TemporaryDirectory() as scratch:
            programs = build(HERE / suite, arguments.brcc, devices, Path(scratch))
            best = measure(programs, arguments.rounds)
        for device in devices:
            if PEERS[device] in best:
                show(device, best[device], best[PEERS[device]])
            for name, (_, right) in best[ISPC].items():
                if not abs(best[device][name][1] - right) <= TOLERANCE * abs(right):
                    wrong.append(f"{name} on {device}")
    print("wrong checksums: " + ", ".join(wrong) if wrong else "all checksums right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
