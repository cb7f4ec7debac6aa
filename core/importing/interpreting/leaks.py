"""Find columns with unknown names that restate the result (its logarithm, its class) or measure it a second time."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.common.records import Floats, Ints
from core.concrete.columns import Role
from core.concrete.units import kind_of
from core.data.grouping import LEAST_MIXES, row_groups
from core.data.measured import looks_measured
from core.importing.interpreting.draft import Draft
from core.importing.lexicon import Kind
from core.importing.wording import listed, tokens

_FEWEST_RESULTS = 8
_FEWEST_REPEATS = 3
# Repeated tests of one mix scatter by a tenth, so nothing that is known beforehand ranks varied mixes this well.
_SAME_ORDER = 0.98
_SIMILAR_ORDER = 0.9
_SAME_NUMBERS = 0.998
_STRONG = 0.75
_MODERATE = 0.5
"""Sizes of a correlation."""
_LEAST_T = 3.0
"""Student's t of a correlation that is not put down to chance."""
_LITTLE_GAIN = 0.35
"""The share of the variance left by a column which the inputs may still explain, if it is a second measurement."""
_MOST_SPECIMEN_SCATTER = 0.15
_MOST_ROWS = 2000
_NEARBY = 4
"""How many columns from its errors a fit may stand."""


class _Inputs:
    """What is asked of every input of numbers, worked out once, from the rows that have a result."""

    def __init__(self, inputs: Sequence[Draft], target: Draft) -> None:
        self._numeric = [draft for draft in inputs if not draft.category]
        self._tested = np.flatnonzero(np.isfinite(target.likely_values))
        self.known = [draft for draft in self._numeric if draft.known]

    @cached_property
    def filled(self) -> dict[Draft, Floats]:
        return {draft: _filled(draft, self._tested) for draft in self._numeric}

    @cached_property
    def chosen(self) -> list[Draft]:
        """The unknown columns that were set, such as a dose or a count of cycles, and not measured."""
        rows = _thinned(self._tested)
        unknown = [draft for draft in self._numeric if not draft.known]
        return [draft for draft in unknown if not looks_measured(self.filled[draft][rows], np.arange(len(rows)))]


def possible_roles(inputs: Sequence[Draft], target: Draft, drafts: Sequence[Draft]) -> dict[Draft, list[Role]]:
    """For each input, the likeliest first. Their values need not be settled yet."""
    shared = _Inputs(inputs, target)
    return {draft: _roles(draft, target, drafts, shared) for draft in inputs}


def _thinned(rows: Ints) -> Ints:
    return rows[:: len(rows) // _MOST_ROWS + 1]


def _roles(draft: Draft, target: Draft, drafts: Sequence[Draft], inputs: _Inputs) -> list[Role]:
    known = inputs.known
    if draft.known or target.category or not (target.known or known):
        return ["input"]
    results = target.likely_values
    if draft.category:
        return ["result"] if _grades(draft, results) else ["input"]
    rows = _thinned(np.flatnonzero(np.isfinite(draft.likely_values) & np.isfinite(results)))
    values = draft.likely_values[rows]
    results = results[rows]
    nearby = [other for other in drafts if 0 < abs(other.index - draft.index) <= _NEARBY and other is not target]
    fits = (other.likely_values[rows] for other in nearby if not other.category)
    if _repeats(values, results) or any(_is_residual(values, results, fitted) for fitted in fits):
        return ["result"]
    if len(rows) < _FEWEST_RESULTS or not known:
        return ["input"]
    X = np.column_stack([inputs.filled[other][rows] for other in known])
    agreement = abs(_correlation(_ranks(values), _ranks(results)))
    # In a series that varies one thing, that thing may well put the results in order.
    rival = max(abs(_correlation(_ranks(column), _ranks(results))) for column in X.T)
    if len(np.unique(values)) >= _FEWEST_RESULTS and agreement >= _SAME_ORDER and 0 < rival < _SIMILAR_ORDER:
        return ["result"]
    if kind_of(draft.header.unit) == "time" or not looks_measured(values, row_groups(list(X.T))):
        return ["input"]
    u = _normal_scores(values)
    y = _normal_scores(results)
    # Other unknown columns that were set explain their part too.
    X = np.column_stack([X, *(inputs.filled[other][rows] for other in inputs.chosen if other is not draft)])
    if _measures_again(u, y, X) or _follows_specimens(u, results, X) or _scatters_about_zero(values, results, X):
        return ["result", "input"]
    return ["input"]


def _is_residual(values: Floats, results: Floats, fitted: Floats) -> bool:
    """Whether the values are the gaps between the results and another column: plain, absolute, squared or relative."""
    both = np.isfinite(fitted) & (fitted > 0) & (results > 0)
    # A fit lies within a factor of about two of most results.
    if both.sum() < _FEWEST_RESULTS or (np.abs(np.log(fitted[both] / results[both])) < 0.7).mean() < 0.7:
        return False
    gaps = results[both] - fitted[both]
    forms = (gaps, gaps / results[both], gaps / fitted[both])
    return any(
        abs(_correlation(values[both], shape)) > _SAME_NUMBERS for form in forms for shape in (form, abs(form), form**2)
    )


def _scatters_about_zero(values: Floats, results: Floats, X: Floats) -> bool:
    """Whether the values have both signs and are what the inputs X leave of the results, as an earlier fit's errors."""
    if not 0.2 < (values < 0).mean() < 0.8 or len(values) < X.shape[1] + 5:
        return False
    X = np.column_stack([np.ones(len(values)), X])
    return abs(_correlation(_residual(values, X), _residual(results, X))) >= _STRONG


def _repeats(values: Floats, results: Floats) -> bool:
    """Whether the values are the results over again, within a test's scatter. A few rows are enough to show that."""
    positive = (values > 0) & (results > 0)
    if positive.sum() < max(_FEWEST_REPEATS, 0.9 * len(values)):
        return False
    # A few strength classes lie near the results too.
    if len(np.unique(values)) < min(_FEWEST_RESULTS, 0.8 * len(values)):
        return False
    gaps = np.abs(np.log(values[positive] / results[positive]))
    spread = np.log(results[positive]).std()
    return bool(np.quantile(gaps, 0.8) < min(0.25, 0.8 * spread))


def _measures_again(u: Floats, y: Floats, X: Floats) -> bool:
    """Whether a column u follows the result y as a second measurement does, and not as a cause.

    A cause adds its effect to those of the inputs X, which still explain their share. A second measurement already
    holds their effects: beside it they explain little more, or, if it is noisy, only more of what it shows itself.
    """
    count = len(y)
    marginal = _correlation(u, y)
    if abs(marginal) < _MODERATE or _t(marginal, count - 2) < _LEAST_T:
        return False
    X = np.column_stack([np.ones(count), *(_normal_scores(column) for column in X.T)])
    degrees_of_freedom = count - np.linalg.matrix_rank(X) - 1
    if degrees_of_freedom < 3:
        return abs(marginal) >= _SIMILAR_ORDER
    partial = np.sign(marginal) * _correlation(_residual(u, X), _residual(y, X))
    if abs(marginal) < _STRONG and _t(partial, degrees_of_freedom) < _LEAST_T:
        return False
    beta = np.linalg.lstsq(np.column_stack([X, u]), y, rcond=None)[0]
    inputs_effect = X @ beta[:-1]
    variance_with_inputs = np.sum((y - inputs_effect - beta[-1] * u) ** 2) / degrees_of_freedom
    variance_alone = (1 - marginal**2) * np.sum((y - y.mean()) ** 2) / (count - 2)
    if variance_with_inputs >= (1 - _LITTLE_GAIN) * variance_alone:
        return True
    return bool(np.sign(marginal) * _correlation(u, inputs_effect) >= _MODERATE)


def _follows_specimens(u: Floats, results: Floats, X: Floats) -> bool:
    """Whether u differs between the specimens of nearly every test, and rises or falls with their results."""
    if results.min() <= 0:
        return False
    y = np.log(results)
    tests = row_groups(list(X.T))
    specimens = np.bincount(tests)
    u_within = u - (np.bincount(tests, u) / specimens)[tests]
    y_within = y - (np.bincount(tests, y) / specimens)[tests]
    if len(specimens) < LEAST_MIXES or (np.abs(u_within) > 1e-9).mean() < 0.8:
        return False
    degrees_of_freedom = len(y) - len(specimens)
    # Results that lie farther apart than specimens do are of different tests, and u may be what sets them apart.
    if np.sqrt(y_within @ y_within / degrees_of_freedom) > _MOST_SPECIMEN_SCATTER:
        return False
    r = _correlation(u_within, y_within)
    return abs(r) >= _MODERATE and _t(r, degrees_of_freedom - 1) >= _LEAST_T


def _residual(values: Floats, X: Floats) -> Floats:
    return values - X @ np.linalg.lstsq(X, values, rcond=None)[0]


def _t(r: float, degrees_of_freedom: int) -> float:
    return float(abs(r) * np.sqrt(degrees_of_freedom / max(1 - r**2, 1e-12)))


def _correlation(first: Floats, second: Floats) -> float:
    """Pearson's r, or zero if either does not vary."""
    if min(np.ptp(first), np.ptp(second)) < 1e-9:
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def _ranks(values: Floats) -> Floats:
    """Mid-ranks, between 0 and 1."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[which] / len(values))


def _normal_scores(values: Floats) -> Floats:
    """The same for a column in any unit or on any scale, and not thrown by a slipped digit."""
    from scipy.special import ndtri

    return np.asarray(ndtri(_ranks(values)))


def _grades(draft: Draft, results: Floats) -> bool:
    """Whether its words are such as Low and High, and cut the results into bands."""
    codes = draft.table.columns[draft.index].codes
    given = (draft.kinds == Kind.WORD) & np.isfinite(results)
    names = np.unique(codes[given]).tolist()
    if len(names) < 2 or not all(listed("grade").fullmatch(tokens(draft.table.lexicon.texts[name])) for name in names):
        return False
    bands = sorted((band.min(), band.max()) for name in names if len(band := results[given & (codes == name)]))
    return int(given.sum()) >= _FEWEST_RESULTS and bool((np.diff(np.ravel(bands)) >= 0).all())


def _filled(draft: Draft, rows: Ints) -> Floats:
    """All its numbers, with zero for a gap in an addition, and the median of these rows for any other."""
    values = draft.likely_values[rows]
    given = np.isfinite(values)
    is_none = not given.any() or (draft.known and draft.known.optional)
    usual = 0.0 if is_none else np.median(values[given])
    return np.where(np.isfinite(draft.likely_values), draft.likely_values, usual)
