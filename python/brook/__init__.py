"""Runs Brook's kernels on NumPy arrays.

    m = brook.compile("kernel void twice(float x<>, out float y<>) { y = 2 * x; }")
    m.twice(x, y)

docs/python.md in Brook's source is the manual.
"""

# A process keeps the first C++ library that it loads. NumPy's is that of the environment, and the
# system's may be too old for what is imported later, as it is for conda's Numba.
import numpy  # noqa: F401

from . import _native
from ._clustering import Clusters, cluster_sets, kmeans, kmeans_plus_plus
from ._compiler import CompileError, CompileWarning
from ._kernel import Function, Kernel, Template
from ._keyed import argmax, argmin, fill, histogram, lower_bound, reduce_by_key, unique, upper_bound
from ._module import Module, compile, load
from ._native import Error
from ._primitives import compact, exclusive_scan, min_max, scan
from ._sorting import argsort, merge_sort, sort, sort_by, sort_pairs, sort_rows
from ._stream import Iter, Stream

__version__ = _native.version
__all__ = [
    "Clusters",
    "CompileError",
    "CompileWarning",
    "Error",
    "Function",
    "Iter",
    "Kernel",
    "Module",
    "Stream",
    "Template",
    "argmax",
    "argmin",
    "argsort",
    "cluster_sets",
    "compact",
    "compile",
    "device_name",
    "exclusive_scan",
    "fill",
    "finish",
    "histogram",
    "kmeans",
    "kmeans_plus_plus",
    "load",
    "lower_bound",
    "merge_sort",
    "min_max",
    "rank",
    "rank_count",
    "reduce_by_key",
    "scan",
    "set_cpu_threads",
    "set_device",
    "sort",
    "sort_by",
    "sort_pairs",
    "sort_rows",
    "unique",
    "upper_bound",
]


def finish() -> None:
    """Waits for all calls so far. Only calls that take nothing but streams can still be running."""
    _native.finish()


def device_name() -> str:
    """Where calls run: "cpu", or "opencl: " and the driver's name for the device."""
    return _native.device_name()


def rank() -> int:
    """This process's number among those that run the program under BRT_MPI, and otherwise 0."""
    return _native.rank() if rank_count() > 1 else 0


def rank_count() -> int:
    """How many processes run the program under BRT_MPI, and otherwise 1."""
    return _native.rank_count()


def set_device(name: str) -> None:
    """Chooses "cpu" or "opencl", as BRT_RUNTIME does. Streams move when they are next used."""
    _native.set_device(name)


def set_cpu_threads(count: int) -> None:
    """Sets how many threads the cpu device divides a call among. 0 means one for each core."""
    if not 0 <= count < 2**32:
        raise ValueError(f"there cannot be {count} threads")
    _native.set_cpu_threads(count)


# So that tracebacks and help show the names that programs use.
for _name in __all__:
    globals()[_name].__module__ = __name__
