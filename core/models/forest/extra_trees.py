"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), grown side by side, one level at a time."""

from collections.abc import Sequence

import numpy as np

from core.common.monitor import Monitor
from core.common.records import Flags, Floats, Ints
from core.models.forest.trees import Trees

TRIED_SHARE = 0.6
MOST_TRIED = 16
"""A node tries a cut in this share of the columns, or in this many if that is fewer."""
_ORDERS = 1024
"""Each node takes the columns in one of so many random orders, which is quicker than shuffling them."""
_CELLS = 100_000
"""How many (tried column, row) pairs are split together: few enough to stay in the processor's cache."""


def grow_extra_trees(
    columns: Floats, results: Floats, rows_of_trees: Sequence[Ints], rng: np.random.Generator, monitor: Monitor
) -> Trees:
    """A tree on each set of rows, until the rows of a leaf are alike in their results or in their columns."""
    grower = _Grower(columns, results, rng)
    together = max(_CELLS // (grower.tried * len(rows_of_trees[0])), 1)
    roots = []
    for first in range(0, len(rows_of_trees), together):
        monitor.progress(first / len(rows_of_trees))
        roots.append(grower.grow(rows_of_trees[first : first + together]))
    monitor.progress(1.0)
    return grower.trees(np.concatenate(roots))


class _Grower:
    """At each level, `rows` holds the rows of every node end to end, and `sizes` how many each node has."""

    def __init__(self, columns: Floats, results: Floats, rng: np.random.Generator) -> None:
        self._width = columns.shape[1]
        self.tried = int(np.clip(TRIED_SHARE * self._width, 1, MOST_TRIED))
        self._cells = np.ascontiguousarray(columns, dtype=np.float32)
        self._results = results
        self._point = np.unique(self._cells, axis=0, return_inverse=True)[1]
        self._rng = rng
        self._orders = rng.random((self._width, _ORDERS)).argsort(axis=0)
        self._node_count = 0
        self._levels: list[tuple[Ints, Floats, Ints, Floats]] = []

    def grow(self, rows_of_trees: Sequence[Ints]) -> Ints:
        """Add these trees, and give their roots."""
        roots = self._node_count + np.arange(len(rows_of_trees))
        rows = np.concatenate(rows_of_trees)
        sizes = np.array([len(each) for each in rows_of_trees])
        while len(sizes):
            rows, sizes = self._add_level(rows, sizes)
        return roots

    def trees(self, roots: Ints) -> Trees:
        feature, threshold, children, value = map(np.concatenate, zip(*self._levels, strict=True))
        return Trees(
            width=self._width, roots=roots, feature=feature, threshold=threshold, children=children, value=value
        )

    def _add_level(self, rows: Ints, sizes: Ints) -> tuple[Ints, Ints]:
        """Add these nodes, and give the rows and sizes of their children: all the left ones, then the right."""
        count = len(sizes)
        starts = np.cumsum(sizes) - sizes
        results = self._results.take(rows)
        value = np.add.reduceat(results, starts) / sizes
        splits = _varies(results, starts) & _varies(self._point.take(rows), starts)
        feature = np.zeros(count, dtype=np.int64)
        threshold = np.zeros(count)
        children = np.repeat(self._node_count + np.arange(count), 2).reshape(count, 2)
        self._node_count += count
        self._levels.append((feature, threshold, children, value))

        rows = rows[np.repeat(splits, sizes)]
        sizes = sizes[splits]
        if not len(sizes):
            return rows, sizes
        is_pair = sizes == 2
        is_in_pair = np.repeat(is_pair, sizes)
        pairs = np.flatnonzero(splits)[is_pair]
        feature[pairs], threshold[pairs] = self._cuts_of_pairs(rows[is_in_pair])
        larger = np.flatnonzero(splits)[~is_pair]
        feature[larger], threshold[larger] = self._best_cuts(rows[~is_in_pair], sizes[~is_pair], self.tried)
        children[splits] = self._node_count + np.arange(2 * len(sizes)).reshape(2, -1).T
        values = self._cells.take(rows * self._width + np.repeat(feature[splits], sizes))
        goes_left = values <= np.repeat(threshold[splits], sizes)
        left_sizes = np.add.reduceat(goes_left, np.cumsum(sizes) - sizes, dtype=np.int64)
        return np.concatenate([rows[goes_left], rows[~goes_left]]), np.concatenate([left_sizes, sizes - left_sizes])

    def _cuts_of_pairs(self, rows: Ints) -> tuple[Ints, Floats]:
        """For nodes of two rows, which are the commonest. Any cut between them is as good as another."""
        first = self._cells[rows[::2]]
        second = self._cells[rows[1::2]]
        feature = np.where(first != second, self._rng.random(first.shape, dtype=np.float32), -1).argmax(axis=1)
        nodes = np.arange(len(feature))
        ends = np.array([first[nodes, feature], second[nodes, feature]])
        return feature, self._between(ends.min(axis=0), ends.max(axis=0))

    def _between(self, low: Floats, high: Floats) -> Floats:
        """A random value that is less than `high`, even after rounding, unless `low` is the same."""
        cuts = low + (high - low) * self._rng.random(low.shape, dtype=np.float32)
        return np.where(cuts < high, cuts, low)

    def _best_cuts(self, rows: Ints, sizes: Ints, tried_count: int) -> tuple[Ints, Floats]:
        """For each node, the column and threshold of the best of so many random cuts."""
        nodes = np.arange(len(sizes))
        starts = np.cumsum(sizes) - sizes
        tried = self._orders[:tried_count].take(self._rng.integers(_ORDERS, size=len(sizes)), axis=1)
        places = np.repeat(tried, sizes, axis=1)
        places += rows * self._width
        values = self._cells.take(places, mode="wrap")
        low = np.minimum.reduceat(values, starts, axis=1)
        high = np.maximum.reduceat(values, starts, axis=1)
        cuts = self._between(low, high)
        goes_left = values <= np.repeat(cuts, sizes, axis=1)

        results = self._results.take(rows)
        left_sizes = np.add.reduceat(goes_left, starts, axis=1, dtype=np.int32)
        left_sums = np.add.reduceat(goes_left * results, starts, axis=1)
        right_sums = np.add.reduceat(results, starts) - left_sums
        # The fall in the sum of squares, but for a term that all of a node's cuts share.
        gains = left_sums**2 / left_sizes + right_sums**2 / np.maximum(sizes - left_sizes, 1)
        best = np.where(low < high, gains, -1).argmax(axis=0)
        feature = tried[best, nodes]
        threshold = cuts[best, nodes]

        # Where none of the tried columns varies, all are tried.
        is_stuck = (low == high).all(axis=0)
        if is_stuck.any():
            stuck_rows = rows[np.repeat(is_stuck, sizes)]
            feature[is_stuck], threshold[is_stuck] = self._best_cuts(stuck_rows, sizes[is_stuck], self._width)
        return feature, threshold


def _varies(values: Floats | Ints, starts: Ints) -> Flags:
    return np.minimum.reduceat(values, starts) < np.maximum.reduceat(values, starts)
