"""Which columns hold one test, at its several ages or for its several specimens."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from core.concrete.columns import ColumnSpec
from core.concrete.meanings import TIMES
from core.concrete.units import pretty
from core.importing.dataset import Column, Dataset
from core.importing.headers import Header, read_header, read_parts
from core.importing.wording import any_of, listed, tidy, tokens

_RUNS = (
    [str(number) for number in range(1, 25)],
    list("abcdefghijkl"),
    ["i", "ii", "iii", "iv", "v", "vi"],
    ["top", "bottom", "middle"],
)
"""The ways in which specimens are told apart."""
_MARK = re.compile(r"\d{1,3}|[a-l]|i{2,3}|i?v|vi|top|middle|bottom")
_LINKING_WORDS = ("at", "after", "a los", "nach", "no", "nr", "result", "results")
_MEAN_TOLERANCE = 0.0005
_FEWEST_MEANS = 3


class Member(NamedTuple):
    """One column of a series. Its results are at the `age` of its header, in days, or at those in `age_column`."""

    column: int
    age: float | None = None
    age_column: int | None = None
    is_mean: bool = False


@dataclass(frozen=True)
class Series:
    """The columns of one test, in the order of the sheet. `name` is the header that they share, with its unit."""

    name: str
    members: tuple[Member, ...]

    @property
    def columns(self) -> list[int]:
        return [member.column for member in self.members]

    @property
    def has_own_ages(self) -> bool:
        """Whether its results' ages differ from column to column."""
        return len({(member.age, member.age_column) for member in self.members}) > 1


class _Form(NamedTuple):
    """A header taken apart: its `words` without its age, its specimen's `mark`, and any word for a mean."""

    column: int
    header: Header
    words: str
    mark: str
    is_mean: bool


def _form(column: int, header: Header) -> _Form:
    stem = header.stem
    if header.age:
        stem = re.sub(rf"(?<!\S){header.age:g}(?: d$|(?!\S))", " ", stem, count=1)
    stem, means = listed("mean").subn(" ", stem)
    words = stem.split()
    mark = ""
    # The c of f'c and the a of Da belong to the symbol.
    if words and _MARK.fullmatch(words[-1]) and not _is_symbol(words, header):
        mark = words.pop()
        # The S of S1 and the P of P2 stand for a word such as "specimen".
        if mark.isdecimal() and len(words) > 1 and re.fullmatch("[a-z]", words[-1]) and not _is_symbol(words, header):
            words.pop()
    if not mark:
        # As in "Cube 2 strength".
        for place, word in enumerate(words[1:], 1):
            if _MARK.fullmatch(word) and listed("specimen").fullmatch(words[place - 1]):
                mark = words.pop(place)
                break
    return _Form(column, header, " ".join(words), mark, bool(means))


def _is_symbol(words: Sequence[str], header: Header) -> bool:
    """Whether the words are two letters that name a quantity only together."""
    if len(words) != 2 or len(words[0]) > 1 or words[1].isdecimal():
        return False
    return read_header(words[0]).candidates != header.candidates


def _test_words(form: _Form, spec: ColumnSpec | None = None) -> str:
    """What the columns of one test have in common. It is "" if that is only a name for the meaning of `spec`."""
    words = any_of(_LINKING_WORDS).sub(" ", form.words)
    if form.mark or form.is_mean:
        words = listed("specimen").sub(" ", words)
    words = tokens(words)
    if spec is None or spec.known is None or spec.meaning == "other_result":
        return words
    rest = any_of((*spec.known.names, *spec.known.symbols, spec.known.label)).sub("", words)
    return words if rest.strip() else ""


def may_be_spread(headers: Sequence[Header], *, has_chosen_target: bool) -> bool:
    """From the headers alone, and so quickly: whether any test, or the age, can have more than one column.

    Columns of no known meaning, such as X1 and X2, are a test only if the user has made one of them the target.
    """
    kinds = []
    for column, header in enumerate(headers):
        if header.group == "result" or header.candidates == ("age",):
            kinds.append(header.candidates[0])
        elif header.group is None or len(header.candidates) > 1:
            form = _form(column, header)
            if header.age or (form.mark and (has_chosen_target or bool(header.candidates))):
                kinds.append(_test_words(form))
    return len(set(kinds)) < len(kinds)


def find_series(dataset: Dataset, columns: Sequence[int]) -> list[Series]:
    """Sort some columns of results into their tests. A test with one column is a series too."""
    groups: dict[tuple[object, ...], list[_Form]] = {}
    added = []
    for column in columns:
        spec = dataset.columns[column].spec
        form = _form(column, _header(dataset, column))
        if dataset.cells and dataset.cells.columns[column].is_added and not form.header.age:
            added.append(form)
        else:
            groups.setdefault((spec.meaning, spec.unit, _test_words(form, spec)), []).append(form)
    found = [_series(dataset, forms) for group in groups.values() for forms in _split(dataset, group)]
    for form in added:
        found = _with_added_column(dataset, found, form)
    return sorted(found, key=lambda series: series.members[0].column)


def _header(dataset: Dataset, column: int) -> Header:
    if dataset.cells:
        return read_parts(dataset.cells.columns[column].parts)
    spec = dataset.columns[column].spec
    return replace(read_header(spec.header), age=spec.age)


def _split(dataset: Dataset, forms: list[_Form]) -> list[list[_Form]]:
    """Part the columns that only look alike."""
    if len(forms) == 1:
        return [forms]
    forms = _with_numbers_as_ages(_with_ages_as_numbers(forms))
    aged = [form for form in forms if form.header.age]
    if aged and len(aged) < len(forms):
        return [*_split(dataset, aged), *_split(dataset, [form for form in forms if not form.header.age])]
    specimens = [form for form in forms if not form.is_mean]
    for first, second in combinations(specimens, 2):
        # Such as the strengths of cubes and of cylinders, at the same age.
        if (first.header.age, first.mark) == (second.header.age, second.mark) and first.words != second.words:
            same = [form for form in forms if form.words == first.words]
            return [*_split(dataset, same), *_split(dataset, [form for form in forms if form not in same])]
    marks = {form.mark for form in specimens} - {""}
    if len(marks) > 1 and not _is_run(marks):
        # Such as 25 and 50, which are no specimens' numbers.
        by_mark: dict[str, list[_Form]] = {}
        for form in forms:
            by_mark.setdefault(form.mark, []).append(form)
        return list(by_mark.values())
    if len(marks) == 1 and not all(form.mark for form in specimens) and not any(marks <= set(run[:2]) for run in _RUNS):
        return [[form for form in forms if form.mark], [form for form in forms if not form.mark]]
    return [forms]


def _is_run(marks: set[str]) -> bool:
    """The first specimen may go unmarked, and so may seem the third, whose C is read as coulombs."""
    return any(marks in (set(run[: len(marks)]), set(run[1 : len(marks) + 1])) for run in _RUNS)


def _with_ages_as_numbers(forms: list[_Form]) -> list[_Form]:
    """After 1 to 6, the 7 of "Strength 7" is no age."""
    renumbered = []
    for form in forms:
        if form.header.age and not form.mark and not form.header.stem.endswith(" d"):
            form = form._replace(header=replace(form.header, age=None), mark=f"{form.header.age:g}")
        renumbered.append(form)
    return renumbered if _is_run({form.mark for form in renumbered} - {""}) else forms


def _with_numbers_as_ages(forms: list[_Form]) -> list[_Form]:
    """Beside fc7 and fc28, the 3 of fc3 is an age too."""
    aged = [form for form in forms if form.header.age]
    others = [form for form in forms if not form.header.age]
    are_bare = all(not form.mark and not form.header.stem.endswith(" d") for form in aged)
    if not aged or not are_bare or not all(form.mark.isdecimal() and int(form.mark) for form in others):
        return forms
    others = [form._replace(header=replace(form.header, age=float(form.mark)), mark="") for form in others]
    return sorted(aged + others, key=lambda form: form.column)


def _series(dataset: Dataset, forms: list[_Form]) -> Series:
    members = []
    for form in forms:
        age_column = None if form.header.age else _age_column(dataset, form.column)
        members.append(Member(form.column, form.header.age, age_column, form.is_mean))
    for place, member in enumerate(members):
        beside = [other for other in members if other is not member and other[1:3] == member[1:3] and not other.is_mean]
        if member.is_mean:
            members[place] = member._replace(is_mean=bool(beside))
        elif not forms[place].mark and beside:
            specimens = [dataset.columns[other.column] for other in beside]
            members[place] = member._replace(is_mean=_is_mean_of(dataset.columns[member.column], specimens))
    return Series(_name(dataset, forms), tuple(members))


def _is_mean_of(column: Column, specimens: Sequence[Column]) -> bool:
    readings = np.column_stack([specimen.values for specimen in specimens])
    rows = np.isfinite(column.values) & np.isfinite(readings).any(axis=1)
    if rows.sum() < _FEWEST_MEANS:
        return False
    shown = column.values[rows]
    means = np.nanmean(readings[rows], axis=1)
    half_step = next((step / 2 for step in (10, 1, 0.1) if np.allclose(shown / step, (shown / step).round())), 0)
    agrees = np.abs(shown - means) <= np.maximum(1.001 * half_step, _MEAN_TOLERANCE * np.abs(means))
    return bool(agrees.mean() >= 0.9)


def _age_column(dataset: Dataset, column: int) -> int | None:
    """The column that gives a result's age: its sheet's only one, or of several the one that is its pair."""
    table = dataset.cells
    ages = []
    for index, other in enumerate(dataset.columns):
        if other.spec.meaning != "age" or other.spec.is_category:
            continue
        if table and (table.columns[index].is_added or other.spec.header in table.stacked_headers):
            continue
        if table is None or table.sheet_of(index) == table.sheet_of(column):
            ages.append(index)
    if len(ages) < 2:
        return next(iter(ages), None)
    before = [index for index in ages if index < column]
    after = [index for index in ages if index > column]
    spec = dataset.columns[column].spec
    alike = [index for index, other in enumerate(dataset.columns) if other.spec.meaning == spec.meaning]
    are_numbered = len({_form(index, _header(dataset, index)).words for index in ages}) == 1
    if are_numbered and len(alike) == len(ages) and (alike[0] > ages[-1] or alike[-1] < ages[0]):
        # All the ages, then all the results.
        return ages[alike.index(column)]
    results_lead = alike[0] < ages[0] and alike[-1] < ages[-1]
    if after and (results_lead or not before):
        return after[0]
    return before[-1]


def _with_added_column(dataset: Dataset, found: list[Series], form: _Form) -> list[Series]:
    """Rows that the user adds give a stacked result under the name of its series, beside an age of their own."""
    assert dataset.cells is not None
    spec = dataset.columns[form.column].spec
    times = [
        index
        for index, column in enumerate(dataset.columns)
        if column.spec.meaning in TIMES and dataset.cells.columns[index].is_added
    ]

    def filled_beside(index: int) -> int:
        return int(np.isfinite(dataset.columns[index].values + dataset.columns[form.column].values_or_bounds).sum())

    for place, series in enumerate(found):
        if series.name == spec.header and len(series.members) > 1:
            age_column = series.members[0].age_column
            if series.has_own_ages:
                age_column = max(times, key=filled_beside, default=None)
            members = (*series.members, Member(form.column, age_column=age_column))
            return [*found[:place], replace(series, members=members), *found[place + 1 :]]
    age_column = _age_column(dataset, form.column)
    return [*found, Series(spec.header, (Member(form.column, age_column=age_column),))]


def _name(dataset: Dataset, forms: Sequence[_Form]) -> str:
    spec = dataset.columns[forms[0].column].spec
    if len(forms) == 1:
        return spec.header
    ages = {form.header.age for form in forms}
    age = f"{forms[0].header.age:g} d" if len(ages) == 1 and None not in ages else ""
    unit = next((form.header.unit for form in forms if form.header.unit), None)
    words = _test_words(forms[0], spec)
    if spec.known and not words:
        words = spec.known.label.partition(" (")[0]
    else:
        typed = {tokens(word): word for word in re.findall(r"[^\W\d_]+", spec.header)}
        words = " ".join(typed.get(word, word) for word in words.split())
    return tidy(f"{words[:1].upper() + words[1:] or 'Result'} {age} {f'({pretty(unit) or unit})' if unit else ''}")
