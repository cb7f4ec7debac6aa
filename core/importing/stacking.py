"""Results spread over columns (28 d, 56 d, 90 d; or specimens 1, 2, 3), stacked into rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.errors import InputError
from core.importing.cells import CellColumn, CellTable
from core.importing.dataset import Column
from core.importing.headers import AGE, read_parts
from core.importing.wording import listed, tidy, tokens
from core.importing.workbook import BLANK, NUMBER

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


def stackable(table: CellTable, columns: Sequence[Column]) -> tuple[tuple[str, ...], ...]:
    """The sets of result columns that differ only in test age or specimen number; the target's set first."""
    sets: dict[tuple[str, str | None], list[Column]] = {}
    for cells, column in zip(table.columns, columns, strict=True):
        if column.role in ("target", "result") and (stem := _without_number(cells)) != cells.header:
            sets.setdefault((stem.casefold(), column.spec.unit), []).append(column)
    found = sorted(sets.values(), key=lambda members: all(column.role != "target" for column in members))
    return tuple(tuple(column.spec.header for column in members) for members in found if len(members) > 1)


def _free_name(name: str, taken: Sequence[str]) -> str:
    if name not in taken:
        return name
    return _free_name(f"{name} [stacked]", taken)


def stack(table: CellTable, names: Sequence[str]) -> CellTable:
    """A row for each of the named columns' cells."""
    picked = sorted({table.find(name, "stack") for name in names})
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
    by_age = None not in ages and len(set(ages)) > 1

    codes = np.column_stack([source.codes for source in sources])
    # A blank at 90 days is a result still to come; a blank third specimen is no row at all.
    kept = (codes != BLANK) | by_age
    kept[~kept.any(axis=1), 0] = True
    rows, which = np.nonzero(kept)
    others = [column for index, column in enumerate(table.columns) if index not in picked]
    taken = [column.header for column in others]
    name = _without_number(sources[0])
    if not by_age and len(set(ages)) == 1 and ages[0]:
        name = tidy(_SPECIMEN.sub("", sources[0].header, count=1))
    name = _free_name(name if read_parts((name,)).stem else f"Result {name}".strip(), taken)
    places = np.column_stack([source.places for source in sources])[kept]
    numbers = np.column_stack([source.numbers for source in sources])[kept]
    fractions = any(source.has_fractions for source in sources)
    result = CellColumn(name, (name,), sources[0].header_cell, codes[kept], numbers, places, has_fractions=fractions)
    has_age = any(read_parts(column.parts).candidates[:1] == ("age",) for column in others)
    if not by_age:
        title = "Specimen"
    else:
        title = "Exposure time (days)" if has_age else "Age (days)"
    levels = np.array(ages if by_age else range(1, len(sources) + 1), dtype=float)[which]
    level = CellColumn(
        _free_name(title, taken), (title,), result.header_cell, np.full(len(rows), NUMBER), levels, places
    )

    columns = [column.take(rows) for column in others]
    columns[picked[0] : picked[0]] = [level, result]
    moved = {table.headers.index(column.header): i for i, column in enumerate(columns) if column.header in taken}
    problems = [
        replace(
            problem,
            row=None if problem.row is None else int(np.searchsorted(rows, problem.row)),
            column=None if problem.column is None else moved.get(problem.column),
            rows=tuple(np.flatnonzero(np.isin(rows, problem.rows)).tolist()),
        )
        for problem in table.problems
    ]
    stacked = replace(
        table,
        columns=tuple(columns),
        lines=table.lines[rows],
        hidden=table.hidden[rows],
        overfull=table.overfull[rows],
        stacked_from=tuple(sources[index].header for index in which.tolist()),
        stacked_headers=(level.header, name),
    )
    message = f"{', '.join(f'“{source.header}”' for source in sources)} are stacked into “{name}” and “{level.header}”."
    problems.append(stacked.column_problem("changed", picked[0] + 1, message))
    return replace(stacked, problems=tuple(problems))
