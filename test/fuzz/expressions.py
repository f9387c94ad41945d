"""Expressions. Each prints itself as Brook, and evaluates itself for one instance."""

from __future__ import annotations

import math
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arithmetic import (
    COMPARISONS,
    ON_BITS,
    FromIndexof,
    convert,
    coordinate,
    following,
    is_product,
    operation,
)
from datatypes import (
    BOOL,
    FLOAT,
    INT,
    LONG,
    UINT,
    ULONG,
    Array,
    Number,
    Scalar,
    Struct,
    Type,
    Value,
    Vector,
    promoted,
)

# The variables of one call, and the memory that all instances share, by name.
Frame = dict[str, Value]
# A key that no variable can have, for the products that were rounded. See `Expected.may_fuse`.
ROUNDED = "<rounded>"


class Node:
    """A part of a kernel. The reducer finds the parts within it among its dataclass fields."""


class Expr(Node, ABC):
    type: Type

    @property
    def vector(self) -> Vector:
        assert isinstance(self.type, Vector)
        return self.type

    @abstractmethod
    def source(self) -> str: ...

    @abstractmethod
    def evaluate(self, frame: Frame) -> Value: ...

    def evaluate_as(self, to: Type, frame: Frame) -> Value:
        """Narrowing keeps the leading components, and a scalar is broadcast."""
        value = self.evaluate(frame)
        if to.leaves == self.type.leaves:
            return value
        assert isinstance(to, Vector)
        if len(value) == 1:
            return [convert(value[0], to.scalar)] * to.width
        return [convert(value[min(i, len(value) - 1)], to.scalar) for i in range(to.width)]

    def holds(self, frame: Frame) -> bool:
        return self.evaluate(frame)[0] != 0

    def locate(self, frame: Frame) -> tuple[Value, Sequence[int]]:
        """Storage, and where this expression's scalars lie in it. Only places keep a write."""
        value = self.evaluate(frame)
        return value, range(len(value))

    def store(self, frame: Frame, value: Value) -> None:
        storage, positions = self.locate(frame)
        for position, number in zip(positions, value, strict=True):
            storage[position] = number


def listed(operands: Sequence[Expr]) -> str:
    return ", ".join(operand.source() for operand in operands)


def spell(number: Number, scalar: Scalar) -> str:
    if scalar.is_float:
        text = {"inf": "INFINITY", "nan": "NAN"}.get(repr(abs(number)), f"{abs(number)!r}f")
        text = f"(-{text})" if math.copysign(1, number) < 0 else text
        return text if scalar is FLOAT else f"((double){text})"
    if scalar is BOOL:
        return "true" if number else "false"
    suffix = {INT: "", UINT: "u", LONG: "l", ULONG: "ul"}.get(scalar)
    if suffix is None:
        return f"(({scalar.name}){number})"
    if number < 0 and number == scalar.least:
        return f"({number + 1}{suffix} - 1)"
    return f"({number}{suffix})" if number < 0 else f"{number}{suffix}"


def spell_value(type_: Type, numbers: Iterator[Number]) -> str:
    if isinstance(type_, Vector):
        text = ", ".join(spell(next(numbers), leaf) for leaf in type_.leaves)
        return text if type_.width == 1 else f"{type_.name}({text})"
    parts = type_.members if isinstance(type_, Struct) else (type_.element,) * type_.count
    return "{" + ", ".join(spell_value(part, numbers) for part in parts) + "}"


@dataclass
class Literal(Expr):
    """An array or a struct is a brace list, which only a declaration takes."""

    type: Type
    value: Value

    def source(self) -> str:
        return spell_value(self.type, iter(self.value))

    def evaluate(self, frame: Frame) -> Value:
        return list(self.value)


@dataclass
class Enumerator(Literal):
    name: str

    def source(self) -> str:
        return self.name


def integer(number: int, scalar: Scalar = INT) -> Literal:
    return Literal(Vector(scalar), [convert(number, scalar)])


class Place(Expr):
    @abstractmethod
    def locate(self, frame: Frame) -> tuple[Value, Sequence[int]]: ...

    def evaluate(self, frame: Frame) -> Value:
        storage, positions = self.locate(frame)
        return [storage[position] for position in positions]


@dataclass
class Variable(Place):
    """Positions such as `instance()` are variables too, which the launch puts in each frame."""

    type: Type
    name: str
    is_table: bool = False

    def source(self) -> str:
        return self.name

    def locate(self, frame: Frame) -> tuple[Value, Sequence[int]]:
        return frame[self.name], range(len(self.type.leaves))

    def evaluate(self, frame: Frame) -> Value:
        return list(frame[self.name])


class Part(Place):
    """Some of the scalars of `base`."""

    base: Expr

    @abstractmethod
    def offsets(self, frame: Frame) -> Sequence[int]: ...

    def locate(self, frame: Frame) -> tuple[Value, Sequence[int]]:
        storage, positions = self.base.locate(frame)
        return storage, [positions[offset] for offset in self.offsets(frame)]


@dataclass
class Swizzle(Part):
    base: Expr
    components: tuple[int, ...]

    def __post_init__(self) -> None:
        self.type = Vector(self.base.vector.scalar, len(self.components))

    def source(self) -> str:
        base = self.base.source()
        base = f"({base})" if isinstance(self.base, Literal) else base
        return base + "." + "".join("xyzw"[component] for component in self.components)

    def offsets(self, frame: Frame) -> Sequence[int]:
        return self.components


@dataclass
class Member(Part):
    base: Expr
    number: int

    def __post_init__(self) -> None:
        assert isinstance(self.base.type, Struct)
        self.type = self.base.type.members[self.number]
        self.first = sum(len(member.leaves) for member in self.base.type.members[: self.number])

    def source(self) -> str:
        return f"{self.base.source()}.m{self.number}"

    def offsets(self, frame: Frame) -> Sequence[int]:
        return range(self.first, self.first + len(self.type.leaves))


@dataclass
class Subscript(Part):
    """An element of an array or of a vector. The index wraps, to stay in range."""

    base: Expr
    index: Expr

    def __post_init__(self) -> None:
        whole = self.base.type
        self.type = whole.element if isinstance(whole, Array) else Vector(self.base.vector.scalar)
        self.count = len(whole.leaves) // len(self.type.leaves)

    def source(self) -> str:
        if isinstance(self.index, Literal):
            return f"{self.base.source()}[{self.element({})}]"
        return f"{self.base.source()}[(uint){self.index.source()} % {self.count}u]"

    def element(self, frame: Frame) -> int:
        return int(self.index.evaluate_as(Vector(UINT), frame)[0]) % self.count

    def offsets(self, frame: Frame) -> Sequence[int]:
        size = len(self.type.leaves)
        first = self.element(frame) * size
        return range(first, first + size)


@dataclass
class Element(Place):
    """An element of a gather or a scatter, with one vector index or one scalar for each axis."""

    type: Type
    stream: str
    shape: tuple[int, ...]
    indices: tuple[Expr, ...]

    def source(self) -> str:
        return self.stream + "".join(f"[{index.source()}]" for index in self.indices)

    def coordinates(self, frame: Frame) -> list[int]:
        x_first = [number for index in self.indices[::-1] for number in index.evaluate(frame)]
        return [coordinate(number) for number in x_first[: len(self.shape)]][::-1]

    def locate(self, frame: Frame) -> tuple[Value, Sequence[int]]:
        """Out of range it is a copy of the nearest element, so that a write is dropped."""
        element, is_inside = 0, True
        for at, extent in zip(self.coordinates(frame), self.shape, strict=True):
            element = element * extent + min(max(at, 0), extent - 1)
            is_inside &= 0 <= at < extent
        storage, size = frame[self.stream], len(self.type.leaves)
        return storage if is_inside else list(storage), range(element * size, (element + 1) * size)


@dataclass
class Cast(Expr):
    type: Type
    operand: Expr

    def source(self) -> str:
        return f"(({self.type.name}){self.operand.source()})"

    def evaluate(self, frame: Frame) -> Value:
        return self.operand.evaluate_as(self.type, frame)


@dataclass
class Bitcast(Expr):
    """A NaN has no one pattern, so it gives 0, and no pattern that is cast to a float is a NaN."""

    type: Type
    operand: Expr

    def __post_init__(self) -> None:
        self.all_but_top_of_exponent = ~(1 << self.vector.scalar.bits - 2)

    def source(self) -> str:
        text, function = self.operand.source(), f"as_{self.vector.scalar.name}"
        if self.vector.scalar.is_float:
            return f"{function}({text} & {self.all_but_top_of_exponent})"
        return f"(isnan({text}) ? 0 : {function}({text}))"

    def evaluate(self, frame: Frame) -> Value:
        old, new = self.operand.vector.scalar.struct_code, self.vector.scalar.struct_code
        value = self.operand.evaluate(frame)
        if self.vector.scalar.is_float:
            value = [int(number) & self.all_but_top_of_exponent for number in value]
        return [struct.unpack(new, struct.pack(old, 0 if math.isnan(x) else x))[0] for x in value]


@dataclass
class Constructor(Expr):
    type: Type
    parts: tuple[Expr, ...]

    def source(self) -> str:
        return f"{self.type.name}({listed(self.parts)})"

    def evaluate(self, frame: Frame) -> Value:
        scalar = self.vector.scalar
        return [convert(number, scalar) for part in self.parts for number in part.evaluate(frame)]


LOGICAL = ("&&", "||", "!")
PREDICATES = (*COMPARISONS, "isnan", "isinf", "isfinite")


@dataclass
class Apply(Expr):
    """An operator or a built-in, applied to each component after the implicit conversions."""

    name: str
    operands: tuple[Expr, ...]

    def __post_init__(self) -> None:
        scalars = [operand.vector.scalar for operand in self.operands]
        if self.name in LOGICAL:
            scalar = BOOL
        elif self.name in ON_BITS:
            scalar = scalars[0] if self.name[0].isalpha() else promoted(scalars[0])
        else:
            scalar = promoted(*scalars)
        self.common = Vector(scalar, max(operand.vector.width for operand in self.operands))
        self.type = Vector(BOOL, self.common.width) if self.name in PREDICATES else self.common
        self.operation = operation(self.name, scalar)
        # Either of two zeros may be the lesser. Adding 0 makes both positive.
        self.hides_sign_of_zero = scalar.is_float and self.name in ("min", "max")

    def source(self) -> str:
        name = "-" if self.name == "negate" else self.name
        if name[0].isalpha():
            call = f"{name}({listed(self.operands)})"
            return f"({call} + 0.0f)" if self.hides_sign_of_zero else call
        if len(self.operands) == 1:
            return f"({name}{self.operands[0].source()})"
        return f"({self.operands[0].source()} {name} {self.operands[1].source()})"

    def evaluate(self, frame: Frame) -> Value:
        values = [operand.evaluate_as(self.common, frame) for operand in self.operands]
        scalar = self.type.leaves[0]
        result = [convert(number, scalar) for number in map(self.operation, *values)]
        if not scalar.is_float:
            return result
        if self.name == "*" and not frame[ROUNDED] and not all(map(is_product, result, *values)):
            frame[ROUNDED][:] = result
        if self.hides_sign_of_zero:
            result = [number + 0.0 for number in result]
        return list(map(following, result, *values))


@dataclass
class Unsuffixed(Expr):
    """A literal without a suffix and an integer, computed in the type that they are cast to."""

    type: Type
    digits: str
    operator: str
    operand: Expr

    def source(self) -> str:
        return f"(({self.type.name})({self.digits} {self.operator} {self.operand.source()}))"

    def evaluate(self, frame: Frame) -> Value:
        scalar = self.vector.scalar
        literal, apply = convert(float(self.digits), scalar), operation(self.operator, scalar)
        numbers = self.operand.evaluate_as(self.type, frame)
        return [convert(apply(literal, number), scalar) for number in numbers]


@dataclass
class Quantifier(Expr):
    name: str
    operand: Expr

    def __post_init__(self) -> None:
        self.type = Vector(BOOL)

    def source(self) -> str:
        return f"{self.name}({self.operand.source()})"

    def evaluate(self, frame: Frame) -> Value:
        return [int((any if self.name == "any" else all)(self.operand.evaluate(frame)))]


@dataclass
class Conditional(Expr):
    """A scalar test evaluates one arm, and a vector test chooses for each component."""

    test: Expr
    if_true: Expr
    if_false: Expr

    def __post_init__(self) -> None:
        self.type = self.if_true.type
        # The compiler keeps either arm exact if one of them comes from `indexof`.
        self.meets_indexof = (
            isinstance(self.type, Vector)
            and self.type.scalar is FLOAT
            and any("indexof" in arm.source() for arm in (self.if_true, self.if_false))
        )

    def source(self) -> str:
        return f"({self.test.source()} ? {self.if_true.source()} : {self.if_false.source()})"

    def evaluate(self, frame: Frame) -> Value:
        value = self.choose(frame)
        return [following(each, FromIndexof()) for each in value] if self.meets_indexof else value

    def choose(self, frame: Frame) -> Value:
        test = self.test.evaluate(frame)
        if len(test) == 1:
            return (self.if_true if test[0] else self.if_false).evaluate(frame)
        choices = zip(test, self.if_true.evaluate(frame), self.if_false.evaluate(frame))
        return [first if holds else second for holds, first, second in choices]


@dataclass
class ShortCircuit(Expr):
    """`&&` or `||` on scalars, whose right side may have an effect."""

    name: str
    left: Expr
    right: Expr

    def __post_init__(self) -> None:
        self.type = Vector(BOOL)

    def source(self) -> str:
        return f"({self.left.source()} {self.name} {self.right.source()})"

    def evaluate(self, frame: Frame) -> Value:
        left = self.left.holds(frame)
        return [int(self.right.holds(frame) if left == (self.name == "&&") else left)]


@dataclass
class Assignment(Expr):
    """`operator` is empty, or makes this a compound assignment."""

    place: Expr
    operator: str
    value: Expr

    def __post_init__(self) -> None:
        self.type = self.place.type
        self.new = Apply(self.operator, (self.place, self.value)) if self.operator else self.value

    def source(self) -> str:
        return f"({self.place.source()} {self.operator}= {self.value.source()})"

    def evaluate(self, frame: Frame) -> Value:
        value = self.new.evaluate_as(self.type, frame)
        self.place.store(frame, value)
        return value
