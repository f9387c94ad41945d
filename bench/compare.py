#!/usr/bin/env python3
"""Times Brook beside ISPC, C++, Halide and hand-written OpenCL, and checks its results.

Needs `ispc` on PATH or in $ISPC (conda-forge has it), Boost's headers for the OpenCL peer, and
Halide 14 (Debian's libhalide14-0-dev) for the pipelines.
Each figure is the best of all rounds, in milliseconds. A ratio is Brook's time over the peer's.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import suites
from chart import bar_chart
from suites import NATIVE, PEERS


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=suites.SUITES)
    parser.add_argument("--brcc", type=Path, default=suites.HERE.parent / "build/bin/brcc")
    parser.add_argument("--devices", default="cpu,opencl")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draws the ratios on cpu in this SVG file")
    arguments = parser.parse_args()
    devices = arguments.devices.split(",")
    if arguments.chart and "cpu" not in devices:
        parser.error("--chart needs the cpu device")

    wrong = []
    charted = {}
    for suite in arguments.suites:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            suites.build_brook(suite, arguments.brcc, folder)
            suites.build_native(suite, folder)
            if "opencl" in devices:
                suites.build_opencl(suite, folder)
            best = suites.measure(folder, devices, arguments.rounds)
        for device in devices:
            if PEERS[device] in best:
                suites.show(device, best[device], PEERS[device], best[PEERS[device]])
            faults = suites.wrong_checksums(best[device], best[NATIVE])
            wrong += [f"{name} on {device}" for name in faults]
        if arguments.chart:
            charted.update(suites.large_ones(suites.ratios_of(best["cpu"], best[NATIVE])))
    if arguments.chart:
        arguments.chart.write_text(
            bar_chart("Brook's time over its peer's (less is faster)", charted)
        )
    print("wrong checksums: " + ", ".join(wrong) if wrong else "all checksums right")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
