"""Runs a kernel one instance after another, to say what every device must compute."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from arithmetic import FromIndexof
from datatypes import Value
from expressions import ROUNDED, Frame
from kernels import SHARED_ARRAY, Kernel, Parameter, Role
from statements import PUSHED, Execution, Jump

# Positions are in declaration order, slowest axis first.
Position = Sequence[int]


def x_first(position: Position) -> Value:
    return [*reversed(position), *[0] * (4 - len(position))]


def span(stream: Parameter, position: Position) -> slice:
    element = 0
    for at, extent in zip(position, stream.shape, strict=True):
        element = element * extent + at
    size = len(stream.type.leaves)
    return slice(element * size, (element + 1) * size)


def run_instance(kernel: Kernel, memory: Frame, position: Position, common: Frame) -> Execution:
    frame: Frame = {**memory, **common, "instance()": x_first(position), PUSHED: []}
    for each in kernel.parameters:
        if each.role is Role.CONSTANT:
            frame[each.name] = list(each.contents)
        elif each.role in (Role.INPUT, Role.OUTPUT):
            axes = zip(position[::-1], each.shape[::-1], kernel.shape[::-1], strict=False)
            resized = [at * own // whole for at, own, whole in axes][::-1]
            frame[each.name] = memory[each.name][span(each, resized)]
            frame[f"indexof({each.name})"] = [FromIndexof(at) for at in x_first(resized)]

    jump = yield from kernel.body.run(frame)

    for each in kernel.parameters:
        if each.role is Role.OUTPUT and jump is not Jump.DISCARD:
            memory[each.name][span(each, position)] = frame[each.name]
        elif each.role is Role.VOUT:
            most = each.most_pushes and each.most_pushes * len(each.type.leaves)
            memory[each.name] += frame[PUSHED][:most]
    return None


@dataclass
class Expected:
    kernel: Kernel
    # The contents of every stream after the launch.
    streams: Frame
    # Every product was exact, so the results are the same whichever additions they fuse with.
    may_fuse: bool

    @property
    def name(self) -> str:
        return self.kernel.name


def run_reduction(kernel: Kernel, accumulator: Parameter, memory: Frame) -> None:
    """Folds each tile from the left, in row-major order."""
    source = kernel.parameters[0]
    kept: dict[tuple[int, ...], Value] = {}
    for position in itertools.product(*map(range, kernel.shape)):
        axes = zip(position, accumulator.shape, kernel.shape, strict=True)
        tile = tuple(at * tiles // whole for at, tiles, whole in axes)
        element = memory[source.name][span(source, position)]
        if tile in kept:
            frame = {**memory, source.name: element, accumulator.name: kept[tile]}
            for _ in kernel.body.run(frame):
                raise AssertionError("a reduce function holds no barrier")
        else:
            kept[tile] = element
    for tile, value in kept.items():
        memory[accumulator.name][span(accumulator, tile)] = value


def evaluate(kernel: Kernel) -> Expected:
    memory = {
        each.name: [] if each.role is Role.VOUT else list(each.contents)
        for each in kernel.parameters
    }
    memory[ROUNDED] = []
    if kernel.accumulator:
        run_reduction(kernel, kernel.accumulator, memory)
        return Expected(kernel, memory, may_fuse=True)
    group = kernel.group or (1,) * len(kernel.shape)
    groups = [range(whole // size) for whole, size in zip(kernel.shape, group)]
    for group_id in itertools.product(*(kernel.domain or groups)):
        common: Frame = {"groupId()": x_first(group_id)}
        if kernel.shared:
            common[SHARED_ARRAY] = [0] * len(kernel.shared.leaves)
        instances = [
            run_instance(
                kernel,
                memory,
                [number * size + at for number, size, at in zip(group_id, group, local)],
                {**common, "instanceInGroup()": x_first(local)},
            )
            for local in itertools.product(*map(range, group))
        ]
        # Each turn takes every instance to its next barrier.
        for _ in itertools.zip_longest(*instances):
            pass
    return Expected(kernel, memory, may_fuse=not memory[ROUNDED])
