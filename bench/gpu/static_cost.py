#!/usr/bin/env python3
"""Counts the machine instructions of the GPU form, for NVIDIA and AMD. It needs no GPU.

It compares the workloads with hand-written OpenCL, and then lists the kernels of the library and
the examples. These are counts from Clang, not times from a vendor's compiler. The exit status is 1
if a workload spills or takes over 1.5 times its peer's instructions, or their mean over 1.15 times.
"""

import argparse
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hot_path import per_element, per_turn
from machine_code import Kernel, build_for_amd, build_for_nvidia, run

ROOT = Path(__file__).resolve().parents[2]
WORST_RATIO = 1.5
WORST_MEAN = 1.15

Kernels = dict[str, Kernel]
Build = Callable[[str], Kernels]


@dataclass(frozen=True)
class Workload:
    name: str
    kernels: tuple[str, ...]
    peer: str
    turn_mark: str | None = None

    def count(self, kernel: Kernel) -> float:
        return per_turn(kernel, self.turn_mark) if self.turn_mark else per_element(kernel)


WORKLOADS = (
    Workload("saxpy", ("saxpy",), "saxpy"),
    Workload("black_scholes", ("blackScholes",), "blackScholes"),
    Workload("jacobi", ("jacobi",), "jacobi"),
    Workload("distance, two maps", ("difference", "square"), "squaredGap"),
    Workload(
        "mandelbrot, a turn", ("mandelbrot",), "mandelbrot", r"^(FSETP.*, 4,|v_cmp.*f32.* 4\.0\b)"
    ),
    Workload("nbody, a turn", ("nbody",), "nbody", r"^(MUFU\.(RSQ|SQRT)|v_(sqrt|rsq)_f32)"),
)


def gpu_form(brcc: Path, source: Path) -> str:
    folders = [f"-I{ROOT / name}" for name in ("bench", "stdlib", "runtime/include")]
    text = run(brcc, "--emit=opencl", *folders, source).stdout
    return "#define BROOK_EVERY_KERNEL\n" + text


def for_common_call(kernels: Kernels) -> Kernels:
    """The leanest form of each entry point, by the entry's symbol."""
    return {
        symbol: kernels.get(f"{symbol}_dense") or kernels.get(f"{symbol}_lean") or kernel
        for symbol, kernel in kernels.items()
        if symbol.startswith("brook_k") and not symbol.endswith(("_lean", "_dense"))
    }


def name_of(symbol: str) -> str:
    return re.sub(r"^brook_k\d+_", "", symbol)


def compare_workloads(target: str, build: Build, brcc: Path) -> bool:
    folder = ROOT / "bench/kernels"
    entries = for_common_call(build(gpu_form(brcc, folder / "workloads.br")))
    ours = {name_of(symbol): kernel for symbol, kernel in entries.items()}
    peers = build(
        re.findall(r'R"\((.*?)\)"', (folder / "peer_opencl.cpp").read_text(), re.DOTALL)[0]
    )
    print(f"| {target} | Brook | hand-written | ratio | spilled bytes |\n|---|--:|--:|--:|--:|")
    ratios, spills = [], []
    for workload in WORKLOADS:
        own = sum(workload.count(ours[name]) for name in workload.kernels)
        peer = workload.count(peers[workload.peer])
        ratios.append(own / peer)
        spills.append(sum(ours[name].spilled_bytes for name in workload.kernels))
        print(f"| {workload.name} | {own:.1f} | {peer:.1f} | {ratios[-1]:.2f} | {spills[-1]} |")
    mean = statistics.geometric_mean(ratios)
    print(f"| geometric mean | | | {mean:.2f} | |\n", flush=True)
    return mean <= WORST_MEAN and max(ratios) <= WORST_RATIO and not any(spills)


def list_kernels(target: str, build: Build, brcc: Path, sources: list[Path]) -> None:
    print(f"| {target} | length | registers | private bytes | widest load | widest store |")
    print("|---|--:|--:|--:|--:|--:|")
    for source in sources:
        for symbol, kernel in sorted(for_common_call(build(gpu_form(brcc, source))).items()):
            cells = [f"{source.stem}: {name_of(symbol)}", len(kernel.code), kernel.registers]
            cells += [kernel.spilled_bytes, max(8 * each.loaded for each in kernel.code)]
            cells += [max(8 * each.stored for each in kernel.code)]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    print()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    sources = [*sorted(ROOT.glob("stdlib/*.br")), *sorted(ROOT.glob("examples/*.br"))]
    parser.add_argument(
        "--list",
        type=Path,
        nargs="*",
        default=sources,
        metavar="FILE.br",
        help="the files to list in place of the library and the examples",
    )
    parser.add_argument("--brcc", type=Path, default=ROOT / "build/bin/brcc")
    parser.add_argument("--libclc", type=Path, default=Path("/usr/lib/clc"), help="its folder")
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--ptxas", default="ptxas")
    parser.add_argument("--nvdisasm", default="nvdisasm")
    parser.add_argument("--nvidia", default="sm_90", help="NVIDIA's architecture")
    parser.add_argument("--amd", default="gfx90a", help="AMD's architecture")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    if not shutil.which(options.clang) or not (options.libclc / "amdgcn--amdhsa.bc").exists():
        sys.exit("needs Clang and libclc of one version: install clang-19 and libclc-19")
    builders = {options.nvidia: build_for_nvidia, options.amd: build_for_amd}
    if missing := [tool for tool in (options.ptxas, options.nvdisasm) if not shutil.which(tool)]:
        print(f"SKIPPED {options.nvidia}, which needs {' and '.join(missing)}", file=sys.stderr)
        del builders[options.nvidia]

    def builder_for(target: str) -> Build:
        def build(text: str) -> Kernels:
            with tempfile.TemporaryDirectory() as scratch:
                source = Path(scratch, "kernels.cl")
                source.write_text(text)
                return builders[target](source, options)

        return build

    brcc = options.brcc.resolve()
    are_lean = [compare_workloads(target, builder_for(target), brcc) for target in builders]
    for target in builders if options.list else ():
        list_kernels(target, builder_for(target), brcc, options.list)
    return 0 if all(are_lean) else 1


if __name__ == "__main__":
    sys.exit(main())
