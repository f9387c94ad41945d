"""The instructions that a kernel spends on one element, or on one turn of its loop.

The hot path is the shortest way through a kernel that stores and loads the most and calls no slow
path. So it is a lower bound: no input is resized, and no operand is special. Unrolled loops, and
work-items that take several elements, are divided out.
"""

import re
from collections.abc import Callable, Iterator

from machine_code import Instruction, Kernel


class Flow:
    """A kernel's control flow, with the edges that close loops set apart."""

    def __init__(self, kernel: Kernel) -> None:
        self.code = kernel.code
        self.forward: dict[int, list[int]] = {0: []}
        self.back_edges: list[tuple[int, int]] = []
        finished: list[int] = []
        active = {0: self._successors(kernel, 0)}
        while active:
            at = next(reversed(active))
            following = next(active[at], None)
            if following is None:
                del active[at]
                finished.append(at)
            elif following in active:
                self.back_edges.append((at, following))
            else:
                self.forward[at].append(following)
                if following not in self.forward:
                    self.forward[following] = []
                    active[following] = self._successors(kernel, following)
        self.order = finished[::-1]

    @staticmethod
    def _successors(kernel: Kernel, at: int) -> Iterator[int]:
        instruction = kernel.code[at]
        if instruction.falls_through and at + 1 < len(kernel.code):
            yield at + 1
        if instruction.target:
            yield kernel.labels[instruction.target]

    def best_path(
        self, start: int, ends: list[int], gain: Callable[[Instruction], int]
    ) -> list[Instruction]:
        """The shortest of the paths without calls that gain the most. Empty if there is none."""
        score = {start: (gain(self.code[start]), -1)}
        before: dict[int, int] = {}
        for at in self.order:
            for following in self.forward[at] if at in score else ():
                offer = (score[at][0] + gain(self.code[following]), score[at][1] - 1)
                if not self.code[following].is_call and (
                    following not in score or offer > score[following]
                ):
                    score[following], before[following] = offer, at
        reached = [end for end in ends if end in score]
        path = [max(reached, key=score.__getitem__)] if reached else []
        while path and path[-1] != start:
            path.append(before[path[-1]])
        return [self.code[at] for at in reversed(path)]


def per_turn(kernel: Kernel, mark: str) -> float:
    """`mark` matches an instruction that each turn of the source's loop has exactly once."""

    def is_mark(instruction: Instruction) -> int:
        return bool(re.search(mark, instruction.text))

    flow = Flow(kernel)
    rounds = (flow.best_path(head, [latch], is_mark) for latch, head in flow.back_edges)
    return min(len(path) / turns for path in rounds if (turns := sum(map(is_mark, path))))


def per_element(kernel: Kernel) -> float:
    """For a kernel that stores a word for each element."""
    flow = Flow(kernel)
    exits = [at for at in flow.order if kernel.code[at].may_exit]
    path = flow.best_path(0, exits, lambda each: (each.stored << 16) + each.loaded)
    return 4 * len(path) / sum(each.stored for each in path)
