"""The library's functions that take a kernel.

They are C++ templates, so each use is compiled as host code, after the text of the kernel's file.
"""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _constants, _native
from ._compiler import Unit
from ._elements import Element, element_of
from ._kernel import Function, Template, named_element
from ._operands import Input

_ROUTINE = """
#line 1 "<brook>"
#include <brook/stdlib.h>
extern "C" __attribute__((visibility("default"))) void brook_routine(void* const* brook_at) {{
  {function}({arguments});
}}
"""

_compiled: weakref.WeakKeyDictionary[Unit, dict[str, Unit]] = weakref.WeakKeyDictionary()


def _typed(kernel: Any, items: Input, what: str) -> list[Element]:
    """The type of each of the kernel's parameters. The first takes an item."""
    if not isinstance(kernel, Function):
        raise TypeError(f"{what} takes a kernel of a module, but got {type(kernel).__name__}")
    if isinstance(kernel, Template):
        element = named_element(kernel._unit, items.operand.dtype)
        if kernel._described["reduces"]:
            return _typed(kernel[element.name], items, what)
        return [element] * len(kernel._parameters)
    if not kernel._parameters:
        raise TypeError(f"{what} takes a kernel with parameters, but '{kernel._name}' has none")
    return [parameter.element for parameter in kernel._parameters]


def run(function: str, kernel: Function, arguments: Sequence[Any]) -> None:
    """Calls a C++ function. An argument is an Input, a handle for a result, the kernel, C++ text,
    or a value as (element, bytes)."""
    spelt: list[str] = []
    passed: list[_native.Handle | bytes] = []
    for argument in arguments:
        stream = f"*static_cast<::brook::stream*>(brook_at[{len(passed)}])"
        if isinstance(argument, Input):
            spelt.append(f"::brook::Stream<{argument.element.name}>({stream})")
            passed.append(argument.handle())
        elif isinstance(argument, _native.Handle):
            spelt.append(stream)
            passed.append(argument)
        elif isinstance(argument, tuple):
            spelt.append(f"*static_cast<{argument[0].name}*>(brook_at[{len(passed)}])")
            passed.append(argument[1])
        else:
            spelt.append(argument._name if argument is kernel else argument)
    text = _ROUTINE.format(function=function, arguments=", ".join(spelt))
    routines = _compiled.setdefault(kernel._unit, {})
    if text not in routines:
        routines[text] = kernel._unit.variant("--host", appendix=text)
    routines[text].native.run("brook_routine", passed)


def value(given: Any, element: Element, what: str) -> tuple[Element, bytes]:
    return element, _constants.pack(given, element, what)


def reducer(op: Any, values: Input, what: str) -> Element:
    """Makes `values` a stream of what `op` takes, and returns the type of its accumulator."""
    elements = _typed(op, values, what)
    roles = [parameter.role for parameter in op._parameters]
    if sorted(roles) != ["accumulator", "input"]:
        raise TypeError(f"{what} takes a reduce function with one input and one accumulator")
    values.of(elements[roles.index("input")])
    return elements[roles.index("accumulator")]


def comparison(before: Any, items: Input, what: str) -> None:
    """Makes `items` a stream of what `before` compares."""
    elements = _typed(before, items, what)
    if len(elements) != 2:
        raise TypeError(f"{what} takes a kernel that compares two items")
    items.of(elements[0])


def key_constants(key: Any, items: Input, constants: Sequence[Any], what: str) -> list[Any]:
    """Makes `items` a stream of what `key` takes, and returns its other arguments."""
    first, *others = _typed(key, items, what)
    if len(others) != len(constants):
        raise TypeError(f"{what} takes {len(others)} constants, but got {len(constants)}")
    if isinstance(key, Template):
        others = [element_of(array.dtype, array.shape) for array in map(np.asarray, constants)]
    items.of(first)
    return [value(*pair, f"{what}: a constant") for pair in zip(constants, others)]
