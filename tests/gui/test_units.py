"""View > Units, thrown on SI data and on US data, with strength as the result to predict."""

import csv
import re

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QListWidget

from core.figures.display_units import SYSTEMS
from core.figures.figure import Chart, Table
from core.project.reported_mixes import candidates
from core.project.reporting import client_report, technical_report
from gui.report.letterhead import remember, remembered
from gui.steps import Step
from gui.widgets.figure_view import FigureBrowser, FigureView
from tests import lives, mix_tables

WORDS = {
    "si": re.compile(r"\b(kg|MPa|mm|tonne|litres?|cubic metre)\b|°C|\bm[³3]|\(L\)"),
    "us": re.compile(r"\b(lb|psi|ton|cubic yard)\b|°F|\b(yd|ft)[³3]|\(in\)|\d in\b(?! \d| place)"),
}
PSI = 145.0377
POUNDS = 1.685555
LEAST_STRENGTH = {"si": "40", "us": "5801.51"}
AS_IN_THE_DATA = ("Formula", "Settings", "Method and settings", "Fitted parameters")


def write_strengths(path, system):
    columns = mix_tables.columns("strength")
    columns.popitem()
    if system == "us":
        strength = columns.pop("Strength (MPa)")
        columns = {h.replace("kg/m3", "lb/yd3"): (v * POUNDS).round() if "kg" in h else v for h, v in columns.items()}
        columns["Strength (psi)"] = (strength * PSI).round(-1)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def switch(user, system):
    user.menu(SYSTEMS[system])


def train(user, system):
    user.open(write_strengths(user.folder / "mixes.csv", system))
    user.train("empirical")


def design(user, system):
    tab = user.tab("Design")
    user.specify(tab.form.specification, {"least": LEAST_STRENGTH[system], "age": "28"})
    user.click(tab.find_button)
    return user.project.state.design


def open_life(user):
    user.menu(next(words for words in user.window.menus.actions if words.endswith("Service life")))
    return user.window.tabs[Step.SERVICE_LIFE]


def describe_pier(user, temperature="10", cover="55"):
    tab = open_life(user)
    user.fill(tab.panel.structure, zone="Splash", temperature=temperature, surface="3", cover=cover)
    user.fill(tab.panel.concrete, test="Migration", coefficient="1.9", age="28", binder="III/B", water_binder="0.45")
    return tab


def words_of(block):
    """What describes the fitted model itself stays in the data's units."""
    if isinstance(block, Table):
        if block.title in AS_IN_THE_DATA:
            return []
        return [block.title, block.caption, *block.headers, *(str(cell) for row in block.rows for cell in row)]
    if isinstance(block, Chart):
        marks = [getattr(mark, name, "") for mark in block.marks for name in ("name", "text")]
        tips = [tip for mark in block.marks for tip in getattr(mark, "tips", ())]
        return [block.title, block.caption, block.x.label, block.y.label, *block.x.ticks, *block.y.ticks, *marks, *tips]
    if hasattr(block, "charts"):
        return [words for chart in block.charts for words in words_of(chart)]
    return [] if "It learns" in str(block) else [str(block)]


def words_on(tab):
    """Of every page of the tab, whether or not it is in front, and of every figure that it offers."""
    found = [each.text() for kind in (QLabel, QAbstractButton) for each in tab.findChildren(kind)]
    found += [each.item(row).text() for each in tab.findChildren(QListWidget) for row in range(each.count())]
    found += [each.itemText(row) for each in tab.findChildren(QComboBox) for row in range(each.count())]
    figures = [view.figure for view in tab.findChildren(FigureView)]
    for browser in tab.findChildren(FigureBrowser):
        figures += [offer.make(0) for offer in browser._offers if offer.title not in AS_IN_THE_DATA]
    return found + [words for figure in figures if figure for words in words_of(figure)]


@pytest.mark.parametrize(("own", "other"), [("si", "us"), ("us", "si")])
def test_no_tab_or_report_keeps_a_unit_of_the_other_system(user, monkeypatch, own, other):
    mix_tables.shorten_search(monkeypatch)
    train(user, own)
    design(user, own)
    describe_pier(user, *{"si": ("10", "55"), "us": ("50", "2.2")}[own])
    data = user.tab("Data")
    data.views.setCurrentIndex(1)
    titles = ("Training", "Results", "Predict", "Design", "Track", "Service life")
    for title in titles:
        user.tab(title)

    switch(user, other)
    found = {title: words_on(user.tab(title)) for title in titles}
    user.tab("Data")
    found["Data"] = words_on(data.figures)
    state = user.project.state
    reports = (client_report(state, chosen=candidates(state, None)), technical_report(state, user.project.prepared))
    for report in reports:
        found[report.title] = [words for block in report.blocks for words in words_of(block)]

    assert {(place, words) for place, each in found.items() for words in each if WORDS[own].search(words)} == set()
    assert {place for place, each in found.items() if not WORDS[other].search(" ".join(each))} <= {"Track"}
    assert not user.project.out_of_date


def test_the_same_mix_and_design_come_out_in_either_system(user, monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    train(user, "si")
    in_si = design(user, "si")
    point = float(user.tab("Results").summary.findChild(FigureView).figure.marks[-1].y[0])
    predict = user.tab("Predict").one_mix
    user.type(predict.form.fields["Cement (kg/m3)"], "356")
    strength = float(predict.answer.text().split()[0])

    switch(user, "us")
    user.type(predict.form.fields["Cement (kg/m3)"], "600.06")
    assert float(predict.answer.text().split()[0]) == pytest.approx(strength * PSI, rel=0.002)
    assert user.tab("Results").summary.findChild(FigureView).figure.marks[-1].y[0] == pytest.approx(point * PSI)
    assert "Out of date" not in user.tab("Design").view.verdict.text
    assert np.array_equal(design(user, "us").mixes.X, in_si.mixes.X)


def test_a_search_goes_on_when_the_switch_is_thrown(user, monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    train(user, "si")
    tab = user.tab("Design")
    user.specify(tab.form.specification, {"least": "40", "age": "28"})
    user.click(tab.find_button, wait=False)
    switch(user, "us")
    assert "CO₂ (lb/yd³)" in tab.view.table.figure.headers
    assert "Out of date" not in tab.view.verdict.text


def test_a_mix_out_of_range_is_told_so_in_the_units_shown(user):
    train(user, "si")
    switch(user, "us")
    predict = user.tab("Predict").one_mix
    user.type(predict.form.fields["Cement (kg/m3)"], "2000")
    assert "Cement (lb/yd³) 2000 is outside the tested" in predict.note.text
    assert "ft³, not a cubic yard" in predict.note.text


def test_a_design_range_is_typed_in_pounds_and_an_untouched_one_does_not_drift(user):
    train(user, "si")
    form = user.tab("Design").form
    user.page(form, "Ranges")
    user.type(form.ranges.fields["Water (kg/m3)"][1], "171")
    switch(user, "us")
    assert form.ranges.fields["Water (kg/m3)"][1].text() == "288.2"

    user.type(form.ranges.fields["Cement (kg/m3)"][0], "500")
    ranges = user.project.state.request.ranges
    assert ranges["Cement (kg/m3)"].low == pytest.approx(296.638, abs=0.001)
    assert ranges["Water (kg/m3)"].high == 171

    user.page(form, "Materials")
    user.type(form.materials.fields["Cement (kg/m3)"][2], "100")
    assert user.project.state.request.materials["Cement (kg/m3)"].cost == pytest.approx(110.231, abs=0.001)


def test_service_life_is_the_same_in_inches_and_fahrenheit(user):
    tab = describe_pier(user)
    years = tab.answer.text()
    switch(user, "us")
    fields = tab.panel.structure.fields
    assert [fields[name].text() for name in ("cover", "temperature")] == ["2.165", "50"]
    assert fields["temperature_sd"].placeholderText() == "9"
    assert tab.answer.text() == years

    user.fill(tab.panel.structure, temperature="122")
    assert user.project.state.life.case.structure == lives.SITE | {"temperature": 50}

    user.fill(tab.panel.structure, cover="12")
    faults = [each.text() for each in tab.findChildren(QLabel) if each.property("role") == "fault"]
    assert "Nominal cover must be less than or equal to 11.81 in, not 12." in faults


def test_monthly_temperatures_are_typed_in_fahrenheit(user):
    tab = open_life(user)
    user.choose(tab.method, "Life-365")
    switch(user, "us")
    user.fill(tab.panel.structure, temperature="32 41 50 59 68 77 77 68 59 50 41 23")
    assert user.project.state.life.case.structure["temperature"] == "0 5 10 15 20 25 25 20 15 10 5 -5"


def test_paper_starts_as_letter_in_us_units_until_another_is_chosen(user):
    remember(remembered().replace(paper="A4"))
    switch(user, "us")
    assert remembered().paper == "Letter"

    remember(remembered().replace(paper="A4"))
    assert remembered().paper == "A4"
