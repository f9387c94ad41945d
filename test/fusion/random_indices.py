#!/usr/bin/env python3
"""Prints a program of kernels with random indices, for the seeds [FIRST, END).

In checked mode it calls each with several arguments, and fails if one reads outside its footprint.
"""

import random
import sys

HOST = """
int main() {
  float g<9000>, o<300>;
  int data<300>;
  noise(data);
  int inRange = 0;
  for (auto* call : calls) {
    for (int i : {-2, 0, 1, 3, 300}) {
      for (float f : {-1.5f, 0.0f, 0.3f, 2.0f, 299.0f, NAN}) {
        try {
          call(i, f, data, g, o);
          inRange++;
        } catch (const brook::error& fault) {
          if (strstr(fault.what(), "foresaw")) return printf("%s, with %d and %g\\n", fault.what(), i, f), 1;
        }
      }
    }
  }
  printf("%d calls kept to their footprints\\n", inRange);
}"""


class Indices:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.counters: list[str] = []

    def offset(self, depth: int) -> str:
        """A number that does not follow the position."""
        leaves = ["1", "2", "-3", "0.5f", "2u", "i", "f", "clamp(d, -2, 3)", "d % 3", "kTable[d]"]
        if depth == 0 or self.random.random() < 0.5:
            return self.random.choice(leaves + self.counters * 4)
        return self.change(self.offset(depth - 1), depth - 1)

    def position(self, depth: int) -> str:
        if depth == 0:
            return self.random.choice(["instance().x", "indexof(o).x", "(uint)instance().x"])
        return self.change(self.position(depth - 1), depth - 1)

    def change(self, a: str, depth: int) -> str:
        k = self.offset(min(depth, 1))
        other = self.position(0) if "instance" in a or "indexof" in a else self.offset(0)
        order = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        forms = [f"{a} + {k}", f"{a} - {k}"] * 3 + [
            f"{a} * 2",
            f"{a} * 0.5f",
            f"{a} / 2",
            f"{a} / 3",
            f"(int){a} >> 1",
            f"(int){a} << 1",
            f"(int){a} ^ 1",
            f"(int){a} & ~3",
            f"(short){a}",
            f"(float){a}",
            f"abs((int){a})",
            f"floor((float){a})",
            f"ceil((float){a})",
            f"min((float){a}, (float){k})",
            f"max((int){a}, (int){k})",
            f"{a} {order} {k} ? {k} : {a}",
            f"{a} {order} {k} ? 2 * {k} - {a} : {other}",
            f"{k} * {self.offset(0)} + {a}",
        ]
        return f"({self.random.choice(forms)})"

    def loop(self) -> str:
        kind = self.random.choice(["int", "int", "float", "uint"])
        name = f"n{len(self.counters)}"
        step = self.random.choice(["1", "1", "2", "0.5f" if kind == "float" else "3"])
        first = self.random.choice(["0", "1"] + ([] if kind == "uint" else ["-2", "-i", "-f"]))
        last = self.random.choice(["2", "4", "min(i, 5)", "clamp(f, 0, 5)", "d % 4"])
        test = self.random.choice(["<", "<="])
        self.counters.append(name)
        if kind == "uint":
            last = f"max((int){last}, 0)"
        elif self.random.random() < 0.3:
            return f"for ({kind} {name} = {last}; {first} {test} {name}; {name} -= {step}) "
        return f"for ({kind} {name} = {first}; {name} {test} {last}; {name} += {step}) "

    def statement(self) -> str:
        loops = "".join(self.loop() for _ in range(self.random.choice([0, 0, 1])))
        index = self.position(self.random.randint(1, 3))
        guard = f"if ({self.position(1)} > {self.offset(1)}) " * (self.random.random() < 0.3)
        # A read outside the gather would be the fault that the call reports.
        return (
            f"{loops}{guard}o += g[(long){index} + 2000];"
            if self.random.random() < 0.5
            else (f"{loops}{guard}o += g[(float){index} + 2000];")
        )


def main() -> None:
    seeds = range(int(sys.argv[1]), int(sys.argv[2]))
    print("#include <cmath>\n#include <cstring>\n#include <initializer_list>")
    print("const int kTable[3] = {-1, 0, 4};")
    print("kernel void noise(out int d<>) { d = instance().x * 7 % 3; }")
    for seed in seeds:
        print(f"kernel void k{seed}(int i, float f, int d<>, float g[], out float o<>) {{")
        print(f"  {Indices(seed).statement()}\n}}")
    print("using brook::stream;\nvoid (*calls[])(int, float, stream, stream, stream) = {")
    for seed in seeds:
        print(f"  [](int i, float f, stream d, stream g, stream o) {{ k{seed}(i, f, d, g, o); }},")
    print("};" + HOST)


if __name__ == "__main__":
    main()
