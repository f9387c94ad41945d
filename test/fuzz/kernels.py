"""A kernel with the arguments of one launch, and the Brook source of both."""

from __future__ import annotations

import dataclasses
import enum
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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
        return self.role in (Role.OUTPUT, Role.SCATTER, Role.VOUT)

    def declaration(self) -> str:
        prefix = "out " if self.is_written else ""
        if self.role is Role.VOUT:
            prefix = f"vout[{self.most_pushes or ''}] "
        suffix = "" if self.role is Role.CONSTANT else "<>"
        if self.role in (Role.GATHER, Role.SCATTER):
            suffix = "[]" * len(self.shape)
        return prefix + declare(self.type, self.name) + suffix

    def host_value(self) -> str:
        if self.role is Role.CONSTANT:
            return spell_value(self.type, iter(self.contents))
        layout, size = host_layout(self.type), len(self.type.leaves)
        data = b"".join(
            layout.pack(*self.contents[i * size : (i + 1) * size])
            for i in range(math.prod(self.shape))
        )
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

    def used_parameters(self) -> list[Parameter]:
        lines = self.body.lines()
        return [
            parameter
            for parameter in self.parameters
            if parameter.name in SHAPING_PARAMETERS or mentions(lines, parameter.name)
        ]

    def source(self) -> str:
        functions = {f.name: f for f in descendants(self) if isinstance(f, Function)}
        lines = [line for function in functions.values() for line in function.lines()]
        if self.group:
            x, y, z = (*self.group[::-1], 1, 1)[:3]
            lines.append(f"Attribute[GroupSize({x}, {y}, {z})]")
        declarations = ", ".join(parameter.declaration() for parameter in self.used_parameters())
        lines.append(f"kernel void {self.name}({declarations})")
        body = self.body.lines()
        if self.shared:
            body.insert(1, f"  shared {declare(self.shared, SHARED_ARRAY)};")
        lines += body
        if mentions(lines, self.record.name):
            lines.insert(0, self.record.source())
        if any(self.enumeration.name in line for line in lines):
            lines.insert(0, self.enumeration.source())
        return "\n".join(lines) + "\n"

    def launcher(self) -> str:
        parameters = self.used_parameters()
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
        parts += [kernel.source(), f"namespace host_{kernel.name} {{\n{kernel.launcher()}\n}}\n"]
    launchers = ", ".join(f"host_{kernel.name}::launch" for kernel in kernels)
    parts.append(f"int main(int, char** argv) {{ launchFrom(atoi(argv[1]), {{{launchers}}}); }}\n")
    return "\n".join(parts)
