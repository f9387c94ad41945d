"""Compares brcc's code for random kernels with a plain evaluation. See docs/testing.md."""

import argparse
import dataclasses
import functools
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from arithmetic import TwoAnswers
from batches import Failure, Tester
from kernels import Kernel, program
from progress import Outcome, Progress
from random_folds import fold_program, random_fold
from random_patterns import kernel_of
from reach import kernels_changed
from reducer import reduce
from reference import evaluate
from targets import COMPILER, CPU_TARGETS, LEVELS, LEVELS_HERE, OPENCL_TARGETS, TARGETS, isa_flags


def seed_range(text: str) -> range:
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def target_list(text: str) -> list[str]:
    groups = {"native": CPU_TARGETS, "opencl": OPENCL_TARGETS}
    targets = [target for name in text.split(",") for target in groups.get(name, [name])]
    for target in targets:
        if target not in TARGETS:
            raise argparse.ArgumentTypeError(f"choose from {', '.join([*groups, *TARGETS])}")
        # BRT_ISA only sets a limit, so another level would run in its place.
        if target in LEVELS and target not in LEVELS_HERE:
            raise argparse.ArgumentTypeError(f"this machine cannot run {target}")
    return targets


def cpu_seconds() -> float:
    """Of this process and of its children that have ended."""
    return sum(os.times()[:4])


def check(tester: Tester, folds: bool, size: int, seeds: range) -> Outcome:
    start = cpu_seconds()
    if folds:
        failures = tester.check_folds([random_fold(seed, size) for seed in seeds])
    else:
        failures = tester.check_kernels([kernel_of(seed, size) for seed in seeds])
    return Outcome(seeds.start, seeds.stop, failures, cpu_seconds() - start)


def report(failures: list[Failure]) -> None:
    for each in failures:
        print(f"FAIL {each.name} on {each.target}: {each.message}")


def run(arguments: argparse.Namespace, tester: Tester) -> int:
    settings = {name: vars(arguments)[name] for name in ("targets", "size", "folds", "stubs")}
    progress = Progress(arguments.log, settings, arguments.seeds)
    if progress.outcomes:
        report(progress.failures)
        print(f"from the log, {progress.summary(tester.targets)}", flush=True)
    if not arguments.folds and not arguments.stubs:
        tester.runner()
    check_batch = functools.partial(check, tester, arguments.folds, arguments.size)
    batches = progress.batches_left(arguments.seeds, arguments.batch)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for outcome in pool.map(check_batch, batches):
            progress.add(outcome)
            report(outcome.failures)
            print(f"to seed {outcome.end}, {progress.summary(tester.targets)}", flush=True)
    return 1 if progress.failures else 0


def show(arguments: argparse.Namespace, _: Tester) -> int:
    if arguments.folds:
        text = fold_program([random_fold(seed, arguments.size) for seed in arguments.seeds])
    else:
        text = program([kernel_of(seed, arguments.size).kernel for seed in arguments.seeds])
    print(text, end="")
    return 0


def reach(arguments: argparse.Namespace, tester: Tester) -> int:
    kernels = [kernel_of(seed, arguments.size).kernel for seed in arguments.seeds]
    for name, count in kernels_changed(tester.brcc, kernels, isa_flags(["cpu"])).items():
        print(f"{name} changes {count}")
    return 0


def shrink(arguments: argparse.Namespace, tester: Tester) -> int:
    expected = kernel_of(arguments.seeds.start, arguments.size)
    failures = tester.check_kernels([expected])
    if not failures:
        print(f"{expected.name} agrees on {', '.join(tester.targets)}")
        return 1
    original = latest = failures[0]
    targets = [] if original.target == COMPILER else [original.target]
    tester = dataclasses.replace(tester, targets=targets)

    def still_fails(candidate: Kernel) -> bool:
        nonlocal latest
        try:
            found = tester.check_kernels([evaluate(candidate)])
        except TwoAnswers:
            return False
        for failure in found:
            # An edit can make a divisor a constant zero, which is another kind of failure.
            if failure.target == original.target and "error[" not in failure.message:
                latest = failure
                return True
        return False

    smallest = expected.kernel
    output = Path(f"{smallest.name}.br")
    output.write_text(program([smallest]))
    for smallest in reduce(expected.kernel, still_fails):
        output.write_text(program([smallest]))
    print(f"{smallest.source}\n{output} on {latest.target}: {latest.message}")
    return 0


def main() -> int:
    commands = {"run": run, "show": show, "reach": reach, "reduce": shrink}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("seeds", type=seed_range, help="SEED, or FIRST:END without END itself")
    parser.add_argument("--brcc", default="brcc", help="the compiler to test")
    parser.add_argument(
        "--targets", type=target_list, default="native,opencl", help="default: %(default)s"
    )
    parser.add_argument("--batch", type=int, default=100, help="kernels in one program")
    parser.add_argument(
        "--size", type=int, choices=range(2, 33), metavar="N", default=8, help="most statements"
    )
    parser.add_argument("--jobs", type=int, default=1, help="batches at a time")
    parser.add_argument("--log", type=Path, help="records each batch here, and skips those in it")
    parser.add_argument("--stubs", action="store_true", help="calls kernels from C++ host code")
    parser.add_argument("--programs", type=Path, help="keeps programs here, and reuses them")
    parser.add_argument("--folds", action="store_true", help="generates folds of terms")
    arguments = parser.parse_args()
    if arguments.folds and arguments.command == "reduce":
        parser.error("a fold has a few lines and is not reduced; see it with 'show'")
    if arguments.folds and arguments.command == "reach":
        parser.error("'reach' takes no folds")
    with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
        folder = (arguments.programs or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        keeps = arguments.programs is not None
        tester = Tester(arguments.brcc, arguments.targets, folder, keeps, arguments.stubs)
        return commands[arguments.command](arguments, tester)


if __name__ == "__main__":
    sys.exit(main())
