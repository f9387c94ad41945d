"""Compiles OpenCL C for a GPU that need not be there, and reads the machine code.

Clang and libclc compile it: for NVIDIA to PTX, which ptxas and nvdisasm turn into machine
instructions, and for AMD directly.
"""

import argparse
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

TIMEOUT_SECONDS = 300
IEEE_OPTION = "-cl-fp32-correctly-rounded-divide-sqrt"


@dataclass
class Instruction:
    text: str
    target: str | None = None
    falls_through: bool = True
    may_exit: bool = False
    is_call: bool = False
    loaded: int = 0
    stored: int = 0


@dataclass
class Kernel:
    code: list[Instruction] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    registers: int = 0
    spilled_bytes: int = 0


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False
    )
    if result.returncode != 0:
        sys.exit(f"{Path(command[0]).name} failed:\n{result.stderr}")
    return result


def compile_opencl(clang: str, source: Path, library: Path, flags: list[str]) -> str:
    link = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library)]
    return run(
        clang,
        "-x",
        "cl",
        "-cl-std=CL1.2",
        "-w",
        "-O3",
        IEEE_OPTION,
        "-S",
        "-o",
        "-",
        *link,
        *flags,
        source,
    ).stdout


def nvidia_instruction(line: str) -> Instruction:
    text = re.sub(r"^@!?U?P\w+ ", "", line)
    name = text.split()[0]
    is_guarded = text != line or bool(re.match(r"BRA\S* !?U?P\d", text))
    widths = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}
    size = next((widths[part] for part in name.split(".") if part in widths), 4)
    target = re.match(r"BRA.*`\((\S+)\)", text)
    return Instruction(
        text,
        target=target[1] if target else None,
        falls_through=is_guarded or not name.startswith(("BRA", "EXIT", "RET")),
        may_exit=name == "EXIT",
        is_call=name.startswith("CALL"),
        loaded=size if name.split(".")[0] == "LDG" else 0,
        stored=size if name.split(".")[0] == "STG" else 0,
    )


def amd_instruction(text: str) -> Instruction:
    name = text.split()[0]
    access = re.match(
        r"(?:global|flat)_(load|store)_(?:dword(?:x(\d))?|[us]?(byte|short)|b(\d+))", name
    )
    size = 0
    if access:
        size = (
            {"byte": 1, "short": 2}.get(access[3])
            or int(access[4] or 0) // 8
            or 4 * int(access[2] or 1)
        )
    return Instruction(
        text,
        target=text.split()[1] if name.startswith(("s_branch", "s_cbranch")) else None,
        falls_through=name not in ("s_branch", "s_endpgm"),
        may_exit=name == "s_endpgm",
        is_call=name.startswith("s_swappc"),
        loaded=size if "_load_" in name else 0,
        stored=size if "_store_" in name else 0,
    )


def build_for_nvidia(source: Path, options: argparse.Namespace) -> dict[str, Kernel]:
    flags = ["-target", "nvptx64--nvidiacl", f"-march={options.nvidia}", "-nocudalib"]
    flags += ["-Xclang", "-target-feature", "-Xclang", "+ptx80"]
    ptx, binary = source.with_suffix(".ptx"), source.with_suffix(".cubin")
    ptx.write_text(
        compile_opencl(options.clang, source, options.libclc / "nvptx64--nvidiacl.bc", flags)
    )
    log = run(options.ptxas, "-v", f"-arch={options.nvidia}", ptx, "-o", binary).stderr
    usage = r"entry function '(\w+)'.*?(\d+) bytes stack frame.*?Used (\d+) registers"
    kernels = {
        m[1]: Kernel(registers=int(m[3]), spilled_bytes=int(m[2]))
        for m in re.finditer(usage, log, re.DOTALL)
    }
    kernel = Kernel()
    for line in run(options.nvdisasm, "-c", binary).stdout.splitlines():
        if start := re.match(r"\.text\.(\w+):", line):
            kernel = kernels.get(start[1], Kernel())
        elif label := re.match(r"(\.L\w+):", line):
            kernel.labels[label[1]] = len(kernel.code)
        elif (found := re.match(r"\s+/\*[0-9a-f]+\*/\s+(.*?)\s*;", line)) and found[1] != "NOP":
            kernel.code.append(nvidia_instruction(found[1]))
    return kernels


def build_for_amd(source: Path, options: argparse.Namespace) -> dict[str, Kernel]:
    flags = ["-target", "amdgcn--amdhsa", f"-mcpu={options.amd}", "-nogpulib"]
    kernels: dict[str, Kernel] = {}
    kernel = Kernel()
    for line in compile_opencl(
        options.clang, source, options.libclc / "amdgcn--amdhsa.bc", flags
    ).splitlines():
        if start := re.match(r"(\w+):\s+; @", line):
            kernel = kernels.setdefault(start[1], Kernel())
        elif label := re.match(r"(\.LBB\w+):", line):
            kernel.labels[label[1]] = len(kernel.code)
        elif registers := re.match(r"; NumVgprs: (\d+)", line):
            kernel.registers = int(registers[1])
        elif scratch := re.match(r"; ScratchSize: (\d+)", line):
            kernel.spilled_bytes = int(scratch[1])
        elif found := re.match(r"\t(?!s_waitcnt|s_nop|s_delay|s_code_end)([a-z]+_[^;]*)", line):
            kernel.code.append(amd_instruction(found[1].strip()))
    return kernels
