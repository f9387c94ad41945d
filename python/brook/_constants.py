"""Turns Python's values into the bytes of a kernel's constants."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._elements import Array, DType, Element

# The kinds of number that each kind takes. As in NumPy's assignments a float may be rounded, but
# unlike there it never becomes an integer.
_TAKES = {"b": "biu", "i": "biu", "u": "biu", "f": "biuf", "c": "biufc"}


def pack(value: Any, element: Element, what: str) -> bytes:
    place = np.zeros(element.tail, element.dtype)
    if element.scalar in ("fixed", "shortfixed"):
        fraction = np.zeros(element.tail)
        _store(fraction, value, what)
        value = np.rint(fraction.clip(0, 1) * np.iinfo(element.dtype).max).astype(element.dtype)
    _store(place, value, what)
    return place.tobytes()


def as_numbers(value: Any, dtype: DType, what: str) -> Array:
    """An array of Python's numbers, by the rules for constants."""
    place = np.zeros(np.shape(value), dtype)
    if place.size:
        _store_numbers(place, value, what)
    return place


def _store(place: Array, value: Any, what: str) -> None:
    if place.dtype.names is None:
        _store_numbers(place, value, what)
    elif place.ndim:
        for index, item in enumerate(_items(value, len(place), what)):
            _store(place[index, ...], item, f"{what}[{index}]")
    else:
        for name, member in zip(place.dtype.names, _members(value, place.dtype.names, what)):
            _store(place[name], member, f"{what}.{name}")


def _store_numbers(place: Array, value: Any, what: str) -> None:
    if isinstance(value, int) and place.dtype.kind in "fc":
        value = float(value)
    numbers = np.asarray(value)
    is_huge = numbers.dtype == object and all(isinstance(each, int) for each in numbers.flat)
    if numbers.dtype.kind not in _TAKES[place.dtype.kind] and not is_huge:
        given = f"{type(value).__name__} {reprlib.repr(value)}"
        raise TypeError(f"{what} takes {place.dtype}, but got the {given}")
    # One number fills a vector, as it does in a kernel.
    if numbers.shape != place.shape and (numbers.ndim or place.ndim > 1):
        if not place.ndim:
            raise TypeError(f"{what} takes one number, but got an array of shape {numbers.shape}")
        raise ValueError(f"{what} needs the shape {place.shape}, but has {numbers.shape}")
    if place.dtype.kind in "iu":
        limits = np.iinfo(place.dtype)
        if not limits.min <= int(numbers.min()) <= int(numbers.max()) <= limits.max:
            raise OverflowError(f"{what} takes {place.dtype}, which cannot hold {value}")
    place[...] = numbers


def _items(value: Any, count: int, what: str) -> list[Any]:
    if not isinstance(value, tuple | list | np.void | np.ndarray):
        raise TypeError(f"{what} takes {count} values, but got a {type(value).__name__}")
    sequence: Any = value
    if len(sequence) != count:
        raise ValueError(f"{what} takes {count} values, but got {len(sequence)}")
    return [sequence[index] for index in range(count)]


def _members(value: Any, names: tuple[str, ...], what: str) -> list[Any]:
    """From a mapping, a record, an object that has them as attributes, or a sequence."""
    if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
        value = value.flat[0]
    if isinstance(value, np.void) and set(value.dtype.names or ()) == set(names):
        return [value[name] for name in names]
    if isinstance(value, Mapping):
        if value.keys() != set(names):
            raise TypeError(f"{what} has the members {list(names)}, but got {list(value)}")
        return [value[name] for name in names]
    is_plain = type(value) in (tuple, list, np.ndarray)
    if not is_plain and all(hasattr(value, name) for name in names):
        return [getattr(value, name) for name in names]
    return _items(value, len(names), f"{what}, a struct of {', '.join(names)},")
