"""The workloads as a Numba user who wants speed writes them: parallel, fast math, all float32."""

from typing import Any

import numba
import numpy as np

fast: Any = numba.njit(parallel=True, fastmath=True)
prange: Any = numba.prange


def _saxpy(a: Any, x: Any, y: Any, r: Any) -> None:
    for i in prange(len(r)):
        r[i] = a * x[i] + y[i]


def _stencil(u: Any, r: Any) -> None:
    height, width = u.shape
    quarter = np.float32(0.25)
    for y in prange(height):
        above, row, below, out = u[max(y - 1, 0)], u[np.int64(y)], u[min(y + 1, height - 1)], r[y]
        out[0] = quarter * (above[0] + below[0] + row[0] + row[1])
        # From 0, so that no index can be negative and the loop is vectorised.
        for x in range(width - 2):
            out[x + 1] = quarter * (above[x + 1] + below[x + 1] + row[x] + row[x + 2])
        out[-1] = quarter * (above[-1] + below[-1] + row[-2] + row[-1])


def _mandelbrot(step: Any, limit: int, turns: Any) -> None:
    for row in prange(turns.shape[0]):
        im = np.float32(row) * step - np.float32(1.25)
        for column in range(turns.shape[1]):
            re = np.float32(column) * step - np.float32(2)
            x: Any = np.float32(0)
            y: Any = np.float32(0)
            turn = 0
            while turn < limit and x * x + y * y <= np.float32(4):
                x, y = x * x - y * y + re, np.float32(2) * x * y + im
                turn += 1
            turns[row, column] = turn


def _dot_product(x: Any, y: Any) -> Any:
    total = np.float32(0)
    for i in prange(len(x)):
        total += x[i] * y[i]
    return total


saxpy, stencil, mandelbrot, dot_product = map(fast, (_saxpy, _stencil, _mandelbrot, _dot_product))
