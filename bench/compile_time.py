"""Times brcc: how its cost grows with a file, and what it takes beside another brcc."""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import growing_files


@dataclass(frozen=True, order=True)
class Cost:
    processor: float
    wall: float
    mebibytes: float


def measure(command: list[str], folder: Path) -> Cost:
    """The cache of `brcc run` lies in the folder too."""
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "BRT_RUNTIME": "cpu"}
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    wall = time.perf_counter() - start
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def growth(arguments: argparse.Namespace, folder: Path) -> None:
    row("file", *(f"{size}×" for size in arguments.sizes))
    row("---", *("--:" for _ in arguments.sizes))
    for name, generate in growing_files.KINDS.items():
        costs = []
        for size in arguments.sizes:
            (folder / "x.br").write_text(generate(size))
            command = [arguments.brcc, f"--isa={arguments.isa}", "x.br"]
            costs.append(min(measure(command, folder) for _ in range(arguments.rounds)))
        row(name, *(f"{cost.processor:.2f} s, {cost.mebibytes:.0f} MiB" for cost in costs))


def compare(name: str, own: float, other: float) -> None:
    row(name, f"{own:.2f} s", f"{other:.2f} s", f"{own / other:.2f}")


def translate(arguments: argparse.Namespace, folder: Path) -> None:
    shutil.copytree(arguments.examples, folder, dirs_exist_ok=True)
    for generate in (growing_files.kernels, growing_files.parameters, growing_files.hash_rounds):
        (folder / f"{generate.__name__}.br").write_text(generate(3))
    row("file", "this brcc", "the other", "ratio")
    row("---", "--:", "--:", "--:")
    for source in sorted(folder.glob("*.br")):
        rounds = [
            [measure([brcc, source.name], folder) for brcc in (arguments.brcc, arguments.other)]
            for _ in range(arguments.rounds)
        ]
        own, other = (min(costs).processor for costs in zip(*rounds, strict=True))
        compare(source.name, own, other)


def edit_loop(brcc: str, examples: Path, folder: Path) -> list[float]:
    """The time until ray_tracer.br has traced one sample, in each step of the table."""
    shutil.rmtree(folder)
    shutil.copytree(examples, folder)
    source = folder / "ray_tracer.br"
    command = [brcc, "run", source.name, "--", "1"]
    times = [measure(command, folder).wall]
    for old, new in ((r"0\.16 \*", "0.17 *\n"), (r"0\.999 \*", "0.998 *"), ("^", "")):
        text, count = re.subn(old, new, source.read_text(), count=1)
        if count == 0:
            raise ValueError(f"{source.name} has nothing like {old}")
        source.write_text(text)
        times.append(measure(command, folder).wall)
    return times


def run(arguments: argparse.Namespace, folder: Path) -> None:
    rounds = [
        [edit_loop(brcc, arguments.examples, folder) for brcc in (arguments.brcc, arguments.other)]
        for _ in range(arguments.rounds)
    ]
    row("`brcc run`", "this brcc", "the other", "ratio")
    row("---", "--:", "--:", "--:")
    steps = ("an empty cache", "one kernel edited", "a helper of two kernels edited", "no change")
    for index, step in enumerate(steps):
        own, other = (min(each[which][index] for each in rounds) for which in (0, 1))
        compare(step, own, other)


def absolute(path: str) -> str:
    return os.path.abspath(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables = parser.add_subparsers(required=True)
    growing = tables.add_parser("growth", help="processor time and memory, as files grow")
    growing.set_defaults(table=growth)
    growing.add_argument("brcc", type=absolute)
    growing.add_argument("--sizes", type=int, nargs="+", default=[1, 5, 10])
    growing.add_argument("--isa", default="native")
    growing.add_argument("--rounds", type=int, default=3, help="the best of them counts")
    for table, meaning in ((translate, "processor time of plain brcc"), (run, "the edit loop")):
        beside = tables.add_parser(table.__name__, help=meaning)
        beside.set_defaults(table=table)
        beside.add_argument("brcc", type=absolute)
        beside.add_argument("other", type=absolute)
        beside.add_argument("examples", type=Path, help="a folder of examples that both can build")
        beside.add_argument("--rounds", type=int, default=3, help="the best of them counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        arguments.table(arguments, Path(folder))


if __name__ == "__main__":
    main()
