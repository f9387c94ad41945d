"""The standard library, against NumPy."""

from typing import Any

import brook
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

RANDOM = np.random.default_rng(7)


@pytest.fixture(scope="module")
def ops() -> brook.Module:
    return brook.compile("""
        typedef struct { float2 at; int id; } Town;
        kernel float away(Town town, float2 home) { return distance(town.at, home); }
        kernel int older(Town a, Town b) { return a.id > b.id; }
        template <typename T> reduce void most(T x<>, reduce T m<>) { m = max(m, x); }
        reduce void positives(float x<>, reduce int n<>) { if (x > 0) n++; }
    """)


@pytest.mark.parametrize("dtype", ["f4", "i8", "u1"])
@pytest.mark.parametrize("count", [0, 1, 5000])
def test_sorts(dtype: str, count: int) -> None:
    keys = RANDOM.integers(0, 200, 2 * count).astype(dtype)[::-2]
    values = RANDOM.random((count, 5))
    order = np.argsort(keys, kind="stable")
    assert_array_equal(brook.sort(keys), keys[order])
    assert_array_equal(brook.sort(keys, descending=True), keys[order][::-1])
    assert_array_equal(brook.argsort(keys), order)
    assert_array_equal(brook.sort_pairs(keys, values)[1], values[order])


def test_results_are_where_the_arguments_are() -> None:
    x = np.array([[3, 1], [2, 0]], np.float32)
    assert type(brook.sort(x)) is np.ndarray and x[0, 0] == 3
    s = brook.sort(brook.Stream(x))
    assert isinstance(s, brook.Stream) and np.asarray(s).tolist() == [[0, 1], [2, 3]]
    assert brook.scan(s[1], out=s[0]).shape == (2,) and list(s[0]) == [2, 5]
    assert brook.sort(x, out=x) is x and x.tolist() == [[0, 1], [2, 3]]
    brook.sort(x, out=x.T)
    assert x.tolist() == [[0, 2], [1, 3]]
    with pytest.raises(TypeError, match="float64"):
        brook.sort(x, out=np.zeros((2, 2)))
    with pytest.raises(ValueError, match="shape"):
        brook.sort(x, out=x[0])
    with pytest.raises(TypeError, match="complex"):
        brook.sort(x * 1j)


def test_rows() -> None:
    rows = RANDOM.random((50, 20), np.float32)
    assert_array_equal(brook.sort_rows(rows), np.sort(rows))
    assert brook.sort_rows([[3, 2, 1], [3, 2, 1]], [2, 0]).tolist() == [[2, 3, 1], [3, 2, 1]]
    with pytest.raises(OverflowError):
        brook.sort_rows([[1]], [2**32])


def test_scans_ranges_and_compaction() -> None:
    x = RANDOM.integers(-9, 9, (20_000, 3), np.int32)
    assert_array_equal(brook.scan(x).ravel(), x.cumsum())
    assert_array_equal(brook.scan(x[:, 0] > 0), (x[:, 0] > 0).cumsum())
    assert_array_equal(brook.exclusive_scan(x, vectors=True), x.cumsum(0) - x)
    assert brook.min_max(np.array([2, np.nan, -1], np.float32)) == (-1, 2)
    assert_array_equal(brook.min_max(x[:4], vectors=True), [x[:4].min(0), x[:4].max(0)])
    assert_array_equal(brook.compact(x, x > 0), x[x > 0])
    assert_array_equal(brook.compact(x, x[:, 0]), x[x[:, 0] != 0])
    assert brook.compact(x, x > 9).shape == (0,)


def test_keys() -> None:
    keys = RANDOM.integers(-2, 50, 3000)
    assert_array_equal(brook.histogram(keys, 40), np.bincount(keys[keys >= 0])[:40])
    assert_array_equal([brook.argmin(keys), brook.argmax(keys)], [keys.argmin(), keys.argmax()])
    keys.sort()
    values = RANDOM.integers(0, 9, (3000, 2), np.int32)
    runs, starts = np.unique(keys, return_index=True)
    assert_array_equal(brook.unique(keys), runs)
    found, totals = brook.reduce_by_key(keys, values)
    assert_array_equal(found, runs)
    assert_array_equal(totals, np.add.reduceat(values, starts))
    assert_array_equal(brook.lower_bound(keys, runs), starts)
    assert brook.upper_bound(keys.astype(np.int8), [runs[0].item(), 99]).tolist() == [
        starts[1],
        3000,
    ]
    with pytest.raises(TypeError, match="float64"):
        brook.lower_bound(keys, np.zeros(2))
    with pytest.raises(ValueError, match="no number"):
        brook.argmin(np.array([np.nan]))


def test_fill() -> None:
    s, x = brook.Stream.zeros((3, 2)), np.zeros(4, np.uint8)
    brook.fill(s[1:], (1, 2))
    brook.fill(x[::2], 7)
    assert np.asarray(s).tolist() == [[0, 0], [1, 2], [1, 2]] and x.tolist() == [7, 0, 7, 0]


def test_kmeans() -> None:
    truth = np.array([[0, 0], [10, 10]], np.float32)
    points = (truth[:, None] + RANDOM.normal(0, 0.1, (2, 500, 2))).astype(np.float32)
    start = truth + 1
    assert brook.kmeans(points, start.tolist(), 0).centers.tolist() == start.tolist()
    centers, labels = found = brook.kmeans(points, start)
    assert_allclose(centers, truth, atol=0.05)
    assert labels.tolist() == [[0] * 500, [1] * 500] and found.iterations >= 1
    assert_array_equal(start, truth + 1)
    chosen = brook.kmeans(points[..., :1], 2, seed=3).centers
    assert_allclose(np.sort(chosen, 0), truth[:, :1], atol=0.05)
    with pytest.raises(TypeError, match="float64"):
        brook.kmeans(points.astype(float), 2)


def test_cluster_sets() -> None:
    clusters, sizes, assignment = brook.cluster_sets([[1, 2], [2, 3], [8, 9]], [2, 2, 2], 3)
    assert clusters.tolist() == [[1, 2, 3], [8, 9, 0]]
    assert (sizes.tolist(), assignment.tolist()) == ([3, 2], [0, 0, 1])


def test_functions_that_take_a_kernel(ops: brook.Module) -> None:
    towns: Any = np.array([((0, 0), 1), ((5, 5), 3), ((9, 9), 2)], ops.Town)
    assert brook.sort_by(towns, ops.away, (6, 6))["id"].tolist() == [3, 2, 1]
    assert brook.merge_sort(towns, ops.older)["id"].tolist() == [3, 2, 1]
    x = np.array([1, -2, 4, 3], np.float32)
    assert brook.scan(x, ops.most).tolist() == [1, 1, 4, 4]
    assert brook.reduce_by_key([0, 0, 1, 1], x, ops.most)[1].tolist() == [1, 4]
    counts = brook.exclusive_scan(x, ops.positives, 10)
    assert counts.dtype == np.int32 and counts.tolist() == [10, 11, 11, 12]
    with pytest.raises(TypeError, match="takes a kernel"):
        brook.scan(x, max)  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="Town"):
        brook.merge_sort(x, ops.older)
