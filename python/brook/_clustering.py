"""The library's clustering. Results are streams if an argument is one, and otherwise arrays."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from . import _native
from ._elements import MAX_WIDTH, element_of
from ._native import Handle
from ._operands import INT, Input, result
from ._stream import Stream

_FLOAT = np.dtype(np.float32)


class Clusters(tuple[Any, Any]):
    """The pair (centers, labels), which also knows how often labels were assigned."""

    iterations: int

    @property
    def centers(self) -> Any:
        return self[0]

    @property
    def labels(self) -> Any:
        return self[1]


def _points(points: Any, what: str) -> Input:
    """With several axes, the last holds the coordinates."""
    given = Input(points, what)
    tail = given.shape[-1:] if len(given.shape) > 1 else ()
    if tail and not 1 <= tail[0] <= MAX_WIDTH:
        raise ValueError(f"{what} has {tail[0]} coordinates, but may have 1 to {MAX_WIDTH}")
    return given.of(element_of(_FLOAT, tail))


def _chosen_centers(points: Input, count: int, seed: int) -> Stream:
    if not 0 <= seed < 2**64:
        raise ValueError(f"a seed must be from 0 to 2**64 - 1, not {seed}")
    centers = Stream.zeros((count, *points.element.tail), _FLOAT)
    handle = Input(centers, "centers").of(points.element).handle()
    _native.kmeans_plus_plus(points.handle(), handle, seed)
    return centers


def kmeans_plus_plus(points: Any, count: int, *, seed: int = 0) -> Any:
    """`count` of the points, chosen by k-means++."""
    given = _points(points, "kmeans_plus_plus: 'points'")
    centers = _chosen_centers(given, count, seed)
    return centers if given.is_stream else centers.numpy()


def kmeans(points: Any, centers: Any, max_iterations: int = 100, *, seed: int = 0) -> Clusters:
    """Lloyd's algorithm on float32 points. Returns (centers, labels), and changes no argument.

    `centers` holds those to start from, or is their number, and then k-means++ chooses them.
    """
    given = _points(points, "kmeans: 'points'")
    if isinstance(centers, int | np.integer):
        moving = _chosen_centers(given, operator.index(centers), seed)
    else:
        moving = Stream(
            Input(centers, "kmeans: 'centers'", given.element).of(given.element).operand
        )
    labels = Handle()
    handle = Input(moving, "kmeans: 'centers'").of(given.element).handle()
    iterations = _native.kmeans(given.handle(), handle, labels, max_iterations)
    stays = given.is_stream or isinstance(centers, Stream)
    found = Clusters((moving if stays else moving.numpy(), result(labels, given.shape, INT, stays)))
    found.iterations = iterations
    return found


def cluster_sets(sets: Any, lengths: Any, capacity: int) -> tuple[Any, Any, Any]:
    """Packs sets of labels into few clusters. Returns (clusters, sizes, assignment).

    Set i is the first `lengths[i]` cells of row i. Each cluster has at most `capacity` labels.
    """
    given = Input(sets, "cluster_sets: 'sets'")
    counts = Input(lengths, "cluster_sets: 'lengths'").ints()
    made = Handle(), Handle(), Handle()
    _native.cluster_sets(given.ints().handle(), counts.handle(), capacity, *made)
    clusters, sizes, assignment = (
        result(each, each.shape(), INT, given.is_stream) for each in made
    )
    return clusters, sizes, assignment
