"""Shrinks a failing kernel, by edits that keep it well typed, finite and free of races."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from datatypes import Vector
from expressions import Expr, Literal, Node
from kernels import Kernel, children, descendants
from statements import Declaration, Exchange, If, Jump, Leave, Loop, Statement


def contents(statement: Statement) -> Iterator[tuple[Statement, ...]]:
    """What may stand in a statement's place."""
    if not isinstance(statement, Declaration):
        yield ()
    if isinstance(statement, If):
        yield from (arm for arm in (statement.then, statement.otherwise) if arm)
    elif isinstance(statement, Loop):
        jumps = {each.jump for each in descendants(statement) if isinstance(each, Leave)}
        if not jumps & {Jump.BREAK, Jump.CONTINUE}:
            yield statement.body


def simpler_expressions(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Literal) or not isinstance(expr.type, Vector):
        return
    yield Literal(expr.type, [1.0 if leaf.is_float else 1 for leaf in expr.type.leaves])
    for child in children(expr):
        if isinstance(child, Expr) and child.type == expr.type:
            yield child


def is_fixed(node: Node, field: str) -> bool:
    """Places stay places, and the index of a write stays the instance's own."""
    return field in ("place", "total") or (isinstance(node, Exchange) and field == "publish")


def replacements(node: Node, part: object, edits_expressions: bool) -> Iterator[Node]:
    if not isinstance(part, Node):
        return
    keeps_loop_short = isinstance(node, Loop) and isinstance(part, Expr)
    if edits_expressions and isinstance(part, Expr):
        simpler = simpler_expressions(part)
        yield from itertools.islice(simpler, 1 if keeps_loop_short else None)
    if not keeps_loop_short:
        yield from variants(part, edits_expressions)


def variants(node: Node, edits_expressions: bool) -> Iterator[Any]:
    """Copies of a node with one edit each, to its statements or else to its expressions."""
    assert dataclasses.is_dataclass(node) and not isinstance(node, type)
    for field in dataclasses.fields(node):
        value = getattr(node, field.name)
        if is_fixed(node, field.name):
            continue
        if not isinstance(value, tuple):
            for new in replacements(node, value, edits_expressions):
                yield dataclasses.replace(node, **{field.name: new})
            continue
        for i, part in enumerate(value):
            edits: Iterator[tuple[Node, ...]]
            edits = ((new,) for new in replacements(node, part, edits_expressions))
            if isinstance(part, Statement) and not edits_expressions:
                edits = itertools.chain(contents(part), edits)
            for edit in edits:
                yield dataclasses.replace(node, **{field.name: value[:i] + edit + value[i + 1 :]})


def reduce(kernel: Kernel, still_fails: Callable[[Kernel], bool]) -> Iterator[Kernel]:
    """Yields each smaller kernel that fails. Statements go first, since they take most with them."""
    for edits_expressions in (False, True, False):
        tried = 0
        while candidate := next(
            itertools.islice(variants(kernel, edits_expressions), tried, None), None
        ):
            if len(candidate.source) < len(kernel.source) and still_fails(candidate):
                kernel = candidate
                yield kernel
            else:
                tried += 1
