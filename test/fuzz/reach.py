"""Counts the kernels that each pass of brcc changes, to show that the generator reaches them all."""

import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from kernels import Kernel

HEADER = re.compile(r"^([a-z-]+) @(\w+).*$", re.MULTILINE)
FUNCTION = re.compile(r"^[a-z-]+ @.*\n(?: .*\n)*}\n", re.MULTILINE)
# An instruction's depth, the type of its last result, and its operation.
SHAPE = re.compile(r"^( +)(?:[^=\n]*: (\w+) = )?([a-z_.]+)", re.MULTILINE)
# It leaves a hint, which simplify drops.
LAST_PASS = "ask-to-unroll"

Mix = frozenset[tuple[tuple[str, str, str], int]]


def pass_names(brcc: str) -> list[str]:
    """brcc lists them when it is asked for one that it lacks."""
    asked = subprocess.run([brcc, "--print-after=?"], capture_output=True, text=True, check=False)
    return asked.stderr.split("choose from ")[1].split(", or all")[0].split(", ")


def mixes(listing: str) -> Iterator[tuple[str, str, Mix]]:
    """The pass, the kernel and its instructions, for each function that was printed."""
    parts = HEADER.split(listing)
    for name, kernel, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        yield name, kernel, frozenset(Counter(SHAPE.findall(body)).items())


def kernels_changed(brcc: str, kernels: Sequence[Kernel], isa: list[str]) -> dict[str, int]:
    """A pass has changed a kernel if it leaves a mix of instructions that no earlier pass left.

    A pass that finds nothing to do may still tidy the function, so all are simplified first.
    """
    with tempfile.TemporaryDirectory(prefix="brook-fuzz-") as scratch:
        source = Path(scratch, "batch.br")
        source.write_text("\n".join(each.source for each in kernels))
        command = [brcc, "module", "--print-after=all", *isa, str(source), "-o", f"{source}.so"]
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    listing = "".join(FUNCTION.findall(listing))
    simplify = [f"{brcc}-opt", "--passes=simplify"]
    tidied = subprocess.check_output(simplify, input=listing, text=True)
    seen = set()
    changed = defaultdict(set)
    for (name, kernel, raw), (_, _, tidy) in zip(mixes(listing), mixes(tidied), strict=True):
        if (kernel, raw if name == LAST_PASS else tidy) not in seen:
            changed[name].add(kernel)
        seen |= {(kernel, raw), (kernel, tidy)}
    return {name: len(changed[name]) for name in pass_names(brcc) if name != "simplify"}
