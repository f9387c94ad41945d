"""Arguments, results and errors of calls."""

import array
import inspect
import pydoc
import sys
from types import SimpleNamespace
from typing import Any

import brook
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def floats(*shape: int) -> Any:
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def test_arguments_go_by_position_or_by_name(m: brook.Module) -> None:
    x, r = floats(5), floats(5)
    assert m.saxpy(2, x, r=r, y=x) is None
    assert_array_equal(r, 3 * x)
    m.saxpy(np.float16(0.5), x, x, r)
    assert_array_equal(r, 1.5 * x)
    m.copy(in_=x, r=r)
    assert_array_equal(r, x)
    for arguments, keywords, message in [
        ((2, x, x), {}, "lacks the argument for 'r'"),
        ((2, x, x, r, r), {}, "has 4 parameters, but got 5"),
        ((2, x, x, r), {"b": 1}, "no parameter 'b'"),
        ((x, x, r), {"a": 1}, "two arguments for 'a'"),
    ]:
        with pytest.raises(TypeError, match=message):
            m.saxpy(*arguments, **keywords)


def random_view(random: np.random.Generator, base: Any, shape: tuple[int, ...]) -> Any:
    """Some window of this shape, with any steps and order of axes."""
    base = base.transpose(random.permutation(base.ndim)) if random.random() < 0.3 else base
    index = []
    for extent, room in zip(shape, base.shape):
        step = random.choice([1, 1, 1, 2, -1])
        start = random.integers(room - abs(step) * extent + 1)
        index.append(np.s_[start : start + abs(step) * extent : abs(step)])
        base = base if step > 0 else np.flip(base, len(index) - 1)
    return base[tuple(index)]


@pytest.mark.parametrize("rank", [1, 2, 3, 4])
def test_any_strides_and_any_overlap(m: brook.Module, rank: int) -> None:
    random = np.random.default_rng(rank)
    side = {1: 90, 2: 40, 3: 12, 4: 6}[rank]
    for _ in range(150):
        shape = tuple(random.integers(1, side // 2 + 1, rank))
        seed = random.integers(2**32)
        ours, theirs = floats(*[side] * rank), floats(*[side] * rank)
        views = []
        for base in ours, theirs:
            same = np.random.default_rng(seed)
            views.append([random_view(same, base, shape) for _ in "xyr"])
        m.saxpy(2, *views[0])
        x, y, r = views[1]
        r[...] = 2 * x + y
        assert_array_equal(ours, theirs)


def test_a_gather_sees_the_output_as_it_was(m: brook.Module) -> None:
    x = floats(100_000)
    m.reverse(x, len(x) - 1, x)
    assert_array_equal(x, floats(100_000)[::-1])
    square = floats(70, 70)
    m.transpose(square, square)
    assert_array_equal(square, floats(70, 70).T)


def test_a_table_may_be_a_list(m: brook.Module) -> None:
    r = floats(3)
    m.reverse([0.5, 1, 2], 2, r)
    assert r.tolist() == [2, 1, 0.5]


def test_outputs_may_interleave(m: brook.Module) -> None:
    x, both = floats(6, 4), np.zeros((6, 8), np.float32)
    for low, high in (both[:, :4], both[:, 4:]), (both[:, ::2], both[:, 1::2]):
        m.split(x, low, high)
        assert_array_equal(low, x - 1)
        assert_array_equal(high, x + 1)


def test_a_copied_output_starts_with_its_old_values(m: brook.Module) -> None:
    r = floats(4, 6)
    m.bump(r.T)
    assert_array_equal(r, floats(4, 6) + 1)
    counts = np.ones(6, np.int32)
    m.tally(np.array([0, 2, 2], np.int32), counts[::2])
    assert counts.tolist() == [2, 1, 1, 1, 3, 1]


def test_unusual_arrays(m: brook.Module) -> None:
    unaligned = np.frombuffer(bytearray(41), np.float32, offset=1)
    m.copy(floats(10), unaligned)
    assert_array_equal(unaligned, floats(10))
    r = floats(3, 4)
    m.copy(np.broadcast_to(floats(4), (3, 4)), r)
    assert_array_equal(r, [floats(4)] * 3)
    m.copy(np.float32(7), r)
    assert (r == 7).all()
    single = np.zeros((), np.float32)
    m.bump(single)
    assert single == 1
    m.copy(floats(0, 3), floats(0, 3))
    plain = array.array("f", [1, 2])
    m.bump(plain)
    assert plain.tolist() == [2, 3]


def test_arrays_of_other_libraries_are_written_in_place(m: brook.Module) -> None:
    class Tensor:
        def __init__(self, values: Any) -> None:
            self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__

    r = floats(3, 4)
    references = sys.getrefcount(r)
    m.bump(Tensor(r))
    m.bump(Tensor(r.T))
    assert_array_equal(r, floats(3, 4) + 2)
    assert sys.getrefcount(r) == references

    class Copying:
        def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
            return floats(3, 4)

    m.copy(Copying(), r)
    assert_array_equal(r, floats(3, 4))
    with pytest.raises(ValueError, match="only copies"):
        m.bump(Copying())


def test_vectors_are_the_last_axis(m: brook.Module) -> None:
    wide = floats(5, 4)
    for p in floats(3), floats(2, 2, 2, 2, 3), wide[:, :3], floats(3, 5).T:
        q = np.zeros(p.shape, np.float32)
        m.swizzle(p, q)
        assert_array_equal(q, p[..., [2, 0, 1]])
    image = np.zeros((9, 11, 3), np.uint8)
    m.invert(image[2:7, 1:9], image[2:7, 1:9])
    assert image.sum() == 255 * image[2:7, 1:9].size and image[2:7, 1:9].all()


def test_structs_are_structured_dtypes(m: brook.Module) -> None:
    members = [("tag", "u1"), ("weight", "f8"), ("pair", "i2", 2)]
    assert m.Padded == np.dtype(members, align=True)
    p = np.array([(1, 0.5, (0, 10))], m.Padded)
    m.weigh(p, p)
    assert p["weight"] == 11.5
    with pytest.raises(TypeError, match="dtype that the module has as 'Padded'"):
        m.weigh(np.zeros(1, members), p)

    h = floats(1)
    m.heights(np.array([(0, 0, 3, 4)], "f4,f4,f4,i4"), h)
    assert h == 7
    with pytest.raises(TypeError):
        m.closer(np.zeros(1, [("at", "f4"), ("distance", "i4")]))

    bodies = np.zeros(4, m.Body)
    m.swizzle(floats(4, 3), bodies["at"])
    assert bodies["at"][1].tolist() == [5, 3, 4] and not bodies["id"].any()


def test_constants(m: brook.Module) -> None:
    r = np.zeros(1)
    record = np.array((((0, 0, 5), 3), 2), m.Nested)
    named = SimpleNamespace(gain=2, body={"id": 3, "at": np.array([0.0, 0, 5])})
    for nested in (((0, 0, 5), 3), 2), record, record[()], named:
        m.constants(np.int64(200), 2**40, True, [0, 0.5], nested, r)
        assert r == 200 + 2**40 + 1 + 0.5 + 5 + 6
    m.constants(0, 2**64 - 1, np.False_, 0, record, r)
    assert r == 2.0**64

    good = {"small": 1, "big": 1, "flag": 1, "pair": 1, "nested": record, "r": r}
    faults: list[tuple[str, Any, type[Exception]]] = [
        ("small", 256, OverflowError),
        ("big", -1, OverflowError),
        ("big", np.int8(-1), OverflowError),
        ("big", np.float32(1), TypeError),
        ("big", 2**64, OverflowError),
        ("small", 1.5, TypeError),
        ("small", "1", TypeError),
        ("small", None, TypeError),
        ("small", np.arange(3), TypeError),
        ("pair", (1, 2, 3), ValueError),
        ("pair", (1j, 2), TypeError),
        ("nested", {"gain": 1}, TypeError),
        ("nested", 3, TypeError),
    ]
    for name, value, kind in faults:
        with pytest.raises(kind, match=f"constant '{name}'"):
            m.constants(**good | {name: value})


@pytest.mark.parametrize("value", [np.zeros(4), np.zeros(4, ">f4"), [0.0] * 4, None, "text", 1.0])
def test_nothing_is_converted(m: brook.Module, value: Any) -> None:
    with pytest.raises(TypeError, match="kernel 'copy': input 'in'"):
        m.copy(value, floats(4))


def test_wrong_shapes_and_read_only_outputs(m: brook.Module) -> None:
    r = floats(4)
    for call in [
        lambda: m.copy(floats(3), r),
        lambda: m.copy(floats(2, 4), r),
        lambda: m.copy(floats(0), r),
        lambda: m.bump(floats(1, 1, 1, 2, 2)),
        lambda: m.swizzle(floats(3, 4), floats(3, 3)),
        lambda: m.transpose(floats(4), r),
        lambda: m.reverse(floats(2, 2), 3, r),
        lambda: m.bump(np.broadcast_to(r, 4)),
        lambda: m.bump(np.float32(1)),
    ]:
        with pytest.raises(ValueError, match="kernel '"):
            call()  # type: ignore[no-untyped-call]
    with pytest.raises(ValueError, match="output 'low' and output 'high' overlap$"):
        m.split(r, r, r)
    with pytest.raises(brook.Error, match="output 'high' has shape"):
        m.split(r, r, floats(5))
    assert_array_equal(r, floats(4))


def test_inputs_are_resized(m: brook.Module) -> None:
    r = floats(2, 4)
    m.copy(floats(2, 1), r)
    assert r.tolist() == [[0] * 4, [1] * 4]
    m.copy(floats(2), r)
    assert r.tolist() == [[0, 0, 1, 1]] * 2
    m.copy(brook.Stream(floats(3)), r)
    assert r.tolist() == [[0, 0, 1, 2]] * 2


def test_accumulators_that_are_left_out_are_returned(m: brook.Module) -> None:
    x = floats(10)
    assert type(m.total(x)) is np.float32 and m.total(x) == 45
    assert m.centroid(floats(2, 3)).tolist() == [3, 5, 7]
    assert m.above(x, 6.5) == m.above(x, None, 6.5) == m.above(bar=6.5, v=x) == (3, 9)
    count = np.zeros((), np.int32)
    assert m.above(x, count, 0) == 9 and count == 9
    best = m.nearest(x, 3.25)
    assert (best.at, best["distance"]) == (3, 0.25)

    rows = floats(2)
    assert m.total(floats(2, 3), rows[:, None]) is None
    assert rows.tolist() == [3, 12]


def test_vouts_come_back_without_padding(m: brook.Module) -> None:
    x = np.arange(9, dtype=np.int32).reshape(3, 3)
    evens, odds = m.sift(x)
    assert evens.tolist() == [0, 2, 4, 6, 8] and odds.tolist() == [[k, -k] for k in (1, 3, 5, 7)]
    assert m.sift(x[:1, :1])[1].shape == (0, 2)
    given = brook.Stream.zeros(0)
    odds = m.sift(brook.Stream(x), given)
    assert isinstance(odds, brook.Stream) and odds.shape == (4, 2)
    assert_array_equal(given, evens)
    with pytest.raises(TypeError, match="leave it out"):
        m.sift(x, evens)


def test_iterators_and_ranges(m: brook.Module) -> None:
    r = floats(4)
    m.ramp(brook.Iter(4, 0, 2), r)
    assert r.tolist() == [0, 0.5, 1, 1.5]
    m.copy(brook.Iter(4, 4, 8), r)
    assert r.tolist() == np.asarray(brook.Iter(4, 4, 8)).tolist() == [4, 5, 6, 7]
    places = floats(2, 3, 2)
    m.grid(brook.Iter((2, 3), 0, (3, 2)), places)
    assert places[1, 2].tolist() == [2, 1]
    with pytest.raises(TypeError, match="brook.Iter"):
        m.ramp(r, r)

    box = np.zeros((3, 4), np.float32)
    m.bump.over((1, 2), offset=(2, 1))(box)
    assert box.sum() == box[2, 1:3].sum() == 2
    marks = np.zeros(4, np.int32)
    m.mark.over(2)(marks)
    assert marks.tolist() == [1, 1, 0, 0]


def test_templates(m: brook.Module) -> None:
    for dtype in np.float64, np.uint32, np.float16:
        r = np.zeros(2, dtype)
        m.add(np.array([1, 2], dtype), 3, r)
        assert r.tolist() == [4, 5]
    with pytest.raises(TypeError, match="output 'r'"):
        m.add(np.zeros(2), 3, floats(2))
    assert m.add[np.float64] is m.add["double"]
    assert m.largest["float3"](floats(2, 3)).tolist() == [3, 4, 5]

    bodies = np.array([((1, 2, 3), 4), ((5, 6, 7), 8)], m.Body)
    m.pick(bodies, np.array([1, 0], np.int32), bodies)
    assert bodies["id"].tolist() == [8, 4]

    x = floats(3)
    m.apply[m.square, 1](x, x)
    assert x.tolist() == [1, 2, 5]
    with pytest.raises(TypeError, match="cannot deduce 'F'"):
        m.apply(x, x)
    with pytest.raises(TypeError, match="not the name"):
        m.add["float>, x"]
    with pytest.raises(brook.CompileError):
        m.largest(bodies)
    with pytest.raises(TypeError, match="only kernels can call 'square'"):
        m.square(2)


def test_printing_keeps_its_place(m: brook.Module, capfd: pytest.CaptureFixture[str]) -> None:
    print("before")
    m.shout(np.array([1, 2], np.int32))
    assert capfd.readouterr().out == "before\nx = 1\nx = 2\n"


def test_help(m: brook.Module) -> None:
    text = pydoc.plain(pydoc.render_doc(m.saxpy))
    assert "saxpy(a, x, y, r)" in text and "Scales x, and adds y." in text
    assert "kernel void saxpy(float a, float x<>, float y<>, out float r<>)" in text
    assert str(inspect.signature(m.total)) == "(v, sum=None)"
    assert {"saxpy", "Body", "add"} <= set(dir(m)) and m["saxpy"] is m.saxpy
    assert not hasattr(m, "saxy")
