"""What a module holds: kernels, templates, and kernels that only kernels call."""

from __future__ import annotations

import inspect
import operator
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from . import _native
from ._arguments import Parameter, as_operand
from ._compiler import Unit
from ._elements import MAX_RANK, DType, Element, Json, Shape, element_from, element_of, is_record_of
from ._stream import ShapeLike, Stream, as_shape


class Function:
    """A kernel of any kind. Each can be the argument of a template or of the library."""

    def __init__(self, unit: Unit, described: Json) -> None:
        self._unit = unit
        self._described = described
        self._name: str = described["name"]
        self._parameters = [Parameter(self._name, each) for each in described["parameters"]]
        self.__name__ = self._name.rpartition("::")[2]
        self.__qualname__ = self._name.replace("::", ".")
        self.__doc__ = self._documentation()

    @property
    def __signature__(self) -> inspect.Signature:
        listed: list[inspect.Parameter] = []
        for place, parameter in enumerate(self._parameters):
            # Python has no way to say that a parameter before a required one is optional.
            has_default = all(later.is_optional for later in self._parameters[place:])
            listed.append(
                inspect.Parameter(
                    parameter.keyword or f"_{place}",
                    inspect.Parameter.POSITIONAL_OR_KEYWORD,
                    default=None if has_default else inspect.Parameter.empty,
                )
            )
        return inspect.Signature(listed)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """Makes `help` take this for a function. In a class it is a static one."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return function_from, (self._unit, self._described)

    def __repr__(self) -> str:
        return f"<brook {self._declaration()}>"

    def _declaration(self) -> str:
        described = self._described
        head, name = "", self._name
        if described["templateArguments"]:
            name += f"<{', '.join(described['templateArguments'])}>"
        elif described["templateParameters"]:
            listed = (f"{each['kind']} {each['name']}" for each in described["templateParameters"])
            head = f"template <{', '.join(listed)}> "
        kind = "reduce" if described["reduces"] else "kernel"
        return (
            f"{head}{kind} {described['returns']} {name}({', '.join(map(str, self._parameters))})"
        )

    def _documentation(self) -> str:
        markers = r"(?m)^[ \t]*(//+|/\*+|\*+(?!/))|\*+/"
        comment = textwrap.dedent(re.sub(markers, "", self._described["comment"])).strip()
        returned = ", ".join(each.name for each in self._parameters if each.is_optional)
        note = f"Returns {returned}, if left out." * (
            bool(returned) and self._described["callable"]
        )
        return "\n\n".join(filter(None, [self._declaration(), comment, note]))


class Helper(Function):
    """A kernel that only kernels can call."""

    def __call__(self, /, *arguments: Any, **keywords: Any) -> NoReturn:
        raise TypeError(
            f"only kernels can call '{self._name}'; a kernel that Python calls is void,"
            " and declares its results 'out'"
        )


class Kernel(Function, _native.Caller):
    """A kernel or a reduce function. Call it with its arguments, in order or by name."""

    def __init__(self, unit: Unit, described: Json) -> None:
        Function.__init__(self, unit, described)
        binder = _native.Binder(self._name, self._parameters)
        index, prints = described["index"], described["prints"]
        _native.Caller.__init__(self, unit.native, index, binder, self._parameters, Stream, prints)

    def over(self, shape: ShapeLike, offset: ShapeLike | None = None) -> Callable[..., Any]:
        """The same kernel, for calls that run only the instances of a box, in NumPy's order."""
        axes = _box(shape, offset)
        return lambda *arguments, **keywords: self._call_over(axes, arguments, keywords)


def _box(shape: ShapeLike, offset: ShapeLike | None) -> list[tuple[int, int]]:
    size = as_shape(shape)
    start = (0,) * len(size) if offset is None else as_shape(offset)
    is_in_range = all(0 <= number < 2**32 for number in size + start)
    if not (is_in_range and 1 <= len(size) == len(start) <= MAX_RANK):
        raise ValueError(f"a kernel cannot run over the shape {size} from {start}")
    return list(zip(start, size))


class Template(Function):
    """A template. A call takes its types from the arrays, and brackets give what they cannot.

    Each instance is compiled when it is first used.
    """

    def __init__(self, unit: Unit, described: Json) -> None:
        super().__init__(unit, described)
        self._binder = _native.Binder(self._name, self._parameters)
        self._kinds = {each["name"]: each["kind"] for each in described["templateParameters"]}
        self._given: dict[str, str] = described.get("given", {})
        # Streams decide before constants do, so that a Python number never widens a type.
        self._deciding = sorted(
            (each for each in enumerate(self._parameters) if each[1].spelling in self._kinds),
            key=lambda each: (each[1].is_optional, each[1].role == "constant"),
        )
        self._instances: dict[tuple[str, ...], Kernel] = {}
        self._partials: dict[tuple[tuple[str, str], ...], Template] = {}

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._deduce(self._binder.bind(arguments, keywords))(*arguments, **keywords)

    def __getitem__(self, arguments: Any) -> Any:
        """Each argument is a dtype or a type's name, an integer, or a kernel. It goes to the first
        open parameter of its kind."""
        given = dict(self._given)
        for argument in arguments if isinstance(arguments, tuple) else (arguments,):
            kinds, spelling = self._spell(argument)
            open_names = (name for name in self._kinds if name not in given)
            name = next((name for name in open_names if self._kinds[name] in kinds), None)
            if name is None:
                raise TypeError(f"no parameter is left for {spelling} in {self._declaration()}")
            given[name] = spelling
        if len(given) == len(self._kinds):
            return self._instance(given)
        key = tuple(given.items())
        if key not in self._partials:
            self._partials[key] = Template(self._unit, self._described | {"given": given})
        return self._partials[key]

    def over(self, shape: ShapeLike, offset: ShapeLike | None = None) -> Callable[..., Any]:
        """As `Kernel.over`."""

        def call(*arguments: Any, **keywords: Any) -> Any:
            kernel = self._deduce(self._binder.bind(arguments, keywords))
            return kernel.over(shape, offset)(*arguments, **keywords)

        return call

    def _spell(self, argument: Any) -> tuple[Sequence[str], str]:
        """The kinds of parameter that take it, and its text."""
        if isinstance(argument, Function):
            if argument._unit.source.text != self._unit.source.text:
                raise TypeError(f"'{argument._name}' is not of the same module as '{self._name}'")
            return ["kernel"], argument._name
        if isinstance(argument, int | np.integer):
            return ["int"], str(operator.index(argument))
        if isinstance(argument, str) and not re.fullmatch(r"(float|u?int)\d\d|u?int8", argument):
            if not re.fullmatch(r"(unsigned )?[A-Za-z_][\w:]*", argument):
                raise TypeError(f"{argument!r} is not the name of a type or a kernel")
            is_kernel = any(each["name"] == argument for each in self._unit.description["kernels"])
            return ["kernel" if is_kernel else "typename"], argument
        dtype = np.dtype(argument)
        return ["typename"], named_element(self._unit, dtype.base, dtype.shape).name

    def _deduce(self, values: Sequence[Any]) -> Kernel:
        given = dict(self._given)
        for place, parameter in self._deciding:
            if parameter.spelling not in given and values[place] is not None:
                given[parameter.spelling] = self._element_for(parameter, values[place]).name
        for name in self._kinds:
            if name not in given:
                raise TypeError(
                    f"cannot deduce '{name}' of the template '{self._name}';"
                    f" give it in brackets, as in {self.__name__}[...](...)"
                )
        return self._instance(given)

    def _element_for(self, parameter: Parameter, value: Any) -> Element:
        if parameter.role == "constant":
            value = np.asarray(value)
            return named_element(self._unit, value.dtype, value.shape)
        if parameter.role == "iterator" and hasattr(value, "_element"):
            element: Element = value._element
            return element
        if not isinstance(value, np.ndarray | Stream):
            value = as_operand(value, parameter.what)
        # Only brackets can tell that an array has an axis to spare for a vector.
        tail = value.shape[len(parameter.sizes) :] if parameter.sizes else ()
        return named_element(self._unit, value.dtype, tail if len(tail) == 1 else ())

    def _instance(self, given: dict[str, str]) -> Kernel:
        arguments = tuple([given[name] for name in self._kinds])
        if arguments not in self._instances:
            self._instances[arguments] = self._compile(arguments)
        return self._instances[arguments]

    def _compile(self, arguments: tuple[str, ...]) -> Kernel:
        if not self._described["callable"]:
            Helper(self._unit, self._described)()
        for each in self._unit.description["kernels"]:
            spelt = tuple(text.replace("unsigned ", "u") for text in each["templateArguments"])
            if (each["name"], spelt) == (self._name, arguments) and "index" in each:
                return Kernel(self._unit, each)
        # A file has the half types only if it uses them.
        halves = sorted({"half", "half2", "half3", "half4"}.intersection(arguments))
        uses = "".join(f"\ntypedef {name} brook_{name};" for name in halves)
        request = f"{self._name}<{', '.join(arguments)}>"
        unit = self._unit.variant("--instance", request, appendix=uses)
        return Kernel(unit, unit.description["kernels"][0])


def named_element(unit: Unit, dtype: DType, tail: Shape = ()) -> Element:
    """The element type of an array, under a name that the unit's kernels know."""
    element = element_of(dtype, tail)
    if element.scalar:
        return element
    if element not in unit.structs_found:
        structs = [element_from(each) for each in unit.description["structs"]]
        matches = [each for each in structs if (each.dtype, each.tail) == (dtype, tail)]
        matches += [each for each in structs if not tail and is_record_of(dtype, each)]
        if not matches:
            raise TypeError(f"the module has no type for elements of {element.whole}")
        unit.structs_found[element] = matches[0]
    return unit.structs_found[element]


def function_from(unit: Unit, described: Json) -> Function:
    if "index" in described:
        return Kernel(unit, described)
    return (Template if described["templateParameters"] else Helper)(unit, described)
