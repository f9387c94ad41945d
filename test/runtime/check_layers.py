"""Fails on an include in the runtime or the library that points up the layers, or on a cycle."""

import graphlib
import re
import sys
from pathlib import Path

LOWER = ["base", "device", "stream", "call", "fusion"]
MAY_USE = {
    **{layer: set(LOWER[: place + 1]) for place, layer in enumerate(LOWER)},
    "api": {*LOWER, "ranks", "api"},
    "compat": {"base", "api", "compat"},
    "ranks": {"base", "device", "ranks"},
    "devices/cpu": {"base", "device", "devices/cpu"},
    "devices/opencl": {"base", "device", "devices/opencl"},
}
# The public headers that lower layers may use. Any other belongs to the top.
PUBLIC = {
    "base": "abi binary16 call_options counters element_traits error export shape vector_types",
    "api": "c c_support call control handles memory rank_local ranks stream_operators",
}


def layer_of(name: str) -> str:
    """`name` is a file as an include names it."""
    if not name.startswith("brook/"):
        return name.rpartition("/")[0]
    stem = name.removeprefix("brook/").removesuffix(".h")
    return next((layer for layer, stems in PUBLIC.items() if stem in stems.split()), "compat")


def includes_of(path: Path) -> list[str]:
    return re.findall(r'^#include (?:"|<(?=brook/))([^">]+)', path.read_text(), re.MULTILINE)


def check_runtime(runtime: Path) -> list[str]:
    graph = {
        str(path.relative_to(runtime)).removeprefix("include/"): includes_of(path)
        for path in runtime.rglob("*")
        if path.suffix in {".h", ".hpp", ".cpp"} and path.parent.name != "tools"
    }
    faults = [
        f"{name}, of the layer '{layer_of(name)}', includes {included}"
        for name, includes in graph.items()
        for included in includes
        if layer_of(included) not in MAY_USE.get(layer_of(name), set())
    ]
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as cycle:
        faults.append("a cycle: " + " -> ".join(cycle.args[1]))
    return faults if graph else [f"{runtime} holds no source"]


def check_library(library: Path) -> list[str]:
    return [
        f"{path} includes {included}, which is not public"
        for path in library.rglob("*")
        if path.suffix in {".h", ".cpp", ".br"}
        for included in includes_of(path)
        if not included.startswith("brook/") and layer_of(included) in MAY_USE
    ]


def main() -> int:
    root = Path(sys.argv[1])
    faults = check_runtime(root / "runtime") + check_library(root / "stdlib")
    print("\n".join(faults))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
