"""Know summary rows by their arithmetic, whatever they are called."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from core.common.records import Flags, Floats, Ints
from core.importing.finding.grid import Grid
from core.importing.lexicon import Kind
from core.importing.wording import listed, tokens

NO_LABEL = -1
_MOST_FAILURES = 30
"""After so many rows of one name that sum up nothing, it is the name of a mix or of a level."""
_MOST_SUMMARIES = 6
_MOST_SPECIMENS = 6
_MOST_COLUMNS = 12
_LONG_TABLE = 2000


def _numbers(grid: Grid, rows: Ints, columns: Ints) -> Floats:
    """The cells' numbers, with a last axis for the two readings of texts such as 3,592."""
    block = np.ix_(rows, columns)
    entries = grid.lexicon.entries(grid.codes[block], grid.numbers[block])
    numbers = np.stack([entries["value"], np.fmax(entries["grouped"], entries["value"])], axis=-1)
    return np.where((np.abs(numbers) < 1e30) & (entries["kind"] == Kind.NUMBER)[..., None], numbers, np.nan)


def _shows(shown: Floats, exact: Floats) -> Flags:
    """Whether each number is the other, perhaps rounded."""
    gap = np.abs(shown - exact)
    agrees = gap <= 1e-4 * np.abs(exact)
    for digits in range(-2, 5):
        half_step = 0.5001 * 10.0**-digits
        # Results are rounded to tens or hundreds only where that changes them little.
        if digits < 0:
            is_fine = half_step <= 0.02 * np.abs(exact)
        else:
            is_fine = shown != 0
        agrees |= is_fine & (gap <= half_step) & np.isclose(shown, shown.round(digits), rtol=1e-9, atol=0)
    return np.asarray(agrees)


def summary_labels(grid: Grid, rows: Ints, columns: Ints) -> Ints:
    """For each row, the code of a word such as Average that stands before its first number, or `NO_LABEL`."""
    columns = np.arange(max(columns[0] - 1, 0), columns[-1] + 1)
    block = np.ix_(rows, columns)
    kinds = grid.kinds[block]
    own = grid.own[block]
    codes = grid.codes[block]
    leading = (kinds == Kind.WORD) & ~np.logical_or.accumulate((kinds == Kind.NUMBER) & own, axis=1)
    leading &= np.cumsum(own, axis=1, dtype=np.int16) <= 4
    pattern = listed("summary", "mean", "spread")
    texts = grid.lexicon.texts
    words = np.unique(codes[leading]).tolist()
    labels = [code for code in words if len(texts[code]) < 30 and pattern.fullmatch(tokens(texts[code]))]
    return np.where(leading & np.isin(codes, labels), codes, NO_LABEL).max(axis=1)


def labelled_summaries(grid: Grid, rows: Ints, columns: Ints, is_recipe: Flags, labels: Ints) -> Flags:
    """The rows with one of `labels` that sum up other rows, or hold no number in a column that `is_recipe`."""
    found = np.zeros(len(rows), dtype=bool)
    is_labelled = labels != NO_LABEL
    if not is_labelled.any():
        return found
    numbers = _numbers(grid, rows, columns)
    filled = np.isfinite(numbers[:, :, 0]).sum(axis=1)
    has_recipe = 2 * filled > filled.max()
    if is_recipe.any():
        has_recipe = np.isfinite(numbers[:, is_recipe, 0]).sum(axis=1) > 0
    starts = _block_starts(grid.lines[rows], filled)
    failures: Counter[int] = Counter()
    mixes: set[tuple[int, bytes]] = set()
    last_summary = -1
    for row in np.flatnonzero(is_labelled).tolist():
        label = int(labels[row])
        if failures[label] >= _MOST_FAILURES:
            continue
        # A mix named Max may have further tests, with its recipe again or, straight under it, with none.
        follows_mix = row > 0 and labels[row - 1] == label and not found[row - 1]
        recipe = (label, numbers[row, is_recipe, 0].tobytes())
        if not has_recipe[row]:
            found[row] = not follows_mix
        elif not (is_recipe.any() and recipe in mixes):
            blocks = _blocks(row, found, is_labelled, starts, last_summary)
            is_median = "median" in tokens(grid.lexicon.texts[label])
            found[row] = any(_sums_up(numbers[row], numbers[block], whole, is_median) for block, whole in blocks)
        if not found[row]:
            failures[label] += 1
            mixes.add(recipe)
        elif row + 1 < len(rows) and not is_labelled[row + 1]:
            last_summary = row
    return found


def _block_starts(lines: Ints, filled: Ints) -> Ints:
    """For each row, the last row up to it that follows a blank line or a title."""
    follows_gap = (np.diff(lines, prepend=lines[0]) > 1) | np.r_[True, filled[:-1] <= 1]
    return np.maximum.accumulate(np.where(follows_gap, np.arange(len(lines)), 0))


def _blocks(row: int, found: Flags, is_labelled: Flags, starts: Ints, last_summary: int) -> Iterator[tuple[Ints, bool]]:
    """The sets of rows that `row` may sum up, each with whether it is a whole block of the sheet."""
    end = row
    while end > 0 and found[end - 1]:
        end -= 1
    firsts = [(last_summary + 1, True), (int(starts[max(end - 1, 0)]), True), (0, True)]
    firsts += [(end - size, False) for size in range(2, _MOST_SPECIMENS + 1) if size <= end]
    for first, is_whole in dict.fromkeys(firsts):
        block = first + np.flatnonzero(~found[first:end])
        if not is_labelled[block].all():
            yield block, is_whole
    # Summaries may also head the table, or their block.
    below = row + np.flatnonzero(~is_labelled[row:])
    if len(below) and (end == 0 or starts[row] >= end or last_summary >= 0):
        yield below, True
        yield below[below - below[0] == np.arange(len(below))], True


def _sums_up(shown: Floats, block: Floats, is_whole: bool, is_called_median: bool) -> bool:
    """Whether a row is one statistic of a block, in the columns that vary within it."""
    given = np.isfinite(shown[:, 0]) & np.isfinite(block[:, :, 0]).any(axis=0)
    if len(block) < 2 or not given.any():
        return False
    shown = shown[given]
    block = block[:, given]
    low = np.nanmin(block, axis=0)
    high = np.nanmax(block, axis=0)
    varies = (high > low)[:, 0]
    # What all the rows share, such as the recipe of a mix's specimens, may be copied into their summary.
    is_copied = ~varies & _shows(shown, low).any(axis=1)
    if is_copied.all():
        return False
    for exact in _statistics(block):
        agrees = _shows(shown, exact).any(axis=1)
        # A column of row numbers, or a formula whose range stops short, may be the odd one out.
        telling = agrees & varies & ~_shows(shown, (low + high) / 2).any(axis=1) & (shown != block).all(axis=(0, 2))
        if (agrees | is_copied).all() or telling.sum() >= max(3, varies.sum() / 2):
            return True
    # Any mix may well have the least or the most of the few rows above it.
    if not is_whole:
        return False
    # Any mix that is tested often is the median, so only a row that is called so is taken for it.
    selections = [np.nanmedian(block, axis=0)] if is_called_median else [low, high]
    return any(_shows(shown, exact).any(axis=1).all() for exact in selections)


def _statistics(block: Floats) -> Iterator[Floats]:
    count = np.isfinite(block).sum(axis=0).astype(float)
    mean = np.nanmean(block, axis=0)
    yield mean
    yield np.nansum(block, axis=0)
    yield count
    yield np.nanmax(block, axis=0) - np.nanmin(block, axis=0)
    squares = np.nansum((block - mean) ** 2, axis=0)
    for variance in (squares / np.maximum(count - 1, 1), squares / count):
        sd = np.sqrt(variance)
        variation = sd / np.where(mean == 0, np.nan, mean)
        yield from (sd, variance, variation, 100 * variation, sd / np.sqrt(count))


def _statistic(last: Floats, above: Floats) -> str | None:
    """What one row is of those above it."""
    given = np.isfinite(last[:, 0]) & (last[:, 0] != 0) & ((above[:, :, 0] > 0).sum(axis=0) > 1)
    last = last[given]
    # Sums down a long table are far quicker when each column lies together in memory.
    above = np.asfortranarray(above[:, given])
    if given.sum() < 2:
        return None
    low = np.nanmin(above, axis=0)
    high = np.nanmax(above, axis=0)
    mean = np.nanmean(above, axis=0)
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
    codes = grid.codes[block]
    texts = grid.lexicon.texts
    words = np.unique(codes[grid.kinds[block] == Kind.WORD]).tolist()
    said = np.isin(codes, [code for code in words if listed("mean").search(tokens(texts[code][:40]))])
    named = np.flatnonzero(said.any(axis=1))
    found = np.zeros(len(rows), dtype=bool)
    for count in range(2, _MOST_SPECIMENS + 1):
        named = named[named >= count]
        shown, *above = (_numbers(grid, rows[named - back], columns) for back in range(count + 1))
        mean = np.mean(above, axis=0)
        compared = np.isfinite(shown + mean)[:, :, 0]
        agree = _shows(shown, mean).any(axis=2) | ~compared
        found[named] |= agree.all(axis=1) & (compared & (np.ptp(above, axis=0)[:, :, 0] > 0)).any(axis=1)
    return found
