"""Brook's element types as NumPy sees them."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from . import _native

Array: TypeAlias = npt.NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Json: TypeAlias = dict[str, Any]

MAX_RANK = 4
MAX_WIDTH = 4

# Of two names for one dtype, the first is the one that an array gets.
SCALARS: dict[str, DType] = {
    "bool": np.dtype(np.bool_),
    "char": np.dtype(np.int8),
    "uchar": np.dtype(np.uint8),
    "short": np.dtype(np.int16),
    "ushort": np.dtype(np.uint16),
    "int": np.dtype(np.int32),
    "uint": np.dtype(np.uint32),
    "long": np.dtype(np.int64),
    "ulong": np.dtype(np.uint64),
    "half": np.dtype(np.float16),
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
    "fixed": np.dtype(np.uint8),
    "shortfixed": np.dtype(np.uint16),
}
COMPLEX: dict[str, DType] = {"cfloat": np.dtype(np.complex64), "cdouble": np.dtype(np.complex128)}
_NAMES = {dtype: name for name, dtype in reversed((SCALARS | COMPLEX).items())}


@dataclass(frozen=True, eq=False)
class Element:
    """An array of these has the dtype `dtype`, and its shape ends in `tail`."""

    name: str
    """As a kernel spells it."""
    dtype: DType
    tail: Shape
    type: _native.Type
    scalar: str | None
    """Of a number or a vector."""

    @functools.cached_property
    def whole(self) -> DType:
        """The dtype that includes the tail, and whose structs have their members as attributes."""
        base: DType = np.dtype((np.record, self.dtype)) if self.dtype.names else self.dtype
        return np.dtype((base, self.tail)) if self.tail else base

    def __str__(self) -> str:
        axes = f" with a shape that ends in {self.tail}" if self.tail else ""
        return f"{self.name}, which is {self.dtype}{axes}"


def _vector_name(scalar: str, tail: Shape) -> str:
    return f"{scalar}{tail[0]}" if math.prod(tail) > 1 else scalar


@functools.cache
def _intern(name: str, dtype: DType, tail: Shape, scalar: str | None) -> Element:
    """Equal elements are one object, by which a stream finds its handle for them."""
    if scalar:
        native = _native.Type.number(_vector_name(scalar, tail))
    else:
        native = _native.Type.opaque(dtype.itemsize * math.prod(tail))
    return Element(name, dtype, tail, native, scalar)


def _dtype_from(described: Json) -> DType:
    if "scalar" in described:
        scalar, width = SCALARS[described["scalar"]], described["width"]
        return np.dtype((scalar, (width,))) if width > 1 else scalar
    if "element" in described:
        inner = _dtype_from(described["element"])
        return np.dtype((inner.base, (described["count"], *inner.shape)))
    members = described["members"]
    layout: Any = {
        "names": [member["name"] for member in members],
        "formats": [_dtype_from(member["type"]) for member in members],
        "offsets": [member["offset"] for member in members],
        "itemsize": described["size"],
    }
    struct: DType = np.dtype(layout)
    # NumPy has types of its own for two kinds of struct in <brook/math.h>.
    name = described["name"].rpartition("::")[2]
    if name in COMPLEX and list(_leaves(struct)) == list(_leaves(COMPLEX[name])):
        return COMPLEX[name]
    if re.fullmatch(r"(float|double)\dx\d", name) and struct.names == ("row",):
        return struct["row"]
    return struct


def element_from(described: Json) -> Element:
    """`described` is a type in a module's description."""
    whole = _dtype_from(described)
    return _intern(described["name"], whole.base, whole.shape, described.get("scalar"))


@functools.cache
def element_of(dtype: DType, tail: Shape = ()) -> Element:
    """What an array holds, if no kernel says."""
    name = _NAMES.get(dtype)
    if name in SCALARS and len(tail) <= 1 and 1 <= math.prod(tail) <= MAX_WIDTH:
        return _intern(_vector_name(name, tail), dtype, tail, name)
    if not dtype.itemsize or any(leaf not in _NAMES for _, leaf in _leaves(dtype)):
        raise TypeError(f"kernels have no element type for the dtype {dtype}")
    if 0 in tail:
        raise ValueError(f"an element cannot have the shape {tail}")
    return _intern(name if name and not tail else "struct", dtype, tail, None)


def _leaves(dtype: DType, offset: int = 0) -> Iterator[tuple[int, DType]]:
    """The offset and the type of each number."""
    if dtype.subdtype:
        for start in range(offset, offset + dtype.itemsize, max(dtype.base.itemsize, 1)):
            yield from _leaves(dtype.base, start)
    elif dtype.fields is not None:
        for member, start, *_ in dtype.fields.values():
            yield from _leaves(member, offset + start)
    elif dtype.kind == "c":
        part = np.zeros(0, dtype).real.dtype
        yield from ((offset, part), (offset + part.itemsize, part))
    else:
        yield offset, dtype


def _moves_a_name(given: DType, wanted: DType) -> bool:
    ours: Any = wanted.base.fields or {}
    theirs: Any = given.base.fields or {}
    return any(
        ours[name][1] != theirs[name][1] or _moves_a_name(theirs[name][0], ours[name][0])
        for name in ours.keys() & theirs.keys()
    )


@functools.cache
def is_record_of(dtype: DType, element: Element) -> bool:
    """Whether `dtype` is a struct with the element's layout. It may have names of its own, but
    none of the element's at another place."""
    return (
        dtype.names is not None
        and not element.scalar
        and dtype.itemsize == element.whole.itemsize
        and sorted(_leaves(dtype), key=lambda leaf: leaf[0]) == list(_leaves(element.whole))
        and not _moves_a_name(dtype, element.dtype)
    )


def element_axes(dtype: DType, shape: Shape, element: Element, what: str) -> int:
    """How many of an array's last axes an element takes up. Raises if the array holds others."""
    if dtype == element.dtype:
        axes = len(element.tail)
        if shape[len(shape) - axes :] != element.tail:
            raise ValueError(f"{what} needs elements of type {element}, but has the shape {shape}")
    elif is_record_of(dtype, element):
        axes = 0
    else:
        advice = "convert it with astype"
        if element.dtype.names:
            advice = f"make it with the dtype that the module has as '{element.name}'"
        raise TypeError(f"{what} needs elements of type {element}, but holds {dtype}; {advice}")
    if len(shape) - axes > MAX_RANK:
        raise ValueError(f"{what} has the shape {shape}, but a stream has at most {MAX_RANK} axes")
    return axes
