"""Results spread over columns (28 d, 56 d, 90 d; or specimens 1, 2, 3), stacked into rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.errors import InputError
from core.common.records import Flags, Ints
from core.concrete.units import pretty
from core.importing.cells import NO_CELL, CellColumn, CellTable, Problem, moved
from core.importing.headers import AGE, read_parts
from core.importing.series import Member, Series
from core.importing.wording import listed, tidy, tokens
from core.importing.workbook import BLANK, NUMBER

AGE_HEADER = "Age (days)"
EXPOSURE_HEADER = "Exposure time (days)"
SPECIMEN_HEADER = "Specimen"
_SPECIMEN = re.compile(r"(?<![\d^/.\-⁻])(?<!/m)(?<!\bm)(?<!mm)#?\d{1,3}(?![\d.]| ?\^)(?=\s*(?:$|[(\[（)]))")


def _without_number(cells: CellColumn) -> str:
    """The header without its test age or specimen number."""
    text = " ".join(cells.parts).replace("_", " ")
    if AGE.search(text):
        text = AGE.sub("\0", text)
    else:
        text = _SPECIMEN.sub("\0", text, count=1)
    if "\0" not in text:
        return cells.header
    text = re.sub(r"(?i)(?:\b(?:at|after|a los|nach)\b|[@,-])?\s*\0", " ", text)
    words = [
        word for word in re.sub(r"[(\[]\s*[)\]]", "", text).split() if not listed("specimen").fullmatch(tokens(word))
    ]
    return tidy(" ".join(words)).strip("-,; ")


def _free_name(name: str, taken: Sequence[str]) -> str:
    if name not in taken:
        return name
    return _free_name(f"{name} [stacked]", taken)


def named_series(table: CellTable, names: Sequence[str]) -> Series:
    """The columns that the user says are one result."""
    in_file = replace(table, columns=tuple(column for column in table.columns if not column.is_added))
    picked = sorted({in_file.find(name, "stack") for name in names})
    sources = [table.columns[index] for index in picked]
    headers = [read_parts(source.parts) for source in sources]
    if len(picked) < 2:
        raise InputError("Stacking needs at least two columns.", "stack")
    if len({header.unit for header in headers} - {None}) > 1 or len({h.candidates for h in headers} - {()}) > 1:
        raise InputError(f"The columns to stack in {table.name} hold different results or units.", "stack")
    ages = [header.age for header in headers]
    if None in ages and len(set(ages)) > 1:
        # Beside fc7 and fc28, the 3 of fc3 is an age too.
        digits = [re.findall(r"\d+", header.stem) for header in headers]
        ages = [age or (float(found[-1]) if found else None) for age, found in zip(ages, digits, strict=True)]
    if None in ages:
        ages = [None] * len(ages)
    name = _without_number(sources[0])
    if len(set(ages)) == 1 and ages[0]:
        name = tidy(_SPECIMEN.sub("", sources[0].header, count=1))
    if not read_parts((name,)).stem:
        name = f"Result {name}".strip()
    name = _free_name(name, [header for index, header in enumerate(in_file.headers) if index not in picked])
    members = [Member(column, age) for column, age in zip(picked, ages, strict=True)]
    if name in table.headers[len(in_file.columns) :]:
        added = range(len(in_file.columns), len(table.columns))
        times = [index for index in added if table.headers[index] in (AGE_HEADER, EXPOSURE_HEADER)]
        members.append(Member(table.headers.index(name), age_column=next(iter(times), None)))
    return Series(name, tuple(members))


def stack(table: CellTable, series: Series, unused: Sequence[int] = (), *, with_ages: bool = False) -> CellTable:
    """A row for each result of the series, and for each age that is still waiting for one.

    The `unused` columns of ages belong to other tests. `with_ages` makes a column of ages even if all are the same.
    """
    in_file = [member for member in series.members if not table.columns[member.column].is_added]
    by_age = with_ages or Series("", tuple(in_file)).has_own_ages
    rows, which, specimen = _cells_to_keep(table, series, by_age)
    stacked = table.take(rows)
    result = _gathered(stacked, series.columns, which)
    paired = {member.age_column for member in series.members if by_age and member.age_column is not None} - set(unused)
    gone = {*series.columns, *paired}
    kept = [index for index in range(len(table.columns)) if index not in gone]
    if SPECIMEN_HEADER in table.headers and table.columns[table.headers.index(SPECIMEN_HEADER)].is_added:
        kept.remove(table.headers.index(SPECIMEN_HEADER))
    taken = [table.headers[index] for index in kept]

    levels = []
    if by_age:
        others = [table.columns[index] for index in kept if index not in unused]
        has_age = any(read_parts(column.parts).candidates[:1] == ("age",) for column in others)
        levels.append(_ages(stacked, series.members, which, EXPOSURE_HEADER if has_age else AGE_HEADER))
    if not by_age or specimen.max() > 1:
        levels.append(_made_up(result, SPECIMEN_HEADER, specimen))
    levels = [replace(level, header=_free_name(level.header, taken)) for level in levels]
    name = _free_name(series.name, taken)
    first = sum(index < series.columns[0] for index in kept)
    columns = [stacked.columns[index] for index in kept]
    columns[first:first] = [*levels, replace(result, header=name, parts=(series.name,))]

    stacked = replace(
        stacked,
        columns=tuple(columns),
        stacked_from=tuple(np.where(stacked.lines < 0, "", result.sources).tolist()),  # type: ignore[arg-type]
        stacked_headers=(levels[0].header, name),
        unstacked_rows=rows,
    )
    # Specimens and pairs may well share a header, so the doubt about that goes.
    renamed = [index for index in gone if table.headers[index] != " ".join(table.columns[index].parts)]
    problems = [_moved(each, table, stacked) for each in table.problems if each.rows or each.column not in renamed]
    problems.append(stacked.column_problem("changed", first + len(levels), _in_words(table, in_file, name, levels)))
    return replace(stacked, problems=tuple(problems))


def _cells_to_keep(table: CellTable, series: Series, by_age: bool) -> tuple[Ints, Ints, Ints]:
    """For each new row: the row that it comes from, the place of its member, and its specimen's number."""
    import pandas as pd

    members = series.members
    moments = list(dict.fromkeys((member.age, member.age_column) for member in members))
    filled = pd.DataFrame({place: table.columns[column].codes != BLANK for place, column in enumerate(series.columns)})
    cells = filled.rename_axis("row").reset_index().melt(id_vars="row", var_name="member", value_name="filled")
    member_of = cells["member"].to_numpy(dtype=np.int64)
    cells["moment"] = np.array([moments.index((member.age, member.age_column)) for member in members])[member_of]
    cells["awaited"] = np.concatenate([_is_awaited(table, member, series) & by_age for member in members])
    is_mean = np.array([member.is_mean for member in members])[member_of]
    cells["specimen"] = cells["filled"] & ~is_mean
    test = cells.groupby(["row", "moment"])
    # A mean counts only where its specimens are not given.
    cells["kept"] = cells["specimen"] | (cells["filled"] & ~test["specimen"].transform("any"))
    # A blank at 90 days is a result still to come; a blank third specimen is no row at all.
    cells["number"] = test.cumcount() + 1
    cells["kept"] |= cells["awaited"] & (cells["number"] == 1) & ~test["filled"].transform("any")
    cells["kept"] |= (member_of == 0) & ~cells.groupby("row")["kept"].transform("any")
    kept = cells[cells["kept"]].sort_values("row", kind="stable")
    return kept["row"].to_numpy(np.int64), kept["member"].to_numpy(np.int64), kept["number"].to_numpy(np.int64)


def _is_awaited(table: CellTable, member: Member, series: Series) -> Flags:
    """The rows on which a blank in this column is a test that is planned."""
    awaited = np.full(len(table), not table.columns[member.column].is_added) & (table.lines >= 0)
    awaited &= ~table.lacks(member.column) | np.all([table.lacks(column) for column in series.columns], axis=0)
    if member.age_column is not None:
        awaited &= table.columns[member.age_column].codes != BLANK
    if table.aside is not None:
        awaited &= ~table.aside
    return np.asarray(awaited)


def _picked(columns: Sequence[CellColumn], which: Ints) -> CellColumn:
    """On each row, the cell of the column that `which` gives."""
    rows = np.arange(len(which))
    arrays = {name: np.stack([each.arrays()[name] for each in columns])[which, rows] for name in columns[0].arrays()}
    return replace(columns[0].with_arrays(arrays), has_fractions=any(column.has_fractions for column in columns))


def _with_source(column: CellColumn) -> CellColumn:
    return replace(column, sources=np.full(len(column.codes), column.header, dtype=object))


def _gathered(table: CellTable, columns: Sequence[int], which: Ints) -> CellColumn:
    return _picked([_with_source(table.columns[column]) for column in columns], which)


def _made_up(result: CellColumn, header: str, numbers: np.ndarray) -> CellColumn:
    """A column of what the headers say, whose cells are those of the results."""
    return replace(
        result,
        header=header,
        parts=(header,),
        codes=np.where(np.isnan(numbers), BLANK, NUMBER),
        numbers=numbers.astype(float),
        has_fractions=False,
        sources=np.full(len(numbers), "", dtype=object),
    )


def _ages(table: CellTable, members: Sequence[Member], which: Ints, header: str) -> CellColumn:
    columns = []
    for member in members:
        if member.age_column is None:
            days = np.full(len(table), member.age or np.nan)
            columns.append(_made_up(table.columns[member.column], header, days))
        else:
            columns.append(_with_source(table.columns[member.age_column]))
    unit = read_parts(columns[0].parts).unit
    if unit not in (None, "d"):
        header = f"Age ({pretty(unit)})"
    return replace(_picked(columns, which), header=header, parts=(header,))


def _moved(problem: Problem, table: CellTable, stacked: CellTable) -> Problem:
    rows = stacked.unstacked_rows
    assert rows is not None
    if problem.column is None:
        return moved(problem, rows, None)
    header = table.headers[problem.column]
    for index, column in enumerate(stacked.columns):
        if column.sources is None and column.header == header:
            return moved(problem, rows, index)
        if column.sources is not None and (column.sources == header).any():
            return moved(problem, np.where(column.sources == header, rows, NO_CELL), index)
    return moved(problem, rows[:0], None)


def _in_words(table: CellTable, members: Sequence[Member], name: str, levels: Sequence[CellColumn]) -> str:
    def quoted(headers: Sequence[str]) -> str:
        return ", ".join(f"“{header}”" for header in headers)

    specimens = [table.headers[member.column] for member in members if not member.is_mean]
    means = [table.headers[member.column] for member in members if member.is_mean]
    verb = "are" if len(specimens) > 1 else "is"
    words = f"{quoted(specimens)} {verb} read as “{name}”, by {' and '.join(quoted([each.header]) for each in levels)}."
    if means:
        words += f" A mean, under {quoted(means)}, counts only where its specimens are not given."
    return words
