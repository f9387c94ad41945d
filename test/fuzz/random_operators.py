"""Reductions by operators. Each is exactly associative, so every grouping gives the same bits."""

import math
from random import Random

from arithmetic import convert
from datatypes import DOUBLE, FLOAT, INT, INTEGERS, UINT, ULONG, Array, Struct, Type, Vector
from expressions import Apply, Constructor, Expr, Member, Subscript, Swizzle, Variable, integer
from kernels import Kernel, Role
from random_kernels import KernelMaker
from random_statements import COUNTER_DECLARATIONS, COUNTERS
from statements import Block, Body, Declaration, If, Loop, Statement, assign

MOST_ELEMENTS = 1200
# Short ones, and some around the length at which a group takes over from an instance.
TILE_LENGTHS = (*range(1, 10), 2, 2, 3, 4, 16, 33, 64, 130, 257, 1030)
TILE_COUNTS = (1, 1, 1, 2, 3, 8, 9, 17, 33)


class OperatorMaker(KernelMaker):
    def __init__(self, name: str, rng: Random, size: int) -> None:
        super().__init__(name, rng, size)
        rank = rng.choice((1, 2, 2, 2, 3))
        lengths, counts = [1] * rank, [1] * rank
        for axis in rng.sample(range(rank), rank):
            for extents, choices in ((lengths, TILE_LENGTHS), (counts, TILE_COUNTS)):
                room = MOST_ELEMENTS // math.prod(lengths + counts)
                extents[axis] = rng.choice([each for each in choices if each <= room])
        self.tiles = tuple(counts)
        self.shape = tuple(a * b for a, b in zip(lengths, counts, strict=True))
        self.declarations = list(COUNTER_DECLARATIONS)

    def number(self) -> Vector:
        scalar = self.rng.choice((*INTEGERS, INT, FLOAT, FLOAT, FLOAT, DOUBLE))
        return Vector(scalar, self.rng.choice((1, 1, 1, 2, 3, 4)))

    def operands(self, type_: Type) -> tuple[Variable, Variable]:
        """The element and the accumulator. Floats are small whole numbers, so sums are exact."""
        element = self.add(Role.INPUT, type_, "in0", self.shape)
        contents = self.parameters[-1].contents
        for i, leaf in enumerate(type_.leaves * math.prod(self.shape)):
            # Odd factors keep a product from ending at 0.
            contents[i] = (
                convert(self.rng.randint(-9, 9), leaf) if leaf.is_float else int(contents[i]) | 1
            )
        return element, self.add(Role.ACCUMULATOR, type_, "out0", self.tiles)

    def join(self, new: Expr, kept: Expr) -> Statement:
        if isinstance(kept.type, Array):
            i = COUNTERS[0]
            each = self.join(Subscript(new, i), Subscript(kept, i))
            return Loop("for", i.name, integer(0), integer(kept.type.count), (each,))
        exact = () if kept.vector.scalar.is_float else ("*", "&", "|", "^")
        name = self.rng.choice(("+", "+", "min", "max", "", *exact))
        if name in ("min", "max"):
            return assign(kept, Apply(name, (kept, new)))
        return assign(kept, new, name)

    def of_numbers(self) -> Block:
        return (self.join(*self.operands(self.number())),)

    def of_members(self) -> Block:
        members: list[Vector | Array] = [
            self.number(),
            Array(self.number(), self.rng.randint(2, 3)),
        ]
        self.record = Struct(self.record.name, tuple(self.rng.sample(members, 2)))
        new, kept = self.operands(self.record)
        return tuple(self.join(Member(new, i), Member(kept, i)) for i in range(2))

    def best(self) -> Block:
        """Keeps the first or the last of equal keys, with all that comes with it."""
        key = Vector(self.rng.choice((FLOAT, DOUBLE)))
        self.record = Struct(self.record.name, (key, Array(self.number(), 2)))
        new, kept = self.operands(self.record)
        order = self.rng.choice(("<", "<=", ">", ">="))
        return (If(Apply(order, (Member(new, 0), Member(kept, 0))), (assign(kept, new),)),)

    def composition(self) -> Block:
        """Of the maps x -> a * x + b."""
        pair = Vector(self.rng.choice((UINT, ULONG)), 2)
        new, kept = self.operands(pair)
        a, b = (Apply("*", (Swizzle(new, (0,)), Swizzle(kept, (i,)))) for i in range(2))
        return (assign(kept, Constructor(pair, (a, Apply("+", (b, Swizzle(new, (1,))))))),)

    def matrix_product(self) -> Block:
        self.record = Struct(self.record.name, (Array(Vector(UINT), 4),))
        new, kept = self.operands(self.record)
        contents = self.parameters[0].contents
        # With one even corner the determinant is odd, so a long product does not vanish.
        contents[1::4] = [int(each) - 1 for each in contents[1::4]]
        old = Variable(self.record, "old")
        self.declarations.append(Declaration(self.record, old.name, kept))

        def entry(matrix: Variable, row: int, column: int) -> Expr:
            return Subscript(Member(matrix, 0), integer(2 * row + column))

        def dot(i: int, j: int) -> Expr:
            return Apply(
                "+", tuple(Apply("*", (entry(old, i, k), entry(new, k, j))) for k in (0, 1))
            )

        return tuple(assign(entry(kept, i, j), dot(i, j)) for i in (0, 1) for j in (0, 1))

    def make(self) -> Kernel:
        forms = (self.of_members, self.best, self.composition, self.matrix_product)
        statements = self.rng.choice((*forms, *[self.of_numbers] * 3))()
        return self.plain_kernel(Body(tuple(self.declarations), statements), None)
