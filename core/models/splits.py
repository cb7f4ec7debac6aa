"""Folds that keep each group of rows whole. They never look at the target."""

import heapq

import numpy as np

from core.common.records import Ints


def grouped_folds(groups: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold. Groups are dealt in random order, the very large ones first, each to the smallest fold."""
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    folds = min(folds, len(sizes))
    order = rng.permutation(len(sizes))
    large = np.where(sizes > len(groups) / folds / 2, sizes, 0)
    filled = [(0, fold) for fold in range(folds)]
    fold_of = np.empty(len(sizes), dtype=np.int64)
    for group in order[np.argsort(-large[order], kind="stable")]:
        size, fold = filled[0]
        fold_of[group] = fold
        heapq.heapreplace(filled, (size + int(sizes[group]), fold))
    return fold_of[member]
