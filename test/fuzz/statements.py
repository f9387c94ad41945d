"""Statements and functions. Running one is a generator, which pauses at each barrier."""

from __future__ import annotations

import enum
import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from dataclasses import dataclass

from datatypes import INT, LONG, Type, Value, Vector, declare
from expressions import ROUNDED, Assignment, Element, Expr, Frame, Node, Variable, integer, listed


class Jump(enum.Enum):
    BREAK = "break"
    CONTINUE = "continue"
    RETURN = "return"
    DISCARD = "discard"


Execution = Generator[None, None, Jump | None]

# Keys of a frame that no variable can have.
RESULT = "<result>"
PUSHED = "<pushed>"


class Statement(Node, ABC):
    @abstractmethod
    def lines(self) -> list[str]: ...

    @abstractmethod
    def run(self, frame: Frame) -> Execution: ...


Block = tuple[Statement, ...]


def indented(block: Iterable[Statement]) -> list[str]:
    return ["  " + line for statement in block for line in statement.lines()]


def mentions(lines: Iterable[str], name: str) -> bool:
    return re.search(rf"(?<![.\w]){name}\b", "\n".join(lines)) is not None


def run_block(block: Iterable[Statement], frame: Frame) -> Execution:
    for statement in block:
        if jump := (yield from statement.run(frame)):
            return jump
    return None


class Simple(Statement):
    """A statement that holds no other, and so no barrier."""

    @abstractmethod
    def perform(self, frame: Frame) -> Jump | None: ...

    def run(self, frame: Frame) -> Execution:
        yield from ()
        return self.perform(frame)


@dataclass
class Declaration(Simple):
    type: Type
    name: str
    value: Expr
    is_const: bool = False

    def lines(self) -> list[str]:
        qualifier = "const " if self.is_const else ""
        return [f"{qualifier}{declare(self.type, self.name)} = {self.value.source()};"]

    def perform(self, frame: Frame) -> None:
        frame[self.name] = self.value.evaluate_as(self.type, frame)


@dataclass
class Evaluation(Simple):
    effect: Expr

    def lines(self) -> list[str]:
        text = self.effect.source()
        return [f"{text[1:-1] if isinstance(self.effect, Assignment) else text};"]

    def perform(self, frame: Frame) -> None:
        self.effect.evaluate(frame)


def assign(place: Expr, value: Expr, operator: str = "") -> Statement:
    return Evaluation(Assignment(place, operator, value))


@dataclass
class Leave(Simple):
    jump: Jump
    result: Expr | None = None

    def lines(self) -> list[str]:
        return [f"return {self.result.source()};" if self.result else f"{self.jump.value};"]

    def perform(self, frame: Frame) -> Jump:
        if self.result:
            frame[RESULT] = self.result.evaluate(frame)
        return self.jump


@dataclass
class Atomic(Simple):
    """Its result depends on the order of the instances, and is not used."""

    function: str
    place: Expr
    value: Expr

    def lines(self) -> list[str]:
        return [f"{self.function}({self.place.source()}, {self.value.source()});"]

    def perform(self, frame: Frame) -> None:
        Assignment(self.place, ATOMIC_OPERATIONS[self.function], self.value).evaluate(frame)


ATOMIC_OPERATIONS = {
    "atomicAdd": "+",
    "atomicMin": "min",
    "atomicMax": "max",
    "atomicAnd": "&",
    "atomicOr": "|",
}


@dataclass
class Ticket(Simple):
    """Whichever instance draws which ticket, the tickets add up to the same total."""

    place: Element
    total: Element

    def lines(self) -> list[str]:
        return [f"atomicAdd({self.total.source()}, atomicAdd({self.place.source()}, 1) ^ 21);"]

    def perform(self, frame: Frame) -> None:
        ticket = int(self.place.evaluate(frame)[0])
        Assignment(self.place, "+", integer(1)).evaluate(frame)
        Assignment(self.total, "+", integer(ticket ^ 21, LONG)).evaluate(frame)


@dataclass
class Push(Simple):
    place: Variable
    value: Expr

    def lines(self) -> list[str]:
        return [f"{self.place.name} = {self.value.source()};", f"push({self.place.name});"]

    def perform(self, frame: Frame) -> None:
        frame[PUSHED] += self.value.evaluate_as(self.place.type, frame)


@dataclass
class Exchange(Statement):
    """Passes values between the instances of a group. The two barriers leave no race."""

    publish: Statement
    collect: Statement

    def lines(self) -> list[str]:
        return [*self.publish.lines(), "syncGroup();", *self.collect.lines(), "syncGroup();"]

    def run(self, frame: Frame) -> Execution:
        for step in (self.publish, self.collect):
            yield from step.run(frame)
            yield
        return None


@dataclass
class If(Statement):
    test: Expr
    then: Block
    otherwise: Block = ()

    def lines(self) -> list[str]:
        otherwise = ["} else {", *indented(self.otherwise)] if self.otherwise else []
        return [f"if ({self.test.source()}) {{", *indented(self.then), *otherwise, "}"]

    def run(self, frame: Frame) -> Execution:
        return run_block(self.then if self.test.holds(frame) else self.otherwise, frame)


@dataclass
class Loop(Statement):
    """Only the loop writes its counter, and `limit` is small whatever the body does, so it ends."""

    keyword: str
    counter: str
    first: Expr
    limit: Expr
    body: Block

    def lines(self) -> list[str]:
        i, body = self.counter, indented(self.body)
        start, limit = f"{i} = {self.first.source()};", self.limit.source()
        if self.keyword == "for":
            return [f"for ({start} {i} < {limit}; ++{i}) {{", *body, "}"]
        if self.keyword == "while":
            return [start, f"while ({i}++ < {limit}) {{", *body, "}"]
        return [start, "do {", *body, f"}} while (++{i} < {limit});"]

    def run(self, frame: Frame) -> Execution:
        counter = frame[self.counter] = self.first.evaluate(frame)
        skips_test = self.keyword == "do"
        while True:
            continues = skips_test or counter[0] < self.limit.evaluate(frame)[0]
            skips_test = False
            counter[0] += self.keyword == "while"
            if not continues:
                return None
            jump = yield from run_block(self.body, frame)
            if jump not in (None, Jump.CONTINUE):
                return None if jump is Jump.BREAK else jump
            counter[0] += self.keyword != "while"


@dataclass
class Case(Statement):
    """A label of None is the default."""

    label: int | None
    body: Block

    def lines(self) -> list[str]:
        label = "default:" if self.label is None else f"case {self.label}:"
        return [label, *(indented(self.body) or ["  ;"])]

    def run(self, frame: Frame) -> Execution:
        return run_block(self.body, frame)


@dataclass
class Switch(Statement):
    selector: Expr
    cases: tuple[Case, ...]

    def lines(self) -> list[str]:
        cases = [line for case in self.cases for line in case.lines()]
        return [f"switch ({self.selector.source()}) {{", *cases, "}"]

    def run(self, frame: Frame) -> Execution:
        labels: list[float | None] = [case.label for case in self.cases]
        for label in (self.selector.evaluate_as(Vector(INT), frame)[0], None):
            if label in labels:
                jump = yield from run_block(self.cases[labels.index(label) :], frame)
                return None if jump is Jump.BREAK else jump
        return None


@dataclass
class Body(Statement):
    declarations: tuple[Declaration, ...]
    statements: Block

    def lines(self) -> list[str]:
        """Leaves out the variables that nothing uses."""
        lines = indented(self.statements)
        for declaration in reversed(self.declarations):
            if mentions(lines, declaration.name):
                lines = indented([declaration]) + lines
        return ["{", *lines, "}"]

    def run(self, frame: Frame) -> Execution:
        return run_block(self.declarations + self.statements, frame)


@dataclass
class Function(Node):
    """A kernel that kernels call. Its gather has the same name as the caller's."""

    name: str
    gather: str
    gather_declaration: str
    inputs: tuple[Variable, ...]
    output: Variable | None
    body: Body
    result: Expr

    def lines(self) -> list[str]:
        parameters = [self.gather_declaration, *(declare(v.type, v.name) for v in self.inputs)]
        if self.output:
            parameters.append(f"out {declare(self.output.type, self.output.name)}<>")
        header = f"kernel {self.result.type.name} {self.name}({', '.join(parameters)})"
        return [header, *self.whole_body().lines()]

    def whole_body(self) -> Body:
        last = Leave(Jump.RETURN, self.result)
        return Body(self.body.declarations, (*self.body.statements, last))


@dataclass
class Call(Expr):
    """Each call has a function of its own. An `out` argument is copied in and out."""

    function: Function
    arguments: tuple[Expr, ...]
    place: Expr | None

    def __post_init__(self) -> None:
        self.type = self.function.result.type

    def source(self) -> str:
        arguments = (*self.arguments, self.place) if self.place else self.arguments
        return f"{self.function.name}({self.function.gather}, {listed(arguments)})"

    def evaluate(self, frame: Frame) -> Value:
        function = self.function
        inner = {name: frame[name] for name in (function.gather, ROUNDED)}
        for parameter, argument in zip(function.inputs, self.arguments, strict=True):
            inner[parameter.name] = argument.evaluate_as(parameter.type, frame)
        if self.place and function.output:
            inner[function.output.name] = self.place.evaluate(frame)
        for _ in function.whole_body().run(inner):
            raise AssertionError("a called function holds no barrier")
        if self.place and function.output:
            self.place.store(frame, inner[function.output.name])
        return inner[RESULT]
