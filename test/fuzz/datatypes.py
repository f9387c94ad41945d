"""The types of the kernel language. A value of any type is a flat list of its scalars."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

Number = int | float
Value = list[Number]


@dataclass(frozen=True, eq=False)
class Scalar:
    """There is one object for each."""

    name: str
    bits: int
    struct_code: str
    is_signed: bool = True
    is_float: bool = False

    @cached_property
    def least(self) -> int:
        return -(1 << self.bits - 1) if self.is_signed else 0

    @cached_property
    def greatest(self) -> int:
        return self.least + (1 << self.bits) - 1


BOOL = Scalar("bool", 1, "B", is_signed=False)
CHAR = Scalar("char", 8, "b")
UCHAR = Scalar("uchar", 8, "B", is_signed=False)
SHORT = Scalar("short", 16, "h")
USHORT = Scalar("ushort", 16, "H", is_signed=False)
INT = Scalar("int", 32, "i")
UINT = Scalar("uint", 32, "I", is_signed=False)
LONG = Scalar("long", 64, "q")
ULONG = Scalar("ulong", 64, "Q", is_signed=False)
FLOAT = Scalar("float", 32, "f", is_float=True)
DOUBLE = Scalar("double", 64, "d", is_float=True)

INTEGERS = (CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG)
BY_RANK = (BOOL, *INTEGERS, FLOAT, DOUBLE)


def promoted(*scalars: Scalar) -> Scalar:
    """C's usual arithmetic conversions."""
    return max(INT, *scalars, key=BY_RANK.index)


@dataclass(frozen=True)
class Vector:
    """A number is a vector of width 1."""

    scalar: Scalar
    width: int = 1
    # The enum that the source names in place of an integer type.
    alias: str = field(default="", compare=False)

    @property
    def name(self) -> str:
        return self.alias or self.scalar.name + (str(self.width) if self.width > 1 else "")

    @cached_property
    def leaves(self) -> tuple[Scalar, ...]:
        return (self.scalar,) * self.width


@dataclass(frozen=True)
class Array:
    element: Vector | Struct
    count: int

    @property
    def name(self) -> str:
        return self.element.name

    @cached_property
    def leaves(self) -> tuple[Scalar, ...]:
        return self.element.leaves * self.count


@dataclass(frozen=True)
class Struct:
    """Its members are called m0, m1 and so on."""

    name: str
    members: tuple[Vector | Array, ...]

    @cached_property
    def leaves(self) -> tuple[Scalar, ...]:
        return tuple(leaf for member in self.members for leaf in member.leaves)

    def source(self) -> str:
        members = "".join(f" {declare(type_, f'm{i}')};" for i, type_ in enumerate(self.members))
        return f"typedef struct {{{members} }} {self.name};"


@dataclass(frozen=True)
class Enum:
    """Its enumerators are called NAME_0, NAME_1 and so on."""

    name: str
    values: tuple[int, ...]
    underlying: Scalar | None

    @cached_property
    def type(self) -> Vector:
        """Without an underlying type, it is the first of these that holds every value."""
        fitting = (
            scalar
            for scalar in (INT, UINT, LONG, ULONG)
            if scalar.least <= min(self.values) and max(self.values) <= scalar.greatest
        )
        return Vector(self.underlying or next(fitting), alias=self.name)

    def source(self) -> str:
        items = []
        for i, value in enumerate(self.values):
            text = f"-{-value - 1} - 1" if value < 0 else hex(value)
            follows = value == (self.values[i - 1] + 1 if i else 0)
            items.append(f"{self.name}_{i}" + ("" if follows else f" = {text}"))
        scalar = self.type.scalar
        base = f" : {scalar.name}" if self.underlying else ""
        return f"enum {self.name}{base} {{ {', '.join(items)} }};"

    def check(self) -> str:
        """Has the C++ compiler check that `type` is right."""
        scalar = self.type.scalar
        return (
            f"static_assert(sizeof({self.name}) == {scalar.bits // 8} && "
            f"std::is_same_v<decltype(+{self.name}_0), {promoted(scalar).name}>);"
        )


Type = Vector | Array | Struct


def declare(type_: Type, name: str) -> str:
    return f"{type_.name} {name}" + (f"[{type_.count}]" if isinstance(type_, Array) else "")


@cache
def host_layout(type_: Type) -> struct.Struct:
    """Vectors are packed, so every scalar has its own alignment and no more."""
    codes = [leaf.struct_code for leaf in type_.leaves]
    return struct.Struct(f"@{''.join(codes)}0{max(codes, key=struct.calcsize)}")


def unpack(type_: Type, data: bytes) -> Iterator[Value]:
    return map(list, host_layout(type_).iter_unpack(data))
