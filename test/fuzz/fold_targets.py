"""Runs a batch of random folds of terms on each target. The program itself compares the results."""

import tempfile
from collections.abc import Sequence

from random_folds import Fold, fold_program
from targets import COMPILER, Compiler, isa_flags, lines_on


def fold_failures(
    compiler: Compiler, folds: Sequence[Fold], targets: Sequence[str]
) -> list[tuple[str, str, str]]:
    """The name, the target and the message of each. A batch that does not compile is halved."""
    with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
        flags = [] if compiler.programs else isa_flags(targets)
        executable, fault = compiler.build(fold_program(folds), flags, scratch)
        if not fault:
            return [
                (folds[number].name, target, crash or line)
                for target in targets
                for number, line, crash in lines_on(target, executable, len(folds), scratch)
                if crash or line
            ]
    if len(folds) == 1:
        return [(folds[0].name, COMPILER, fault)]
    halves = (folds[: len(folds) // 2], folds[len(folds) // 2 :])
    return [each for half in halves for each in fold_failures(compiler, half, targets)]
