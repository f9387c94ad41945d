"""Builds many kernels at once, runs them on each target, and compares the results."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from datatypes import Number, host_layout, unpack
from kernels import Kernel, program
from random_folds import Fold, fold_program
from reference import Expected
from targets import COMPILER, execute, isa_flags, lines_on

FOLDER = Path(__file__).resolve().parent


@dataclass
class Failure:
    name: str
    target: str
    message: str


Item = TypeVar("Item", Expected, Fold)
Run = Callable[[Sequence[Item], Path], Iterator[Failure]]


class DoesNotBuild(Exception):
    pass


def are_identical(x: Number, y: Number) -> bool:
    if math.isnan(x) or math.isnan(y):
        return math.isnan(x) and math.isnan(y)
    return x == y and math.copysign(1, x) == math.copysign(1, y)


def difference(expected: Expected, line: str) -> str | None:
    streams = [each for each in expected.kernel.used_parameters if each.is_written]
    for stream, text in zip(streams, line.split(",")[:-1], strict=True):
        data, wanted = bytes.fromhex(text), expected.streams[stream.name]
        size = len(stream.type.leaves)
        if (count := len(data) // host_layout(stream.type).size) != len(wanted) // size:
            return f"{stream.name} has {count} elements, not {len(wanted) // size}"
        if data == stream.packed(wanted):
            continue
        found = (number for value in unpack(stream.type, data) for number in value)
        for i, (x, y) in enumerate(zip(found, wanted, strict=True)):
            if not are_identical(x, y):
                return f"scalar {i % size} of {stream.name}[{i // size}] is {x!r}, not {y!r}"
    return None


@dataclass
class Tester:
    brcc: str
    targets: list[str]
    # What is built stays here, if `keeps` is set. What is here already is run without brcc.
    folder: Path
    keeps: bool = False
    # Whether kernels are called through their C++ stubs, which is slower to build than a module.
    uses_stubs: bool = False

    def build(self, command: str, text: str, flags: Sequence[str], folder: Path) -> Path:
        name = sha256(text.encode()).hexdigest()[:16]
        product = (self.folder if self.keeps else folder) / name
        if product.exists():
            return product
        source = folder / "batch.br"
        source.write_text(text)
        host = ["-O0", "-I", str(FOLDER)] if command == "build" else []
        isa = [] if self.keeps else isa_flags(self.targets)
        line = [self.brcc, command, *host, *isa, *flags, str(source), "-o", str(product)]
        if fault := execute(line, {})[1]:
            raise DoesNotBuild(fault)
        return product

    def runner(self) -> Path:
        program = self.folder / "runner"
        line = [self.brcc, "build", "-O0", str(FOLDER / "runner.cpp"), "-o", str(program)]
        if not program.exists() and (fault := execute(line, {})[1]):
            raise SystemExit(f"cannot build the runner: {fault}")
        return program

    def command_for(self, kernels: Sequence[Kernel], flags: list[str], folder: Path) -> list[str]:
        if self.uses_stubs:
            return [str(self.build("build", program(kernels), flags, folder))]
        module = self.build("module", "\n".join(each.source for each in kernels), flags, folder)
        launches = folder / "launches"
        launches.write_text("".join(f"{each.launch_line()}\n" for each in kernels))
        return [str(self.runner()), str(module), str(launches)]

    def run_kernels(self, batch: Sequence[Expected], folder: Path) -> Iterator[Failure]:
        flags = [] if batch[0].may_fuse else ["--no-fma"]
        command = self.command_for([each.kernel for each in batch], flags, folder)
        for target in self.targets:
            for number, line, fault in lines_on(target, command, len(batch)):
                if message := fault or difference(batch[number], line):
                    yield Failure(batch[number].name, target, message)

    def run_folds(self, batch: Sequence[Fold], folder: Path) -> Iterator[Failure]:
        """The program itself compares the results."""
        command = [str(self.build("build", fold_program(batch), [], folder))]
        for target in self.targets:
            for number, line, fault in lines_on(target, command, len(batch)):
                if message := fault or line:
                    yield Failure(batch[number].name, target, message)

    def check(self, batch: Sequence[Item], run: Run[Item]) -> list[Failure]:
        """A batch that does not compile is halved, until the kernels at fault stand alone."""
        if not batch:
            return []
        try:
            with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
                return list(run(batch, Path(scratch)))
        except DoesNotBuild as fault:
            if len(batch) == 1:
                return [Failure(batch[0].name, COMPILER, str(fault))]
        middle = len(batch) // 2
        return self.check(batch[:middle], run) + self.check(batch[middle:], run)

    def check_kernels(self, kernels: Sequence[Expected]) -> list[Failure]:
        """Some levels fuse and some cannot, so fusing is turned off wherever it would show."""
        fused = [each for each in kernels if each.may_fuse]
        unfused = [each for each in kernels if not each.may_fuse]
        return self.check(fused, self.run_kernels) + self.check(unfused, self.run_kernels)

    def check_folds(self, folds: Sequence[Fold]) -> list[Failure]:
        return self.check(folds, self.run_folds)
