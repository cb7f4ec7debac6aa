"""Find a model's inputs in another sheet: by name or meaning, never by position."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from core.common.errors import InputError
from core.common.records import Floats
from core.concrete.columns import ColumnSpec, Role
from core.concrete.composition import Assumption, Composition
from core.concrete.units import convert, convertible, kind_of, pretty
from core.data.mixes import UNKNOWN_STUDY
from core.data.recorded import Recorded
from core.data.table import UNSEEN_CATEGORY, InputRows
from core.importing.build import cell_table, interpret, with_settled
from core.importing.cells import CellTable
from core.importing.dataset import Column, Dataset
from core.importing.finding.layout import Layout
from core.importing.gathering import (
    choices_by_column,
    focus,
    gather,
    may_need_gathering,
    result_series,
    series_like,
    without_aside,
)
from core.importing.headers import read_header, read_parts
from core.importing.interpreting.column_units import cell_unit
from core.importing.interpreting.draft import Draft
from core.importing.names import pair_names
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.remembered import RememberedLayout
from core.importing.unused import untested_in
from core.importing.wording import name_key
from core.importing.workbook import Workbook

_NOTHING_RECORDED = Recorded()
_NO_LAYOUT = RememberedLayout()
_NEEDING_WATER_BINDER = ("water", "water_binder_ratio", "binder")
"""These are not worked out from a w/c that may or may not count the additions."""


def _named(headers: Sequence[str], wanted: Sequence[ColumnSpec], table: CellTable | None) -> dict[int, int]:
    """For each wanted header that the sheet has, its column: spelt the same, or the same but for its unit."""
    if table:
        headers = ["" if header in table.set_aside else header for header in headers]
    found = pair_names([spec.header for spec in wanted], headers)
    # A column with no meaning to go by is also found under a group's name.
    for index, spec in enumerate(wanted):
        if table and index not in found and not spec.meaning:
            same = [place for place, cells in enumerate(table.columns) if spec.header in cells.parts[1:]]
            if len(same) == 1 and same[0] not in found.values():
                found[index] = same[0]
    return found


def _expect(draft: Draft, spec: ColumnSpec, role: Role) -> None:
    """Let what the model knows of a column settle how the one of the same name is read."""
    draft.choice = ColumnChoice(role=role, meaning=spec.meaning or "", category=spec.is_category)
    draft.usual_unit = spec.unit
    draft.named_as_trained = draft.name == spec.header
    trained_header = read_header(spec.header)
    if draft.header.unit and draft.header.unit == trained_header.unit and not cell_unit(draft):
        # The header's unit was overruled in training, by the user or by the values. It may be right this time.
        overruled = spec.unit != draft.header.unit and convertible(spec.unit, draft.header.unit)
        credible = {"fraction": draft.sizes.max(initial=0) <= 1, "1e-12 m2/s": draft.typical > 1e-3}
        if not overruled or credible.get(spec.unit or "", True):
            draft.choice = draft.choice.replace(unit=spec.unit or "")


def read_rows(
    workbook: Workbook,
    inputs: Sequence[ColumnSpec],
    target: ColumnSpec,
    study_header: str | None,
    sheet: str | None = None,
    layout: RememberedLayout = _NO_LAYOUT,
    *,
    stacked: bool = False,
) -> Dataset:
    """Read a sheet of mixes to predict. It may have one row, no results, and other columns in any order.

    Its rows stay as they lie, unless it is to be `stacked` into a row for each result.
    """
    table, options = _table_as_before(workbook, sheet, layout)
    has_header_ages = any(read_parts(column.parts).age for column in table.columns)
    if not (may_need_gathering(table, options) or layout.sources or has_header_ages):
        return _read_expecting(table, options, inputs, target, study_header)
    plain = interpret(_drafts(table, options), options, expected={spec.meaning for spec in inputs})
    options = options.replace(columns=choices_by_column(plain, result_series(plain), options))
    if options.columns:
        plain = interpret(_drafts(table, options), options, expected={spec.meaning for spec in inputs})
    series = series_like(plain, target, layout)
    if series is None:
        return _read_expecting(table, options, inputs, target, study_header)
    if stacked:
        if plain.columns[series.columns[0]].spec.unit == target.unit:
            series = replace(series, name=target.header)
        gathered = gather(plain, series, options, with_ages=any(spec.meaning == "age" for spec in inputs))
    else:
        gathered = without_aside(focus(plain, series, with_own_pairs=True))
    return _read_expecting(gathered.table, with_settled(options, gathered), inputs, target, study_header)


def _table_as_before(workbook: Workbook, sheet: str | None, layout: RememberedLayout) -> tuple[CellTable, ReadOptions]:
    """The table where the remembered layout finds one with its headers, and otherwise wherever it is."""
    options = layout.options
    found = ReadOptions(sheet=sheet, gather=options.gather)
    attempts = [options.replace(**Layout(sheet=sheet).model_dump())]
    if sheet in (None, options.sheet):
        attempts[:0] = [options, options.replace(sheet=sheet, joined=None)]
    for attempt in [attempt for place, attempt in enumerate(attempts) if attempt not in (found, *attempts[:place])]:
        with suppress(InputError):
            table = cell_table(workbook, attempt)
            if layout.fits(table.headers):
                return table, attempt
    return cell_table(workbook, found), found


def _drafts(table: CellTable, options: ReadOptions) -> list[Draft]:
    return [
        Draft.of(table, index, options.columns.get(name, ColumnChoice())) for index, name in enumerate(table.headers)
    ]


def _read_expecting(
    table: CellTable, options: ReadOptions, inputs: Sequence[ColumnSpec], target: ColumnSpec, study_header: str | None
) -> Dataset:
    drafts = _drafts(table, options)
    wanted: list[tuple[ColumnSpec, Role]] = [(spec, "input") for spec in inputs]
    wanted.append((target, "target"))
    if study_header:
        wanted.append((ColumnSpec(header=study_header, categories=()), "study"))
    named = _named(table.headers, [spec for spec, _ in wanted], table)
    for index, place in named.items():
        parts = table.columns[place].parts
        twins = [
            cells
            for other, cells in enumerate(table.columns)
            if cells.parts == parts and other not in named.values() and cells.header not in table.set_aside
        ]
        if twins and index < len(inputs):
            raise InputError(f"{table.name} has the column “{table.headers[place]}” twice: remove or rename one.")
    for index, (spec, role) in enumerate(wanted):
        if index in named:
            _expect(drafts[named[index]], spec, role)
            continue
        for draft in drafts:
            is_free = draft.index not in named.values() and draft.choice == ColumnChoice()
            if role == "input" and is_free and draft.header.candidates == (spec.meaning,):
                draft.choice = ColumnChoice(role=role, category=spec.is_category)
                draft.usual_unit = None
                if spec.known and not spec.known.is_amount:
                    draft.usual_unit = spec.unit
    return interpret(drafts, options, expected={spec.meaning for spec in inputs})


def _in_terms_of(column: Column, spec: ColumnSpec) -> Floats | None:
    """A column's values in the unit, or the category codes, of `spec`."""
    if spec.categories is not None:
        codes = {name_key(name): code for code, name in enumerate(spec.categories)}
        levels, which = np.unique(column.values, return_inverse=True)
        shown = map(column.spec.shown, levels.tolist())
        names = (f"{name:.15g}" if isinstance(name, float) else name for name in shown)
        found = [np.nan if name is None else codes.get(name_key(name), UNSEEN_CATEGORY) for name in names]
        return np.array(found, float)[which]
    if column.spec.is_category:
        return None
    source = column.spec.unit
    wanted = spec.unit
    if spec.group == "ratio":
        source = source or "fraction"
        wanted = wanted or "fraction"
    elif source is None or wanted is None:
        return column.values.copy()
    return convert(column.values, source, wanted)


def _by_meaning(columns: Sequence[Column], spec: ColumnSpec) -> tuple[Floats, list[Column]] | None:
    """The values, and the columns that they come from."""
    if not spec.known or spec.meaning == "other_result":
        return None
    alike = [column for column in columns if column.spec.meaning == spec.meaning]
    if spec.group == "result":
        ages = (None, spec.age)
        alike = [column for column in alike if ages[1] is None or column.spec.age in ages]
        alike = [column for column in alike if column.role == "target"] or alike
    usable = [(values, column) for column in alike if (values := _in_terms_of(column, spec)) is not None]
    if len(usable) == 1:
        return usable[0][0], [usable[0][1]]
    # Two sizes of one aggregate add up; the same amount in two units, or under one header twice, must not.
    headers = {read_header(column.spec.header.partition(" [")[0]).stem for _, column in usable}
    if spec.known.is_ingredient and 1 < len(usable) == len(headers):
        (first, one), (second, other) = usable[:2]
        if np.allclose(first, second, rtol=0.005) and first.any() and not re.search(r"\d", "".join(headers)):
            names = f"“{one.spec.header}” and “{other.spec.header}”"
            raise InputError(f"{names} seem to give the same amount twice: remove or rename one.")
        return np.sum([values for values, _ in usable], axis=0), [column for _, column in usable]
    return None


def _composition(columns: Sequence[Column]) -> tuple[Composition, Floats]:
    X = np.column_stack([column.values for column in columns])
    return Composition([column.spec for column in columns], X), X


def _of_recipe(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.spec.known and column.spec.group not in ("result", "condition")]


def _derived(columns: Sequence[Column], spec: ColumnSpec) -> tuple[Floats, list[Column]] | None:
    """A ratio, share or mass that the sheet does not state, from those that it does."""
    known = _of_recipe(columns)
    if spec.group == "ratio":
        known = [column for column in known if column.spec.meaning != spec.meaning]
    if not known or not spec.known:
        return None
    composition, X = _composition(known)
    if Assumption.WATER_CEMENT_IS_WATER_BINDER in composition.assumptions and spec.meaning in _NEEDING_WATER_BINDER:
        return None
    term = composition.term_for(spec)
    if term is None:
        return None
    sources = [column for column in columns if column.spec.group in ("binder", "total", "water", "ratio")]
    sources += [column for place, column in enumerate(known) if place in term.columns and column not in sources]
    # Rounding keeps 160 / 400 equal to a typed 0.4, so that it is the same mix and within the same range.
    return term.evaluate(X).round(10), sources


def _would_count_recycled_twice(columns: Sequence[Column], specs: Sequence[ColumnSpec]) -> bool:
    """Whether the sheet's coarse aggregate includes a recycled share that the model takes as a mass of its own."""
    known = _of_recipe(columns)
    if not known or not any(spec.meaning == "recycled_aggregate" and spec.factor_to("kg/m3") for spec in specs):
        return False
    return Assumption.RECYCLED_IS_IN_COARSE in _composition(known)[0].assumptions


def _match(dataset: Dataset, specs: Sequence[ColumnSpec]) -> list[tuple[Floats, list[Column]] | None]:
    headers = [column.spec.header for column in dataset.columns]
    named = _named(headers, specs, dataset.cells)
    set_aside = dataset.cells.set_aside if dataset.cells else frozenset()
    columns = [column for column in dataset.columns if column.spec.header not in set_aside]
    matches: list[tuple[Floats, list[Column]] | None] = []
    for index, spec in enumerate(specs):
        if spec.meaning == "coarse_aggregate" and _would_count_recycled_twice(columns, specs):
            matches.append(_derived(columns, spec))
            continue
        column = dataset.columns[named[index]] if index in named else None
        same_thing = column and (not spec.meaning or column.spec.meaning in (None, spec.meaning))
        if column and same_thing and (values := _in_terms_of(column, spec)) is not None:
            if spec.group == "ratio" and (derived := _derived(dataset.columns, spec)):
                values = np.where(np.isnan(values) & ~column.spoilt, derived[0], values)
            matches.append((values, [column]))
            continue
        # Where the model has two columns of one meaning, only their names can tell which is which.
        twins = [
            other for other in specs if other.meaning == spec.meaning and kind_of(other.unit) == kind_of(spec.unit)
        ]
        matches.append(None if len(twins) > 1 else _by_meaning(columns, spec) or _derived(columns, spec))
    return matches


def match_column(dataset: Dataset, spec: ColumnSpec) -> Floats | None:
    """One column in the unit or the category codes of `spec`, worked out from the masses if need be."""
    match = _match(dataset, [spec])[0]
    return match[0] if match else None


def match_result(dataset: Dataset, spec: ColumnSpec) -> Column | None:
    """The sheet's own column of this result, with its values and bounds in the unit of `spec`."""
    match = _match(dataset, [spec])[0]
    if match is None:
        return None
    values, (source, *_) = match
    bounds = source.bounds
    if bounds and (limits := _in_terms_of(replace(source, values=bounds.value), spec)) is not None:
        bounds = bounds._replace(value=limits)
    return replace(source, values=values, bounds=bounds)


def _missing(dataset: Dataset, specs: Sequence[ColumnSpec]) -> InputError:
    for spec in specs:
        alike = [column.spec for column in dataset.columns if spec.meaning and column.spec.meaning == spec.meaning]
        if len(alike) == 1 and alike[0].unit and not convertible(alike[0].unit, spec.unit):
            if read_header(alike[0].header).unit:
                verb = "is"
            else:
                verb = "has no unit in its header and seems to be"
            return InputError(
                f"“{alike[0].header}” of {dataset.name} {verb} in {pretty(alike[0].unit) or 'fractions'}, "
                f"which cannot be converted to the model's “{spec.header}”."
            )
        if len(alike) > 1 and not any(other.meaning == spec.meaning and other is not spec for other in specs):
            names = " and ".join(f"“{other.header}”" for other in alike)
            return InputError(f"{dataset.name} has {names}: give the right one the model's header, “{spec.header}”.")
    names = ", ".join(f"“{spec.header}”" for spec in specs)
    return InputError(f"{dataset.name} has no column for {names}, which the model needs.")


def _fault(dataset: Dataset, row: int, column: Column) -> str:
    if dataset.cells is None:
        return f"{column.spec.header} is unknown."
    index = dataset.columns.index(column)
    text = dataset.cells.text(row, index)
    cell = dataset.cells.cell(row, index)
    if dataset.cells.overfull[row]:
        return "The row has more values than there are headers."
    return f"{column.spec.header} in {cell} " + (f"cannot be used: “{text[:40]}”." if text else "is blank.")


def match_inputs(
    dataset: Dataset,
    inputs: Sequence[ColumnSpec],
    studies: Sequence[str],
    study_header: str | None,
    recorded: Recorded = _NOTHING_RECORDED,
) -> InputRows:
    """One row out for each row in, in the model's own columns, units and codes."""
    matches = _match(dataset, inputs)
    found = [match for match in matches if match]
    if len(found) < len(inputs):
        raise _missing(dataset, [spec for spec, match in zip(inputs, matches, strict=True) if not match])
    faults: dict[int, str] = {}
    unseen: dict[tuple[int, int], str] = {}
    if dataset.cells is not None:
        faults = {row: _fault(dataset, row, found[0][1][0]) for row in np.flatnonzero(dataset.cells.overfull).tolist()}
    for index, (spec, (values, sources)) in enumerate(zip(inputs, found, strict=True)):
        for column in sources:
            essential = any(known and known.essential for known in (spec.known, column.spec.known))
            stops = np.isnan(values) & (np.isnan(column.values) if essential else column.spoilt)
            for row in np.flatnonzero(stops).tolist():
                faults.setdefault(row, _fault(dataset, row, column))
        if spec.is_category:
            names = sources[0].shown()
            unseen |= {(row, index): str(names[row]) for row in np.flatnonzero(values == UNSEEN_CATEGORY).tolist()}
    X = np.column_stack([values for values, _ in found])
    for row in np.flatnonzero(np.isnan(X).all(axis=1)).tolist():
        faults.setdefault(row, "The row gives none of the model's inputs.")

    study = np.full(len(dataset), UNKNOWN_STUDY)
    if study_header is not None:
        spec = ColumnSpec(header=study_header, categories=tuple(studies))
        codes = match_column(dataset, spec)
        if codes is None and (columns := dataset.with_role("study")):
            codes = _in_terms_of(columns[0], spec)
        if codes is not None:
            study = np.where(codes >= 0, codes, UNKNOWN_STUDY).astype(np.int64)
    used = [column for _, sources in found for column in sources]
    unused = tuple(column.spec.header for column in dataset.columns if column not in used)
    return InputRows(X, study, faults, unseen, untested_in(dataset, inputs, used, recorded), unused)
