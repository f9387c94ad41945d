"""What each operator and exact built-in means on scalars, taken from the language's rules.

Operations return exact integers or doubles, which `convert` then wraps or rounds. A double has more
than twice a float's digits, so rounding twice gives the right float for + - * / and sqrt.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

from datatypes import BOOL, DOUBLE, Number, Scalar

# Each takes only the kind of number that its table is for.
Operation = Callable[..., Any]


class FromIndexof(float):
    """A float that is computed from `indexof`."""


class TwoAnswers(Exception):
    """Such a float has grown large enough to be rounded. As an index, it then may or may not be."""


def following(result: Number, *operands: Number) -> Number:
    """Marks a result whose operands come from `indexof`."""
    if FromIndexof not in map(type, operands):
        return result
    if any(2**24 <= abs(each) < math.inf for each in (result, *operands)):
        raise TwoAnswers
    return FromIndexof(result)


def round_to_odd(whole: int) -> int:
    """Fits an integer into a double without changing the float that it rounds to."""
    excess = max(whole.bit_length() - 53, 0)
    kept = whole >> excess
    return (kept | (kept << excess != whole)) << excess


def convert(number: Number, to: Scalar) -> Number:
    if to.is_float:
        if to is DOUBLE:
            return float(number)
        if isinstance(number, FromIndexof):
            return number
        return ctypes.c_float(number if isinstance(number, float) else round_to_odd(number)).value
    if to is BOOL:
        return int(number != 0)
    if isinstance(number, float):
        return 0 if math.isnan(number) else int(min(max(number, to.least), to.greatest))
    return (number - to.least) % (1 << to.bits) + to.least


def coordinate(index: Number) -> int:
    """The element that an index names, before it is clamped."""
    if isinstance(index, int):
        return index
    if math.isnan(index):
        return 0
    index = min(max(index, -1e9), 1e9)
    return math.floor(index) + (index - math.floor(index) >= 0.5)


def is_product(product: Number, x: Number, y: Number) -> bool:
    """Whether a multiplication lost nothing to rounding."""
    if not (math.isfinite(x) and math.isfinite(y)):
        return True
    if not math.isfinite(product):
        return False
    (p, q), (a, b), (c, d) = product.as_integer_ratio(), x.as_integer_ratio(), y.as_integer_ratio()
    return p * b * d == a * c * q


def divide_floats(x: float, y: float) -> float:
    return x / y if y != 0 else x * math.copysign(math.inf, y)


def divide_integers(x: int, y: int) -> int:
    return 0 if y == 0 else abs(x) // abs(y) * sign(x) * sign(y)


def fmod(x: float, y: float) -> float:
    return math.nan if y == 0 or math.isinf(x) else math.fmod(x, y)


def sign(x: Number) -> int:
    return (x > 0) - (x < 0)


def ignoring_nan(choose: Operation) -> Operation:
    return lambda x, y: y if math.isnan(x) else x if math.isnan(y) else choose(x, y)


def to_whole(rounding: Callable[[float], int]) -> Operation:
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


def unsigned(x: int, bits: int) -> int:
    return x % (1 << bits)


def rotate(bits: int, x: int, count: int) -> int:
    return (unsigned(x, bits) << count % bits) | (unsigned(x, bits) >> bits - count % bits)


COMPARISONS: dict[str, Operation] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

ON_ANY_NUMBERS: dict[str, Operation] = {
    **COMPARISONS,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
    "abs": abs,
    "sign": sign,
}

ON_FLOATS: dict[str, Operation] = {
    **ON_ANY_NUMBERS,
    "/": divide_floats,
    "%": fmod,
    "fmod": fmod,
    "min": ignoring_nan(min),
    "max": ignoring_nan(max),
    "sqrt": lambda x: math.sqrt(x) if x >= 0 else math.nan,
    "floor": to_whole(math.floor),
    "ceil": to_whole(math.ceil),
    "trunc": to_whole(math.trunc),
    "round": to_whole(lambda x: math.floor(abs(x)) + (abs(x) % 1 >= 0.5)),
    "frac": lambda x: x - math.floor(x) + 0.0 if math.isfinite(x) else math.nan,
    "step": lambda edge, x: x >= edge,
    "isnan": math.isnan,
    "isinf": math.isinf,
    "isfinite": math.isfinite,
}

ON_INTEGERS: dict[str, Operation] = {
    **ON_ANY_NUMBERS,
    "/": divide_integers,
    "%": lambda x, y: x - y * divide_integers(x, y) if y else 0,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "~": operator.invert,
    "!": operator.not_,
    "&&": operator.and_,
    "||": operator.or_,
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high),
}

# These take the width of the type first.
ON_BITS: dict[str, Operation] = {
    "<<": lambda bits, x, count: x << count % bits,
    ">>": lambda bits, x, count: x >> count % bits,
    "popcount": lambda bits, x: unsigned(x, bits).bit_count(),
    "clz": lambda bits, x: bits - unsigned(x, bits).bit_length(),
    "ctz": lambda bits, x: (x & -x).bit_length() - 1 if x else bits,
    "rotate": rotate,
    "mul_hi": lambda bits, x, y: x * y >> bits,
}


def operation(name: str, scalar: Scalar) -> Operation:
    if name in ON_BITS:
        return lambda *operands: ON_BITS[name](scalar.bits, *operands)
    return (ON_FLOATS if scalar.is_float else ON_INTEGERS)[name]
