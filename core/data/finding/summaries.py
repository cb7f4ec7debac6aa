"""Know summary rows by their arithmetic, whatever they are called."""

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.data.finding.grid import Grid
from core.data.lexicon import Kind
from core.data.wording import listed, tokens

_MOST_SUMMARIES = 6
_MOST_SPECIMENS = 6
_MOST_COLUMNS = 12
_LONG_TABLE = 2000


def _numbers(grid: Grid, rows: Ints, columns: Ints) -> Floats:
    """The cells' numbers, with a last axis for the two readings of texts such as 3,592."""
    block = np.ix_(rows, columns)
    entries = grid.lexicon.entries(grid.codes[block], grid.numbers[block])
    numbers = np.stack([entries["value"], np.fmax(entries["grouped"], entries["value"])], axis=-1)
    return np.where(np.abs(numbers) < 1e30, numbers, np.nan)


def _shows(shown: Floats, exact: Floats) -> Flags:
    """Whether each number is the other, perhaps rounded."""
    return np.any([np.isclose(shown, exact.round(digits), rtol=1e-4, atol=0) for digits in (0, 1, 2, 3, 20)], axis=0)


def _statistic(last: Floats, above: Floats) -> str | None:
    """What one row is of those above it."""
    given = np.isfinite(last[:, 0]) & (last[:, 0] != 0) & ((above[:, :, 0] > 0).sum(axis=0) > 1)
    last, above = last[given], above[:, given]
    if given.sum() < 2:
        return None
    low, high, mean = np.nanmin(above, axis=0), np.nanmax(above, axis=0), np.nanmean(above, axis=0)
    statistics = [("sum", np.nansum(above, axis=0)), ("limit", low), ("limit", high)]
    # The centre of a designed experiment is a mix, and it is the mean of the others: but there they are symmetric.
    if ((np.abs(2 * mean - low - high) > 0.01 * (high - low)) & (high > low))[:, 0].sum() > 2:
        statistics += [("mean", mean), *(("spread", np.nanstd(above, axis=0, ddof=lost)) for lost in (0, 1))]
    return next((name for name, exact in statistics if _shows(last, exact).any(axis=1).all()), None)


def closing_summaries(grid: Grid, rows: Ints, columns: Ints) -> int:
    """How many of the last `rows` are the sum, mean, scatter or limits of the others."""
    numbers = _numbers(grid, rows, columns[:_MOST_COLUMNS])
    for count in range(min(_MOST_SUMMARIES if len(rows) < _LONG_TABLE else 1, len(rows) - 3), 0, -1):
        found = {_statistic(last, numbers[:-count]) for last in numbers[-count:]}
        # A mix may be the lowest or highest in everything, so limits count only beside another summary.
        if None not in found and found != {"limit"}:
            return count
    return 0


def specimen_means(grid: Grid, rows: Ints, columns: Ints) -> Flags:
    """Rows such as "Mix A, average" that hold the mean of the few rows above them."""
    block = np.ix_(rows, columns)
    codes, texts = grid.codes[block], grid.lexicon.texts
    words = np.unique(codes[grid.kinds[block] == Kind.WORD]).tolist()
    said = np.isin(codes, [code for code in words if listed("mean").search(tokens(texts[code][:40]))])
    named, found = np.flatnonzero(said.any(axis=1)), np.zeros(len(rows), dtype=bool)
    for count in range(2, _MOST_SPECIMENS + 1):
        named = named[named >= count]
        shown, *above = (_numbers(grid, rows[named - back], columns) for back in range(count + 1))
        mean = np.mean(above, axis=0)
        compared = np.isfinite(shown + mean)[:, :, 0]
        agree = _shows(shown, mean).any(axis=2) | ~compared
        found[named] |= agree.all(axis=1) & (compared & (np.ptp(above, axis=0)[:, :, 0] > 0)).any(axis=1)
    return found
