"""The devices that kernels run on, and how a program runs on each."""

import os
import runpy
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

LEVELS = ["sse", "avx2", "avx512"]
TARGETS = {
    "cpu": {"BRT_RUNTIME": "cpu", "BRT_THREADS": "1"},
    **{level: {"BRT_RUNTIME": "cpu", "BRT_THREADS": "1", "BRT_ISA": level} for level in LEVELS},
    "threads": {"BRT_RUNTIME": "cpu", "BROOK_FUZZ_THREADS": "1"},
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

LEVELS_HERE: list[str] = runpy.run_path(
    str(Path(__file__).resolve().parents[1] / "support" / "levels.py")
)["levels_here"]()
CPU_TARGETS = [*(LEVELS_HERE or ["cpu"]), "threads"]


def isa_flags(targets: Sequence[str]) -> list[str]:
    """Leaves out the machine code that no target runs."""
    if not targets or not LEVELS_HERE:
        return []
    levels = [target for target in targets if target in LEVELS]
    if not levels and {"cpu", "threads"} & set(targets):
        levels = LEVELS_HERE[-1:]
    return [f"--isa={','.join(levels) or 'none'}"]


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


def lines_on(target: str, command: list[str], count: int) -> Iterator[tuple[int, str, str | None]]:
    """For each of the kernels, its number, and the line that it printed or else how it failed."""
    # No generated kernel is seen twice, so the drivers' caches are not kept.
    with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
        settings = {**TARGETS[target], "POCL_CACHE_DIR": scratch, "BRT_CACHE_DIR": scratch}
        done = 0
        while done < count:
            lines, fault = execute([*command, str(done)], settings)
            for line in lines:
                yield done, line, None
                done += 1
            if fault or not lines:
                yield min(done, count - 1), "", fault or "printed nothing"
                done += 1
