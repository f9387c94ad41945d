"""Random bodies that always end, and whose results do not depend on the order of the instances."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from datatypes import INT, Array, Struct, Type, Vector
from expressions import (
    Apply,
    Assignment,
    Conditional,
    Expr,
    Literal,
    ShortCircuit,
    Subscript,
    Swizzle,
    Variable,
    integer,
)
from random_expressions import Expressions
from random_values import random_value, random_vector
from statements import (
    Block,
    Body,
    Call,
    Case,
    Declaration,
    Evaluation,
    Function,
    If,
    Jump,
    Leave,
    Loop,
    Statement,
    Switch,
)

DEEPEST_NESTING = 3
DEEPEST_CALL = 2
COUNTERS = [Variable(Vector(INT), f"i{depth}") for depth in range(DEEPEST_NESTING)]

Maker = Callable[["Statements"], Statement]


@dataclass
class Statements:
    """Draws statements for one point of a function."""

    values: Expressions
    writable: list[Variable]
    record: Struct
    function_names: Iterator[str]
    jumps: tuple[Jump, ...]
    result: Vector | None = None
    # Scatters, atomics and pushes.
    effects: tuple[Maker, ...] = ()
    # Holds barriers, so it is present only where the whole group arrives together.
    exchange: Maker | None = None
    nesting: int = 0
    call_depth: int = 0

    def __post_init__(self) -> None:
        self.rng = self.values.rng
        self.chance = self.values.chance

    def declare_locals(self, count: int) -> tuple[Declaration, ...]:
        declarations = [Declaration(each.type, each.name, integer(0)) for each in COUNTERS]
        for number in range(count):
            roll = self.rng.random()
            type_: Type
            if roll < 0.75:
                type_ = random_vector(self.rng)
                value = (self.values.uniform() if roll < 0.2 else self.values).near(type_, 1)
            else:
                element: Vector | Struct = (
                    self.record if self.chance(0.3) else random_vector(self.rng)
                )
                most = max(2, 9 // len(element.leaves))
                type_ = Array(element, self.rng.randint(2, most)) if roll < 0.93 else self.record
                value = Literal(type_, random_value(self.rng, type_))
            variable = Variable(type_, f"v{number}")
            is_table = isinstance(type_, Array) and self.chance(0.2)
            declarations.append(Declaration(type_, variable.name, value, is_table))
            self.values.variables.append(variable)
            if not is_table:
                self.writable.append(variable)
        return tuple(declarations)

    def block(self, size: int) -> Block:
        """About `size` statements, counting those within others."""
        block: list[Statement] = []
        while size > 0:
            inner = self.rng.randint(1, size)
            if size > 1 and self.nesting < DEEPEST_NESTING and self.chance(0.55):
                maker = self.rng.choice((self.branch,) * 3 + (self.loop,) * 3 + (self.switch,))
                block.append(maker(inner))
                size -= inner
            else:
                block.append(self.simple())
                size -= 1
        return tuple(block)

    def simple(self) -> Statement:
        if self.exchange and self.chance(0.4):
            return self.exchange(self)
        if self.effects and self.chance(0.3):
            return self.rng.choice(self.effects)(self)
        if self.jumps and self.chance(0.3 if self.nesting else 0.06):
            before = (Evaluation(self.assignment()),) if self.chance(0.4) else ()
            return If(self.values.test(), (*before, self.leave()))
        if self.call_depth < DEEPEST_CALL and self.chance(0.07):
            return self.call()
        if self.chance(0.06):
            test = self.values.test()
            first = self.assign_to(self.values.with_width(self.place(), 1))
            if self.chance(0.5):
                return Evaluation(ShortCircuit(self.rng.choice(("&&", "||")), test, first))
            return Evaluation(Conditional(test, first, self.assign_to(first.place)))
        return Evaluation(self.assignment())

    def leave(self) -> Statement:
        jump = self.rng.choice(self.jumps)
        if jump is Jump.RETURN and self.result:
            return Leave(jump, self.values.of_type(self.result, 1))
        return Leave(jump)

    def place(self) -> Expr:
        place = self.values.numeric_part(self.rng.choice(self.writable))
        width = place.vector.width
        if width == 1 or self.chance(0.4):
            return place
        if self.chance(0.2):
            return Subscript(place, self.values.subscript())
        return Swizzle(place, tuple(self.rng.sample(range(width), self.rng.randint(1, width))))

    def assignment(self) -> Assignment:
        variable = self.rng.choice(self.writable)
        if variable.type == self.record and (whole := self.values.record(self.record)):
            return Assignment(variable, "", whole)
        return self.assign_to(self.place())

    def assign_to(self, place: Expr) -> Assignment:
        values = self.values.uniform() if self.chance(0.15) else self.values
        if self.chance(0.4):
            return Assignment(place, "", values.near(place.vector, self.rng.randint(0, 3)))
        operator = values.operator_for(place.vector.scalar)
        change = values.right_operand(operator, place.vector, self.rng.randint(0, 2))
        return Assignment(place, operator, change)

    def nested(self, is_converged: bool, *jumps: Jump) -> Statements:
        """A group that is converged stays so, since nothing jumps out of such a statement."""
        return dataclasses.replace(
            self,
            nesting=self.nesting + 1,
            exchange=self.exchange if is_converged else None,
            jumps=() if is_converged else (*self.jumps, *jumps),
        )

    def stays_converged(self) -> bool:
        return self.exchange is not None and self.chance(0.6)

    def branch(self, size: int) -> Statement:
        is_converged = self.stays_converged()
        inner = self.nested(is_converged)
        test = (self.values.uniform() if is_converged else self.values).test()
        first = self.rng.randint(1, size)
        arms = [inner.block(first), inner.block(size - first)]
        for i, arm in enumerate(arms):
            if inner.jumps and self.chance(0.12):
                arms[i] = (*arm, inner.leave())
        return If(test, arms[0], arms[1])

    def small_count(self, values: Expressions, mask: int) -> Expr:
        if self.chance(0.25):
            return integer(self.rng.randint(1, mask))
        return Apply("&", (values.of_type(Vector(INT), self.rng.randrange(2)), integer(mask)))

    def loop(self, size: int) -> Statement:
        is_converged = self.stays_converged()
        bounds = self.values.uniform() if is_converged or self.chance(0.35) else self.values
        first = self.small_count(bounds, 1) if self.chance(0.25) else integer(0)
        limit = self.small_count(bounds, 3 if self.nesting else self.rng.choice((3, 7)))
        counter = COUNTERS[self.nesting]
        inner = self.nested(is_converged, *(Jump.BREAK, Jump.CONTINUE) * 2)
        # To the lanes still in a loop its counter looks uniform, but a barrier needs the real thing.
        is_uniform = is_converged or not self.exchange
        inner.values = dataclasses.replace(
            self.values,
            variables=[*self.values.variables, counter],
            uniforms=self.values.uniforms + [counter] * 2 * is_uniform,
        )
        keyword = self.rng.choice(("for", "for", "while", "do"))
        body = inner.block(size)
        if counter not in self.values.variables:
            self.values.variables.append(counter)
        return Loop(keyword, counter.name, first, limit, body)

    def switch(self, size: int) -> Statement:
        values = self.values.uniform() if self.chance(0.25) else self.values
        selector = Apply("%", (values.of_type(Vector(INT), 1), integer(4)))
        inner = self.nested(False, Jump.BREAK)
        labels: list[int | None] = [None, None, -1, 0, 1, 2, 3]
        cases = []
        for label in dict.fromkeys(self.rng.sample(labels, self.rng.randint(2, 4))):
            ending = (Leave(Jump.BREAK),) if self.chance(0.6) else ()
            cases.append(Case(label, inner.block(self.rng.randint(0, size // 2 + 1)) + ending))
        return Switch(selector, tuple(cases))

    def call(self) -> Statement:
        target = self.place()
        place = self.rng.choice(self.writable)
        output = None if isinstance(place.type, Array) else Variable(place.type, "written")
        inputs = [Variable(Vector(INT), "count"), Variable(random_vector(self.rng), "given")]
        gather = self.rng.choice(self.values.gathers)
        parameters = [*inputs, output] if output else inputs
        values = Expressions(self.rng, list(parameters), inputs[:1], [], [gather], self.values.rank)
        callee = Statements(
            values,
            parameters[1:],
            self.record,
            self.function_names,
            jumps=(Jump.RETURN,) * 2,
            result=target.vector,
            call_depth=self.call_depth + 1,
        )
        body = Body(
            callee.declare_locals(self.rng.randrange(3)), callee.block(self.rng.randint(1, 4))
        )
        function = Function(
            next(self.function_names),
            gather.name,
            gather.declaration(),
            tuple(inputs),
            output,
            body,
            values.of_type(target.vector, 2),
        )
        arguments = tuple(self.values.near(each.vector, 1) for each in inputs)
        call = Call(function, arguments, place if output else None)
        # The target may be indexed by the `out` argument, and the two are not sequenced.
        return Evaluation(Assignment(target, "", call) if is_plain(target) else call)


def is_plain(place: Expr) -> bool:
    return "[" not in place.source()
