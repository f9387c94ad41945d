"""The library's sorts. All are stable, and read an array of any rank in row-major order.

Results are streams if an argument is one, and otherwise arrays.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from . import _native, _routines
from ._kernel import Function
from ._native import Handle
from ._operands import INT, Input, deliver, result

_ALL_BITS = (0, 2**31 - 1)


def _order(descending: bool, bits: tuple[int, int] | None) -> _native.Order:
    return _native.Order(bool(descending), *map(operator.index, bits or _ALL_BITS))


def sort(
    keys: Any, *, descending: bool = False, bits: tuple[int, int] | None = None, out: Any = None
) -> Any:
    """All the keys in order, in the same shape. `bits` is a range (begin, end) to sort by."""
    given, made = Input(keys, "sort: 'keys'").numbers(), Handle()
    _native.sort(given.handle(), made, _order(descending, bits))
    return deliver(given.as_result(made, None, True), given.is_stream, out, "sort")


def argsort(
    keys: Any, *, descending: bool = False, bits: tuple[int, int] | None = None, out: Any = None
) -> Any:
    """For each place in the sorted order, the flat position of its key, as int32."""
    given, made = Input(keys, "argsort: 'keys'").numbers(), Handle()
    _native.argsort(given.handle(), made, _order(descending, bits))
    return deliver(result(made, given.shape, INT, True), given.is_stream, out, "argsort")


def sort_pairs(
    keys: Any, values: Any, *, descending: bool = False, bits: tuple[int, int] | None = None
) -> tuple[Any, Any]:
    """The sorted keys, and the values in their order. A value may have axes of its own."""
    by = Input(keys, "sort_pairs: 'keys'").numbers()
    moved = Input(values, "sort_pairs: 'values'").beside(by)
    first, second = Handle(), Handle()
    _native.sort_pairs(by.handle(), moved.handle(), first, second, _order(descending, bits))
    stays = by.is_stream or moved.is_stream
    return by.as_result(first, None, stays), moved.as_result(second, None, stays)


def sort_rows(rows: Any, lengths: Any = None, *, out: Any = None) -> Any:
    """Sorts the first `lengths[i]` cells of row i, or else each whole row."""
    given, made = Input(rows, "sort_rows: 'rows'").numbers(), Handle()
    if len(given.shape) != 2:
        raise ValueError(f"{given.what} needs two axes, but has the shape {given.shape}")
    if lengths is None:
        lengths = np.full(given.shape[0], given.shape[1], np.int32)
    _native.sort_rows(given.handle(), Input(lengths, "sort_rows: 'lengths'").ints().handle(), made)
    return deliver(given.as_result(made, None, True), given.is_stream, out, "sort_rows")


def sort_by(
    items: Any, key: Function, *constants: Any, descending: bool = False, out: Any = None
) -> Any:
    """Sorts by the number that the kernel `key(item, constants...)` returns."""
    given, made = Input(items, "sort_by: 'items'"), Handle()
    values = _routines.key_constants(key, given, constants, "sort_by: 'key'")
    order = "::brook::Descending" if descending else "::brook::Ascending"
    _routines.run("streamSortBy", key, [given, made, key, order, "0", "::brook::kAllBits", *values])
    return deliver(given.as_result(made, None, True), given.is_stream, out, "sort_by")


def merge_sort(items: Any, before: Function, *, out: Any = None) -> Any:
    """Sorts by the kernel `before(a, b)`, which is not 0 if a must precede b."""
    given, made = Input(items, "merge_sort: 'items'"), Handle()
    _routines.comparison(before, given, "merge_sort: 'before'")
    _routines.run("streamMergeSort", before, [given, made, before])
    return deliver(given.as_result(made, None, True), given.is_stream, out, "merge_sort")
