"""Builds a batch of kernels into one program, runs it on each target, and compares the results."""

import math
import os
import platform
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from datatypes import Number, unpack
from expressions import Frame
from kernels import Kernel, program
from reference import expected_results

TARGETS = {
    "cpu": {"BRT_RUNTIME": "cpu"},
    "sse": {"BRT_RUNTIME": "cpu", "BRT_ISA": "sse"},
    "avx2": {"BRT_RUNTIME": "cpu", "BRT_ISA": "avx2"},
    "avx512": {"BRT_RUNTIME": "cpu", "BRT_ISA": "avx512"},
    "opencl-lanes": {"BRT_RUNTIME": "opencl", "BRT_OPENCL_FORM": "lanes"},
    "opencl-gpu": {"BRT_RUNTIME": "opencl", "BRT_OPENCL_FORM": "gpu"},
}
OPENCL_TARGETS = ["opencl-lanes", "opencl-gpu"]
# Stands for the target in the report of a kernel that does not compile.
COMPILER = "brcc"
TIMEOUT_SECONDS = 1200


def cpu_targets() -> list[str]:
    """BRT_ISA only sets a limit, so a level that the machine lacks would test another one twice."""
    if platform.machine() != "x86_64":
        return ["cpu"]
    flags = Path("/proc/cpuinfo").read_text().split()
    needs = {"sse": "sse4_2", "avx2": "avx2", "avx512": "avx512vl"}
    return [level for level, flag in needs.items() if flag in flags]


@dataclass
class Failure:
    kernel: Kernel
    target: str
    message: str


def are_identical(x: Number, y: Number) -> bool:
    if math.isnan(x) or math.isnan(y):
        return math.isnan(x) and math.isnan(y)
    return x == y and math.copysign(1, x) == math.copysign(1, y)


def difference(kernel: Kernel, expected: Frame, line: str) -> str | None:
    streams = [each for each in kernel.used_parameters() if each.is_written]
    for stream, text in zip(streams, line.split(",")[:-1], strict=True):
        found = [number for value in unpack(stream.type, bytes.fromhex(text)) for number in value]
        wanted, size = expected[stream.name], len(stream.type.leaves)
        if len(found) != len(wanted):
            return f"{stream.name} has {len(found) // size} elements, not {len(wanted) // size}"
        for i, (x, y) in enumerate(zip(found, wanted, strict=True)):
            if not are_identical(x, y):
                return f"scalar {i % size} of {stream.name}[{i // size}] is {x!r}, not {y!r}"
    return None


def execute(command: list[str], settings: dict[str, str]) -> tuple[list[str], str | None]:
    """The whole lines that a command printed, and how it failed if it did."""
    try:
        result = subprocess.run(
            command,
            env={**os.environ, **settings},
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as timeout:
        return (timeout.stdout or b"").decode().split("\n")[:-1], "timed out"
    errors = result.stderr.decode(errors="replace").splitlines()
    cause = "\n".join(([line for line in errors if "error" in line] or errors)[:5])
    fault = f"exit status {result.returncode}: {cause}" if result.returncode else None
    return result.stdout.decode().split("\n")[:-1], fault


def run_on(
    target: str, executable: Path, kernels: Sequence[Kernel], expected: Sequence[Frame]
) -> Iterator[Failure]:
    # No generated kernel is seen twice, so the drivers' caches go away with the program.
    caches = dict.fromkeys(("POCL_CACHE_DIR", "BRT_CACHE_DIR"), str(executable.parent))
    done = 0
    while done < len(kernels):
        lines, fault = execute([str(executable), str(done)], {**TARGETS[target], **caches})
        for line in lines:
            if message := difference(kernels[done], expected[done], line):
                yield Failure(kernels[done], target, message)
            done += 1
        if fault or not lines:
            yield Failure(kernels[min(done, len(kernels) - 1)], target, fault or "printed nothing")
            done += 1


def find_failures(brcc: str, kernels: Sequence[Kernel], targets: Sequence[str]) -> list[Failure]:
    with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
        source, executable = Path(scratch, "batch.br"), Path(scratch, "batch")
        source.write_text(program(kernels))
        # The SSE level cannot fuse, so only unfused arithmetic has the same bits everywhere.
        flags = ["--no-fma", "-O0", "-I", str(Path(__file__).resolve().parent)]
        _, fault = execute([brcc, "build", str(source), *flags, "-o", str(executable)], {})
        if not fault:
            expected = [expected_results(kernel) for kernel in kernels]
            return [each for t in targets for each in run_on(t, executable, kernels, expected)]
    if len(kernels) == 1:
        return [Failure(kernels[0], COMPILER, fault)]
    halves = (kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :])
    return [each for half in halves for each in find_failures(brcc, half, targets)]
