import io
import zipfile

import numpy as np
import openpyxl
import pytest

from core.concrete.classes import RULE
from core.export.report.document import Callout
from core.export.report.settings import ReportSettings
from core.export.report.workbook import workbook_bytes
from core.importing.options import ReadOptions
from core.project.opening import load_project, save_project
from core.project.preparation import all_predictions
from core.project.reporting import technical_report
from core.project.state import TrainingRun
from tests.reports import NAMES, with_mixes, work_with


@pytest.fixture(scope="module")
def state(tmp_path_factory):
    return work_with(tmp_path_factory.mktemp("report"), models=("empirical", "linear"))


def warnings(report):
    return {block.lead: block.text for block in report.blocks if isinstance(block, Callout) and block.kind == "warning"}


def words(section):
    return " ".join(block if isinstance(block, str) else getattr(block, "caption", "") for block in section.blocks)


def test_the_sections_are_those_picked_and_several_models_are_compared(state):
    sections = {section.title: section for section in technical_report(state).sections}
    assert list(sections)[:3] == ["Predictions", "Data, and what import changed", "Method and settings"]
    assert "has the lowest error" in words(sections["Comparison of models"])
    fewer = state.replace(report=ReportSettings(left_out=("data", "comparison", "method", "sensitivity")))
    assert [section.title for section in technical_report(fewer).sections] == ["Predictions", "Validation"]


def test_a_sound_model_and_a_tested_mix_need_no_warning(state, tmp_path):
    report = technical_report(state.replace(mixes=with_mixes(state, 1).mixes))
    assert not warnings(report)
    assert RULE in words(report.sections[0])


def test_mixes_out_of_range_or_not_predicted_are_counted_and_named(state):
    found = warnings(technical_report(with_mixes(state, 3, {1: {"Water (kg/m3)": 400.0}, 2: {"Water (kg/m3)": "wet"}})))
    assert found["Outside the tested range."].startswith(f"1 of 3: {NAMES[1]}.")
    assert found["Not predicted."].startswith(f"1 of 3: {NAMES[2]}.")


def test_a_model_that_is_out_of_date_says_so(state):
    edited = state.replace(options=ReadOptions(ignore=("Sand (kg/m3)",)))
    assert "The data has changed" in warnings(technical_report(edited))["Out of date."]


def test_an_untested_or_uncalibrated_model_says_so(tmp_path):
    assert "Untested." in warnings(technical_report(with_mixes(work_with(tmp_path, folds=0), 2)))
    assert "2 intervals" in warnings(technical_report(with_mixes(work_with(tmp_path, mixes=12), 2)))["Uncalibrated."]


def test_reference_data_is_credited_on_page_one(state):
    model = state.model
    origin = model.origin.replace(reference="the old set", credit="By Somebody, CC0.")
    pooled = model.replace(origin=origin, table=model.table.replace(rows=np.maximum(model.table.rows - 30, -1)))
    report = technical_report(state.replace(results=TrainingRun(models=(pooled,)), selected=0))
    assert "the old set supplies 10 of its 30 mixes. By Somebody, CC0." in words(report.sections[0])


def test_the_workbook_has_real_numbers_frozen_headers_and_a_native_parity_chart(state):
    state = with_mixes(state, 8)
    content = workbook_bytes(technical_report(state))
    book, expected = openpyxl.load_workbook(io.BytesIO(content)), all_predictions(state, None)[0].predictions
    header, *rows = book["Predictions"].values
    assert header[:5] == ("Mix", "Age (days)", "Predicted (C)", "90% from", "90% to")
    assert np.allclose([row[2:5] for row in rows], np.c_[expected.value, expected.lower, expected.upper], rtol=1e-14)
    assert all(sheet.freeze_panes in ("A2", "B2") for sheet in book.worksheets[1:])
    parity = book["Predicted against measured"]
    assert parity._charts[0].series[0].yVal.numRef.f.endswith("$D$2:$D$91")
    assert sorted(row[2] for row in list(parity.values)[1:]) == sorted(state.model.table.y)
    assert "not test results" in " ".join(str(row[0]) for row in book["Report"].values)


def test_users_text_stays_text_in_the_workbook(state):
    settings = ReportSettings(laboratory="=2+2", project="http://example.org", author="<r>me</r>")
    content = workbook_bytes(technical_report(with_mixes(state, 8).replace(report=settings)))
    book, archive = openpyxl.load_workbook(io.BytesIO(content)), zipfile.ZipFile(io.BytesIO(content))
    assert [cell.value for cell in book["Predictions"]["A"][1 : len(NAMES) + 1]] == list(NAMES)
    assert {"=2+2", "http://example.org", "<r>me</r>"} <= {cell for row in book["Report"].values for cell in row}
    assert not any(b"<f>" in archive.read(name) for name in archive.namelist() if "worksheets" in name)


def test_a_project_keeps_its_report_settings(state, tmp_path):
    settings = ReportSettings(laboratory="Lab", paper="Letter", logo=bytes(range(256)), left_out=("data",))
    save_project(state.replace(report=settings), tmp_path / "a.chlorcast")
    assert load_project(tmp_path / "a.chlorcast").report == settings
