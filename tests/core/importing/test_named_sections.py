import pytest

from core.data.table import UNSEEN_CATEGORY
from core.importing.matching import match_inputs, read_rows
from tests.core.importing.sheets import column, read, values, workbook


def sheet(titles, addition="SCM (%)"):
    rows = [["Mix", "Binder (kg/m3)", addition, "w/b", "Charge (C)"]]
    for place, title in enumerate(titles):
        rows.append([title])
        rows += [[f"M{place}{mix}", 380 + 20 * mix, 10 * place, 0.45, 3000 - 500 * place - 90 * mix] for mix in (1, 2)]
    return rows


def inputs(dataset):
    return [each.spec for each in dataset.with_role("input")]


@pytest.mark.parametrize(
    ("titles", "header", "names"),
    [
        (["Series A - Portland cement", "Series B - Fly ash"], "Section material", ["Portland cement", "Fly ash"]),
        (["Set 1: Slag", "Set 2: Fly ash repl."], "Section material", ["Slag", "Fly ash repl"]),
        (["Control", "Slag"], "Section material", ["Control", "Slag"]),
        (["1. CEM I", "2. CEM III/B"], "Section material", ["CEM I", "CEM III/B"]),
        (["Water cured", "Group 2: Steam cured"], "Section curing", ["Water cured", "Steam cured"]),
    ],
)
def test_titles_that_name_materials_or_curing_are_an_input(titles, header, names):
    dataset = read(sheet(titles))
    assert values(dataset, header) == [names[0], names[0], names[1], names[1]]
    assert column(dataset, header).role == "input"


@pytest.mark.parametrize(
    ("titles", "addition"),
    [(["Series 1", "Series 2"], "SCM (%)"), (["OPC mixes", "Fly ash mixes"], "Fly ash (%)"), (["Slag"], "SCM (%)")],
)
def test_titles_that_set_nothing_new_apart_are_no_input(titles, addition):
    assert [spec.header for spec in inputs(read(sheet(titles, addition)))] == ["Binder (kg/m3)", addition, "w/b"]


def test_titles_that_repeat_a_column_of_names_are_no_input():
    rows = sheet(["Fly ash", "Slag"])
    for place, name in {0: "SCM type", 2: "FA", 3: "FA", 5: "GGBS", 6: "GGBS"}.items():
        rows[place].append(name)
    assert column(read(rows), "Section material").role == "ignored"


def test_a_remark_starts_no_section():
    rows = sheet(["Fly ash", "Slag"])
    rows.insert(3, ["Note: cell leaked"])
    assert values(read(rows), "Section material") == ["Fly ash", "Fly ash", "Slag", "Slag"]


def test_a_title_may_give_the_age_too():
    dataset = read(sheet(["Fly ash, 28 days", "Slag, 56 days"]))
    assert values(dataset, "Section material") == ["Fly ash", "Fly ash", "Slag", "Slag"]
    assert values(dataset, "Age") == [28, 28, 56, 56]


@pytest.mark.parametrize(("title", "code"), [("Series F: slag", 1), ("Series G - Limestone filler", UNSEEN_CATEGORY)])
def test_a_sheet_to_predict_is_matched_by_its_titles(title, code):
    trained = read(sheet(["Series A - Fly ash", "Series B - Slag"]))
    new = read_rows(workbook(sheet([title])), inputs(trained), trained.with_role("target")[0].spec, None)
    assert match_inputs(new, inputs(trained), [], None).X[:, -1].tolist() == [code, code]
