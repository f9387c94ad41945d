"""Builds and times a suite: a Brook program and its peers, which all print `name ms checksum`."""

import itertools
import os
import subprocess
from pathlib import Path
from statistics import geometric_mean, median

HERE = Path(__file__).resolve().parent
SUITES = ["kernels", "applications", "everyday", "fields", "stencils", "pipelines"]
TOLERANCE = 1e-4
NATIVE, OPENCL = "peer", "plain OpenCL"
PEERS = {"cpu": NATIVE, "opencl": OPENCL}
CXX = ["g++", "-O2", "-w", f"-I{HERE}"]

Results = dict[str, tuple[float, float]]  # workload -> (milliseconds, checksum)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def build_brook(suite: str, brcc: Path, folder: Path, *flags: str) -> None:
    run(brcc, "build", HERE / suite / "workloads.br", f"-I{HERE}", *flags, "-o", folder / "brook")


def build_native(suite: str, folder: Path) -> None:
    """ISPC gets two widths, with and without any streaming stores, and keeps its best time."""
    cxx = [*CXX, "-O3", "-march=native", "-fopenmp", f"-I{folder}"]
    source = HERE / suite / "peer.ispc"
    if (halide := HERE / suite / "peer_halide.cpp").exists():
        run(*CXX, "-I/usr/include/halide14", halide, "-lHalide14", "-o", folder / "native")
        return
    if not source.exists():
        run(*cxx, HERE / suite / "peer_plain.cpp", "-o", folder / "native")
        return
    ispc = [os.environ.get("ISPC", "ispc"), "-O3", "--pic", "--woff", str(source)]
    family = "avx512skx" if "avx512vl" in Path("/proc/cpuinfo").read_text() else "avx2"
    kernels, host = folder / "peer.o", HERE / suite / "peer_ispc.cpp"
    stores = ["CACHED", "STREAMING"] if "STREAMING" in source.read_text() else ["CACHED"]
    for width, store in itertools.product((8, 16), stores):
        flags = [f"--target={family}-i32x{width}", f"-D{store}"]
        run(*ispc, *flags, "-o", kernels, "-h", folder / "peer.h")
        run(*cxx, host, kernels, "-o", folder / f"native{width}{store}")


def build_opencl(suite: str, folder: Path) -> None:
    if (source := HERE / suite / "peer_opencl.cpp").exists():
        run(*CXX, source, "-lOpenCL", "-o", folder / "opencl")


def parse(output: str) -> Results:
    rows = map(str.split, output.splitlines())
    return {name: (float(milliseconds), float(checksum)) for name, milliseconds, checksum in rows}


def keep_best(best: Results, found: Results) -> None:
    for name, result in found.items():
        best[name] = min(best.get(name, result), result)


def measure(folder: Path, devices: list[str], rounds: int) -> dict[str, Results]:
    """Runs whatever was built in the folder, in turns. The keys are devices and names of peers."""
    programs = [(device, folder / "brook") for device in devices]
    programs += [(NATIVE, program) for program in folder.glob("native*")]
    programs += [(OPENCL, program) for program in folder.glob("opencl")]
    best: dict[str, Results] = {label: {} for label, _ in programs}
    for label, program in programs * rounds:
        output = subprocess.check_output(
            program, env={**os.environ, "BRT_RUNTIME": label}, text=True
        )
        keep_best(best[label], parse(output))
    return best


def ratios_of(brook: Results, peer: Results) -> dict[str, float]:
    return {name: brook[name][0] / peer[name][0] for name in peer}


def large_ones(ratios: dict[str, float]) -> dict[str, float]:
    return {name: ratio for name, ratio in ratios.items() if name != "small_calls"}


def show(device: str, brook: Results, peer_name: str, peer: Results) -> None:
    ratios = ratios_of(brook, peer)
    print(f"| workload | Brook `{device}` | {peer_name} | ratio |\n|---|--:|--:|--:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {brook[name][0]:.3f} | {peer[name][0]:.3f} | {ratio:.2f} |")
    large = list(large_ones(ratios).values())
    summary = f"{geometric_mean(large):.2f}, {median(large):.2f}, {max(large):.2f}"
    print(f"| geometric mean, median and worst of the large ones | | | {summary} |\n", flush=True)


def wrong_checksums(found: Results, reference: Results) -> list[str]:
    return [
        name
        for name, (_, right) in reference.items()
        if not abs(found[name][1] - right) <= TOLERANCE * abs(right)
    ]
