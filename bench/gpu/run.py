#!/usr/bin/env python3
"""Runs a bundle's benchmarks and tests on this machine's OpenCL device. BRT_ADAPTER picks one.

Where CUDA can reach a GPU and OpenCL cannot, it times the GPU form through nvcc, and runs no tests.
"""

import argparse
import ctypes
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import suites

BUNDLE = Path(__file__).resolve().parent
BENCH = BUNDLE / "bench"
TIMEOUT_SECONDS = 300
NVIDIA_DRIVER = "libnvidia-opencl.so.1"


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, check=False).returncode == 0


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def announce_nvidia_driver(folder: Path) -> None:
    """Containers often get the driver without the file that tells OpenCL's loader of it."""
    entries = list(Path("/etc/OpenCL/vendors").glob("*.icd"))
    is_known = any("libnvidia-opencl" in entry.read_text() for entry in entries)
    if is_known or "OCL_ICD_VENDORS" in os.environ or not can_load(NVIDIA_DRIVER):
        return
    for entry in entries:
        shutil.copy(entry, folder)
    (folder / "brook-nvidia.icd").write_text(NVIDIA_DRIVER + "\n")
    os.environ["OCL_ICD_VENDORS"] = str(folder)


def has_opencl_gpu() -> bool:
    table = subprocess.run(BUNDLE / "devices", capture_output=True, text=True, check=False).stdout
    return "  GPU  " in table


def has_cuda() -> bool:
    return shutil.which("nvcc") is not None and can_load("libcuda.so.1")


def time_cub(scratch: Path) -> bool:
    if not has_cuda():
        print("SKIPPED CUB, which needs nvcc and an NVIDIA GPU")
        return True
    program = scratch / "cub"
    compiler = ["nvcc", "-O2", "-w", "-arch=native", f"-I{BENCH}"]
    return succeeds(*compiler, BENCH / "cuda/cub.cu", "-o", program) and succeeds(program)


def time_through_nvcc(side: int, scratch: Path) -> bool:
    stand_in = scratch / "stand_in.so"
    compiler = ["nvcc", "-O2", "-shared", "-Xcompiler=-fPIC", f"-I{BENCH}", "-lcuda"]
    if not succeeds(*compiler, BENCH / "cuda/stand_in.cu", "-o", stand_in):
        return False
    settings = {"LD_PRELOAD": "./stand_in.so", "BRT_CACHE": "0", "BRT_ADAPTER": "0"}
    settings["BROOK_CUDA_COMPILE"] = str(BENCH / "cuda/compile.py")
    command = [str(BENCH / "bandwidth"), str(side)]
    return (
        subprocess.run(command, cwd=scratch, env=os.environ | settings, check=False).returncode == 0
    )


def trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def passes(expected: Path, device: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        result = subprocess.run(
            ["timeout", str(TIMEOUT_SECONDS), expected.with_suffix("")],
            cwd=scratch,
            env={**os.environ, "BRT_RUNTIME": device},
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
    wanted = trimmed(expected.read_text())
    if result.returncode == 0 and trimmed(result.stdout) == wanted:
        return True
    unexpected = [line for line in trimmed(result.stdout) if line not in wanted]
    heading = f"FAIL {expected.stem} on {device}: exit status {result.returncode}"
    print(heading, *unexpected[:5], result.stderr[:1000], sep="\n", flush=True)
    return False


def run_tests() -> bool:
    programs = sorted((BUNDLE / "tests").glob("*.expected"))
    results = []
    for device in ("opencl", "cpu"):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            passed = list(pool.map(passes, programs, [device] * len(programs)))
        print(f"{sum(passed)} of {len(passed)} programs pass on {device}", flush=True)
        results += passed
    fuzz = BUNDLE / "fuzz"
    tester: list[str | Path] = [sys.executable, fuzz / "fuzz.py", "run"]
    tester += [(fuzz / "seeds").read_text(), "--programs", fuzz / "programs"]
    results += [
        succeeds(BUNDLE / "runtime_test", "--gtest_brief=1", "--gtest_filter=-Process.*"),
        succeeds(*tester, "--targets", "native,opencl-gpu"),
    ]
    return all(results)


def run_benchmarks(side: int, scratch: Path) -> bool:
    is_measured = all([succeeds(BENCH / "bandwidth", str(side)), time_cub(scratch)])
    wrong = []
    for suite in suites.SUITES:
        best = suites.measure(BENCH / suite, ["cpu", "opencl"], rounds=1)
        peer = suites.OPENCL if suites.OPENCL in best else "cpu"
        suites.show("opencl", best["opencl"], peer, best[peer])
        # The peer's long sums of floats are too rough to check against.
        wrong += suites.wrong_checksums(best["opencl"], best["cpu"])
    print("wrong checksums: " + ", ".join(wrong) if wrong else "all checksums right", flush=True)
    return is_measured and not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["tests", "benchmarks"])
    parser.add_argument(
        "--side", type=int, default=16384, help="of the bandwidth streams, which take 20 * SIDE^2 B"
    )
    arguments = parser.parse_args()
    libraries = [str(BUNDLE / "lib"), os.environ.get("LD_LIBRARY_PATH", "")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, libraries))
    os.environ["BRT_RUNTIME"] = "opencl"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        announce_nvidia_driver(scratch)
        if has_cuda() and not has_opencl_gpu() and arguments.only != "tests":
            print(
                "SKIPPED the workloads and the tests, since no OpenCL driver offers a GPU",
                flush=True,
            )
            return 0 if all([time_through_nvcc(arguments.side, scratch), time_cub(scratch)]) else 1
        is_measured = arguments.only == "tests" or run_benchmarks(arguments.side, scratch)
        is_right = arguments.only == "benchmarks" or run_tests()
    return 0 if is_right and is_measured else 1


if __name__ == "__main__":
    sys.exit(main())
