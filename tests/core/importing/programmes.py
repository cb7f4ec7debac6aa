"""One made-up test programme, written down in each of the ways that laboratories keep it."""

import random
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

import openpyxl

from core.importing.build import build_dataset
from core.importing.options import ReadOptions
from core.importing.programme import programme_of
from core.importing.reading import read_workbook

RECIPE = ["Mix", "Date cast", "Cement (kg/m³)", "Slag (kg/m³)", "Water (kg/m³)"]
TESTS = {"charge_passed": ("RCPT", "C"), "surface_resistivity": ("SR", "kΩ·cm")}


class Result(NamedTuple):
    mix: str
    test: str
    age: int
    value: float


class Tested(NamedTuple):
    """`mixes` are rows under `RECIPE`."""

    __test__ = False
    mixes: list[list]
    results: list[Result]

    def values(self, mix, test, age):
        return [each.value for each in self.results if each[:3] == (mix, test, age)]

    def ages(self, test=None):
        return sorted({each.age for each in self.results if test in (None, each.test)})

    def specimens(self, test):
        return max(Counter(each[:3] for each in self.results if each.test == test).values())


def made_up(seed, count=8, first=1, gaps=True):
    rng = random.Random(seed)
    ages = {"charge_passed": [28, 56], "surface_resistivity": [7, 28]}
    specimens = {"charge_passed": 2, "surface_resistivity": 1}
    if gaps:
        ages = {test: sorted(rng.sample([7, 28, 56, 91], rng.randint(2, 3))) for test in TESTS}
        specimens = {test: rng.randint(1, 3) for test in TESTS}
    mixes, results = [], []
    for number in range(first, first + count):
        cement, slag, water = 280 + 3 * number + rng.randrange(0, 3), rng.choice([0, 60, 120]), rng.randint(150, 185)
        mixes.append([f"M-{number}", date(2026, 1, 5) + timedelta(3 * number), cement, slag, water])
        for test in TESTS:
            for age in ages[test]:
                charge = 16000 * (water / (cement + slag)) ** 2 * (28 / age) ** 0.3
                given = rng.randint(0, specimens[test]) if gaps and number > first + 1 else specimens[test]
                # Every mix has some result, or the long forms could not list it.
                given = max(given, age == ages[test][0])
                for _ in range(given):
                    scattered = charge * rng.uniform(0.93, 1.07)
                    value = round(scattered) if test == "charge_passed" else round(40000 / scattered, 3)
                    results.append(Result(mixes[-1][0], test, age, value))
    return Tested(mixes, results)


def header(test, middle=""):
    name, unit = TESTS[test]
    return " ".join(filter(None, (name, middle, f"({unit})")))


def padded(values, length):
    return [*values, *[None] * (length - len(values))]


def long_results(tested, tests=tuple(TESTS)):
    """Rows of a mix's name, an age, and a value of each test."""
    rows = [["Mix", "Age (days)", *map(header, tests)]]
    for name, *_ in tested.mixes:
        for age in tested.ages():
            values = [tested.values(name, test, age) for test in tests]
            depth = max(map(len, values))
            rows += [[name, age, *line] for line in zip(*(padded(each, depth) for each in values), strict=True)]
    return rows


def wide_results(tested, means=False):
    rows = [["Mix"], *([name] for name, *_ in tested.mixes)]
    for test in TESTS:
        count = tested.specimens(test)
        for age in tested.ages(test):
            rows[0] += [header(test, f"{age}d {letter if count > 1 else ''}".strip()) for letter in "ABC"[:count]]
            rows[0] += [header(test, f"{age}d mean")] if means and count > 1 else []
            for row in rows[1:]:
                values = tested.values(row[0], test, age)
                row += padded(values, count)
                row += [sum(values) / len(values) if values else None] if means and count > 1 else []
    return rows


def beside_recipes(tested, results):
    recipes = {mix[0]: mix for mix in tested.mixes} | {"Mix": RECIPE}
    return [[*recipes[name], *rest] for name, *rest in results]


def long(tested):
    return {"Tests": beside_recipes(tested, long_results(tested))}


def wide(tested):
    return {"Tests": beside_recipes(tested, wide_results(tested))}


def wide_with_means(tested):
    return {"Tests": beside_recipes(tested, wide_results(tested, means=True))}


def pairs(tested):
    lines = {name: [] for name, *_ in tested.mixes}
    for name, *rest in long_results(tested)[1:]:
        lines[name] += rest
    count = max(map(len, lines.values())) // 3
    headers = [each for n in range(1, count + 1) for each in (f"Age {n} (days)", *(header(t, str(n)) for t in TESTS))]
    return {"Tests": beside_recipes(tested, [["Mix", *headers], *([name, *line] for name, line in lines.items())])}


def sections(tested):
    headers, *rows = long(tested)["Tests"]
    sheet = [headers[:5] + headers[6:]]
    for age in tested.ages():
        sheet += [[f"{age} days"], *(row[:5] + row[6:] for row in rows if row[5] == age)]
    return {"Tests": sheet}


def _repeats_as(tested, mark):
    rows = long(tested)["Tests"]
    names = [row[0] for row in rows]
    for place in range(1, len(rows)):
        if names[place] == names[place - 1]:
            rows[place][:5] = [mark] * 5
    return {"Tests": rows}


def dittos(tested):
    return _repeats_as(tested, '"')


def recipe_once(tested):
    return _repeats_as(tested, None)


def _shuffled(rows):
    """In another order, and with the names typed less carefully."""
    rng = random.Random(len(rows))
    spellings = (str, str.lower, "{}.".format, " {} ".format)
    return [rows[0], *([rng.choice(spellings)(name), *rest] for name, *rest in rng.sample(rows[1:], len(rows) - 1))]


def two_sheets(tested):
    return {"Mixes": [["Mix register"], [], RECIPE, *tested.mixes], "Results": _shuffled(wide_results(tested))}


def two_sheets_long(tested):
    return {"Results": _shuffled(long_results(tested)), "Mixes": [RECIPE, *tested.mixes]}


def a_sheet_a_test(tested):
    sheets = {f"Book {n}": _shuffled(long_results(tested, [test])) for n, test in enumerate(TESTS)}
    return {"Mixes": [RECIPE, *tested.mixes]} | sheets


def a_sheet_an_age(tested):
    headers, *rows = long_results(tested)
    sheets = {"Mixes": [RECIPE, *tested.mixes]}
    for age in tested.ages():
        sheets[f"{age} days"] = [[row[0], *row[2:]] for row in (headers, *rows) if row is headers or row[1] == age]
    return sheets


def _listed(tested):
    rows = [[each.mix, TESTS[each.test][0], each.age, each.value, TESTS[each.test][1]] for each in tested.results]
    return [["Mix", "Test", "Age (days)", "Value", "Unit"], *rows]


def a_row_a_value(tested):
    return {"Export": beside_recipes(tested, _listed(tested))}


def a_row_a_value_on_two_sheets(tested):
    return {"Mixes": [RECIPE, *tested.mixes], "Export": _shuffled(_listed(tested))}


LAYOUTS = (
    long,
    wide,
    wide_with_means,
    pairs,
    sections,
    dittos,
    recipe_once,
    two_sheets,
    two_sheets_long,
    a_sheet_a_test,
    a_sheet_an_age,
    a_row_a_value,
    a_row_a_value_on_two_sheets,
)


def save(path, sheets, change=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(path)
    return path


def book_of(folder, sheets, change=None):
    return read_workbook(save(folder / "laboratory.xlsx", sheets, change))


def read_sheets(folder, sheets, change=None, **options):
    return build_dataset(book_of(folder, sheets, change), ReadOptions(**options))


def results_read(dataset):
    """In order, as `Result`s."""
    programme = programme_of(dataset)
    found = []
    for results in programme.results:
        table = programme.table(results)
        ages = [results.test.age] * len(table) if table.time_column is None else table.X[:, table.time_column]
        for name, age, value in zip(table.row_names, ages, table.y, strict=True):
            found.append(Result(name, results.test.meaning, age, value))
    return sorted(found)
