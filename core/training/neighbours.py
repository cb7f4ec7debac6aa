"""Which tested rows lie nearest to a mix, and how far off they are."""

import numpy as np
from scipy.spatial import KDTree

from core.common.records import Floats, Ints
from core.data.table import TrainingTable
from core.models.inputs.features import Features, column_terms


class Neighbours:
    """Distance is the root mean square difference over the inputs, each as a share of its tested range."""

    def __init__(self, table: TrainingTable) -> None:
        self._features = Features.learn(column_terms(table.X, table.inputs), table.X, "range")
        self._tree = KDTree(self._place(table.X))

    def nearest(self, x: Floats, count: int) -> tuple[Floats, Ints]:
        """The distances and rows of the tested rows nearest to one mix."""
        distances, rows = self._tree.query(self._place(x[None]), k=range(1, min(count, self._tree.n) + 1))
        return distances[0], rows[0]

    def distance(self, X: Floats) -> Floats:
        return self._tree.query(self._place(X))[0]

    def _place(self, X: Floats) -> Floats:
        scaled = np.clip(self._features.transform(X), -1e6, 1e6)
        if scaled.shape[1]:
            return scaled / np.sqrt(scaled.shape[1])
        return np.zeros((len(X), 1))
