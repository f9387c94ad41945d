"""Namespaces, and the types that Brook's headers add."""

import pickle

import brook
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(scope="module")
def k() -> brook.Module:
    return brook.compile("""
        #include <brook/math.h>
        #include <brook/random.h>
        namespace sim {
        enum class Kind : uchar { Air, Rock };
        struct alignas(16) Cell { Kind kind; float heat; };
        kernel void warm(Kind kind, out Cell c<>) { if (c.kind == kind) c.heat += 1; }
        namespace tools {
        template <typename T> kernel void copy(T x<>, out T y<>) { y = x; }
        reduce void least(int x<>, reduce int m<>) { m = min(m, x); }
        }
        }
        kernel void turn(cfloat by, out cfloat z<>) { z *= by; }
        kernel void chain(float2x2 a, out float2x2 b<>) { b = a * b; }
        kernel void shrink(half2 by, float x<>, out half h<>) { h = x * by.y; }
        kernel void shade(fixed level, out fixed pixel<>) { pixel = level; }
        kernel void seed(out Random r<>) { r = randomSequence(1, instance().x); }
        kernel void positive(int x<>, out int y<>) { assert(x > 0); y = x; }
    """)


def test_namespaces(k: brook.Module) -> None:
    cells = np.array([(0, 5), (1, 5)], k.sim.Cell)
    k.sim.warm(1, cells)
    assert cells.itemsize == 16 and cells["heat"].tolist() == [5, 6]
    pickle.loads(pickle.dumps(k.sim)).tools.copy(cells[::-1], cells)
    assert cells["heat"].tolist() == [6, 5]
    assert k["sim::warm"] is k.sim.warm and list(k.sim) == ["Cell", "tools", "warm"]
    assert brook.scan(np.array([3, 4, 1], np.int32), k.sim.tools.least).tolist() == [3, 3, 1]


def test_complex_numbers_and_matrices(k: brook.Module) -> None:
    z = np.array([1 + 2j, 3], np.complex64)
    k.turn(1j, z)
    k.sim.tools.copy(z[::-1], z)
    assert z.tolist() == [3j, -2 + 1j]
    pairs = z.view([("re", "f4"), ("im", "f4")])
    k.turn(2, pairs)
    assert z[0] == 6j
    a, b = [[1, 2], [3, 4]], np.arange(12, dtype=np.float32).reshape(3, 2, 2)
    expected = a @ b
    k.chain(a, b)
    assert_array_equal(b, expected)


def test_narrow_floats(k: brook.Module) -> None:
    x, h = np.linspace(0, 1, 50, dtype=np.float32), np.zeros(50, np.float16)
    k.shrink((0, 0.5), x, h)
    assert_allclose(h, x / 2, rtol=1e-3)
    assert_array_equal(brook.sort(h[::-1]), h)
    pixel = np.zeros(1, np.uint8)
    k.shade(0.2, pixel)
    assert pixel == 51


def test_generators_and_assertions(k: brook.Module) -> None:
    generators = brook.Stream.zeros(2, k.Random)
    k.seed(generators)
    assert generators[0] != generators[1]
    x = np.array([1, 0], np.int32)
    with pytest.raises(brook.Error, match=r"<string>:18: an assertion failed"):
        k.positive(x, x)
