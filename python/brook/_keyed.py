"""The library's functions that fill, count, group and search. They read an array of any rank in
row-major order.

Results are streams if an argument is one, and otherwise arrays.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _constants, _native, _routines
from ._arguments import adapt, as_operand
from ._elements import element_of
from ._kernel import Function
from ._native import Handle
from ._operands import INT, Input, result
from ._stream import Stream


def fill(target: Any, value: Any) -> None:
    """Sets every element. A value that has axes of its own fills the last ones."""
    what = "fill: 'target'"
    operand = as_operand(target, what, is_written=True)
    element = element_of(operand.dtype, () if operand.dtype.names else np.shape(value))
    handle, copy_back = adapt(operand, element, what, is_written=True)
    _native.fill(handle, _constants.pack(value, element, "fill: 'value'"))
    if copy_back or not isinstance(operand, Stream):
        handle.finish()
    if copy_back:
        copy_back()


def histogram(keys: Any, bins: int) -> Any:
    """For each k below `bins`, how many of the integer keys equal k, as int32."""
    given = Input(keys, "histogram: 'keys'").numbers("iu")
    counts = Stream.zeros(bins, INT.dtype)
    _native.histogram(given.handle(), Input(counts, "histogram: 'bins'").handle())
    return counts if given.is_stream else counts.numpy()


def unique(keys: Any) -> Any:
    """The first key of each run of equal keys. Sort them first, to have each only once."""
    given, made = Input(keys, "unique: 'keys'").numbers(), Handle()
    _native.unique(given.handle(), made)
    return given.as_result(made, made.shape(), given.is_stream)


def reduce_by_key(keys: Any, values: Any, op: Function | None = None) -> tuple[Any, Any]:
    """The first key of each run of equal keys, and the sum of its values or their fold by `op`."""
    by = Input(keys, "reduce_by_key: 'keys'").numbers()
    given = Input(values, "reduce_by_key: 'values'").beside(by)
    firsts, totals = Handle(), Handle()
    if op is None:
        given.flags_as_ints().numbers()
        element = given.element
        _native.reduce_by_key(by.handle(), given.handle(), firsts, totals)
    else:
        element = _routines.reducer(op, given, "reduce_by_key: 'op'")
        _routines.run("streamReduceByKey", op, [by, given, firsts, totals, op])
    runs, stays = firsts.shape(), by.is_stream or given.is_stream
    return by.as_result(firsts, runs, stays), result(totals, runs, element, stays)


def _bounds(search: Callable[[Handle, Handle, Handle], None], keys: Any, queries: Any) -> Any:
    table, made = Input(keys, f"{search.__name__}: 'sorted'").numbers(), Handle()
    asked = Input(queries, f"{search.__name__}: 'queries'", table.element).of(table.element)
    search(table.handle(), asked.handle(), made)
    stays = bool(asked.shape) and (table.is_stream or asked.is_stream)
    positions = result(made, asked.shape, INT, stays)
    return positions if asked.shape else positions[()]


def lower_bound(sorted: Any, queries: Any) -> Any:
    """For each query, how many of the ascending keys are less, as int32."""
    return _bounds(_native.lower_bound, sorted, queries)


def upper_bound(sorted: Any, queries: Any) -> Any:
    """For each query, how many of the ascending keys are not greater, as int32."""
    return _bounds(_native.upper_bound, sorted, queries)


def _extreme(search: Callable[[Handle], int], values: Any) -> int:
    given = Input(values, f"{search.__name__}: 'values'").numbers()
    handle = given.handle()
    position = search(handle)
    if position == handle.count():
        raise ValueError(f"{given.what} holds no number")
    return position


def argmin(values: Any) -> int:
    """The flat position of the first least element. Skips NaN."""
    return _extreme(_native.argmin, values)


def argmax(values: Any) -> int:
    """The flat position of the first greatest element. Skips NaN."""
    return _extreme(_native.argmax, values)
