"""Random well-typed expressions without effects."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from arithmetic import COMPARISONS
from datatypes import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    INTEGERS,
    LONG,
    UINT,
    Array,
    Scalar,
    Struct,
    Vector,
)
from expressions import (
    Apply,
    Bitcast,
    Cast,
    Conditional,
    Constructor,
    Element,
    Expr,
    Literal,
    Member,
    Quantifier,
    ShortCircuit,
    Subscript,
    Swizzle,
    Unsuffixed,
    Variable,
    integer,
)
from kernels import Parameter
from random_values import random_scalar, random_value, random_vector

FLOAT_OPERATORS = ["+", "+", "+", "-", "-", "*", "*", "/"]
INTEGER_OPERATORS = ["+", "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "^", "<<", ">>"]
# Names, with their numbers of operands.
FLOAT_FUNCTIONS = {
    **dict.fromkeys(["negate", "abs", "sign", "sqrt"], 1),
    **dict.fromkeys(["floor", "ceil", "trunc", "round", "frac"], 1),
    **dict.fromkeys(["min", "max", "step", "fmod"], 2),
}
INTEGER_FUNCTIONS = {
    **dict.fromkeys(["negate", "~", "abs", "sign", "popcount", "clz", "ctz"], 1),
    **dict.fromkeys(["min", "max", "rotate", "mul_hi"], 2),
    "clamp": 3,
}
BITCASTS = {FLOAT: INT, INT: FLOAT, DOUBLE: LONG, LONG: DOUBLE}


@dataclass
class Expressions:
    """Draws expressions over what is in scope. `uniforms` are the same for a whole work-group."""

    rng: Random
    variables: list[Variable]
    uniforms: list[Variable]
    positions: list[Variable]
    gathers: list[Parameter]
    rank: int
    enumerators: tuple[Expr, ...] = ()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def uniform(self) -> Expressions:
        return dataclasses.replace(self, variables=self.uniforms, positions=[])

    def of_type(self, type_: Vector, depth: int) -> Expr:
        expr = self.near(type_, depth)
        return expr if expr.type == type_ else Cast(type_, expr)

    def near(self, type_: Vector, depth: int) -> Expr:
        """Has the type's width, but perhaps another scalar, which leaves a conversion implicit."""
        if depth <= 0:
            return self.leaf(type_)
        makers: dict[Callable[[Vector, int], Expr], int] = {
            self.predicate if type_.scalar is BOOL else self.operator: 10,
            self.predicate if type_.scalar is BOOL else self.function: 4,
            self.gather: 3,
            self.conditional: 1,
            self.conversion: 2,
            self.constructor: 2 * (type_.width > 1),
        }
        maker = self.rng.choices(list(makers), list(makers.values()))[0]
        return maker(type_, depth - self.rng.randint(1, 2))

    def leaf(self, type_: Vector) -> Expr:
        if self.enumerators and self.chance(0.08):
            return self.with_width(self.rng.choice(self.enumerators), type_.width)
        if self.chance(0.15):
            return Literal(type_, random_value(self.rng, type_))
        if self.positions and self.chance(0.1):
            return self.with_width(self.position(self.rng.randrange(self.rank)), type_.width)
        return self.variable(type_)

    def variable(self, type_: Vector) -> Expr:
        similar = [each for each in self.variables if type_.scalar in each.type.leaves]
        variable = self.rng.choice(similar if similar and self.chance(0.5) else self.variables)
        return self.with_width(self.numeric_part(variable), type_.width)

    def numeric_part(self, expr: Expr) -> Expr:
        while not isinstance(expr.type, Vector):
            if isinstance(expr.type, Struct):
                expr = Member(expr, self.rng.randrange(len(expr.type.members)))
            else:
                expr = Subscript(expr, self.subscript())
        return expr

    def subscript(self) -> Expr:
        if self.chance(0.3):
            return integer(self.rng.randrange(64))
        scope = self.uniform() if self.chance(0.5) else self
        plain = [each for each in scope.variables if isinstance(each.type, Vector)]
        index = self.with_width(self.rng.choice(plain + scope.positions[:1]), 1)
        return Apply("+", (index, integer(self.rng.randrange(4)))) if self.chance(0.3) else index

    def with_width(self, expr: Expr, width: int) -> Expr:
        own = expr.vector.width
        if own == width and (width == 1 or self.chance(0.7)):
            return expr
        return Swizzle(expr, tuple(self.rng.randrange(own) for _ in range(width)))

    def divisor(self, type_: Vector) -> Expr:
        """Never a constant zero, which is an error."""
        if self.chance(0.5):
            return integer(self.rng.choice((-1, 1, 2, 3, 4, 7, 10, 16, -8, 100)), type_.scalar)
        unknown = [each for each in self.variables if not each.is_table]
        variable = dataclasses.replace(self, variables=unknown).variable(type_)
        return variable if variable.type == type_ else Cast(type_, variable)

    def right_operand(self, operator: str, type_: Vector, depth: int) -> Expr:
        type_ = Vector(type_.scalar, 1 if self.chance(0.3) else type_.width)
        if operator in ("/", "%"):
            return self.divisor(type_)
        if operator in FLOAT_OPERATORS:
            return self.near(type_, depth)
        return self.of_type(Vector(self.rng.choice(INTEGERS), type_.width), depth)

    def operator_for(self, scalar: Scalar) -> str:
        return self.rng.choice(FLOAT_OPERATORS if scalar.is_float else INTEGER_OPERATORS)

    def operator(self, type_: Vector, depth: int) -> Expr:
        name = self.operator_for(type_.scalar)
        return Apply(name, (self.of_type(type_, depth), self.right_operand(name, type_, depth)))

    def function(self, type_: Vector, depth: int) -> Expr:
        if type_.scalar in BITCASTS and self.chance(0.1):
            return Bitcast(type_, self.of_type(Vector(BITCASTS[type_.scalar], type_.width), 0))
        if type_.scalar.is_float and self.chance(0.1):
            digits = self.rng.choice(("0.1", "1.0", "1e-3", "16777217.0"))
            whole = self.of_type(Vector(self.rng.choice(INTEGERS), type_.width), depth)
            return Unsuffixed(type_, digits, self.rng.choice("+-/"), whole)
        table = FLOAT_FUNCTIONS if type_.scalar.is_float else INTEGER_FUNCTIONS
        name = self.rng.choice(list(table))
        return Apply(name, tuple(self.of_type(type_, depth) for _ in range(table[name])))

    def predicate(self, type_: Vector, depth: int) -> Expr:
        roll = self.rng.random()
        operand = Vector(random_scalar(self.rng), type_.width)
        if roll < 0.15:
            name = self.rng.choice(("&&", "||"))
            left, right = self.predicate(type_, depth - 1), self.predicate(type_, depth - 1)
            return (
                ShortCircuit(name, left, right) if type_.width == 1 else Apply(name, (left, right))
            )
        if roll < 0.2:
            return Apply("!", (self.near(operand, depth),))
        if roll < 0.23:
            name = self.rng.choice(("isnan", "isinf", "isfinite"))
            return Apply(name, (self.of_type(Vector(FLOAT, type_.width), depth),))
        if roll < 0.28 and type_.width == 1:
            tests = self.predicate(Vector(BOOL, self.rng.randint(2, 4)), depth - 1)
            return Quantifier(self.rng.choice(("any", "all")), tests)
        if roll < 0.5:
            bits = self.of_type(Vector(INT, type_.width), depth)
            masked = Apply("&", (bits, integer(self.rng.choice((1, 2, 3, 4)))))
            return Apply(self.rng.choice(("==", "!=")), (masked, integer(0)))
        name = self.rng.choice((*COMPARISONS, "<", ">"))
        return Apply(name, (self.near(operand, depth), self.near(operand, depth - 1)))

    def test(self) -> Expr:
        """Tests of the position switch whole vectors on and off, which data seldom does."""
        if self.positions and self.chance(0.15):
            edge = integer(self.rng.choice((1, 3, 8, 15, 16, 17, 32)))
            return Apply(self.rng.choice(list(COMPARISONS)), (self.position(0), edge))
        scope = self.uniform() if self.chance(0.2) else self
        return scope.predicate(Vector(BOOL), self.rng.randrange(2))

    def conditional(self, type_: Vector, depth: int) -> Expr:
        test = self.test() if self.chance(0.6) else self.predicate(Vector(BOOL, type_.width), 0)
        return Conditional(test, self.of_type(type_, depth), self.of_type(type_, depth))

    def conversion(self, type_: Vector, depth: int) -> Expr:
        operand = random_vector(self.rng)
        if 1 < operand.width < type_.width or type_ == Vector(BOOL):
            operand = Vector(operand.scalar, type_.width)
        return Cast(type_, self.of_type(operand, depth))

    def constructor(self, type_: Vector, depth: int) -> Expr:
        first = self.rng.randint(1, type_.width - 1)
        widths = [first] + [1] * (type_.width - first)
        self.rng.shuffle(widths)
        return Constructor(type_, tuple(self.near(Vector(type_.scalar, w), depth) for w in widths))

    def position(self, axis: int) -> Expr:
        return Swizzle(self.rng.choice(self.positions), (axis,))

    def shifted(self, index: Expr) -> Expr:
        """Takes the steps that the vectoriser follows to keep a load contiguous, or nearly does."""
        for _ in range(self.rng.randrange(4)):
            roll = self.rng.random()
            scalar = index.vector.scalar
            amount: Expr = integer(self.rng.choice((-17, -2, -1, 1, 1, 2, 3, 8, 20, 120)), scalar)
            if self.chance(0.35):
                amount = self.uniform().leaf(Vector(scalar))
            elif scalar.is_float and self.chance(0.3):
                amount = Literal(Vector(FLOAT), [self.rng.choice((0.5, -0.5, 0.25, 2.0**24))])
            if roll < 0.55:
                index = Apply(self.rng.choice("+-"), (index, amount))
            elif roll < 0.7:
                index = Cast(Vector(self.rng.choice((*INTEGERS, FLOAT, DOUBLE))), index)
            elif roll < 0.8:
                index = Apply(self.rng.choice(("min", "max")), (index, amount))
            elif roll < 0.9:
                index = Apply(self.rng.choice("*/%"), (index, integer(self.rng.choice((1, 2, 16)))))
            else:
                index = Apply(self.rng.choice("+-*"), (amount, index))
        return index

    def index(self, axis: int, depth: int) -> Expr:
        if self.positions and self.chance(0.6):
            return self.shifted(self.position(axis))
        scope = self.uniform() if self.chance(0.3) else self
        return scope.near(Vector(self.rng.choice((INT, UINT, LONG, FLOAT, FLOAT))), depth)

    def element(self, stream: Parameter, depth: int) -> Element:
        rank = len(stream.shape)
        indices = tuple(self.index(axis, depth) for axis in reversed(range(rank)))
        if self.positions and self.chance(0.25):
            position = self.rng.choice(self.positions)
            step = Vector(position.vector.scalar, 4)
            offset = Constructor(step, tuple(integer(self.rng.randint(-2, 2)) for _ in range(4)))
            indices = (Apply("+", (position, offset)),)
        elif rank > 1 and self.chance(0.3):
            indices = (Constructor(Vector(self.rng.choice((INT, FLOAT)), rank), indices[::-1]),)
        return Element(stream.type, stream.name, stream.shape, indices)

    def gather(self, type_: Vector, depth: int) -> Expr:
        element = self.element(self.rng.choice(self.gathers), depth)
        return self.with_width(self.numeric_part(element), type_.width)

    def record(self, type_: Struct) -> Expr | None:
        """A whole struct, if there is one in scope."""
        found: list[Expr] = [self.element(each, 0) for each in self.gathers if each.type == type_]
        for each in self.variables:
            if each.type == type_:
                found.append(each)
            elif isinstance(each.type, Array) and each.type.element == type_:
                found.append(Subscript(each, self.subscript()))
        if found and self.chance(0.3):
            return Conditional(self.test(), self.rng.choice(found), self.rng.choice(found))
        return self.rng.choice(found) if found else None
