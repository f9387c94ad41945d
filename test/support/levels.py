"""The instruction-set levels of the `cpu` device that this machine can run."""

import platform
from pathlib import Path

# The flags of /proc/cpuinfo that each level adds.
NEEDS = {
    "sse": {"sse4_2", "popcnt"},
    "avx2": {"avx2", "bmi2", "fma"},
    "avx512": {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"},
}


def levels_here() -> list[str]:
    """From the lowest up. Empty but on x86-64, since other machines have no levels to choose."""
    if platform.machine() != "x86_64":
        return []
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return [level for level, needed in NEEDS.items() if needed <= flags]
