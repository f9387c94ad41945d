"""Random bodies that always end, and whose results do not depend on the order of the instances."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from datatypes import BOOL, INT, Array, Struct, Type, Vector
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
    mentions,
)

DEEPEST_NESTING = 3
DEEPEST_CALL = 2
COUNTERS = [Variable(Vector(INT), f"i{depth}") for depth in range(DEEPEST_NESTING)]
COUNTER_DECLARATIONS = tuple(Declaration(each.type, each.name, integer(0)) for each in COUNTERS)

Maker = Callable[["Statements"], Statement]


@dataclass
class Statements:
    """Draws statements for one point of a function."""

    values: Expressions
    writable: list[Variable]
    record: Struct
    # Makes the names of variables and functions distinct, across a whole program.
    suffixes: Iterator[str]
    jumps: tuple[Jump, ...]
    result: Vector | None = None
    # Scatters, atomics and pushes.
    effects: tuple[Maker, ...] = ()
    # Holds barriers, so it is present only where the whole group arrives together.
    exchange: Maker | None = None
    # Where there are barriers, jumps that the whole group must take together.
    group_jumps: tuple[Jump, ...] = ()
    nesting: int = 0
    call_depth: int = 0

    def __post_init__(self) -> None:
        self.rng = self.values.rng
        self.chance = self.values.chance

    def declare_locals(self, count: int) -> tuple[Declaration, ...]:
        declarations = []
        for _ in range(count):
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
            is_table = isinstance(type_, Array) and self.chance(0.2)
            variable = Variable(type_, f"v{next(self.suffixes)}", is_table)
            declarations.append(Declaration(type_, variable.name, value, is_table))
            self.values.variables.append(variable)
            if not is_table:
                self.writable.append(variable)
        return tuple(declarations)

    def scope(self, size: int) -> Statement:
        """Its variables start afresh each time round a loop."""
        values = dataclasses.replace(self.values, variables=list(self.values.variables))
        inner = dataclasses.replace(self, values=values, writable=list(self.writable))
        declarations = inner.declare_locals(1)
        body = inner.block(size - 1)
        place = self.place()
        own = values.with_width(
            values.numeric_part(values.variables[len(self.values.variables)]), 1
        )
        return Body(declarations, (*body, Evaluation(Assignment(place, "+", own))))

    def block(self, size: int) -> Block:
        """About `size` statements, counting those within others."""
        block: list[Statement] = []
        while size > 0:
            inner = self.rng.randint(1, size)
            if size > 1 and self.nesting < DEEPEST_NESTING and self.chance(0.55):
                makers = (self.branch, self.loop, self.switch, self.scope)
                maker = self.rng.choices(makers, (3, 3, 1, min(self.nesting, 2)))[0]
                block.append(maker(inner))
                size -= inner
            else:
                block.append(self.simple())
                size -= 1
        return tuple(block)

    def simple(self) -> Statement:
        if self.exchange and self.chance(0.4):
            return self.exchange(self)
        if self.group_jumps and self.chance(0.3):
            return If(self.values.uniform().test(), (Leave(self.rng.choice(self.group_jumps)),))
        if self.effects and self.chance(0.3):
            return self.rng.choice(self.effects)(self)
        if self.jumps and self.chance(0.3 if self.nesting else 0.06):
            before = (Evaluation(self.assignment()),) if self.chance(0.4) else ()
            return If(self.values.test(), (*before, self.leave()))
        if self.calls(0.07):
            target = self.place()
            call = self.call(target.vector)
            # An index may read the `out` argument, and C does not say which comes first.
            return Evaluation(call if "[" in target.source() else Assignment(target, "", call))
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
        return self.part_of(self.rng.choice(self.writable))

    def part_of(self, whole: Expr) -> Expr:
        place = self.values.numeric_part(whole)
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
        """No instance jumps out of a converged statement by itself."""
        return dataclasses.replace(
            self,
            nesting=self.nesting + 1,
            exchange=self.exchange if is_converged else None,
            jumps=() if is_converged else (*self.jumps, *jumps),
            group_jumps=(*self.group_jumps, *jumps) if is_converged else (),
        )

    def stays_converged(self) -> bool:
        return self.exchange is not None and self.chance(0.6)

    def branch(self, size: int) -> Statement:
        is_converged = self.stays_converged()
        inner = self.nested(is_converged)
        test = (self.values.uniform() if is_converged else self.values).test()
        if not is_converged and self.calls(0.06):
            test = ShortCircuit(self.rng.choice(("&&", "||")), test, self.call(Vector(BOOL)))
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
        if not is_converged and self.calls(0.06):
            limit = Apply("&", (self.call(Vector(INT)), integer(3)))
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
        if mentions([limit.source()], counter.name):
            # The other forms step the counter in the test, where C does not order the two.
            keyword = "for"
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

    def calls(self, probability: float) -> bool:
        return self.call_depth < DEEPEST_CALL and self.chance(probability)

    def call(self, result: Vector) -> Call:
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
            self.suffixes,
            jumps=(Jump.RETURN,) * 2,
            result=result,
            call_depth=self.call_depth + 1,
        )
        declarations = COUNTER_DECLARATIONS + callee.declare_locals(self.rng.randrange(3))
        body = Body(declarations, callee.block(self.rng.randint(1, 4)))
        function = Function(
            f"f{next(self.suffixes)}",
            gather.name,
            gather.declaration(),
            tuple(inputs),
            output,
            body,
            values.of_type(result, 2),
        )
        arguments = tuple(self.values.near(each.vector, 1) for each in inputs)
        return Call(function, arguments, place if output else None)
