"""A kernel with the arguments of one launch, and the Brook source of both."""

from __future__ import annotations

import dataclasses
import enum
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from datatypes import Array, Enum, Struct, Type, Value, declare, host_layout
from expressions import Node, spell_value
from statements import Body, Function, mentions


class Role(enum.Enum):
    CONSTANT = enum.auto()
    INPUT = enum.auto()
    GATHER = enum.auto()
    OUTPUT = enum.auto()
    SCATTER = enum.auto()
    VOUT = enum.auto()
    ACCUMULATOR = enum.auto()


@dataclass
class Parameter:
    role: Role
    type: Type
    name: str
    shape: tuple[int, ...]
    contents: Value
    is_view: bool = False
    most_pushes: int | None = None

    @property
    def is_written(self) -> bool:
        return self.role in (Role.OUTPUT, Role.SCATTER, Role.VOUT, Role.ACCUMULATOR)

    def declaration(self) -> str:
        prefix = "out " if self.is_written else ""
        if self.role is Role.VOUT:
            prefix = f"vout[{self.most_pushes or ''}] "
        elif self.role is Role.ACCUMULATOR:
            prefix = "reduce "
        suffix = "" if self.role is Role.CONSTANT else "<>"
        if self.role in (Role.GATHER, Role.SCATTER):
            suffix = "[]" * len(self.shape)
        return prefix + declare(self.type, self.name) + suffix

    def packed(self, numbers: Value) -> bytes:
        layout, size = host_layout(self.type), len(self.type.leaves)
        return b"".join(layout.pack(*numbers[i : i + size]) for i in range(0, len(numbers), size))

    def words(self) -> list[object]:
        """As runner.cpp reads it."""
        form = (
            [] if self.role is Role.CONSTANT else [int(self.is_view), len(self.shape), *self.shape]
        )
        return [*form, self.packed(self.contents).hex()]

    def host_value(self) -> str:
        if self.role is Role.CONSTANT:
            prefix = self.type.name if isinstance(self.type, Struct) else ""
            return prefix + spell_value(self.type, iter(self.contents))
        data = self.packed(self.contents)
        shape = ", ".join(map(str, self.shape))
        maker = "makeView" if self.is_view else "makeStream"
        return f'{maker}<{self.type.name}>({{{shape}}}, "{data.hex()}")'


def children(node: Node) -> Iterator[Node]:
    assert dataclasses.is_dataclass(node)
    for field in dataclasses.fields(node):
        value = getattr(node, field.name)
        for part in value if isinstance(value, tuple) else (value,):
            if isinstance(part, Node):
                yield part


def descendants(node: Node) -> Iterator[Node]:
    """Each node comes after those within it."""
    for child in children(node):
        yield from descendants(child)
        yield child


# The input and the output that give a launch its shape.
SHAPING_PARAMETERS = ("in0", "out0")
SHARED_ARRAY = "board"


@dataclass
class Kernel(Node):
    name: str
    shape: tuple[int, ...]
    group: tuple[int, ...] | None
    # The positions on each axis that `launchDomain` picks.
    domain: tuple[range, ...] | None
    record: Struct
    enumeration: Enum
    shared: Array | None
    parameters: list[Parameter]
    body: Body
    # For the target `threads`.
    threads: int

    @cached_property
    def accumulator(self) -> Parameter | None:
        return next((each for each in self.parameters if each.role is Role.ACCUMULATOR), None)

    @cached_property
    def body_lines(self) -> list[str]:
        return self.body.lines()

    @cached_property
    def used_parameters(self) -> list[Parameter]:
        return [
            parameter
            for parameter in self.parameters
            if parameter.name in SHAPING_PARAMETERS or mentions(self.body_lines, parameter.name)
        ]

    @cached_property
    def source(self) -> str:
        functions = {f.name: f for f in descendants(self) if isinstance(f, Function)}
        lines = [line for function in functions.values() for line in function.lines()]
        if self.group:
            x, y, z = (*self.group[::-1], 1, 1)[:3]
            lines.append(f"Attribute[GroupSize({x}, {y}, {z})]")
        declarations = ", ".join(parameter.declaration() for parameter in self.used_parameters)
        lines.append(
            f"{'reduce' if self.accumulator else 'kernel'} void {self.name}({declarations})"
        )
        body = list(self.body_lines)
        if self.shared:
            body.insert(1, f"  shared {declare(self.shared, SHARED_ARRAY)};")
        lines += body
        if mentions(lines, self.record.name):
            lines.insert(0, self.record.source())
        if any(self.enumeration.name in line for line in lines):
            lines.insert(0, self.enumeration.source())
        return "\n".join(lines) + "\n"

    def launch_line(self) -> str:
        """As runner.cpp reads it."""
        axes = [number for axis in self.domain or () for number in (axis.start, len(axis))]
        arguments = [word for each in self.used_parameters for word in each.words()]
        return " ".join(map(str, (self.name, self.threads, len(axes) // 2, *axes, *arguments)))

    def host_checks(self) -> str:
        return self.enumeration.check() if self.enumeration.name in self.source else ""

    def launcher(self) -> str:
        parameters = self.used_parameters
        lines = [f"  auto {each.name} = {each.host_value()};" for each in parameters]
        if self.domain:
            axes = [*reversed(self.domain), *[range(1)] * (4 - len(self.domain))]
            offset, size = tuple(axis.start for axis in axes), tuple(map(len, axes))
            lines.append(f"  brook::launchDomain(uint4{offset}, uint4{size});")
        lines.append(f"  {self.name}({', '.join(each.name for each in parameters)});")
        for each in parameters:
            if each.is_written:
                lines.append(f"  printBytes({each.name}, sizeof({each.type.name}));")
        return "\n".join(["static void launch() {", *lines, "}"])


def program(kernels: Sequence[Kernel]) -> str:
    """Prints a line for each kernel, with the bytes of each stream that it writes."""
    parts = ['#include "harness.h"\n']
    for kernel in kernels:
        parts += [
            kernel.source,
            kernel.host_checks(),
            f"namespace host_{kernel.name} {{\n{kernel.launcher()}\n}}\n",
        ]
    launchers = ", ".join(f"host_{kernel.name}::launch" for kernel in kernels)
    parts.append(f"int main(int, char** argv) {{ launchFrom(atoi(argv[1]), {{{launchers}}}); }}\n")
    return "\n".join(parts)
