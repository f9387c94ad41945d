#!/usr/bin/env python3
"""Builds the tests and benchmarks into one archive, for a GPU machine that has no LLVM.

There, unpack it and start `brook-bundle/run`. That needs Python 3.10, an OpenCL driver or nvcc, and
a C and C++ library as new as this machine's. Building needs the tests' packages and Boost's headers.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import suites
from suites import HERE, run

TESTS = HERE.parent / "test"
# Every machine has its own.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|stdc\+\+|gcc_s)\.so")


def flags_of(source: Path) -> list[str] | None:
    """What lit gives brcc, for a program that it runs on every device."""
    line = re.search(r"RUN: %check-program %s(.*)", source.read_text(errors="replace"))
    if not line:
        return None
    return [word for word in shlex.split(line[1]) if word[0] != "%" and word != "--no-oclgrind"]


def build_test(source: Path, brcc: Path, folder: Path) -> None:
    flags = flags_of(source)
    if flags is None:
        return
    hosts = [path for path in [source.with_suffix(".host.cpp")] if path.exists()]
    program = folder / f"{source.parent.name}-{source.stem}"
    run(brcc, "build", "-O0", source, *hosts, *flags, "-o", program)
    shutil.copy(source.with_suffix(".expected"), program.with_suffix(".expected"))


def build_benchmarks(brcc: Path, folder: Path) -> None:
    for suite in suites.SUITES:
        (folder / suite).mkdir()
        suites.build_brook(suite, brcc, folder / suite)
        suites.build_opencl(suite, folder / suite)
    bandwidth = HERE / "gpu/bandwidth.br"
    run(brcc, "build", bandwidth, f"-I{HERE}", "-lOpenCL", "-o", folder / "bandwidth")
    shutil.copy(HERE / "timing.h", folder)
    shutil.copytree(HERE / "gpu/cuda", folder / "cuda")
    shutil.copytree("/usr/include/CL", folder / "CL")


def copy_libraries(program: Path, folder: Path) -> None:
    for path in re.findall(r"=> (.+) \(0x", subprocess.check_output(["ldd", program], text=True)):
        if not SYSTEM_LIBRARIES.match(Path(path).name):
            shutil.copy(path, folder)


def assemble(build: Path, random_kernels: int, bundle: Path) -> None:
    brcc = build / "bin/brcc"
    for name in ("lib", "tests", "bench", "support"):
        (bundle / name).mkdir(parents=True)
    shutil.copy(HERE / "gpu/run.py", bundle / "run")
    shutil.copy(HERE / "suites.py", bundle)
    shutil.copy(build / "libexec/brook/brook-devices", bundle / "devices")
    shutil.copy(build / "test/runtime/runtime_test", bundle)
    shutil.copytree(TESTS / "fuzz", bundle / "fuzz", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(TESTS / "support/levels.py", bundle / "support")
    (bundle / "fuzz/seeds").write_text(seeds := f"0:{random_kernels}")
    tester: list[str | Path] = [sys.executable, TESTS / "fuzz/fuzz.py", "run", seeds]
    tester += ["--brcc", brcc, "--targets", "cpu", "--programs", bundle / "fuzz/programs"]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(run, *tester), pool.submit(build_benchmarks, brcc, bundle / "bench")]
        jobs += [pool.submit(build_test, x, brcc, bundle / "tests") for x in TESTS.glob("*/*.br")]
        for job in jobs:
            job.result()
    copy_libraries(bundle / "bench/bandwidth", bundle / "lib")
    copy_libraries(Path(shutil.copy(build / "lib/libbrook-tbb.so", bundle / "lib")), bundle / "lib")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", help="with its tests")
    parser.add_argument("--random-kernels", type=int, default=200, metavar="N")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        assemble(build, arguments.random_kernels, Path(scratch, "brook-bundle"))
        print(shutil.make_archive(str(build / "brook-bundle"), "gztar", scratch))


if __name__ == "__main__":
    main()
