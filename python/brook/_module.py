"""Loading a Brook file."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from ._compiler import CompileWarning, Source, Unit, build
from ._elements import Json, element_from
from ._kernel import function_from

PathLike: TypeAlias = str | os.PathLike[str]


class Module:
    """The kernels of a file or of a namespace in it, as attributes. A struct is its dtype."""

    def __init__(self, unit: Unit, scope: str = "") -> None:
        self.__unit, self.__scope = unit, scope
        found: dict[str, Any] = {}
        for qualified, described in _members(unit):
            if not qualified.startswith(scope):
                continue
            name, is_nested, _ = qualified.removeprefix(scope).partition("::")
            if not is_nested:
                is_struct = "members" in described
                found[name] = _dtype_of(described) if is_struct else function_from(unit, described)
            elif name not in found:
                found[name] = Module(unit, f"{scope}{name}::")
        vars(self).update(found)
        self.__names = sorted(found)
        self.__doc__ = "\n".join(f"{name}: {found[name]!r}" for name in self.__names)

    def __getattr__(self, name: str) -> Any:
        path = "the module" if name.startswith("_") else self.__unit.source.path
        raise AttributeError(f"{path} has no kernel or struct '{name}'", name=name, obj=self)

    def __getitem__(self, name: str) -> Any:
        """By a name that may have `::` in it, or be a keyword of Python."""
        first, is_nested, rest = name.partition("::")
        if first not in self.__names:
            raise KeyError(name)
        return vars(self)[first][rest] if is_nested else vars(self)[first]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__names)

    def __dir__(self) -> list[str]:
        return self.__names

    def __reduce__(self) -> tuple[Any, ...]:
        return Module, (self.__unit, self.__scope)

    def __repr__(self) -> str:
        return f"<brook.Module {self.__unit.source.path}: {', '.join(self.__names)}>"


def _members(unit: Unit) -> Iterator[tuple[str, Json]]:
    """Each has its qualified name. Of those with one name, the last counts."""
    # Brook's headers bring their types out of namespaces of their own.
    for struct in unit.description["structs"]:
        yield re.sub(r"^brook_\w+::", "", struct["name"]), struct
    for kernel in sorted(unit.description["kernels"], key=lambda each: bool(each["callable"])):
        if not kernel["templateArguments"] and not kernel["name"].startswith("brook_"):
            yield kernel["name"], kernel


def _dtype_of(described: Json) -> Any:
    element = element_from(described)
    return element.whole if element.tail else element.dtype


def _compile(
    path: PathLike,
    text: bytes,
    defines: Mapping[str, object] | None,
    include_dirs: Sequence[PathLike],
    flags: Sequence[str],
    cache: bool,
) -> Module:
    if isinstance(flags, str) or isinstance(include_dirs, str | os.PathLike):
        raise TypeError("'flags' and 'include_dirs' each take a list")
    # The module runs only in this process, and each further instruction set takes as long again.
    level = None if os.environ.get("BRT_ISA") else _native.instruction_set()
    # With `native`, brcc reuses the kernels that have not changed. The name is for the cache's key.
    words = [f"--isa={level},native"] if level else []
    if not cache:
        words.append("--no-cache")
    for name, value in (defines or {}).items():
        definition = int(value) if isinstance(value, bool) else value
        words.append(f"-D{name}" if value is None else f"-D{name}={definition}")
    words += [f"-I{os.path.abspath(folder)}" for folder in include_dirs]
    folder = os.getcwd()
    unit = build(Source(os.path.join(folder, path), text, (*words, *flags), folder, cache))
    if unit.messages:
        warnings.warn(unit.messages, CompileWarning, stacklevel=3)
    return Module(unit)


def load(
    path: PathLike,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[PathLike] = (),
    flags: Sequence[str] = (),
    cache: bool = True,
) -> Module:
    """Compiles the kernels of a Brook file as it is now, or takes them from the cache.

    `defines` and `include_dirs` are brcc's -D and -I, and `flags` may hold any of its others, such
    as "--check-bounds". Raises CompileError with brcc's messages.
    """
    return _compile(path, Path(path).read_bytes(), defines, include_dirs, flags, cache)


def compile(
    text: str,
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[PathLike] = (),
    flags: Sequence[str] = (),
    cache: bool = True,
) -> Module:
    """As `load`, for the text of a file in the current folder."""
    if not isinstance(text, str):
        raise TypeError(
            f"compile takes source text, not a {type(text).__name__}; load takes a path"
        )
    return _compile("<string>", text.encode(), defines, include_dirs, flags, cache)
