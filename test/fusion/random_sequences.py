#!/usr/bin/env python3
"""Runs the random sequences of calls with the seeds [FIRST, END), with and without fusion."""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "Inputs" / "sequences.br"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first")
    parser.add_argument("end")
    parser.add_argument("--devices", default="cpu")
    parser.add_argument("--fusion", default="always", help="BRT_FUSION of the first run")
    parser.add_argument("--brcc-flags", default="")
    arguments = parser.parse_args()

    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "sequences")
        flags = arguments.brcc_flags.split()
        subprocess.run(["brcc", "build", *flags, SOURCE, "-o", program], check=True)
        for device in arguments.devices.split(","):
            fused, plain = (
                subprocess.check_output(
                    [program, arguments.first, arguments.end],
                    env={**os.environ, "BRT_RUNTIME": device, "BRT_FUSION": fusion},
                    text=True,
                ).splitlines()
                for fusion in (arguments.fusion, "0")
            )
            wrong = [a.split()[0] for a, b in zip(fused, plain, strict=True) if a != b]
            for seed in wrong:
                print(f"FAIL: seed {seed} on {device}")
            print(f"{len(fused) - len(wrong)} sequences agree on {device}")
            failures += len(wrong)
    return 1 if failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
