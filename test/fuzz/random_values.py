"""Random types and values, drawn so that edge cases are common and most arithmetic stays finite."""

import math
from random import Random

from arithmetic import convert
from datatypes import BOOL, BY_RANK, FLOAT, INT, INTEGERS, Enum, Number, Scalar, Type, Value, Vector

# Each is a float as well as a double.
AWKWARD_FLOATS = (
    *(0.0, 0.5, 1.5, 2.5, 0.5 - 2**-25, 127.5, 255.5, 32768.0, 65536.0),
    *(2.0**23 + 1, 2.0**24, 2.0**31, 2.0**31 - 128, 2.0**32, 2.0**63, 2.0**64),
    *(2.0**-149, 2.0**-126, 2.0**127, math.inf, math.nan),
)


def random_scalar(rng: Random) -> Scalar:
    return rng.choice((*BY_RANK, INT, INT, INT, FLOAT, FLOAT, FLOAT))


def random_vector(rng: Random) -> Vector:
    return Vector(random_scalar(rng), rng.choice((1, 1, 1, 1, 1, 1, 2, 2, 3, 4)))


def random_number(rng: Random, scalar: Scalar) -> Number:
    roll = rng.random()
    if scalar is BOOL:
        return int(roll < 0.5)
    if roll < 0.5:
        return convert(rng.randint(-3, 12), scalar)
    if scalar.is_float:
        if roll < 0.6:
            return rng.choice(AWKWARD_FLOATS) * rng.choice((1, -1))
        return convert(rng.randint(-40, 160) / 4 if roll < 0.8 else rng.uniform(-50, 50), FLOAT)
    if roll < 0.6:
        return rng.choice((scalar.least, scalar.greatest, convert(-1, scalar)))
    if roll < 0.75:
        return convert((1 << rng.randrange(scalar.bits)) - rng.randrange(2), scalar)
    return rng.randint(scalar.least, scalar.greatest)


def random_value(rng: Random, type_: Type, count: int = 1) -> Value:
    return [random_number(rng, leaf) for leaf in type_.leaves * count]


def random_enum(rng: Random, name: str) -> Enum:
    scalar = rng.choice(INTEGERS + INTEGERS[4:] * 2)
    values = [int(random_number(rng, scalar)) for _ in range(rng.randint(1, 3))]
    # g++ refuses to count on from the greatest value of a type, though C++ allows it.
    if not any(values[-1] == each.greatest for each in INTEGERS):
        values.append(values[-1] + 1)
    return Enum(name, tuple(values), scalar if rng.random() < 0.4 else None)
