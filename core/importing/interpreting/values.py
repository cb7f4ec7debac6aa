"""Turn a column's cells into numbers or categories, and list every change."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.records import Flags
from core.concrete.units import convert, kind_of, pretty, quantity
from core.importing.dataset import Bounds
from core.importing.interpreting.column_units import plausible_range
from core.importing.interpreting.draft import NO_MEASUREMENT, Draft
from core.importing.lexicon import Kind
from core.importing.wording import name_key, tidy
from core.importing.workbook import DATE, UNCALCULATED

_OTHER_MARK = {".": ",", ",": "."}
_MOST_TEXTS_NAMED = 6
_LEAST_DENSITY = 1000.0
_CODES_FOR_MISSING = (-1, -9, -99, -999, -9999)
_REASONS = {
    Kind.WORD: "{} is not a number, so the value is unknown.",
    Kind.UNKNOWN: "{} is read as unknown.",
    Kind.ERROR: "{} is a spreadsheet error, so the value is unknown.",
    Kind.LIMIT: "{} is a limit and not a measured value, so the value is unknown.",
    Kind.DATE: "{} is a date, so the value is unknown. Excel turns entries such as 1-3 into dates.",
}


def _decimal_marks(draft: Draft) -> set[str]:
    """The decimal marks that a column shows beyond doubt."""
    marks = draft.entries["mark"][np.isnan(draft.entries["grouped"])]
    found = {mark for mark in _OTHER_MARK if (marks == mark).any()}
    if draft.table.separator and draft.table.columns[draft.index].has_fractions:
        return found | {"."}
    return found


def file_marks(drafts: Sequence[Draft]) -> set[str]:
    return set().union(*(_decimal_marks(draft) for draft in drafts if not draft.category))


def _is_decimal(draft: Draft, rows: Flags, mark: str, in_file: set[str]) -> bool | None:
    """Whether the mark in texts such as 3,592 is a decimal mark: by the column, the file, or what concrete gives."""
    if mark in _decimal_marks(draft):
        return True
    readings = np.abs([draft.entries["value"][rows], draft.entries["grouped"][rows]])
    if limits := plausible_range(draft):
        as_decimal, as_thousands = ((readings >= limits[0]) & (readings <= limits[1])).mean(axis=1) > 0.5
        # Without a unit, an ingredient of 1.850 may well be parts of the cement.
        if as_decimal != as_thousands and (draft.unit or mark not in in_file or draft.group == "result"):
            return bool(as_decimal)
    if in_file == {mark}:
        return True
    rest = np.abs(draft.values[np.isnan(draft.entries["grouped"]) & (np.abs(draft.values) > 0)])
    point_is_usual = mark == "." and "," not in in_file and draft.table.separator != ";"
    if len(rest) and not point_is_usual:
        distances = np.abs(np.log10(np.median(readings, axis=1) / np.median(rest)))
        if distances.min() < 1:
            return bool(distances.argmin() == 0)
    if in_file == {_OTHER_MARK[mark]}:
        return False
    return True if point_is_usual else None


def _settle_marks(draft: Draft, in_file: set[str], chosen: str | None) -> None:
    for mark in _OTHER_MARK:
        rows = np.isfinite(draft.entries["grouped"]) & (draft.entries["mark"] == mark)
        if not rows.any():
            continue
        decimal: bool | None
        if chosen:
            decimal = chosen == mark
        else:
            decimal = _is_decimal(draft, rows, mark, in_file)
        first = draft.entries[rows.argmax()]
        if decimal is None:
            draft.discard(rows, f"{{}} could be {first['value']:g} or {first['grouped']:g}: choose the decimal mark.")
            draft.problems[-1] = replace(draft.problems[-1], remedy="reading")
        elif not decimal:
            draft.values[rows] = draft.entries["grouped"][rows]
            draft.report("changed", rows, f"{{}} is read as {first['grouped']:g}.")
        elif mark == "," and "," not in in_file:
            draft.report("changed", rows, f"{{}} is read as {first['value']:g}.")


def _settle_cell_units(draft: Draft) -> Flags:
    """Bring cells that carry a unit to the column's own. Gives the rows for which that has been reported."""
    reported = np.zeros(len(draft.values), dtype=bool)
    for index in np.unique(draft.entries["unit"][draft.entries["unit"] > 0]).tolist():
        unit = draft.table.lexicon.units[index]
        rows = draft.entries["unit"] == index
        own = (
            draft.unit or draft.usual_unit or (draft.known.unit if draft.known and not draft.known.is_amount else None)
        )
        same = (
            unit == own or (unit, own) in (("C", "degC"), ("kg", "kg/m3")) or (unit, draft.meaning) == ("l/m3", "water")
        )
        if same or (unit == "C" and not draft.known) or not draft.values[rows].any():
            continue
        converted = None
        if own is not None:
            converted = convert(draft.values[rows], unit, own)
        if converted is None:
            draft.discard(rows, "{} is in another unit than the rest of the column, so the value is unknown.")
        else:
            draft.values[rows] = converted
            draft.report("changed", rows, f"{{}} is converted to {f'{converted[0]:.6g} {pretty(own)}'.strip()}.")
        reported |= rows
    return reported


def _settle_scale(draft: Draft) -> None:
    """Under a header in ×10⁻¹² m²/s, 9.1×10⁻¹² and 9.1 are the same coefficient."""
    scale = re.match(r"1e-\d+", draft.unit or "")
    if scale and kind_of(draft.unit) == "coefficient" and (power := float(scale[0])) <= 1e-8:
        rows = (draft.values > 0) & (draft.values < power * 1e3)
        draft.values[rows] = (draft.values[rows] / power).round(10)
        draft.report("changed", rows, f"{{}} is read as {quantity(draft.values[rows.argmax()], draft.unit, 4)}.")


def read_numbers(draft: Draft, in_file: set[str], decimal_mark: str | None) -> None:
    """The numbers of a column, in the unit that it states."""
    size = np.abs(draft.values)
    is_absurd = (size > NO_MEASUREMENT) | ((size > 0) & (size < 1 / NO_MEASUREMENT))
    draft.discard(is_absurd, "{} is no measurement, so the value is unknown.")
    _settle_marks(draft, in_file, decimal_mark)
    reported = _settle_cell_units(draft) | np.isfinite(draft.entries["grouped"])
    _settle_scale(draft)
    entries = draft.entries
    is_text = draft.table.columns[draft.index].codes >= 0
    altered = entries["trimmed"] | (is_text & (entries["unit"] > 1))
    if draft.table.separator is None:
        altered |= entries["mark"] == ","
    rows = (altered & ~reported) | (entries["trimmed"] & ~draft.unreadable)
    draft.report("changed", rows, f"{{}} is read as {draft.values[rows.argmax()]:.10g}.")


def _name_unreadable(draft: Draft, kinds: Sequence[Kind]) -> None:
    codes = draft.table.columns[draft.index].codes
    draft.discard(codes == UNCALCULATED, "a formula has no stored result: open the file in Excel and save it again.")
    for kind in kinds:
        rows = (draft.kinds == kind) & (codes != UNCALCULATED)
        for code in np.unique(codes[rows])[:_MOST_TEXTS_NAMED].tolist():
            draft.discard(codes == code, _REASONS[kind])
        draft.discard(rows & ~draft.unreadable, f"{_REASONS[kind]} So are other entries like it.")


def _keep_bounds(draft: Draft) -> None:
    """A result such as ">4000" is no value, but it says on which side of 4000 the value lies."""
    rows = (draft.kinds == Kind.LIMIT) & (draft.values > 0) & ~draft.table.overfull
    if rows.any():
        sides = np.where(rows, draft.entries["side"], 0).astype(np.int64)
        draft.bounds = Bounds(np.where(rows, draft.values, np.nan), sides)
        draft.report("changed", rows, "{} is taken as a bound on the result, and not as its value.")
        draft.values[rows] = np.nan
    draft.discard((draft.kinds == Kind.LIMIT) & ~rows & ~draft.unreadable, _REASONS[Kind.LIMIT])


def _is_unknown_ingredient(draft: Draft, drafts: Sequence[Draft], *, predicting: bool) -> bool:
    """Whether an input of unknown meaning is an amount, by its unit or by standing among the ingredients."""
    header = draft.header
    if draft.known or draft.role != "input" or any(map(header.says, ("property", "curing", "climate"))):
        return False
    if draft.unit in ("kg/m3", "lb/yd3"):
        return not len(draft.sizes) or draft.sizes.min() < _LEAST_DENSITY
    places = [other.index for other in drafts if other.known and other.known.is_ingredient]
    # A sheet to predict has its columns in any order.
    is_among_them = bool(places) and (predicting or min(places) < draft.index <= max(places) + 1)
    return is_among_them and (draft.unit is None or kind_of(draft.unit) in ("share", "batch", "volume"))


def settle_gaps(draft: Draft, drafts: Sequence[Draft], *, predicting: bool) -> None:
    """Decide what blanks, dashes, words and impossible values stand for."""
    known = draft.known
    unreadable = list(_REASONS)
    if draft.role == "target" or (draft.role == "result" and draft.group == "result"):
        _keep_bounds(draft)
        unreadable.remove(Kind.LIMIT)
    _name_unreadable(draft, unreadable)
    if not (known and (known.is_amount or known.essential or known.group == "ratio")):
        draft.unreadable &= draft.kinds != Kind.UNKNOWN
    blank = (draft.kinds == Kind.BLANK) & np.isnan(draft.values)
    dash = draft.kinds == Kind.NONE
    zero = np.zeros_like(blank)
    harmless = np.zeros_like(blank)
    if known and (known.optional or known.key == "silica_fume_cement_ratio"):
        zero = blank | dash
        # Where other rows say "none" with a zero or a dash, a blank may be an oversight.
        harmless = blank & (not (dash | (draft.values == 0)).any())
    elif _is_unknown_ingredient(draft, drafts, predicting=predicting):
        zero = dash | (blank & (kind_of(draft.unit) == "mass"))
    elif draft.group == "aggregate":
        replaced = [other.values > 0 for other in drafts if other.meaning == "recycled_aggregate"]
        zero = dash | (blank & np.any(replaced, axis=0))
    if predicting or not draft.is_empty:
        zero &= ~draft.table.overfull
        draft.values[zero] = 0
        draft.report("changed", zero & ~harmless, "a blank or a dash is read as zero.")
        missing = (blank | dash) & ~zero
        if known and known.essential and draft.role == "input":
            draft.report("unknown", missing, "there is no value, so the row cannot be used.")
        elif draft.role == "input":
            draft.report("unknown", missing, "there is no value, so it is unknown.")

    negative = draft.values < 0
    if known and known.key not in ("temperature", "other_result"):
        draft.discard(negative, "{} is below zero, so the value is unknown.")
    elif np.isin(draft.values[negative], _CODES_FOR_MISSING[0 if draft.role == "target" else 2 :]).all():
        draft.discard(negative, "{} looks like a code for no value, so the value is unknown.")
    if known and known.chloride:
        draft.discard(draft.values == 0, "a chloride result cannot be zero, so the value is unknown.")


def read_categories(draft: Draft) -> None:
    """Number the names in the order in which they first appear. Labels stay exactly as they were typed."""
    cells = draft.table.columns[draft.index]
    lexicon = draft.table.lexicon
    verbatim = draft.role in ("label", "ignored")
    given = draft.kinds != Kind.BLANK
    if not verbatim:
        mostly_dates = 2 * draft.count(Kind.DATE) > given.sum() and not draft.known
        dates_are_slips = not mostly_dates and (draft.meaning == "rubber_size" or (cells.codes == DATE).any())
        _name_unreadable(draft, [Kind.ERROR, *([Kind.DATE] if dates_are_slips and draft.role != "study" else [])])
        given &= ~draft.unreadable
    rows = np.flatnonzero(given)
    identity = np.where(cells.codes[rows] >= 0, cells.codes[rows], cells.numbers[rows]) + 1j * np.minimum(
        cells.codes[rows], 0
    )
    _, firsts, which, counts = np.unique(identity, return_index=True, return_inverse=True, return_counts=True)
    texts = [tidy(lexicon.text(cells.codes[row], cells.numbers[row])) for row in rows[firsts].tolist()]
    keys = texts if verbatim else [name_key(text) for text in texts]
    # NA, X and ND can be the names of categories; these cannot.
    missing = set() if verbatim else {"n/a", "?", "nan", "null", "n.a.", ""}
    spellings: dict[str, Counter[str]] = {}
    for index in np.argsort(firsts).tolist():
        if keys[index] not in missing:
            spellings.setdefault(keys[index], Counter())[texts[index]] += int(counts[index])
    names = {key: max(counter, key=counter.__getitem__) for key, counter in spellings.items()}
    codes = {key: code for code, key in enumerate(names)}
    draft.categories = tuple(names.values())
    draft.unit = None
    draft.values = np.full(len(given), np.nan)
    draft.values[rows] = np.array([codes.get(key, np.nan) for key in keys], dtype=float)[which]
    respelt = [index for index, key in enumerate(keys) if names.get(key, texts[index]) != texts[index]]
    for shown, index in enumerate(respelt[: _MOST_TEXTS_NAMED + 1]):
        picked = np.zeros_like(given)
        if shown < _MOST_TEXTS_NAMED:
            picked[rows] = which == index
        else:
            picked[rows] = np.isin(which, respelt[shown:])
        draft.report(
            "changed", picked, f"{{}} is read as “{names[keys[index]]}”, which differs only in case or spaces."
        )
    if draft.role == "input" and not draft.is_empty:
        draft.report("unknown", np.isnan(draft.values) & ~draft.unreadable, "there is no value, so it is unknown.")


def _from_above(given: Flags) -> np.ndarray:
    """For each row, the last row up to it that is `given`."""
    return np.maximum.accumulate(np.where(given, np.arange(len(given)), 0))


def fill_study_down(draft: Draft, *, predicting: bool) -> None:
    """A study named only on its first row. Where names repeat on the next row, a blank is a blank."""
    in_file = draft.table.lines >= 0
    given = draft.kinds != Kind.BLANK
    blank = ~given & (np.cumsum(given) > 0) & in_file
    # One name above some new mixes is too little to go on, and the wrong study would narrow their intervals.
    if not draft.table.columns[draft.index].typed_twice and not (predicting and given.sum() < 2):
        draft.values[blank] = draft.values[_from_above(given)][blank]
        draft.report("changed", blank, "a blank is filled with the study named above it.")
    else:
        draft.report("unknown", ~given, "no study is named, so the row belongs to none.")


def fill_recipes_down(drafts: Sequence[Draft]) -> None:
    """A mix typed once, with only the age or the specimen's number, and the result, on the rows under it."""
    inputs = [draft for draft in drafts if draft.role == "input"]
    recipe = [draft for draft in inputs if draft.group != "condition"]
    conditions = [draft.kinds != Kind.BLANK for draft in inputs if draft.group == "condition"]
    specimens = [d for d in drafts if d.role == "label" and d.header.says("specimen") and not d.count(Kind.WORD)]
    conditions += [draft.values > 1 for draft in specimens if not draft.category and (draft.values == 1).sum() > 1]
    if len(recipe) < 2 or not conditions:
        return
    table = recipe[0].table
    given = np.any([draft.kinds != Kind.BLANK for draft in recipe], axis=0)
    above = _from_above(given)
    rows = ~given & np.any(conditions, axis=0) & (np.cumsum(given) > 0) & (table.lines >= 0)
    labels = [draft for draft in drafts if draft.role == "label" and draft.count(Kind.WORD)]
    for label in labels:
        rows &= (label.kinds == Kind.BLANK) | (label.values == label.values[above])
    # One such row is more likely to be unfinished than to be a way of writing.
    if rows.sum() > 1:
        for draft in (*recipe, *labels):
            for array in (draft.values, draft.entries, draft.unreadable):
                array[rows] = array[above][rows]
        message = "This row gives only a test, so it takes the mix of the row above."
        recipe[0].problems.append(table.problem("changed", rows, None, message))
