"""The library's scans, ranges and compaction. They read an array of any rank in row-major order.

Results are streams if an argument is one, and otherwise arrays.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _native, _routines
from ._kernel import Function
from ._native import Handle
from ._operands import Input, deliver, result


def scan(values: Any, op: Function | None = None, *, vectors: bool = False, out: Any = None) -> Any:
    """Prefix sums that include each element, or prefixes by the reduce function `op`.

    With `vectors`, each component on the last axis has sums of its own.
    """
    given, made = Input(values, "scan: 'values'"), Handle()
    if op is None:
        element = given.flags_as_ints().numbers(vectors=vectors).element
        _native.scan(given.handle(), made)
    else:
        element = _routines.reducer(op, given, "scan: 'op'")
        _routines.run("streamScan", op, [given, made, op])
    return deliver(result(made, given.shape, element, True), given.is_stream, out, "scan")


def exclusive_scan(
    values: Any,
    op: Function | None = None,
    identity: Any = None,
    *,
    vectors: bool = False,
    out: Any = None,
) -> Any:
    """As `scan`, without each element itself. Sums start from 0, and `op` from `identity`."""
    given, made = Input(values, "exclusive_scan: 'values'"), Handle()
    if (op is None) != (identity is None):
        raise TypeError("exclusive_scan takes 'op' and 'identity' together")
    if op is None:
        element = given.flags_as_ints().numbers(vectors=vectors).element
        _native.exclusive_scan(given.handle(), made)
    else:
        element = _routines.reducer(op, given, "exclusive_scan: 'op'")
        start = _routines.value(identity, element, "exclusive_scan: 'identity'")
        _routines.run("streamExclusiveScan", op, [given, made, op, start])
    return deliver(result(made, given.shape, element, True), given.is_stream, out, "exclusive_scan")


def min_max(values: Any, *, vectors: bool = False) -> tuple[Any, Any]:
    """The least and the greatest element, or with `vectors` component. Skips NaN."""
    given = Input(values, "min_max: 'values'").numbers("biuf", vectors)
    ends = np.zeros(2, given.element.whole)
    _native.min_max(given.handle(), ends)
    return ends[0], ends[1]


def compact(values: Any, keep: Any) -> Any:
    """The values whose flag is not 0, in order: `values[keep != 0]`."""
    flags, made = Input(keep, "compact: 'keep'").numbers("biu"), Handle()
    given = Input(values, "compact: 'values'").beside(flags)
    stays = given.is_stream or flags.is_stream
    if flags.operand.dtype != np.int32:
        flags.operand = np.asarray(flags.operand).astype(bool, copy=False).astype(np.int32)
    _native.compact(given.handle(), flags.ints().handle(), made)
    return given.as_result(made, made.shape(), stays)
