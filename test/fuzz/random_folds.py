"""Random folds of terms. A body is also C++, which the host runs as a plain loop.

Every term is a small whole number, so no grouping changes a result.
"""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

# Float sums of this many elements stay below 2^24.
MOST_ELEMENTS = 9000
# A few folds have no such sums, and are long enough to be divided between threads.
MOST_ELEMENTS_WITHOUT_FLOATS = 300_000
LONG_LENGTHS = (4099, 8200, 70_001, 262_144)
# Around the widths of vectors and work-groups, and the lengths at which the runtime cuts a tile.
LENGTHS = (1, 1, 2, 3, 7, 8, 15, 16, 17, 33, 64, 65, 127, 128, 257, 700, 2100, 4096, 4099, 8200)
GATHER_LENGTH = 11

FLOATS = ("float", "double")
FAR_ENDS = {
    "float": ("-HUGE_VALF", "HUGE_VALF"),
    "double": ("-HUGE_VAL", "HUGE_VAL"),
    "short": ("INT16_MIN", "INT16_MAX"),
    "int": ("INT32_MIN", "INT32_MAX"),
    "long": ("INT64_MIN", "INT64_MAX"),
}
OPERATIONS: dict[str, Sequence[str]] = {
    **dict.fromkeys(FLOATS, ("+", "+", "+", "*", "min", "max")),
    **dict.fromkeys(("short", "int", "long"), ("+", "+", "*", "&", "|", "^", "min", "max", "||")),
    **dict.fromkeys(("uchar", "uint", "ulong"), ("+", "*", "&", "|", "^", "&&")),
}

# Neither commutes: `closer` keeps the first of equals. Each is valid Brook and valid C++.
OPERATORS = {
    "closer": ("Best", "if (next.key < kept.key) kept = next;"),
    "compose": ("uint2", "kept = uint2(next.x * kept.x, next.x * kept.y + next.y);"),
}
OPERATOR_MEMBERS = {
    "closer": (("float", "key"), ("int", "at")),
    "compose": (("uint", "x"), ("uint", "y")),
}


@dataclass
class Cell:
    """One number of an accumulator."""

    type: str
    member: str
    operation: str

    def start(self) -> str:
        if self.operation in ("min", "max"):
            return FAR_ENDS[self.type][self.operation == "min"]
        return {"*": "1", "&&": "1", "&": "-1"}.get(self.operation, "0")


@dataclass
class Stream:
    type: str
    name: str
    shape: tuple[int, ...]
    is_view: bool
    qualifier: str = ""
    cells: list[Cell] = field(default_factory=list)
    operator: str | None = None
    is_variable: bool = False

    def creation(self) -> str:
        shape = ", ".join(map(str, self.shape))
        return f"Data<{self.type}> {self.name}_data({{{shape}}}, {str(self.is_view).lower()});"

    def offset(self, cell: Cell) -> str:
        return f"offsetof({self.type}, {cell.member})" if cell.member else "0"

    def place(self, cell: Cell) -> str:
        return f"{self.name}.{cell.member}" if cell.member else self.name


@dataclass
class Fold:
    name: str
    source: str
    # The namespace host_NAME, with a `launch` that prints each difference.
    host: str


class Generator:
    def __init__(self, seed: int, most_statements: int) -> None:
        self.random = random.Random(f"fold {seed}")
        self.name = f"fold{seed}"
        self.most_statements = most_statements
        self.declarations: list[str] = []
        self.counters: list[str] = []
        self.is_long = self.chance(0.2)
        self.domain, self.tiles = self.shapes()
        self.uses_position = self.chance(0.3)
        self.has_gather = self.chance(0.25)
        self.inputs = [self.input(i) for i in range(self.random.choice((1, 1, 2, 3)))]
        self.outputs = [self.output()] if self.chance(0.3) else []
        self.accumulators = [self.accumulator(i) for i in range(self.random.choice((1, 1, 2, 3)))]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def shapes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        rank = self.random.choice((1, 1, 2, 2, 2, 3, 4))
        is_whole = self.chance(0.4)
        lengths = [1] * (2 * rank)
        # The first half are the extents of a tile, and the second the numbers of tiles.
        chosen = rank if is_whole else 2 * rank
        order = self.random.sample(range(chosen), chosen)
        elements = MOST_ELEMENTS_WITHOUT_FLOATS if self.is_long else MOST_ELEMENTS
        if self.is_long:
            longest = self.random.randrange(rank)
            lengths[longest] = self.random.choice(LONG_LENGTHS)
            order.remove(longest)
        for at in order:
            room = elements // math.prod(lengths)
            most = room if at < rank else min(room, 33)
            lengths[at] = self.random.choice([each for each in LENGTHS if each <= most])
        tiles = tuple(lengths[rank:])
        return tuple(a * b for a, b in zip(lengths, tiles, strict=False)), tiles

    def input(self, number: int) -> Stream:
        shape = self.domain
        if number > 0 and self.chance(0.4):
            shape = tuple(self.random.choice((1, each, each, (each + 1) // 2)) for each in shape)
        type_name = self.random.choice((*FLOATS, "float", "int", "short", "uchar", "long"))
        return Stream(type_name, f"in{number}", shape, self.chance(0.2))

    def output(self) -> Stream:
        type_name = self.random.choice(("float", "int", "double"))
        cells = [Cell(type_name, "", "")]
        return Stream(type_name, "out0", self.domain, self.chance(0.2), "out ", cells)

    def cell(self, member: str, type_name: str | None = None) -> Cell:
        type_name = type_name or self.random.choice([*OPERATIONS, *FLOATS, *FLOATS, "int"])
        operations = OPERATIONS[type_name]
        if self.is_long and type_name == "float":
            operations = [each for each in operations if each != "+"]
        return Cell(type_name, member, self.random.choice(operations))

    def accumulator(self, number: int) -> Stream:
        stream = Stream("", f"acc{number}", self.tiles, self.chance(0.15), "reduce ")
        stream.is_variable = math.prod(self.tiles) == 1 and self.chance(0.7)
        form = self.random.choice(("scalar", "scalar", "scalar", "vector", "struct", "operator"))
        if form == "scalar":
            stream.cells = [self.cell("")]
            stream.type = stream.cells[0].type
        elif form == "vector":
            element = self.random.choice(("float", "int", "double", "uint"))
            stream.cells = [self.cell(member, element) for member in "xy"]
            stream.type = f"{element}2"
        elif form == "struct":
            stream.cells = [self.cell(member) for member in ("one", "other")]
            stream.type = f"{self.name}_totals{number}"
            members = " ".join(f"{cell.type} {cell.member};" for cell in stream.cells)
            self.declarations.append(f"typedef struct {{ {members} }} {stream.type};")
        else:
            stream.operator = self.random.choice(list(OPERATORS))
            stream.type = OPERATORS[stream.operator][0]
            stream.cells = [Cell(*each, "") for each in OPERATOR_MEMBERS[stream.operator]]
        return stream

    def factor(self) -> str:
        names = [each.name for each in (*self.inputs, *self.inputs, *self.outputs)]
        choices = [*names, *self.counters, "scale", str(self.random.randint(1, 4))]
        if self.uses_position:
            choices.append(f"(instance().{self.random.choice('xxyzw')} % 7)")
        if self.has_gather:
            choices.append(f"table[(int)abs({self.random.choice(self.inputs).name})]")
        return self.random.choice(choices)

    def term(self) -> str:
        a, b = self.factor(), self.factor()
        return self.random.choice(
            (a, a, f"({a} * {b})", f"({a} - {b})", f"abs({a})", f"min({a}, {b})", f"({a} > {b})")
        )

    def condition(self) -> str:
        comparison = self.random.choice(("<", ">", "!=", "==", ">="))
        return f"{self.term()} {comparison} {self.random.randint(-2, 8)}"

    def arithmetic_update(self, a: str, cell: Cell) -> str:
        op, e = cell.operation, self.term()
        if op == "*":
            e = f"(2 * (int){e} + 1)" if cell.type.startswith("u") else f"({e} > 2 ? -1 : 1)"
        elif op == "&":
            e = f"~(({e} == 8) << {self.random.randint(0, 6)})"
        elif cell.type not in FLOATS:
            e = f"(int){e}"
        forms = [f"{a} {op}= {e};", f"{a} = {a} {op} {e};", f"{a} = {e} {op} {a};"]
        forms.append(f"{a} = {self.condition()} ? {a} {op} {e} : {a};")
        if op == "+":
            forms += [f"{a} -= {e};", f"{a}++;", f"--{a};", f"{a} = {a} - {e};"]
        return self.random.choice(forms)

    def extremum_update(self, a: str, cell: Cell) -> str:
        op, e = cell.operation, self.term()
        better, worse = ("<", ">") if op == "min" else (">", "<")
        if cell.type not in FLOATS:
            e = f"(int){e}"
        return self.random.choice(
            (
                f"{a} = {op}({a}, {e});",
                f"{a} = {op}({e}, {a});",
                f"if ({e} {better} {a}) {a} = {e};",
                f"if ({a} {worse}= {e}) {{ {a} = {e}; }}",
                f"if ({self.condition()} && {e} {better} {a}) {a} = {e};",
                f"{a} = {e} {better} {a} ? {e} : {a};",
                f"{a} = {a} {better} {e} ? {a} : {e};",
            )
        )

    def update(self, stream: Stream, cell: Cell) -> str:
        if stream.operator == "closer":
            term = f"(Best{{(float){self.term()}, (int){self.term()}}})"
            return f"APPLY(closer, {term}, {stream.name});"
        if stream.operator:
            term = f"uint2(2 * (int){self.term()} + 1, (int){self.term()})"
            return f"APPLY(compose, {term}, {stream.name});"
        a = stream.place(cell)
        if cell.operation in ("min", "max"):
            return self.extremum_update(a, cell)
        if cell.operation in ("||", "&&"):
            operands = self.random.sample((a, f"({self.condition()})"), 2)
            return f"{a} = {operands[0]} {cell.operation} {operands[1]};"
        return self.arithmetic_update(a, cell)

    def statement(self, stream: Stream, cell: Cell, depth: int = 0) -> str:
        form = self.random.choice(("if", "else", "loop", "", "", "", "")) if depth < 2 else ""
        if form == "loop" and not self.counters:
            head = f"for (int k = 0; k < min(3, (int){self.term()}); k++)"
            self.counters.append("k")
            body = self.statement(stream, cell, depth + 1)
            self.counters.pop()
            return f"{head} {{ {body} }}"
        if form not in ("if", "else"):
            return self.update(stream, cell)
        text = f"if ({self.condition()}) {{ {self.statement(stream, cell, depth + 1)} }}"
        if form == "else":
            text += f" else {{ {self.statement(stream, cell, depth + 1)} }}"
        return text

    def body(self) -> list[str]:
        targets = [
            (stream, cell)
            for stream in self.accumulators
            for cell in stream.cells[: 1 if stream.operator else None]
        ]
        extra = self.random.randint(0, max(0, self.most_statements // 2 - len(targets)))
        targets += self.random.choices(targets, k=extra)
        lines = [self.statement(*target) for target in targets]
        lines += [f"{each.name} = {self.factor()} - {each.name};" for each in self.outputs]
        if self.chance(0.1):
            lines.append(f"if ({self.condition()}) return;")
        self.random.shuffle(lines)
        return [f"  {line}" for line in lines]

    def launcher(self, streams: Sequence[Stream], body: Sequence[str]) -> list[str]:
        scale = self.random.randint(-3, 3)
        lines = [f"takeThreads({self.random.randint(2, 9)});"]
        lines += [each.creation() for each in streams]
        for each in (*self.inputs, *self.outputs):
            least = 0 if each.type == "uchar" else -8
            lines.append(f"{each.name}_data.fill({self.random.getrandbits(31)}, {least});")
        arguments = [str(scale)]
        if self.has_gather:
            lines.append(f"Data<int> table_data({{{GATHER_LENGTH}}}, false);")
            lines.append(f"table_data.fill({self.random.getrandbits(31)}, -8);")
            lines.append("const int* table = table_data.elements();")
            arguments.append("table_data.stream")
        for each in self.accumulators:
            lines += [
                f"{each.name}_data.start<{cell.type}>({each.offset(cell)}, {cell.start()});"
                for cell in each.cells
            ]

        lines += [f"const int scale = {scale};", "const auto element = [&] {"]
        lines += [f"  {each.type}& {each.name} = {each.name}_data.here();" for each in streams]
        lines += [*body, "};", f"startLoop({{{', '.join(map(str, self.domain))}}});"]
        lines.append("do element(); while (advance());")

        for each in streams:
            arguments.append(f"{each.name}_data.{'variable()' if each.is_variable else 'stream'}")
        lacks = [f"{each.name}_data.lacksTerms()" for each in self.accumulators if each.operator]
        call = f"[&] {{ {self.name}({', '.join(arguments)}); }}"
        lines.append(f"if (!succeeds({' || '.join(lacks) or 'false'}, {call})) return;")
        for each in (*self.outputs, *self.accumulators):
            lines += [] if each.is_variable else [f"{each.name}_data.fetch();"]
            lines += [
                f'{each.name}_data.compare<{cell.type}>("{each.place(cell)}", {each.offset(cell)});'
                for cell in each.cells
            ]
        return lines

    def fold(self) -> Fold:
        streams = [*self.inputs, *self.outputs, *self.accumulators]
        body = self.body()
        parameters = ["int scale", *(["int table[]"] if self.has_gather else [])]
        parameters += [f"{each.qualifier}{each.type} {each.name}<>" for each in streams]
        head = f"reduce void {self.name}({', '.join(parameters)}) {{"
        source = "\n".join([*self.declarations, head, *body, "}"])
        launcher = "\n".join(f"  {line}" for line in self.launcher(streams, body))
        host = f"namespace plain::host_{self.name} {{\nstatic void launch() {{\n{launcher}\n}}\n}}"
        return Fold(self.name, source, host)


def random_fold(seed: int, most_statements: int) -> Fold:
    return Generator(seed, most_statements).fold()


def fold_program(folds: Sequence[Fold]) -> str:
    """Prints a line for each fold, which is empty if it agrees with its loop."""
    parts = ['#include "fold_harness.h"', "typedef struct { float key; int at; } Best;"]
    for name, (type_name, body) in OPERATORS.items():
        parameters = f"{type_name} next<>, reduce {type_name} kept<>"
        parts.append(f"reduce void {name}({parameters}) {{ {body} }}")
        parts.append(f"static void plain_{name}({type_name} next, {type_name}& kept) {{ {body} }}")
    parts.append("#define APPLY(f, e, a) f(e, a)")
    parts += [each.source for each in folds]
    parts.append("#undef APPLY")
    parts.append("#define APPLY(f, e, a) (a##_data.takeTerm() ? plain_##f(e, a) : void(a = e))")
    parts += [each.host for each in folds]
    launchers = ", ".join(f"plain::host_{each.name}::launch" for each in folds)
    parts.append(f"int main(int, char** argv) {{ launchFrom(atoi(argv[1]), {{{launchers}}}); }}\n")
    return "\n".join(parts)
