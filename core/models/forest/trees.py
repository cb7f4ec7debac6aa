"""Regression trees as plain arrays, and the one predictor that reads them."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from core.common.records import Floats, Ints, Record, require_shape

_WALKERS = 16_384
"""How many (tree, row) pairs walk together: few enough for their arrays to stay in the processor's cache."""
_ROWS = 2048
_STEPS_BETWEEN_SWEEPS = 4


class Trees(Record):
    """The nodes of every tree, end to end.

    Attributes
    ----------
    width
        How many columns the trees read.
    roots
        The node at which each tree starts.
    children
        For each node, where a row goes if `row[feature] <= threshold`, and where it goes if not. A leaf points to
        itself, and any other node only to later ones, so every walk ends.
    """

    width: int = Field(ge=0)
    roots: Ints
    feature: Ints
    threshold: Floats
    children: Ints
    value: Floats

    @model_validator(mode="after")
    def _check_nodes(self) -> Self:
        require_shape("roots", self.roots, None)
        require_shape("value", self.value, None)
        count = len(self.value)
        require_shape("feature", self.feature, count)
        require_shape("threshold", self.threshold, count)
        require_shape("children", self.children, count, 2)
        own = np.arange(count)[:, None]
        ends = (self.children == own).all(axis=1) | ((self.children > own) & (self.children < count)).all(axis=1)
        if not ends.all() or ((self.roots < 0) | (self.roots >= count)).any():
            raise ValueError("the nodes do not form trees")
        if ((self.feature < 0) | (self.feature >= max(self.width, 1))).any():
            raise ValueError("a tree reads a column that does not exist")
        if not np.isfinite(self.value).all():
            raise ValueError("a tree holds a value that is not a number")
        return self

    @classmethod
    def of(cls, estimators: Iterable[Any], scale: float = 1.0) -> Self:
        """From fitted scikit-learn regression trees, with every value multiplied by `scale`."""
        trees = [getattr(estimator, "tree_", estimator) for estimator in estimators]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        children = np.column_stack(
            [np.concatenate([getattr(tree, side) for tree in trees]) for side in ("children_left", "children_right")]
        )
        leaf = children[:, 0] < 0
        return cls(
            width=trees[0].n_features,
            roots=roots,
            feature=np.where(leaf, 0, np.concatenate([tree.feature for tree in trees])),
            threshold=np.where(leaf, 0.0, np.concatenate([tree.threshold for tree in trees])),
            children=np.where(
                leaf[:, None], np.arange(len(leaf))[:, None], children + np.repeat(roots, sizes)[:, None]
            ),
            value=scale * np.concatenate([tree.value[:, 0, 0] for tree in trees]),
        )

    def __len__(self) -> int:
        return len(self.roots)

    def each(self, X: Floats) -> Floats:
        """Every tree's value for every row, `(trees, rows)`. `X` has no gaps."""
        values = np.empty((len(self), len(X)))
        for trees, rows, block in self._blocks(X):
            values[trees, rows] = block
        return values

    def total(self, X: Floats) -> Floats:
        """The sum over the trees for each row, without holding every tree's value at once."""
        sums = np.zeros(len(X))
        for _, rows, block in self._blocks(X):
            # Adding tree by tree gives a row the same last digit whatever batch it comes in.
            block[0] += sums[rows]
            sums[rows] = np.cumsum(block, axis=0)[-1]
        return sums

    def mean(self, X: Floats) -> Floats:
        return self.total(X) / len(self)

    def _blocks(self, X: Floats) -> Iterator[tuple[slice, slice, Floats]]:
        require_shape("X", X, None, self.width)
        # scikit-learn chose the thresholds between single-precision values.
        if self.width:
            rounded = np.clip(X, -1e38, 1e38).astype(np.float32)
        else:
            rounded = np.zeros((len(X), 1), dtype=np.float32)
        for first_row in range(0, len(X), _ROWS):
            rows = slice(first_row, first_row + _ROWS)
            cells = np.ascontiguousarray(rounded[rows], dtype=np.float64)
            together = _WALKERS // len(cells)
            for first_tree in range(0, len(self), together):
                trees = slice(first_tree, first_tree + together)
                yield trees, rows, self.value.take(self._leaves(self.roots[trees], cells))

    def _leaves(self, roots: Ints, cells: Floats) -> Ints:
        """Walk every row down every tree, one level at a time, sweeping aside those that have arrived."""
        node = np.repeat(roots, len(cells))
        start = np.tile(np.arange(0, cells.size, cells.shape[1]), len(roots))
        leaves = np.empty_like(node)
        walker = np.arange(len(node))
        flat = cells.ravel()
        children = self.children.ravel()
        while len(node):
            for _ in range(_STEPS_BETWEEN_SWEEPS):
                column = self.feature.take(node, mode="wrap")
                column += start
                right = flat.take(column, mode="wrap") > self.threshold.take(node, mode="wrap")
                node += node
                node += right
                node = children.take(node, mode="wrap")
            leaves[walker] = node
            walking = np.flatnonzero(children.take(node + node, mode="wrap") != node)
            node = node.take(walking)
            start = start.take(walking)
            walker = walker.take(walking)
        return leaves.reshape(len(roots), len(cells))
