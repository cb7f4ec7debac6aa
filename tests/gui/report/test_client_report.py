import io
import re

import openpyxl
import pytest
from pypdf import PdfReader

from core.cli.commands import run
from core.export.marks import INTERNAL
from core.export.mix_files import save_mixes
from core.export.prediction_files import save_predictions
from core.export.report.client import is_confidential
from core.export.report.settings import ReportSettings
from core.export.report.workbook import workbook_bytes
from core.export.sharing.stand_ins import shared_model
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.reading import read_workbook
from core.prediction.sheets import TypedMix
from core.prediction.verdicts import check_sheet
from core.project.designing import design_mixes, plan_tests
from core.project.opening import save_project
from core.project.preparation import predict_sheet, prepare, train_models
from core.project.reported_mixes import MixKey, Place, candidates, default_choice
from core.project.reporting import client_report, technical_report
from core.project.state import ProjectState, SheetToPredict, TrainingRun
from core.service_life.inputs import Case, Entry, LifeInputs
from core.storage.model_file import save_model
from gui.report.headless import headless_pdf
from tests import made_up, months
from tests.fixtures.make import CONCRETE, FIXTURES, SITE
from tests.planted import INPUTS, SECRETS, secrets_in, whole_text, write_ledger, write_orders, write_rows
from tests.reports import work_with
from tests.specifications import charge_limit

both_formats = pytest.mark.parametrize("write", [headless_pdf, workbook_bytes], ids=["pdf", "xlsx"])


def typed(state, name, row):
    return TypedMix(name=name, values=dict(zip(INPUTS, state.model.table.X[row].tolist(), strict=True)))


@pytest.fixture(scope="module")
def state(application, tmp_path_factory):
    """A project with something of another client's in every place."""
    folder = tmp_path_factory.mktemp("client")
    state = work_with(folder, models=("empirical", "linear"), data=write_ledger(folder))
    concretes = (Entry(values=CONCRETE | {"name": "Rival-core"}), Entry(values=CONCRETE))
    state = state.replace(
        specification=charge_limit(3000),
        mixes=(typed(state, "Rival-kept", 4), typed(state, "Pier", 0)),
        sheet=SheetToPredict(workbook=read_workbook(write_orders(folder))),
        life=LifeInputs(fib=Case(structure=SITE, concretes=concretes)),
    )
    return state.replace(design=design_mixes(state), batch=plan_tests(state, None))


@both_formats
def test_the_technical_report_holds_every_secret(state, write):
    assert set(secrets_in(write(technical_report(state)))) == set(SECRETS)


@both_formats
@pytest.mark.parametrize(
    "key",
    [
        MixKey(Place.TYPED, "Pier"),
        MixKey(Place.SHEET, "Quay"),
        MixKey(Place.DESIGN, "Design 2"),
        MixKey(Place.BATCH, "Trial 2"),
        MixKey(Place.LIFE, "Concrete 2"),
    ],
    ids=lambda key: key.name,
)
def test_a_client_report_holds_one_mix_and_no_secret(state, write, key):
    content = write(client_report(state, chosen=[key]))
    text = whole_text(content)
    assert secrets_in(content) == []
    assert [other.name for other in candidates(state, predict_sheet(state, None)) if other.name in text] == [key.name]
    assert not re.search(r"\b(costs?|price|best tested|internal)\b", text.replace("TargetMode", ""), re.IGNORECASE)


@both_formats
def test_an_untested_row_is_reported_without_the_rest_of_the_training_sheet(state, write):
    content = write(client_report(state.replace(sheet=SheetToPredict()), chosen=[MixKey(Place.SHEET, "Harbour")]))
    assert "Harbour" in whole_text(content)
    assert secrets_in(content) == []


def test_one_page_holds_the_whole_answer(state):
    (page,) = PdfReader(io.BytesIO(headless_pdf(client_report(state)))).pages
    text = " ".join(page.extract_text().split())
    answer = ["Pier:", "at 28 d", "90% interval", "penetrability", "within the range", "≤ 3000 C", "Chance of"]
    assert [words for words in (*answer, "typical error", "Prepared by", "Checked by") if words not in text] == []


def test_a_designed_mix_with_a_service_life_takes_two_pages(state):
    report = client_report(state, chosen=[MixKey(Place.DESIGN, "Design 1"), MixKey(Place.LIFE, "Concrete 2")])
    assert len(PdfReader(io.BytesIO(headless_pdf(report))).pages) == 2


def test_a_section_that_is_left_out_stays_out(state):
    report = client_report(state.replace(report=ReportSettings(left_out=("limit", "data"))))
    assert "Chance" not in whole_text(workbook_bytes(report))


def test_a_cost_that_is_an_input_of_the_model_is_neither_printed_nor_noted(tmp_path):
    table = made_up.table(mixes=12, ages=(28,))
    rows = [[*x, 70.5 + row, y] for row, (x, y) in enumerate(zip(table.X.tolist(), table.y, strict=True))]
    data = write_rows(tmp_path / "data.csv", [[*INPUTS, "Unit cost (approx. EUR)", "Charge passed (C)"], *rows])
    state = work_with(tmp_path, models=("linear",), data=data)
    options = ReadOptions(columns={"Unit cost (approx. EUR)": ColumnChoice(role="input")})
    state = state.replace(options=options)
    state = state.replace(results=train_models(state, None))
    headers = [spec.header for spec in state.model.table.inputs]
    values = dict(zip(headers, state.model.table.X[0].tolist(), strict=True)) | {"Unit cost (approx. EUR)": 9871.0}
    text = whole_text(workbook_bytes(client_report(state.replace(form=TypedMix(name="Pier", values=values)))))
    assert "Outside the tested range" in text
    assert not re.search("9871|70\\.5|EUR", text)


@pytest.mark.parametrize(
    ("header", "expected"),
    [("Cement cost", True), ("Rate (€/m³)", True), ("单价", True), ("Notes", True), ("Carbon fibre (kg/m3)", False)],
)
def test_which_columns_are_confidential(header, expected):
    assert is_confidential(header) is expected


@both_formats
def test_a_model_without_rows_gives_a_client_report(state, write):
    shared = ProjectState(
        results=TrainingRun(models=(shared_model(state.model),)), mixes=state.mixes, specification=state.specification
    )
    text = whole_text(write(client_report(shared)))
    assert "typical error" in text
    assert "Untested" not in text


def test_the_technical_pdf_is_marked_on_page_one_and_at_every_foot(state):
    first, *others = (
        page.extract_text() for page in PdfReader(io.BytesIO(headless_pdf(technical_report(state)))).pages
    )
    assert first.count(INTERNAL) == 2
    assert all(INTERNAL in text for text in others)


def test_the_technical_workbook_is_marked_in_its_first_cell_and_at_every_foot(state):
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(technical_report(state))))
    assert book.worksheets[0]["A1"].value.startswith(INTERNAL)
    assert all(INTERNAL in sheet.oddFooter.center.text for sheet in book)


def test_the_default_is_the_mix_typed_last(state):
    assert default_choice(state, candidates(state, None)) == [MixKey(Place.TYPED, "Pier")]
    typing = state.replace(form=typed(state, "Jetty", 6))
    assert default_choice(typing, candidates(typing, None)) == [MixKey(Place.TYPED, "Jetty")]


def test_of_several_untested_rows_none_is_the_default(state):
    state = state.replace(mixes=(), sheet=SheetToPredict())
    assert default_choice(state, candidates(state, predict_sheet(state, prepare(state)))) == []


def report_command(folder, *words):
    out = folder / "report.xlsx"
    status = run([str(word) for word in ("report", *words, "--out", out)])
    return whole_text(out.read_bytes()) if status == 0 else None


def test_the_command_writes_a_client_report_unless_told_otherwise(state, tmp_path):
    save_model(state.model, model := tmp_path / "m.chlormodel")
    orders = write_orders(tmp_path)
    text = report_command(tmp_path, model, "--predict", orders)
    assert "Rival-order" in text
    assert not re.search("Rival-\\d|Secret|9871", text)
    assert "Rival" not in report_command(tmp_path, model, "--predict", orders, "--mix", "Quay")
    assert INTERNAL in report_command(tmp_path, model, "--kind", "technical")


def test_the_command_asks_which_of_a_projects_mixes_are_the_clients(state, tmp_path, capsys):
    save_project(state.replace(mixes=()), project := tmp_path / "p.chlorcast")
    assert report_command(tmp_path, project) is None
    assert "Say with --mix" in capsys.readouterr().err
    assert report_command(tmp_path, project, "--mix", "Nothing") is None
    assert "There is no mix called “Nothing”" in capsys.readouterr().err
    assert "Design 2" in report_command(tmp_path, project, "--mix", "Design 2")


def test_a_project_of_format_1_gives_a_client_report_with_its_saved_settings(tmp_path):
    text = report_command(tmp_path, FIXTURES / "model-1-project-1" / "project.chlorcast")
    assert "Pier" in text
    assert not re.search("mixes.csv|Lab 1|Mix 1|Trial 1", text)


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_the_predictions_of_untested_rows_tell_nothing_of_the_tested_ones(state, tmp_path, name):
    state = state.replace(sheet=SheetToPredict())
    sheet = check_sheet(state.model, predict_sheet(state, prepare(state)), state.specification)
    save_predictions(state.model, sheet, tmp_path / name)
    assert not re.search(r"Rival-\d|SecretLedger|\d kg\b", whole_text((tmp_path / name).read_bytes()))


def test_a_batch_sheet_holds_no_cost_and_no_file_name(state, tmp_path):
    save_mixes(state.batch, 20, path := tmp_path / "batch.xlsx")
    assert not re.search("Rival|SecretLedger|a tonne", whole_text(path.read_bytes()))


def test_the_design_workbook_is_marked_internal_and_names_no_tested_mix_or_file(state, tmp_path):
    save_mixes(state.design, 20, path := tmp_path / "design.xlsx")
    assert INTERNAL in whole_text(path.read_bytes())
    assert not re.search("Rival|SecretLedger", whole_text(path.read_bytes()))


def test_a_sheet_with_no_ages_is_reported_at_each_age_that_is_tested(application):
    state = months.laboratory().replace(sheet=SheetToPredict(workbook=months.next_month()))
    text = whole_text(workbook_bytes(client_report(state, chosen=[MixKey(Place.SHEET, "Made-up 25")])))
    assert "Predicted at 28 d" in text
    assert "Predicted at 56 d" in text


def test_a_report_on_a_service_life_alone_signs_that_life(state):
    report = client_report(state, chosen=[MixKey(Place.LIFE, "Concrete 2")])
    first = PdfReader(io.BytesIO(headless_pdf(report))).pages[0].extract_text()
    assert "Concrete 2" in first
    assert "Prepared by" in first
    assert "No mixes were predicted" not in first
