"""Reads the FileCheck directives of the lit tests in a folder.

`dead` prints those that no command reads, which look like checks and check nothing. `codes` prints
the diagnostics that live ones expect.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

COMMANDS = ("RUN", "DEFINE", "REDEFINE")
CONDITIONS = ("REQUIRES", "UNSUPPORTED", "XFAIL")
DIRECTIVE = re.compile(r"(?:^|//|#) *([A-Z][A-Z0-9_-]{2,})(?:\{LITERAL\})?:(.*)")
SUFFIX = re.compile(r"-(NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+)$")


@dataclass
class Check:
    place: str
    name: str
    pattern: str
    is_live: bool


def prefixes_read(commands: str) -> set[str]:
    named = re.findall(r"--check-prefix(?:es)?[= ]([\w,-]+)", commands)
    calls = re.findall(r"FileCheck([^|;&\n]*)", commands.replace("\\\n", ""))
    default = ["CHECK"] if any("--check-prefix" not in arguments for arguments in calls) else []
    return {prefix for each in named + default for prefix in each.split(",")}


def checks_in(test: Path) -> Iterator[Check]:
    lines = enumerate(test.read_text(errors="replace").splitlines(), 1)
    found = [(at, each[1], each[2]) for at, line in lines if (each := DIRECTIVE.search(line))]
    read = prefixes_read("\n".join(text for _, name, text in found if name in COMMANDS))
    for number, name, text in found:
        if name not in COMMANDS + CONDITIONS:
            yield Check(f"{test}:{number}", name, text, SUFFIX.sub("", name) in read)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("dead", "codes"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    checks = [
        check
        for test in sorted(arguments.folder.rglob("*"))
        if test.suffix in (".br", ".ir", ".test") and "Inputs" not in test.parts
        for check in checks_in(test)
    ]
    if arguments.command == "dead":
        lines = [f"{each.place}: nothing reads {each.name}" for each in checks if not each.is_live]
    else:
        wanted = (each.pattern for each in checks if each.is_live and "-NOT" not in each.name)
        lines = sorted({code for pattern in wanted for code in re.findall(r"B\d{4}", pattern)})
    for line in lines:
        print(line)


if __name__ == "__main__":
    main()
