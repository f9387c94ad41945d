"""Finds the memory of whatever holds an array."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _native
from ._elements import Array

_DLPACK_HOST = 1


class _Tensor:
    """Keeps a DLPack tensor alive, as the base of the array that shows it."""

    def __init__(self, capsule: object) -> None:
        self._capsule = capsule
        self.__array_interface__ = _native.array_interface(capsule)


def _from_dlpack(value: Any, what: str) -> Array:
    if value.__dlpack_device__()[0] != _DLPACK_HOST:
        raise ValueError(f"{what} is not in the host's memory")
    try:
        return np.asarray(_Tensor(value.__dlpack__()))
    except BufferError:
        # Only DLPack's later form can say that an array is read-only, and NumPy 2.1 speaks that.
        array: Array = np.from_dlpack(value)
        return array


def shared_array(value: Any, what: str) -> Array | None:
    """An array over the value's own memory, if it has any to show."""
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if isinstance(value, np.generic):
            array.flags.writeable = False
        return array
    if hasattr(value, "__dlpack__"):
        return _from_dlpack(value, what)
    try:
        return np.asarray(memoryview(value))
    except TypeError:
        return None


def as_array(value: Any, what: str, is_written: bool = False) -> Array:
    """Refuses a list, which has no dtype, and for writing all that would only give a copy."""
    array = shared_array(value, what)
    if array is None and (hasattr(value, "__array__") or hasattr(value, "__array_interface__")):
        array = np.asarray(value)
        if is_written and array.size and not np.may_share_memory(array, np.asarray(value)):
            raise ValueError(f"{what} is written, but a {type(value).__name__} gives only copies")
    if array is None:
        raise TypeError(f"{what} takes an array or a brook.Stream, but got {type(value).__name__}")
    if is_written and not array.flags.writeable:
        raise ValueError(f"{what} is written, but the array is read-only")
    return array
