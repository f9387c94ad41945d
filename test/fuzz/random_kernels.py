"""Turns a seed into a kernel, the shape of its launch, and its arguments."""

import contextlib
import dataclasses
import itertools
import math
from random import Random

from arithmetic import TwoAnswers
from datatypes import (
    FLOAT,
    INT,
    INTEGERS,
    LONG,
    UINT,
    ULONG,
    Array,
    Struct,
    Type,
    Vector,
)
from expressions import (
    Apply,
    Assignment,
    Cast,
    Element,
    Enumerator,
    Expr,
    Subscript,
    Swizzle,
    Variable,
    integer,
)
from kernels import SHARED_ARRAY, Kernel, Parameter, Role
from random_expressions import Expressions
from random_statements import COUNTER_DECLARATIONS, Maker, Statements
from random_values import random_enum, random_value, random_vector
from reference import Expected, evaluate
from statements import (
    ATOMIC_OPERATIONS,
    Atomic,
    Body,
    Evaluation,
    Exchange,
    Jump,
    Push,
    Statement,
    Ticket,
)

# Around the widths of the vectors, which have 8 or 16 lanes.
SHAPES: list[tuple[int, ...]] = [(1,), (7,), (16,), (17,), (33,), (47,), (53,), (64,)]
SHAPES += [(5, 3), (3, 17), (2, 35), (2, 32), (3, 21), (2, 2, 19), (133,)]
GROUPS: list[tuple[int, ...]] = [
    (2,),
    (5,),
    (8,),
    (16,),
    (24,),
    (32,),
    (4, 4),
    (2, 16),
    (3, 5),
    (4, 1),
]
INSTANCE = Variable(Vector(INT, 4), "instance()")
OUTPUT_POSITION = Variable(Vector(FLOAT, 4), "indexof(out0)")
IN_GROUP = Variable(Vector(INT, 4), "instanceInGroup()")
GROUP_ID = Variable(Vector(INT, 4), "groupId()")


def flattened(position: Variable, shape: tuple[int, ...]) -> Expr:
    flat: Expr = Swizzle(position, (len(shape) - 1,))
    for axis in reversed(range(len(shape) - 1)):
        row = Apply("*", (flat, integer(shape[-1 - axis])))
        flat = Apply("+", (row, Swizzle(position, (axis,))))
    return flat


class KernelMaker:
    def __init__(self, name: str, rng: Random, size: int) -> None:
        self.size = size
        self.rng = rng
        self.name = name
        self.enumeration = random_enum(rng, f"{name}_enum")
        members = tuple(self.member_type() for _ in range(rng.randint(1, 3)))
        self.record = Struct(f"{self.name}_record", members)
        self.threads = rng.randint(2, 9)
        self.group = rng.choice(GROUPS) if self.chance(0.15) else None
        self.shape = rng.choice(SHAPES)
        if self.group:
            self.shape = tuple(size * rng.randint(1, 2) for size in self.group)
        self.pushes = not self.group and len(self.shape) < 3 and self.chance(0.08)
        self.parameters: list[Parameter] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def plain_type(self) -> Vector:
        return self.enumeration.type if self.chance(0.15) else random_vector(self.rng)

    def member_type(self) -> Vector | Array:
        type_ = self.plain_type()
        return (
            Array(type_, self.rng.randint(1, 6 // type_.width + 1)) if self.chance(0.25) else type_
        )

    def element_type(self) -> Type:
        return self.record if self.chance(0.12) else self.plain_type()

    def enumerators(self) -> tuple[Expr, ...]:
        whole = self.enumeration
        return tuple(
            Enumerator(whole.type, [value], f"{whole.name}_{i}")
            for i, value in enumerate(whole.values)
        )

    def add(self, role: Role, type_: Type, name: str, shape: tuple[int, ...] = ()) -> Variable:
        contents = random_value(self.rng, type_, math.prod(shape))
        is_view = role is not Role.VOUT and self.chance(0.15)
        self.parameters.append(Parameter(role, type_, name, shape, contents, is_view))
        return Variable(type_, name)

    def resized_shape(self) -> tuple[int, ...]:
        """No input of a kernel that pushes is larger, since the largest one sets the domain."""
        shape = self.shape[self.rng.randrange(len(self.shape)) :]
        if self.pushes:
            return tuple(self.rng.randint(1, extent) for extent in shape)
        return tuple(self.rng.choice((1, n, 2 * n, n // 2 + 1, n + 3)) for n in shape)

    def domain(self) -> tuple[range, ...] | None:
        if self.group or self.pushes or self.chance(0.9):
            return None
        starts = [self.rng.randint(0, extent // 3) for extent in self.shape]
        ends = [extent - self.rng.randint(0, extent // 3) for extent in self.shape]
        return tuple(map(range, starts, ends))

    def scatter(self) -> Maker:
        """Each instance has an element of its own, or none if that is out of range."""
        type_ = self.element_type()
        shape = tuple(max(1, extent + self.rng.randint(-2, 9)) for extent in self.shape)
        self.add(Role.SCATTER, type_, "scattered", shape)
        indices = []
        for axis, extent in enumerate(reversed(shape)):
            index: Expr = Swizzle(self.rng.choice((INSTANCE, OUTPUT_POSITION)), (axis,))
            stride = self.rng.choice((1, 1, -1, 2))
            if stride != 1:
                index = Apply("*", (index, integer(stride)))
            start = self.rng.randint(-1, 1) + extent * (stride < 0)
            indices.append(Apply("+", (index, integer(start))))
        element = Element(type_, "scattered", shape, tuple(reversed(indices)))

        def make(at: Statements) -> Statement:
            # Nothing is read, since out of range that would be a neighbour's element.
            place = at.part_of(element)
            return Evaluation(Assignment(place, "", at.values.near(place.vector, 2)))

        return make

    def ticket(self) -> Maker:
        type_ = Vector(self.rng.choice((INT, UINT, LONG, ULONG)))
        self.add(Role.SCATTER, type_, "tickets", (3,))
        total = Element(type_, "tickets", (3,), (integer(2),))

        def make(at: Statements) -> Statement:
            queue = Cast(Vector(INT), at.values.test())
            return Ticket(Element(type_, "tickets", (3,), (queue,)), total)

        return make

    def atomic(self) -> Maker:
        """One function for the whole kernel, since two do not commute."""
        type_ = Vector(self.rng.choice((INT, UINT, INT, UINT, *INTEGERS)))
        shape = (self.rng.choice((1, 5, 40)),)
        self.add(Role.SCATTER, type_, "bins", shape)
        function = self.rng.choice((*ATOMIC_OPERATIONS, "atomicAdd", "atomicAdd"))

        def make(at: Statements) -> Statement:
            place = Element(type_, "bins", shape, (at.values.index(0, 1),))
            return Atomic(function, place, at.values.of_type(type_, 1))

        return make

    def push(self) -> Maker:
        """Never a vector of an input's type, which is dropped if it is padding."""
        type_ = Vector(self.rng.choice((*INTEGERS, FLOAT, FLOAT, FLOAT)), self.rng.randint(1, 3))
        if any(each.role is Role.INPUT and each.type == type_ for each in self.parameters):
            type_ = Vector(type_.scalar)
        place = self.add(Role.VOUT, type_, "pushed", (1,))
        self.parameters[-1].most_pushes = self.rng.choice((None, None, 1, 3))
        return lambda at: Push(place, at.values.near(type_, 1))

    def exchange(self, shared: Array, group: tuple[int, ...]) -> Maker:
        def make(at: Statements) -> Statement:
            local = flattened(IN_GROUP, group)
            own = Apply("+", (local, integer(1))) if self.chance(0.3) else local
            other = at.values.shifted(local) if self.chance(0.6) else at.values.subscript()
            board = Variable(shared, SHARED_ARRAY)
            place = at.place()
            found = at.values.with_width(Subscript(board, other), place.vector.width)
            cell = Subscript(board, own)
            return Exchange(
                Evaluation(Assignment(cell, "", at.values.near(cell.vector, 1))),
                Evaluation(Assignment(place, self.rng.choice(("", "+")), found)),
            )

        return make

    def summary(self, at: Statements, output: Variable) -> tuple[Statement, ...]:
        """Mixes the locals into an output, or most of the kernel would be dead code."""
        statements = []
        for variable in at.writable:
            if variable.name.startswith("v"):
                part = at.values.with_width(at.values.numeric_part(variable), 1)
                if part.vector.scalar.is_float:
                    part = Apply("*", (part, integer(64)))
                mixed = Apply("+", (Apply("*", (output, integer(31))), Cast(Vector(INT), part)))
                statements.append(Evaluation(Assignment(output, "", mixed)))
        return tuple(statements)

    def make(self) -> Kernel:
        rng = self.rng
        uniforms = [
            self.add(Role.CONSTANT, type_, f"c{number}")
            for number, type_ in enumerate((Vector(INT), Vector(FLOAT), random_vector(rng)))
        ]
        second_shape = self.resized_shape() if self.chance(0.3) else self.shape
        inputs = [
            self.add(Role.INPUT, Vector(rng.choice((INT, FLOAT))), "in0", self.shape),
            self.add(Role.INPUT, self.element_type(), "in1", second_shape),
        ]
        self.add(Role.GATHER, self.element_type(), "g0", (rng.choice((1, 9, 40, 70)),))
        self.add(Role.GATHER, self.element_type(), "g1", rng.choice((self.shape, (3, 37))))
        gathers = self.parameters[-2:]
        checksum = self.add(Role.OUTPUT, Vector(UINT), "out0", self.shape)
        output = self.add(Role.OUTPUT, self.element_type(), "out1", self.shape)

        positions = [INSTANCE, OUTPUT_POSITION] * 2 + [Variable(Vector(FLOAT, 4), "indexof(in1)")]
        if self.pushes:
            effects = [self.push()]
        else:
            effects = [
                make() for make in (self.scatter, self.atomic, self.ticket) if self.chance(0.1)
            ]
        jumps = (Jump.RETURN, Jump.DISCARD) if not effects and self.chance(0.2) else (Jump.RETURN,)
        shared = exchange = None
        if self.group:
            shared = Array(random_vector(rng), math.prod(self.group))
            exchange = self.exchange(shared, self.group)
            uniforms.append(GROUP_ID)
            positions.append(IN_GROUP)

        variables = [*uniforms, *inputs, *inputs, output]
        at = Statements(
            Expressions(
                rng, variables, uniforms, positions, gathers, len(self.shape), self.enumerators()
            ),
            [output, output, checksum, rng.choice(inputs)],
            self.record,
            (f"{number}_{self.name}" for number in itertools.count()),
            jumps=() if self.group else jumps,
            effects=tuple(effects),
            exchange=exchange,
        )
        declarations = COUNTER_DECLARATIONS + at.declare_locals(rng.randint(1, self.size // 2))
        statements = at.block(rng.randint(2, self.size))
        if self.group:
            statements += dataclasses.replace(at, exchange=None, jumps=jumps).block(1)
        body = Body(declarations, statements + self.summary(at, checksum))
        return Kernel(
            self.name,
            self.shape,
            self.group,
            self.domain(),
            self.record,
            self.enumeration,
            shared,
            self.parameters,
            body,
            self.threads,
        )

    def plain_kernel(self, body: Body, domain: tuple[range, ...] | None) -> Kernel:
        """One without groups."""
        types = self.record, self.enumeration
        return Kernel(
            self.name, self.shape, None, domain, *types, None, self.parameters, body, self.threads
        )


def random_kernel(seed: int, size: int, maker: type[KernelMaker]) -> Expected:
    """Has from 2 to `size` statements, counting a branch or a loop by those within it."""
    rng = Random(seed)
    while True:
        kernel = maker(f"k{seed}", rng, size).make()
        with contextlib.suppress(TwoAnswers):
            return evaluate(kernel)
