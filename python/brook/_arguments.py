"""Makes streams of arguments, and says what is wrong with those that cannot be one."""

from __future__ import annotations

import functools
import keyword
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from . import _constants, _native
from ._arrays import as_array
from ._elements import Array, Element, Json, element_axes, element_from
from ._stream import Iter, Stream, adopt

Operand: TypeAlias = Array | Stream | Iter
Adapted: TypeAlias = tuple[_native.Handle, Callable[[], None] | None]
"""A handle, and if it is to a copy that will be written, what brings the result back."""


def as_operand(value: Any, what: str, is_written: bool = False) -> Operand:
    if isinstance(value, Iter) and is_written:
        raise ValueError(f"{what} is written, but an iterator is read-only")
    return value if isinstance(value, Stream | Iter) else as_array(value, what, is_written)


def adapt(operand: Operand, element: Element, what: str, is_written: bool = False) -> Adapted:
    axes = element_axes(operand.dtype, operand.shape, element, what)
    if isinstance(operand, Iter):
        handle = operand._handle if operand._element is element else None
    elif isinstance(operand, Stream):
        handle = operand._handle(element, axes)
    else:
        handle = _native.Handle.wrap(operand, element.type, axes, is_written)
    if handle is not None:
        return handle, None
    # An output starts with its old values, so it is copied both ways.
    copy = np.array(operand, order="C")
    handle = _native.Handle.wrap(copy, element.type, axes, is_written)
    assert handle is not None
    if is_written and not isinstance(operand, Iter):
        return handle, functools.partial(operand.__setitem__, ..., copy)
    return handle, None


class Parameter:
    """One parameter of a kernel. native/calls.cpp reads its attributes, and calls its methods."""

    element: Element
    """A template's parameter has none."""

    def __init__(self, kernel: str, described: Json) -> None:
        self.name: str = described["name"]
        self.keyword = self.name + "_" * keyword.iskeyword(self.name)
        self.role: str = described["role"]
        self.spelling: str = described["spelling"]
        self.sizes: list[int] = described["sizes"]
        self.is_optional = self.role in ("accumulator", "vout")
        self.what = f"kernel '{kernel}': {self.role} '{self.name}'"
        if "type" in described:
            self.element = element_from(described["type"])

    def __str__(self) -> str:
        """As it is declared."""
        words = {"output": "out ", "scatter": "out ", "accumulator": "reduce "}
        words |= {"iterator": "iter ", "vout": "vout "}
        brackets = "".join(f"[{size or ''}]" for size in self.sizes)
        suffix = "" if self.role == "constant" else brackets or "<>"
        return f"{words.get(self.role, '')}{self.spelling} {self.name}{suffix}"

    def pack(self, value: Any) -> bytes:
        if isinstance(value, Stream | Iter):
            raise TypeError(f"{self.what} takes a value, but got a stream")
        return _constants.pack(value, self.element, self.what)

    def adapt(self, value: Any) -> Adapted:
        if self.role == "vout":
            if value is not None and not isinstance(value, Stream):
                raise TypeError(
                    f"{self.what} has no length until the kernel has run;"
                    " leave it out, and the call returns it"
                )
            return _native.Handle(), None
        if self.role == "iterator":
            if not isinstance(value, Iter) or value._element is not self.element:
                given = value if isinstance(value, Iter) else type(value).__name__
                raise TypeError(f"{self.what} takes a brook.Iter of {self.spelling}, not {given}")
            return value._handle, None
        if self.role == "gather" and type(value) in (list, tuple) and not self.element.dtype.names:
            value = _constants.as_numbers(value, self.element.dtype, self.what)
        is_written = self.role in ("output", "scatter", "accumulator")
        return adapt(as_operand(value, self.what, is_written), self.element, self.what, is_written)

    def deliver(self, pushed: _native.Handle, given: Stream | None, stays: bool) -> Stream | Array:
        """A vout's result, as one row without padding. A stream that was given becomes that."""
        shape = (pushed.count(), *self.element.tail)
        if given is not None:
            given._open(pushed, shape, self.element.dtype)
            return given
        stream = adopt(pushed, shape, self.element.dtype)
        return stream if stays else stream.numpy()
