"""Find columns with unknown names that only restate the result: its logarithm, its rank, its class."""

from collections.abc import Sequence

import numpy as np

from core.common.records import Floats
from core.data.interpreting.draft import Draft
from core.data.lexicon import Kind
from core.data.wording import listed, tokens

_FEWEST_RESULTS = 8
# Repeated tests of one mix scatter by a tenth, so nothing that is known beforehand ranks varied mixes this well.
_SAME_ORDER = 0.98
_SIMILAR_ORDER = 0.9
_MOST_ROWS = 2000


def _agreement(first: Floats, second: Floats) -> float:
    """The size of Spearman's rank correlation, or zero where it cannot be had."""
    both = np.flatnonzero(np.isfinite(first) & np.isfinite(second))
    both = both[:: len(both) // _MOST_ROWS + 1]
    ranks = []
    for values in (first[both], second[both]):
        _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks.append((np.cumsum(counts) - counts / 2)[which])
    if len(both) < _FEWEST_RESULTS or not all(np.ptp(rank) for rank in ranks):
        return 0.0
    return abs(float(np.corrcoef(ranks[0], ranks[1])[0, 1]))


def _grades(draft: Draft, results: Floats) -> bool:
    """Whether its words are such as Low and High, and cut the results into bands."""
    codes = draft.table.columns[draft.index].codes
    given = (draft.kinds == Kind.WORD) & np.isfinite(results)
    names = np.unique(codes[given]).tolist()
    if len(names) < 2 or not all(listed("grade").fullmatch(tokens(draft.table.lexicon.texts[name])) for name in names):
        return False
    bands = sorted((band.min(), band.max()) for name in names if len(band := results[given & (codes == name)]))
    return int(given.sum()) >= _FEWEST_RESULTS and bool((np.diff(np.ravel(bands)) >= 0).all())


def restates(draft: Draft, target: Draft, inputs: Sequence[Draft]) -> bool:
    if draft.known or not target.known or target.category:
        return False
    results = _as_numbers(target)
    if draft.category:
        return _grades(draft, results)
    values = _as_numbers(draft)
    if len(np.unique(values[np.isfinite(values)])) < _FEWEST_RESULTS or _agreement(values, results) < _SAME_ORDER:
        return False
    # In a series that varies one thing, that thing may well put the results in order.
    others = [_agreement(_as_numbers(other), results) for other in inputs if other.known and not other.category]
    return any(others) and max(others) < _SIMILAR_ORDER


def _as_numbers(draft: Draft) -> Floats:
    """Its values before the decimal mark is settled: 3,592 is thousands unless the column is one of small numbers."""
    grouped = draft.entries["grouped"]
    return np.where(np.isfinite(grouped) & (draft.values > 99).any(), grouped, draft.values)
