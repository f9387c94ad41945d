"""Small kernels of the everyday kinds that the CPU passes single out, which chance seldom makes."""

import math
from collections.abc import Callable
from random import Random

from datatypes import (
    BY_RANK,
    DOUBLE,
    FLOAT,
    INT,
    INTEGERS,
    UCHAR,
    UINT,
    Array,
    Scalar,
    Struct,
    Vector,
)
from expressions import (
    Apply,
    Cast,
    Conditional,
    Element,
    Expr,
    Literal,
    Member,
    Subscript,
    Swizzle,
    Variable,
    integer,
)
from kernels import Kernel, Role
from random_kernels import INSTANCE, OUTPUT_POSITION, KernelMaker, random_kernel
from random_operators import OperatorMaker
from random_statements import COUNTER_DECLARATIONS, COUNTERS
from random_values import random_value
from reference import Expected
from statements import (
    ATOMIC_OPERATIONS,
    Atomic,
    Block,
    Body,
    Declaration,
    If,
    Loop,
    Statement,
    assign,
)

NARROW = tuple(scalar for scalar in INTEGERS if scalar.bits < 32)
# Narrow rows, rows around the widths of the vectors, and more rows than a band or a jam has.
SHAPES: list[tuple[int, ...]] = [(40, 1), (23, 2), (37, 3), (13, 7), (9, 15), (8, 16), (9, 17)]
SHAPES += [
    (7, 31),
    (11, 33),
    (6, 65),
    (35, 18),
    (4, 70),
    (3, 81),
    (2, 9, 5),
    (3, 7, 19),
    (2, 2, 6, 4),
    (17, 3, 3),
    (99,),
]


class PatternMaker(KernelMaker):
    def __init__(self, name: str, rng: Random, size: int) -> None:
        super().__init__(name, rng, size)
        self.group, self.pushes = None, False
        self.shape = self.rng.choice(SHAPES)
        self.count = self.add(Role.CONSTANT, Vector(INT), "count")
        self.parameters[-1].contents = [self.rng.randint(0, 5)]
        self.declarations = list(COUNTER_DECLARATIONS)

    def vector(self, scalars: tuple[Scalar, ...] = (*BY_RANK[1:], FLOAT, FLOAT, INT)) -> Vector:
        return Vector(self.rng.choice(scalars), self.rng.choice((1, 1, 2, 3, 4)))

    def input(self, type_: Vector | Struct, name: str) -> Variable:
        shape = self.shape
        if self.chance(0.4):
            shape = tuple(self.rng.choice((1, extent)) for extent in shape)
        elif self.chance(0.3):
            shape = (*shape[:-1], self.rng.choice((2 * shape[-1], shape[-1] // 2 or 1)))
        return self.add(
            Role.INPUT, type_, name, self.resized_shape() if self.chance(0.1) else shape
        )

    def local(self, type_: Vector, name: str) -> Variable:
        self.declarations.append(Declaration(type_, name, Cast(type_, integer(0))))
        return Variable(type_, name)

    def position(self, axis: int) -> Expr:
        return Swizzle(INSTANCE if self.chance(0.8) else OUTPUT_POSITION, (axis,))

    def neighbour(self, axis: int) -> Expr:
        """The position and an offset, with one of the usual rules for the border."""
        extent = self.shape[-1 - axis]
        at: Expr = Apply(
            "+", (self.position(axis), integer(self.rng.choice((-3, -1, -1, 0, 1, 1, 2))))
        )
        roll = self.rng.random()
        if roll < 0.08:
            at = Apply("min", (Apply("max", (at, integer(1))), integer(extent - 2)))
        elif roll < 0.14:
            at = Apply("abs", (at,))
        elif roll < 0.24:
            at = Apply("%", (Apply("+", (Cast(Vector(INT), at), integer(extent))), integer(extent)))
        elif roll < 0.28:
            at = Apply("+", (at, self.count))
        elif roll < 0.34:
            at = Apply(self.rng.choice("*/"), (at, integer(self.rng.choice((2, 2, 3, -1)))))
        return at

    def gather(self, type_: Vector, name: str, shape: tuple[int, ...]) -> Callable[..., Expr]:
        self.add(Role.GATHER, type_, name, shape)
        return lambda *indices: Element(type_, name, shape, indices)

    def combine(self, terms: list[Expr], type_: Vector) -> Expr:
        """The same operations for every component, whose results are mostly small."""
        result: Expr = Cast(type_, terms[0])
        for term in terms[1:]:
            term = Cast(type_, term)
            if self.chance(0.3):
                weight = Literal(type_, random_value(self.rng, type_))
                term = Apply(
                    "*", (term, weight if self.chance(0.3) else integer(self.rng.randint(-3, 90)))
                )
            name = self.rng.choice(("+", "+", "+", "-", "*", "min", "max", "?"))
            if name == "?":
                result = Conditional(
                    Apply("<", (term, result)), Cast(type_, term), Cast(type_, result)
                )
            elif name in ("min", "max") and type_.scalar.is_float:
                result = Apply("+", (result, term))
            else:
                result = Apply(name, (result, term))
            if not type_.scalar.is_float and self.chance(0.4):
                name = self.rng.choice(("/", "%", ">>", "<<", "&", "|", "^"))
                result = Apply(name, (result, integer(self.rng.choice((1, 3, 7, 9, 15)))))
        return result

    def working_type(self, stored: Vector) -> Vector:
        wider = (INT, INT, INT, UINT, FLOAT) if stored.scalar in NARROW else (stored.scalar,)
        return Vector(self.rng.choice(wider), stored.width)

    def stencil(self) -> Block:
        if self.chance(0.1):
            self.shape = (self.rng.randint(2, 3), self.rng.randint(257, 640))
        type_ = self.vector(NARROW) if self.chance(0.4) else self.vector()
        shape = (
            self.shape if self.chance(0.8) else tuple(n + self.rng.randrange(3) for n in self.shape)
        )
        image = self.gather(type_, "image", shape)
        axes = range(len(shape) - 1, -1, -1)
        taps = [image(*map(self.neighbour, axes)) for _ in range(self.rng.randint(1, 5))]
        if self.chance(0.3):
            taps.append(self.input(type_, "own"))
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        return (assign(output, self.combine(taps, self.working_type(type_))),)

    def map(self) -> Block:
        type_ = self.vector(NARROW) if self.chance(0.4) else self.vector()
        number = Vector(type_.scalar)
        terms: list[Expr] = [self.input(type_, "in0"), self.input(type_, "in1")]
        if self.chance(0.3):
            terms.append(Swizzle(terms[0], tuple(reversed(range(type_.width)))))
        if self.chance(0.3):
            terms.append(self.input(number, "in2"))
        if self.chance(0.3):
            terms.append(self.add(Role.CONSTANT, type_, "weights"))
        for axis, extent in enumerate(reversed(self.shape)):
            if self.chance(0.3):
                table = self.gather(number, f"table{axis}", (extent,))
                terms.append(
                    table(self.position(axis)) if self.chance(0.5) else self.position(axis)
                )
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        working = self.working_type(type_)
        total = self.local(working, "total")
        step = assign(total, self.combine([total, *terms], working))
        if self.chance(0.3):
            step = Loop("for", COUNTERS[0].name, integer(0), self.count, (step,))
        return step, assign(output, total, self.rng.choice(("", "", "+")))

    def product(self) -> Block:
        self.shape = self.shape if len(self.shape) > 1 else (9, 50)
        type_ = Vector(self.rng.choice((FLOAT, FLOAT, DOUBLE, INT)), self.rng.choice((1, 1, 2)))
        rows, columns = self.shape[-2:]
        k, x, y = COUNTERS[0], self.position(0), self.position(1)
        left = self.gather(type_, "left", (rows, 4))(y, k)
        is_transposed = self.chance(0.3)
        right = self.gather(type_, "right", (columns, 4) if is_transposed else (4, columns))
        term = self.combine([left, right(x, k) if is_transposed else right(k, x)], type_)
        limit = self.rng.choice(
            (self.count, self.count, Apply("&", (Swizzle(INSTANCE, (0,)), integer(3))))
        )
        total = self.local(type_, "total")
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        loop = Loop("for", k.name, integer(0), limit, (assign(total, term, "+"),))
        return loop, assign(output, total, self.rng.choice(("", "+")))

    def mirrored(self, axis: int) -> Expr:
        return Apply("-", (integer(self.shape[-1 - axis] - 1), self.position(axis)))

    def transpose(self) -> Block:
        self.shape = self.shape if len(self.shape) == 2 and self.chance(0.6) else (34, 35)
        type_ = self.vector(NARROW) if self.chance(0.3) else self.vector()
        type_ = Vector(type_.scalar) if self.chance(0.5) else type_
        source = self.gather(type_, "source", self.shape[::-1])
        forms = (self.position, self.position, self.position, self.mirrored, self.neighbour)
        element = source(self.rng.choice(forms)(0), self.rng.choice(forms)(1))
        return (assign(self.add(Role.OUTPUT, type_, "out0", self.shape), element),)

    def matrices(self) -> Block:
        self.shape = self.rng.choice(((37,), (12, 3), (2, 17)))
        side = self.rng.randint(2, 4)
        number = Vector(self.rng.choice((FLOAT, FLOAT, DOUBLE, INT)))
        self.record = Struct(self.record.name, (Array(number, side * side),))
        a, b = self.input(self.record, "in0"), self.input(self.record, "in1")
        c = self.add(Role.OUTPUT, self.record, "out0", self.shape)
        i, j, k = COUNTERS[:3]

        def entry(matrix: Variable, row: Expr, column: Expr) -> Expr:
            return Subscript(
                Member(matrix, 0), Apply("+", (Apply("*", (row, integer(side))), column))
            )

        def over(counter: Variable, limit: Expr, *body: Statement) -> Statement:
            return Loop("for", counter.name, integer(0), limit, body)

        total = self.local(number, "total")
        depth = self.rng.choice((integer(side), integer(side), integer(side), i, self.count))
        inner = over(k, depth, assign(total, Apply("*", (entry(a, i, k), entry(b, k, j))), "+"))
        cell = (assign(total, integer(0)), inner, assign(entry(c, i, j), total))
        return (over(i, integer(side), over(j, integer(side), *cell)),)

    def cells(self) -> Block:
        """Gathers along the short rows or the small planes of a stream."""
        width, height = self.rng.choice((1, 2, 3, 3, 4, 5, 9, 15, 24, 63)), self.rng.randint(2, 5)
        shapes = [(1500 // width, width), (2, 140, width), (45, height, width), (2, 20, 3, width)]
        self.shape = self.rng.choice([shape for shape in shapes if math.prod(shape) < 2000])
        type_ = self.vector(NARROW) if self.chance(0.3) else self.vector()
        type_ = Vector(type_.scalar) if self.chance(0.8) else type_
        axes = list(reversed(range(len(self.shape))))

        def coordinate(axis: int) -> Expr:
            if self.chance(0.5 if axis == 0 else 0.15):
                return integer(self.rng.randint(0, 4))
            return self.neighbour(axis) if self.chance(0.25) else self.position(axis)

        shape = tuple(extent + self.rng.choice((0, 0, 0, 0, -1, 9)) or 1 for extent in self.shape)
        source = self.gather(type_, "source", shape)
        terms = [source(*map(self.position, axes[:-1]), integer(self.rng.randint(1, 3)))]
        if self.chance(0.3):
            terms = [self.position(0), self.position(1)]
        terms += [source(*map(coordinate, axes)) for _ in range(self.rng.choice((0, 0, 1, 2, 3)))]
        if self.chance(0.3):
            self.rng.shuffle(axes)
            turned = self.gather(type_, "turned", tuple(self.shape[-1 - axis] for axis in axes))
            terms.append(turned(*map(self.position, axes)))
        if self.chance(0.4):
            terms.append(self.input(type_, "own"))
        if self.chance(0.3):
            terms.append(self.position(self.rng.choice(axes)))
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        value = self.combine(terms, self.working_type(type_))
        if self.chance(0.25):
            k = COUNTERS[0]
            total = self.local(value.vector, "total")
            along = source(*map(self.position, sorted(axes, reverse=True)[:-1]), k)
            step = assign(total, self.combine([total, along, value], total.vector))
            return Loop("for", k.name, integer(0), self.count, (step,)), assign(output, total)
        result = assign(output, value, self.rng.choice(("", "", "+")))
        test = Apply("<", (Apply("&", (Swizzle(INSTANCE, (1,)), integer(7))), self.count))
        return (If(test, (result,)) if self.chance(0.2) else result,)

    def flattened(self) -> Block:
        """Each instance walks a short run of its own, as if the gather had rows."""
        self.shape = self.rng.choice(((37,), (70,), (3, 33)))
        type_ = self.vector()
        length = self.rng.choice((self.count, self.count, integer(self.rng.randint(2, 9))))
        runs = self.gather(type_, "runs", (self.shape[-1] * 5 + self.rng.randint(-3, 3),))
        k = COUNTERS[0]
        element = runs(Apply("+", (Apply("*", (self.position(0), length)), k)))
        total = self.local(self.working_type(type_), "total")
        step = assign(total, self.combine([total, element], total.vector))
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        return Loop("for", k.name, integer(0), length, (step,)), assign(output, total)

    def convolution(self) -> Block:
        """A loop over weighted taps. Old programs count it in floats."""
        self.shape = self.rng.choice(((70,), (5, 33), (9, 17)))
        type_ = self.vector()
        working = self.working_type(type_)
        image = self.gather(type_, "image", self.shape)
        self.record = Struct(self.record.name, (Array(Vector(working.scalar), 5),))
        weights = self.add(Role.CONSTANT, self.record, "weights")
        k = self.local(Vector(self.rng.choice((INT, FLOAT, FLOAT))), "tap")
        at = [self.position(axis) for axis in reversed(range(len(self.shape)))]
        moved = self.rng.randrange(len(at))
        at[moved] = Apply("+", (at[moved], k))
        weight: Expr = Subscript(Member(weights, 0), Apply("+", (k, integer(2))))
        start = self.rng.choice((-2, -1, 0, 1))
        if start >= 0:
            weight = self.gather(weight.vector, "table", (4,))(k)
        total = self.local(working, "total")
        step = assign(total, Apply("*", (Cast(working, image(*at)), weight)), "+")
        first = integer(start, k.vector.scalar)
        limit = self.rng.choice((integer(2), integer(3), self.count))
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        return Loop("for", k.name, first, Cast(k.vector, limit), (step,)), assign(output, total)

    def histogram(self) -> Block:
        """Atomics whose results are unused, of which each thread may keep copies."""
        self.shape = self.rng.choice(((301,), (520,), (19, 17), (5, 130)))
        key = self.add(Role.INPUT, Vector(self.rng.choice((UCHAR, INT, INT))), "in0", self.shape)
        type_ = Vector(self.rng.choice((INT, UINT, *INTEGERS)), self.rng.choice((1, 1, 1, 2, 4)))
        shape = self.rng.choice(((1,), (7,), (16,), (256,), (3, 5)))
        self.add(Role.SCATTER, type_, "bins", shape)
        function = self.rng.choice((*ATOMIC_OPERATIONS, "atomicAdd", "atomicAdd", "atomicAdd"))
        number, k = Vector(type_.scalar), COUNTERS[0]

        def update() -> Statement:
            index: Expr = Apply("+", (key, k)) if self.chance(0.3) else key
            if self.chance(0.6):
                index = Apply("&", (index, integer(self.rng.choice((3, 15, 255)))))
            row = Apply("&", (Swizzle(INSTANCE, (0,)), integer(3)))
            place: Expr = Element(type_, "bins", shape, (row, index)[-len(shape) :])
            if type_.width > 1:
                place = Swizzle(place, (self.rng.randrange(type_.width),))
            term = self.rng.choice(
                (integer(1), integer(1), key, self.count, Swizzle(INSTANCE, (0,)))
            )
            statement: Statement = Atomic(function, place, Cast(number, term))
            if self.chance(0.35):
                statement = If(
                    Apply("<", (key, integer(self.rng.choice((0, 5, 99))))), (statement,)
                )
            if self.chance(0.25):
                limit = self.rng.choice((self.count, Apply("&", (key, integer(3)))))
                statement = Loop("for", k.name, integer(0), limit, (statement,))
            return statement

        return tuple(update() for _ in range(self.rng.randint(1, 2)))

    def deposit(self) -> Block:
        """Atomics on neighbouring cells, which lie inside the grid in most steps or in few."""
        self.shape = self.rng.choice(((301,), (520,), (19, 17)))
        key = self.add(Role.INPUT, Vector(INT), "in0", self.shape)
        number = Vector(self.rng.choice((INT, UINT, *INTEGERS)))
        shape = self.rng.choice(((16,), (17,), (40,), (4, 18), (3, 16)))
        self.add(Role.SCATTER, number, "grid", shape)
        function = self.rng.choice((*ATOMIC_OPERATIONS, "atomicAdd", "atomicAdd"))
        x = Apply("&", (key, integer(15)))
        y = Apply("&", (Swizzle(INSTANCE, (0,)), integer(3)))
        wraps = self.chance(0.3)

        def update(offset: Expr) -> Statement:
            column: Expr = Apply("+", (x, offset))
            if wraps:
                column = Apply("&", (column, integer(self.rng.choice((15, 31)))))
            place = Element(number, "grid", shape, (y, column)[-len(shape) :])
            term = self.rng.choice((integer(1), key, Apply("-", (key, offset))))
            return Atomic(function, place, Cast(number, term))

        k = COUNTERS[0]
        if self.chance(0.3):
            return (Loop("for", k.name, integer(0), integer(self.rng.randint(2, 3)), (update(k),)),)
        offsets = self.rng.sample((-1, 0, 1, 2), self.rng.randint(2, 4))
        updates = tuple(update(integer(offset)) for offset in offsets)
        return (
            (Loop("for", k.name, integer(0), self.count, updates),) if self.chance(0.3) else updates
        )

    def chessboard(self) -> Block:
        """A choice by a remainder of the position, whose sum may be negative or wrap on the way."""
        self.shape = self.rng.choice(((99,), (3, 81), (2, 700)))
        type_ = Vector(self.rng.choice((INT, INT, UINT)))
        shift = self.add(Role.CONSTANT, Vector(INT), "shift")
        self.parameters[-1].contents = [self.rng.choice((0, 1, -40, -1000, 2**31 - 50))]
        x, y = (Swizzle(INSTANCE, (axis,)) for axis in (0, 1))
        along = self.rng.choice(((x, y), (x, y), (y, x), (x, x), (x, self.count)))
        total = Cast(type_, Apply("+", (Apply(self.rng.choice("++-"), along), shift)))
        period = self.rng.choice((2, 2, 4, 8, 16, 32, 3))
        colour = Apply("%", (total, Cast(type_, integer(period))))
        if self.chance(0.4):
            colour = Apply("&", (total, Cast(type_, integer(period - 1))))
        source = self.input(type_, "in0")
        output = self.add(Role.OUTPUT, type_, "out0", self.shape)
        return (assign(output, Apply("+", (source, colour))),)

    def long_array(self) -> Block:
        """A struct that is too large for registers."""
        self.shape = self.rng.choice(((5,), (17,), (2, 9)))
        number = Vector(self.rng.choice((FLOAT, INT, *NARROW)), self.rng.choice((1, 1, 2)))
        count = self.rng.choice((17, 66, 70, 130)) // number.width
        members = (Array(number, count), Vector(INT))
        self.record = Struct(self.record.name, members)
        source = self.input(self.record, "in0")
        output = self.add(Role.OUTPUT, self.record, "out0", self.shape)
        own = Variable(self.record, "own")
        self.declarations.append(Declaration(self.record, own.name, source))
        i, chosen = COUNTERS[0], Member(source, 1)

        def cell(whole: Variable, index: Expr) -> Expr:
            return Subscript(Member(whole, 0), index)

        terms = [cell(own, i), cell(self.rng.choice((own, source)), self.rng.choice((chosen, i)))]
        update = assign(cell(own, i), self.combine(terms, self.working_type(number)))
        limit = self.rng.choice((integer(count), self.count))
        change = Loop("for", i.name, integer(0), limit, (update,))
        if self.chance(0.3):
            return change, assign(cell(output, chosen), cell(own, self.count))
        result = assign(output, own)
        return change, If(Apply("<", (chosen, integer(5))), (result,)) if self.chance(
            0.3
        ) else result

    def make(self) -> Kernel:
        patterns = (
            *[self.stencil, self.map] * 3,
            *[self.transpose, self.histogram, self.convolution, self.cells] * 2,
            *(self.deposit, self.chessboard),
            *(self.product, self.matrices, self.flattened, self.long_array),
        )
        statements = self.rng.choice(patterns)()
        return self.plain_kernel(Body(tuple(self.declarations), statements), self.domain())


def kernel_of(seed: int, size: int) -> Expected:
    """Of 16 seeds, 4 give a pattern and 1 an operator. The rest have up to `size` statements."""
    if seed % 16 == 6:
        return random_kernel(seed, size, OperatorMaker)
    return random_kernel(seed, size, PatternMaker if seed % 4 == 3 else KernelMaker)
