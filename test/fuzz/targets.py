"""Builds a batch of kernels into one program, runs it on each target, and compares the results."""

import math
import os
import platform
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from datatypes import Number, unpack
from kernels import Kernel, program
from reference import Expected, evaluate

TARGETS = {
    "cpu": {"BRT_RUNTIME": "cpu"},
    "sse": {"BRT_RUNTIME": "cpu", "BRT_ISA": "sse"},
    "avx2": {"BRT_RUNTIME": "cpu", "BRT_ISA": "avx2"},
    "avx512": {"BRT_RUNTIME": "cpu", "BRT_ISA": "avx512"},
    "opencl-lanes": {"BRT_RUNTIME": "opencl", "BRT_OPENCL_FORM": "lanes"},
    # PoCL 3.1's loops over work-items give wrong results for a barrier in a branch of a group that
    # is one item wide. It is right if it unrolls them, which it does up to the threshold.
    "opencl-gpu": {
        "BRT_RUNTIME": "opencl",
        "BRT_OPENCL_FORM": "gpu",
        "POCL_FULL_REPLICATION_THRESHOLD": "4",
    },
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


def difference(expected: Expected, line: str) -> str | None:
    streams = [each for each in expected.kernel.used_parameters() if each.is_written]
    for stream, text in zip(streams, line.split(",")[:-1], strict=True):
        found = [number for value in unpack(stream.type, bytes.fromhex(text)) for number in value]
        wanted, size = expected.streams[stream.name], len(stream.type.leaves)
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


def lines_on(
    target: str, executable: Path, count: int, scratch: str
) -> Iterator[tuple[int, str, str | None]]:
    """For each of the kernels, its number, and the line that it printed or else how it failed."""
    # No generated kernel is seen twice, so the drivers' caches are not kept.
    caches = dict.fromkeys(("POCL_CACHE_DIR", "BRT_CACHE_DIR"), scratch)
    done = 0
    while done < count:
        lines, fault = execute([str(executable), str(done)], {**TARGETS[target], **caches})
        for line in lines:
            yield done, line, None
            done += 1
        if fault or not lines:
            yield min(done, count - 1), "", fault or "printed nothing"
            done += 1


def run_on(
    target: str, executable: Path, batch: Sequence[Expected], scratch: str
) -> Iterator[Failure]:
    for number, line, fault in lines_on(target, executable, len(batch), scratch):
        if message := fault or difference(batch[number], line):
            yield Failure(batch[number].kernel, target, message)


def isa_flags(targets: Sequence[str]) -> list[str]:
    """Leaves out the machine code that no target runs."""
    if not targets or "cpu" in targets:
        return []
    levels = [target for target in targets if target not in OPENCL_TARGETS]
    return [f"--isa={','.join(levels) or 'none'}"]


@dataclass
class Compiler:
    brcc: str
    # Where programs are kept. One that is there already is run, and brcc is not needed.
    programs: Path | None = None

    def build(self, text: str, flags: Sequence[str], scratch: str) -> tuple[Path, str | None]:
        """The program, and how building it failed if it did."""
        source = Path(scratch, "batch.br")
        executable = (self.programs or source.parent) / sha256(text.encode()).hexdigest()[:16]
        if executable.exists():
            return executable, None
        source.write_text(text)
        executable.parent.mkdir(parents=True, exist_ok=True)
        build = [self.brcc, "build", "-O0", "-I", str(Path(__file__).resolve().parent)]
        return executable, execute([*build, *flags, str(source), "-o", str(executable)], {})[1]

    def check_batch(
        self, flags: list[str], batch: Sequence[Expected], targets: list[str]
    ) -> list[Failure]:
        """A batch that does not compile is halved, until the kernels at fault stand alone."""
        if not batch:
            return []
        with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
            executable, fault = self.build(program([each.kernel for each in batch]), flags, scratch)
            if not fault:
                return [x for target in targets for x in run_on(target, executable, batch, scratch)]
        if len(batch) == 1:
            return [Failure(batch[0].kernel, COMPILER, fault)]
        halves = (batch[: len(batch) // 2], batch[len(batch) // 2 :])
        return [each for half in halves for each in self.check_batch(flags, half, targets)]

    def find_failures(self, kernels: Sequence[Kernel], targets: list[str]) -> list[Failure]:
        """Some levels fuse and some cannot, so fusing is turned off wherever it would show."""
        flags = [] if self.programs else isa_flags(targets)
        expected = [evaluate(kernel) for kernel in kernels]
        fused = [each for each in expected if each.may_fuse]
        unfused = [each for each in expected if not each.may_fuse]
        return [
            *self.check_batch(flags, fused, targets),
            *self.check_batch([*flags, "--no-fma"], unfused, targets),
        ]
