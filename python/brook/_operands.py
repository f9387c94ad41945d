"""The arguments and results of the standard library's functions."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _constants, _native
from ._arguments import adapt, as_operand
from ._elements import MAX_WIDTH, Array, Element, Shape, element_axes, element_of
from ._stream import Stream, adopt

INT = element_of(np.dtype(np.int32))


class Input:
    """An argument, as a stream of `element`s of the shape `shape`."""

    def __init__(self, value: Any, what: str, like: Element | None = None) -> None:
        """Python's numbers and lists have no dtype, and get that of `like` if it can hold them."""
        self.what = what
        if type(value) in (list, tuple, int, float):
            value = _constants.as_numbers(value, like.dtype, what) if like else np.asarray(value)
        self.operand = as_operand(value, what)
        self.is_stream = isinstance(value, Stream)
        self.element = element_of(self.operand.dtype)
        self.shape: Shape = self.operand.shape

    def handle(self) -> _native.Handle:
        return adapt(self.operand, self.element, self.what)[0]

    def of(self, element: Element) -> Input:
        axes = element_axes(self.operand.dtype, self.operand.shape, element, self.what)
        self.element = element
        self.shape = self.operand.shape[: len(self.operand.shape) - axes]
        return self

    def numbers(self, kinds: str = "iuf", vectors: bool = False) -> Input:
        """Refuses other kinds of dtype. With `vectors`, the last axis holds components."""
        if self.operand.dtype.kind not in kinds:
            wanted = "numbers" if "f" in kinds else "integers"
            raise TypeError(f"{self.what} takes {wanted}, but holds {self.operand.dtype}")
        if not vectors:
            return self
        if not self.shape or not 2 <= self.shape[-1] <= MAX_WIDTH:
            raise ValueError(f"{self.what} has the shape {self.shape}, which ends in no vector")
        return self.of(element_of(self.operand.dtype, self.shape[-1:]))

    def beside(self, keys: Input) -> Input:
        """One element for each key. It takes up the axes that follow those of the keys."""
        if self.shape[: len(keys.shape)] != keys.shape:
            raise ValueError(f"{self.what} has the shape {self.shape}, not {keys.shape}")
        return self.of(element_of(self.operand.dtype, self.shape[len(keys.shape) :]))

    def ints(self) -> Input:
        """Takes integers of any width, since NumPy's are long where the library's are not."""
        if self.numbers("biu").operand.dtype != INT.dtype:
            wide = np.asarray(self.operand)
            self.operand = wide.astype(INT.dtype)
            if not np.array_equal(wide, self.operand):
                raise OverflowError(f"{self.what} holds an integer that does not fit 32 bits")
        return self.of(INT)

    def flags_as_ints(self) -> Input:
        """Makes True and False 1 and 0."""
        return self.ints() if self.operand.dtype.kind == "b" else self

    def as_result(self, handle: _native.Handle, shape: Shape | None, stays: bool) -> Any:
        """`handle` holds elements like these, in this shape or else in that of the input."""
        tail = self.operand.shape[len(self.shape) :]
        shape = self.shape if shape is None else shape
        stream = adopt(handle, shape + tail, self.operand.dtype)
        return stream if stays else stream.numpy()


def result(handle: _native.Handle, shape: Shape, element: Element, stays: bool) -> Any:
    stream = adopt(handle, shape + element.tail, element.dtype)
    return stream if stays else stream.numpy()


def deliver(made: Stream, stays: bool, out: Any, function: str) -> Stream | Array:
    """Returns a result, or writes it to `out`."""
    if out is None:
        return made if stays else made.numpy()
    what = f"{function}: 'out'"
    target = as_operand(out, what, is_written=True)
    if target.dtype != made.dtype:
        raise TypeError(f"{what} must hold {made.dtype}, but holds {target.dtype}")
    if target.shape != made.shape:
        raise ValueError(f"{what} must have the shape {made.shape}, but has {target.shape}")
    if isinstance(target, np.ndarray) and target.flags.c_contiguous:
        made._copy_to(target)
    else:
        target[...] = made  # type: ignore[index]
    given: Stream | Array = out
    return given
