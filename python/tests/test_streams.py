"""brook.Stream."""

import copy
import pickle
from typing import Any

import brook
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_a_stream_is_a_copy(m: brook.Module) -> None:
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    s = brook.Stream(x.T)
    before, twin = np.asarray(s), s.copy()
    m.bump(s)
    assert (s.shape, s.dtype, s.ndim, s.size, len(s)) == ((3, 2), x.dtype, 2, 6, 3)
    for same in s, np.from_dlpack(s), pickle.loads(pickle.dumps(s)), copy.copy(s):
        assert_array_equal(same, x.T + 1)
    assert (s == 1).sum() == 1 and (s != before).all()
    assert_array_equal(before, x.T)
    assert_array_equal(twin, x.T)


@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (3, 1), (2, 2, 2, 2, 3), (2, 1, 2, 2, 3, 3)])
@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f8", "c8", "u1,f4"])
def test_any_shape_and_dtype(shape: tuple[int, ...], dtype: str) -> None:
    x = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
    back = np.asarray(brook.Stream(x).copy())
    assert (back.shape, back.dtype) == (x.shape, x.dtype) and (back == x).all()


def test_refusals() -> None:
    for dtype in "O", "U3", ">f4", "M8[s]":
        with pytest.raises(TypeError, match="no element type"):
            brook.Stream(np.zeros(2, dtype))
    with pytest.raises(ValueError):
        brook.Stream.zeros(-1)
    with pytest.raises(brook.Error):
        brook.Stream.zeros((2**20, 2**20, 2**10))
    with pytest.raises(IndexError):
        brook.Stream.zeros(3)[3]


def test_indices_do_as_numpys(m: brook.Module) -> None:
    random = np.random.default_rng(0)
    choices: list[Any] = [0, -1, np.s_[:], np.s_[1:], np.s_[:-1], np.s_[2:1], np.s_[::2], None]
    for shape in [(5,), (4, 3), (3, 4, 5), (2, 3, 2, 3, 3)]:
        x = random.random(shape, np.float32)
        s = brook.Stream(x)
        for turn in range(100):
            ours, theirs = s, x
            for _ in range(2):
                count = random.integers(np.ndim(theirs) + 1)
                index = tuple(choices[k] for k in random.integers(len(choices), size=count))
                index = (..., *index) if random.random() < 0.2 else index
                if not isinstance(ours, brook.Stream) or not theirs.size:
                    break
                if turn % 4 == 0:
                    ours[index] = theirs[index] = turn
                ours, theirs = ours[index], theirs[index]
                assert np.shape(ours) == np.shape(theirs)
            if isinstance(ours, brook.Stream) and ours.ndim <= 4:
                m.bump(ours)
                theirs += 1
            assert_array_equal(ours, theirs)
            assert_array_equal(s, x)


def test_what_is_no_view_cannot_be_written(m: brook.Module) -> None:
    s = brook.Stream.zeros((4, 4))
    for part in s[::2], s[:, 1], s[[0, 1]]:
        with pytest.raises(ValueError, match="read-only"):
            m.bump(part)


def test_a_view_outlives_its_stream(m: brook.Module) -> None:
    view = brook.Stream(np.arange(8, dtype=np.float32))[2:5]
    m.bump(view)
    assert list(view) == [3, 4, 5] and m.total(view) == 12


def test_one_stream_serves_as_scalars_and_as_vectors(m: brook.Module) -> None:
    x = np.arange(300_000, dtype=np.float32).reshape(-1, 3)
    s, t = brook.Stream(x), brook.Stream.zeros(x.shape)
    m.swizzle(s, t)
    m.saxpy(2, t, t, s)
    m.swizzle(s[1:], t[1:])
    assert_array_equal(t[1:], 3 * x[1:, [1, 2, 0]])

    wide = brook.Stream(x[:4].reshape(3, 4))
    m.swizzle(wide[:, 1:], wide[:, 1:])
    assert np.asarray(wide)[0].tolist() == [0, 3, 1, 2]
    with pytest.raises(TypeError, match="float64"):
        m.bump(brook.Stream(x, np.float64))


def test_reshape_shares_the_elements(m: brook.Module) -> None:
    s = brook.Stream.zeros((4, 6))
    m.bump(s[2:].reshape(-1, 3)[1])
    assert np.asarray(s)[2].tolist() == [0, 0, 0, 1, 1, 1] and m.total(s.reshape(24)) == 3
    with pytest.raises(ValueError, match="gaps"):
        s[:, 1:].reshape(-1)
