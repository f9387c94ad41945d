#!/usr/bin/env python3
"""Compiles the GPU form with nvcc. Its arguments are the source, the cubin to write, and flags."""

import re
import subprocess
import sys
from pathlib import Path

REWRITES = (
    (r"^kernel ", 'extern "C" __global__ '),
    (r"^static __attribute__", "static __device__ __attribute__"),
    (r"^static constant ", "static __constant__ "),
    (r"^  local ", "  __shared__ "),
    (r"^(__attribute__\(\(reqd_work_group_size|#pragma OPENCL).*", ""),
    (r"\b(global|local|constant|private) ", ""),
    (r"= \(([a-z]+\d+)\)\((.*)\);$", r"= \1{\2};"),
)


def main() -> int:
    source, cubin, *flags = sys.argv[1:]
    text = Path(source).read_text()
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    rewritten = Path(cubin).with_suffix(".cu")
    rewritten.write_text(f'#include "opencl_c.h"\nnamespace opencl {{\n{text}}}\n')
    # The GPU form says itself where a product and a sum are fused.
    nvcc = ["nvcc", "-cubin", "-w", "-fmad=false", f"-I{Path(__file__).parent}", *flags]
    return subprocess.run([*nvcc, str(rewritten), "-o", cubin], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
