"""Arrays that stay on the device."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
import numpy.typing as npt

from . import _constants, _native
from ._arrays import shared_array
from ._elements import MAX_RANK, Array, DType, Element, Shape, element_of

ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def as_shape(shape: ShapeLike) -> Shape:
    extents: Any = shape if np.ndim(shape) else (shape,)  # type: ignore[arg-type]
    return tuple(map(operator.index, extents))


class Stream:
    """A copy of an array that stays on the device. It goes wherever an array does.

    Calls that take only streams need not wait for the device, and chains of them are fused.
    `s[2:5]` is a view, and `np.asarray(s)` copies the elements back.
    """

    # The runtime's streams have an element type, and an array does not say whether its last axis
    # is a vector. So a stream keeps its memory, and makes a handle for each type that is asked for.
    _memory: _native.Handle
    _extents: Shape
    """Of all of `_memory`."""
    _bounds: tuple[range, ...]
    """What a view has of each of those axes. Leading ones that `_shape` lacks have one element."""
    _shape: Shape
    _dtype: DType
    _handles: dict[Element, _native.Handle]

    def __init__(self, values: npt.ArrayLike, dtype: npt.DTypeLike = None) -> None:
        """Copies `values`, which are converted only if `dtype` is given."""
        if isinstance(values, Stream) and (dtype is None or np.dtype(dtype) == values.dtype):
            self._allocate(values.shape, values.dtype)
            self._assign(values)
            return
        shared = None if isinstance(values, Stream) else shared_array(values, "Stream: 'values'")
        base = None if dtype is None else np.dtype(dtype).base
        array = np.asarray(values if shared is None else shared, base)
        self._allocate(array.shape, array.dtype)
        self._assign(array)

    @classmethod
    def zeros(cls, shape: ShapeLike, dtype: npt.DTypeLike = np.float32) -> Stream:
        """A new stream, which takes no memory until it is used."""
        whole = np.dtype(dtype)
        stream = cls.__new__(cls)
        stream._allocate(as_shape(shape) + whole.shape, whole.base)
        return stream

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def dtype(self) -> DType:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def numpy(self) -> Array:
        """A copy of the elements, once the calls that write them are done."""
        array = np.empty(self._shape, self._dtype)
        self._copy_to(array)
        return array

    def copy(self) -> Stream:
        return Stream(self)

    def reshape(self, shape: ShapeLike, *more: int) -> Stream:
        """Another shape for the same elements. A view must have been cut along one leading axis."""
        wanted = np.broadcast_to(0, self._shape).reshape(as_shape(shape) + more).shape
        cut = max((axis for axis in range(len(self._extents)) if self._cuts(axis)), default=0)
        if any(len(bounds) > 1 for bounds in self._bounds[:cut]):
            raise ValueError("cannot reshape a view whose rows have gaps; copy it first")
        start = 0
        for bounds, extent in zip(self._bounds, self._extents):
            start = start * extent + bounds.start
        if not self.size:
            return Stream.zeros(wanted, self._dtype)
        row = math.prod(wanted[1:])
        if start % row:
            raise ValueError(
                f"cannot reshape a view that starts inside a row of the shape {wanted}"
            )
        first, rows = start // row, math.prod(wanted[:1])
        longer = adopt(self._memory, (first + rows, *wanted[1:]), self._dtype)
        view = longer._view(slice(first, None) if wanted else first)
        assert view is not None
        return view

    def finish(self) -> None:
        """Waits for the calls that write this stream."""
        self._memory.finish()

    def __getitem__(self, index: Any) -> Any:
        """A view, for slices without a step that may follow integers. Any other index gives a
        read-only array, so that a kernel cannot write to what is only a copy."""
        view = self._view(index)
        if view is not None:
            return view if view.ndim else view.numpy()[()]
        array = self.numpy()
        array.flags.writeable = False
        part = array[index]
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
        return part

    def __setitem__(self, index: Any, values: Any) -> None:
        view = self._view(index)
        if view is None:
            array = self.numpy()
            array[index] = values
            self._assign(array)
        elif isinstance(values, Stream | np.ndarray) and view._is_like(values):
            view._assign(values)
        else:
            array = np.empty(view.shape, view.dtype)
            array[...] = values
            view._assign(array)

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError("a stream without axes has no length")
        return self._shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy()) if self.ndim == 1 else (self[row] for row in range(len(self)))

    def __eq__(self, other: object) -> Any:
        return self.numpy() == other

    def __ne__(self, other: object) -> Any:
        return self.numpy() != other

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("the elements of a stream reach the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        if copy is False:
            raise BufferError("the elements of a stream reach the host only as a copy")
        return self.numpy().__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return np.empty(0).__dlpack_device__()

    def __reduce__(self) -> tuple[Any, ...]:
        return Stream, (self.numpy(),)

    def __repr__(self) -> str:
        return f"brook.Stream(shape={self._shape}, dtype={self._dtype})"

    def _allocate(self, shape: Shape, dtype: DType) -> None:
        if len(shape) > MAX_RANK + 2 or min(shape, default=0) < 0:
            raise ValueError(f"a stream cannot have the shape {shape}")
        element = element_of(dtype, shape[MAX_RANK:])
        self._open(_native.Handle.create(element.type, shape[:MAX_RANK] or (1,)), shape, dtype)

    def _open(self, memory: _native.Handle, shape: Shape, dtype: DType) -> None:
        self._memory, self._dtype, self._handles = memory, dtype, {}
        self._shape = self._extents = shape
        self._bounds = tuple(map(range, shape))

    def _whole(self) -> Stream:
        return adopt(self._memory, self._extents, self._dtype)

    def _slices(self) -> tuple[slice, ...]:
        return tuple(slice(bounds.start, bounds.stop) for bounds in self._bounds)

    def _is_like(self, other: Stream | Array) -> bool:
        return other.shape == self._shape and other.dtype == self._dtype

    def _cuts(self, axis: int) -> bool:
        return len(self._bounds[axis]) != self._extents[axis]

    def _is_cut(self, axes: int) -> bool:
        """Whether the view leaves out part of the last `axes` axes."""
        return any(self._cuts(-1 - axis) for axis in range(axes))

    def _extra_axes(self) -> int:
        """How many axes must be those of an element, for the runtime to take the rest."""
        return max(len(self._extents) - MAX_RANK, 0)

    def _handle(self, element: Element, axes: int) -> _native.Handle | None:
        """None if the elements, which take up `axes` axes, are not each in one piece."""
        if element in self._handles:
            return self._handles[element]
        rank = len(self._extents) - axes
        if self._is_cut(axes) or rank > MAX_RANK:
            return None
        handle = self._memory.reinterpret(element.type, self._extents[:rank] or (1,))
        if self._is_cut(len(self._extents)):
            bounds = self._bounds[:rank]
            handle = handle.view([each.start for each in bounds], [each.stop for each in bounds])
        return self._handles.setdefault(element, handle)

    def _own_handle(self) -> _native.Handle:
        handle = self._handle(element_of(self._dtype, self._extents[MAX_RANK:]), self._extra_axes())
        assert handle is not None
        return handle

    def _copy_to(self, array: Array) -> None:
        """`array` is contiguous, and has this stream's shape and dtype."""
        if array.size and self._is_cut(self._extra_axes()):
            array[...] = self._whole().numpy()[self._slices()]
        elif array.size:
            self._own_handle().write(array)

    def _assign(self, values: Stream | Array) -> None:
        """`values` has this stream's shape and dtype."""
        if not self.size:
            return
        if self._is_cut(self._extra_axes()):
            whole = self._whole()
            array = whole.numpy()
            array[self._slices()] = values
            whole._assign(array)
        elif isinstance(values, Stream) and not self._extra_axes() and not values._extra_axes():
            self._own_handle().assign(values._own_handle())
        else:
            self._own_handle().read(np.ascontiguousarray(values))

    def _view(self, index: Any) -> Stream | None:
        parts = list(index) if isinstance(index, tuple) else [index]
        for place, part in enumerate(parts):
            if part is Ellipsis:
                parts[place : place + 1] = [slice(None)] * (self.ndim - len(parts) + 1)
                break
        if len(parts) > self.ndim:
            return None
        bounds = list(self._bounds)
        first = kept = len(bounds) - self.ndim
        for axis, part in enumerate(parts, first):
            if isinstance(part, slice) and part.step in (None, 1):
                chosen = bounds[axis][part]
                bounds[axis] = range(chosen.start, max(chosen.start, chosen.stop))
            elif axis == kept and isinstance(part, int | np.integer) and type(part) is not bool:
                if not -len(bounds[axis]) <= part < len(bounds[axis]):
                    raise IndexError(f"index {part} is outside a stream of shape {self._shape}")
                bounds[axis] = range(bounds[axis][part], bounds[axis][part] + 1)
                kept += 1
            else:
                return None
        view = self._whole()
        view._bounds = tuple(bounds)
        view._shape = tuple(map(len, bounds[kept:]))
        return view


def adopt(memory: _native.Handle, shape: Shape, dtype: DType) -> Stream:
    """A stream of the first bytes of `memory`, which is not a view."""
    stream = Stream.__new__(Stream)
    stream._open(memory, shape, dtype)
    return stream


class Iter:
    """Evenly spaced floats that take no memory: `iter float i<n> = iter(low, high)` in Brook.

    With several axes, `low` and `high` have a component for each, of which the first runs along
    the last axis.
    """

    def __init__(self, shape: ShapeLike, low: npt.ArrayLike, high: npt.ArrayLike) -> None:
        extents = as_shape(shape)
        tail = (len(extents),) if len(extents) > 1 else np.shape(low) or np.shape(high)
        self._element = element_of(np.dtype(np.float32), tail)
        bounds = (_constants.pack(bound, self._element, "Iter: a bound") for bound in (low, high))
        self._handle = _native.Handle.iterate(self._element.type, extents, *bounds)
        self.shape: Shape = extents + tail
        self.dtype: DType = self._element.dtype

    def __array__(self, dtype: npt.DTypeLike = None, copy: bool | None = None) -> Array:
        return adopt(self._handle, self.shape, self.dtype).__array__(dtype, copy)

    def __repr__(self) -> str:
        return f"brook.Iter(shape={self.shape})"
