"""Times the Python package beside NumPy and Numba, after checking that they agree.

PYTHONPATH=build/python /usr/bin/python3 bench/python/run_python.py
"""

import statistics
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import brook
import numba
import numpy as np
import peer_numba

SOURCE = Path(__file__).with_name("workloads.br")
SIDE = 4096
Work = Callable[[], Any]


def numpy_saxpy(a: Any, x: Any, y: Any, r: Any) -> None:
    np.add(np.multiply(x, a, out=r), y, out=r)


def numpy_stencil(u: Any, r: Any) -> None:
    p = np.pad(u, 1, "edge")
    np.multiply(p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:], np.float32(0.25), out=r)


def best(works: list[Work | None], calls: int = 1, rounds: int = 3) -> list[float | None]:
    """Seconds for a call of each. They take turns, so that all meet the same machine."""
    times = [
        [min(timeit.repeat(work, number=calls, repeat=3)) / calls if work else 0 for work in works]
        for _ in range(rounds)
    ]
    return [min(each) or None for each in zip(*times)]


def row(name: str, times: list[float | None], unit: float = 1e3) -> float:
    """Prints it, and returns Brook's time over Numba's, or else over NumPy's."""
    ours, *peers = times
    peer = peers[0] or peers[1]
    ratio = (ours or 0) / (peer or float("nan"))
    cells = [f"{time * unit:.2f}" if time else "" for time in times]
    print(f"| {name} | {' | '.join(cells)} | {f'{ratio:.2f}' if peer else ''} |")
    return ratio


def compare(name: str, kernels: list[Any], arguments: tuple[Any, ...], wrong: float = 0) -> float:
    """A kernel returns its result, or leaves it in its last argument. `wrong` is the share of
    elements that may differ, as the edge of a fractal does with the rounding."""
    results = []
    for kernel in [each for each in kernels if each]:
        returned = kernel(*arguments)
        results.append(arguments[-1].copy() if returned is None else returned)
        if returned is None:
            arguments[-1][...] = -1
    for other in results[1:]:
        assert np.mean(~np.isclose(results[0], other, rtol=1e-5)) <= wrong, name
    return row(name, best([kernel and bind(kernel, arguments) for kernel in kernels]))


def bind(kernel: Any, arguments: tuple[Any, ...]) -> Work:
    return lambda: kernel(*arguments)


def main() -> None:
    m = brook.load(SOURCE)
    x, y, r = np.random.default_rng(0).random((3, SIDE * SIDE), np.float32)
    image = x.reshape(SIDE, SIDE), r.reshape(SIDE, SIDE)
    fractal = np.float32(2.5 / 1024), 256, np.zeros((1024, 1024), np.int32)
    # Their sum is exact in any order.
    bits = np.rint(x), np.rint(y)
    saxpys = [m.saxpy, peer_numba.saxpy, numpy_saxpy]

    print(f"{brook.device_name()}, NumPy {np.__version__}, Numba {numba.__version__}\n")
    print("| work | Brook | Numba | NumPy | ratio |\n|---|--:|--:|--:|--:|")
    ratios = [
        compare("saxpy, ms", saxpys, (np.float32(2), x, y, r)),
        compare("stencil, ms", [m.stencil, peer_numba.stencil, numpy_stencil], image),
        compare("Mandelbrot, ms", [m.mandelbrot, peer_numba.mandelbrot, None], fractal, 0.01),
        compare("dot product, ms", [m.dotProduct, peer_numba.dot_product, np.dot], bits),
    ]
    print(f"| geometric mean | | | | {statistics.geometric_mean(ratios):.2f} |")
    print(f"| arithmetic mean | | | | {statistics.mean(ratios):.2f} |")

    assert np.array_equal(brook.sort(x), np.sort(x))
    row("sort, ms", best([lambda: brook.sort(x), None, lambda: np.sort(x)], rounds=1))
    small = (2.0, x[:64], y[:64], r[:64])
    row("saxpy of 64, µs", best([bind(each, small) for each in saxpys], calls=5000), 1e6)
    dots = [bind(each, small[1:3]) for each in (m.dotProduct, peer_numba.dot_product, np.dot)]
    row("dot product of 64, µs", best(list(dots), calls=5000), 1e6)
    # No other module has these flags, so each load opens the code anew.
    row("cached load, ms", best([lambda: brook.load(SOURCE, flags=["-DAGAIN"]), None, None]))


if __name__ == "__main__":
    main()
