"""Builds NAME.br, runs it on every device, and compares what it prints with NAME.expected.

NAME.host.cpp is built with it if there is one. Other flags go to `brcc build`.
"""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TIMEOUT_SECONDS = 300


def trimmed(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def check_run(label: str, command: list[str], device: str, folder: Path, expected: str) -> bool:
    environment = {**os.environ, "BRT_RUNTIME": device}
    result = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    if result.returncode != 0:
        print(f"{label}: exit status {result.returncode}\n{result.stderr}")
        return False
    difference = list(
        difflib.unified_diff(
            trimmed(expected), trimmed(result.stdout), "expected", label, lineterm=""
        )
    )
    for line in difference:
        print(line)
    return not difference


def check_gpu_form(program: Path, expected: str) -> bool:
    """Oclgrind claims to be a GPU. It exits with 0 on a race or a stray access, but logs it."""
    log = program.with_name("oclgrind.log")
    command = ["oclgrind", "--data-races", "--log", str(log), str(program)]
    matches = check_run("oclgrind", command, "opencl", program.parent, expected)
    findings = log.read_text(errors="replace").strip() if log.exists() else ""
    if findings:
        print(f"oclgrind found:\n{findings[:4000]}")
    return matches and not findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument(
        "--no-oclgrind", action="store_true", help="for a program too large to simulate"
    )
    parser.add_argument(
        "--gpu-form-on-driver", action="store_true", help="in place of Oclgrind, which is slower"
    )
    parser.add_argument(
        "--one-form", action="store_true", help="skips the driver's own form, if the GPU form runs"
    )
    arguments, flags = parser.parse_known_args()
    source = arguments.source.resolve()
    expected = source.with_suffix(".expected").read_text()
    inputs = [str(path) for path in (source, source.with_suffix(".host.cpp")) if path.exists()]

    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program")
        build = ["brcc", "build", *inputs, *flags, "-o", str(program)]
        if subprocess.run(build, check=False).returncode != 0:
            return 1
        runs_gpu_form = arguments.gpu_form_on_driver or not arguments.no_oclgrind
        devices = ["cpu"] if arguments.one_form and runs_gpu_form else ["cpu", "opencl"]
        results = [
            check_run(device, [str(program)], device, program.parent, expected)
            for device in devices
        ]
        if arguments.gpu_form_on_driver:
            command = ["env", "BRT_OPENCL_FORM=gpu", str(program)]
            results.append(check_run("gpu form", command, "opencl", program.parent, expected))
        elif not arguments.no_oclgrind:
            results.append(check_gpu_form(program, expected))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
