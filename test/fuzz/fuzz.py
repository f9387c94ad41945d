"""Compares brcc's code for random kernels with a plain evaluation. See docs/testing.md."""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from arithmetic import TwoAnswers
from fold_targets import fold_failures
from kernels import Kernel, program
from random_folds import fold_program, random_fold
from random_patterns import kernel_of
from reducer import reduce
from targets import COMPILER, OPENCL_TARGETS, TARGETS, Compiler, cpu_targets


def seed_range(text: str) -> range:
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def target_list(text: str) -> list[str]:
    groups = {"native": cpu_targets(), "opencl": OPENCL_TARGETS}
    targets = [target for name in text.split(",") for target in groups.get(name, [name])]
    for target in targets:
        if target not in TARGETS:
            raise argparse.ArgumentTypeError(f"choose from {', '.join([*groups, *TARGETS])}")
    return targets


def failures_of(seeds: range, arguments: argparse.Namespace) -> list[tuple[str, str, str]]:
    """The kernel's name, the target and the message of each."""
    compiler = Compiler(arguments.brcc, arguments.programs)
    if arguments.folds:
        folds = [random_fold(seed, arguments.size) for seed in seeds]
        return fold_failures(compiler, folds, arguments.targets)
    kernels = [kernel_of(seed, arguments.size) for seed in seeds]
    failures = compiler.find_failures(kernels, arguments.targets)
    return [(each.kernel.name, each.target, each.message) for each in failures]


def run(arguments: argparse.Namespace) -> int:
    agreed: Counter[str] = Counter()
    failed = 0
    start = time.monotonic()
    for first in arguments.seeds[:: arguments.batch]:
        seeds = range(first, min(first + arguments.batch, arguments.seeds.stop))
        failures = failures_of(seeds, arguments)
        for name, target, message in failures:
            print(f"FAIL {name} on {target}: {message}")
        failed += len({name for name, _, _ in failures})
        for target in arguments.targets:
            wrong = {name for name, where, _ in failures if where in (target, COMPILER)}
            agreed[target] += len(seeds) - len(wrong)
        counts = ", ".join(f"{target} {count}" for target, count in agreed.items())
        progress = f"seeds {arguments.seeds.start}:{seeds.stop} in {time.monotonic() - start:.0f} s"
        print(f"{progress}: {failed} failed; agreed: {counts}", flush=True)
    return 1 if failed else 0


def show(arguments: argparse.Namespace) -> int:
    if arguments.folds:
        text = fold_program([random_fold(seed, arguments.size) for seed in arguments.seeds])
    else:
        text = program([kernel_of(seed, arguments.size) for seed in arguments.seeds])
    print(text, end="")
    return 0


def shrink(arguments: argparse.Namespace) -> int:
    kernel = kernel_of(arguments.seeds.start, arguments.size)
    compiler = Compiler(arguments.brcc)
    failures = compiler.find_failures([kernel], arguments.targets)
    if not failures:
        print(f"{kernel.name} agrees on {', '.join(arguments.targets)}")
        return 1
    original = latest = failures[0]

    def still_fails(candidate: Kernel) -> bool:
        nonlocal latest
        targets = [] if original.target == COMPILER else [original.target]
        try:
            found = compiler.find_failures([candidate], targets)
        except TwoAnswers:
            return False
        for failure in found:
            # An edit can make a divisor a constant zero, which is another kind of failure.
            if failure.target == original.target and "error[" not in failure.message:
                latest = failure
                return True
        return False

    output = Path(f"{kernel.name}.br")
    output.write_text(program([kernel]))
    for smaller in reduce(kernel, still_fails):
        output.write_text(program([smaller]))
    print(f"{latest.kernel.source()}\n{output} on {latest.target}: {latest.message}")
    return 0


def main() -> int:
    commands = {"run": run, "show": show, "reduce": shrink}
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
    parser.add_argument("--programs", type=Path, help="keeps programs here, and reuses them")
    parser.add_argument("--folds", action="store_true", help="generates folds of terms")
    arguments = parser.parse_args()
    if arguments.folds and arguments.command == "reduce":
        parser.error("a fold has a few lines and is not reduced; see it with 'show'")
    return commands[arguments.command](arguments)


if __name__ == "__main__":
    sys.exit(main())
