"""The calculator against the models as they are today: a change to any `predict` or to the range check fails here."""

import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from core.concrete.columns import ColumnSpec
from core.export.calculator.form import NEW_LABORATORY
from core.export.calculator.formulas import formula
from core.export.calculator.models import FORMULAS
from core.export.calculator.opening import opening_mix
from core.export.calculator.workbook import calculator_bytes, rows_notice
from core.export.sharing.stripping import without_rows
from core.importing.dataset import Column
from core.models.registry import MODELS
from core.prediction.sheets import predict_typed
from core.prediction.what_if import typical_mix
from core.training.estimates import floor_of
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.train import TrainingData, train
from tests import made_up

CURING, DOSE = "<b>Curing</b>", "=1+1"
CURINGS = ("=A1", "水中养护", "wet*", "42.5")
CEMENT, FLY_ASH, SLAG, WATER, SAND, COARSE, AGE = (spec.header for spec in made_up.SPECS)
KINDS = [(kind, "recommended") for kind in FORMULAS] + [(kind, "published") for kind in ("elm", "anfis", "empirical")]
KNOWN_TO_EXCEL_2013 = set(
    "ABS EXACT EXP IF IFERROR INDEX INT ISNUMBER LN MATCH MAX MID MIN MOD OR ROUND SQRT SUM SUMPRODUCT TRIM".split()  # noqa: SIM905
)


def trained(dataset, kind, preset="recommended", folds=0):
    quick = {"population": 6, "generations": 2} if MODELS[kind].searchable else {}
    quick |= {"neurons": 6} if kind == "elm" else {}
    validation = ValidationSettings(folds=folds)
    plan = TrainingPlan(
        model=kind, optimizer=MODELS[kind].optimizer, preset=preset, settings=quick, validation=validation
    )
    return train(TrainingData.of(dataset), [plan])[0]


def awkward_dataset():
    """Studies, a category with gaps, and a number with gaps that was tested only with little fly ash."""
    data, rng = made_up.dataset(mixes=36, ages=(28, 90), studies=3), np.random.default_rng(1)
    curing = np.repeat(rng.integers(0, len(CURINGS), 36), 2).astype(float)
    dose = np.where(data.columns[2].values < 50, np.repeat(rng.uniform(0, 5, 36), 2), 0)
    curing[:4] = dose[6:10] = np.nan
    extra = (
        Column(ColumnSpec(header=CURING, categories=CURINGS), "input", curing),
        Column(ColumnSpec(header=DOSE), "input", dose),
    )
    result = replace(data.columns[-1], values=data.columns[-1].values * (1 + 0.1 * np.nan_to_num(curing + dose)))
    return replace(data, columns=(*data.columns[:-1], *extra, result))


@pytest.fixture(scope="module")
def models():
    found = {f"{kind}-{preset}": trained(awkward_dataset(), kind, preset) for kind, preset in KINDS}
    data = made_up.dataset(mixes=12)
    tiny = ColumnSpec(header="D (m2/s)", meaning="migration_coefficient", unit="m2/s")
    data = replace(data, columns=(*data.columns[:-1], Column(tiny, "target", data.columns[-1].values * 4e-15)))
    found["distilled-shared"] = without_rows(found["distilled-recommended"])
    return found | {"gp-tiny": trained(data, "gp"), "linear-tiny": trained(data, "linear", folds=3)}


def changed_mixes(model):
    """Ordinary mixes, and then each way of being unusual."""
    usual = typical_mix(model)
    edits = [
        ({WATER: usual.values[WATER] + 3, CURING: "42.5"}, "Lab 2"),
        ({FLY_ASH: None, DOSE: None, CURING: None, AGE: 60.0}, None),
        ({CURING: "wet and dry", SLAG: 0.0}, "Lab 3"),
        ({WATER: 20.0, CEMENT: 900.0, DOSE: 1e5}, "Lab 1"),
        ({SAND: float(model.range_check.high[4]), COARSE: float(model.range_check.high[5])}, "Lab 1"),
    ]
    return [usual.replace(values=usual.values | values, study=study) for values, study in edits]


def answers(book):
    cells = (next(book.defined_names[name].destinations)[1] for name in ("Prediction", "Class", "In_range"))
    return [book["Calculator"][cell.replace("$", "")].value or "" for cell in cells]


def stored_answers(content):
    return answers(openpyxl.load_workbook(io.BytesIO(content), data_only=True, read_only=True))


def assert_agrees(found, model, mix):
    expected = predict_typed(model, [mix]).predictions
    if np.isnan(expected.value[0]):
        assert found == ["", "", ""]
    else:
        assert found[0] == pytest.approx(expected.value[0], rel=1e-9, abs=0)
        assert found[1].rpartition(" ")[0] == expected.classes[0]
        assert found[2] == ("yes" if expected.in_range[0] else "no")


def retyped(content, mix):
    """As a colleague would leave it, but with no stored values, so that every formula must be worked out."""
    book = openpyxl.load_workbook(io.BytesIO(content))
    typed = mix.values | {"Study": mix.study or NEW_LABORATORY}
    for label, field in book["Calculator"].iter_rows(max_col=2):
        if label.value in typed and not field.protection.locked:
            field.value = typed[label.value]
    for sheet in book:
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value in (DOSE, "=A1")):
            cell.data_type = "s"
    return book


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_recalculates_every_calculator_to_the_models_own_answer(models, tmp_path):
    cases = {}
    for turn, (name, model) in enumerate(models.items()):
        content, mixes = calculator_bytes(model), changed_mixes(model)
        typo = [mixes[0].replace(values=mixes[0].values | {CEMENT: "lots"})] if turn == 0 else []
        for place, mix in enumerate([*typo, typical_mix(model), mixes[turn % len(mixes)]]):
            retyped(content, mix).save(tmp_path / f"{name}-{place}.xlsx")
            cases[f"{name}-{place}.xlsx"] = model, mix
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *cases]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=600)
    for name, (model, mix) in cases.items():
        assert_agrees(stored_answers((tmp_path / "done" / name).read_bytes()), model, mix)


def test_the_stored_values_are_the_models_own_answers(models):
    for model in models.values():
        for mix in changed_mixes(model)[:4]:
            assert_agrees(stored_answers(calculator_bytes(model, mix)), model, mix)


def test_the_range_check_is_whole(models):
    model, rng, reasons = models["linear-recommended"], np.random.default_rng(0), set()
    usual, check = typical_mix(model), model.range_check
    numbers = [column for column, spec in enumerate(model.table.inputs) if not spec.is_category]
    mixes = []
    hole = usual.replace(values=usual.values | {FLY_ASH: 0.9 * check.high[1], DOSE: 0.9 * check.high[8]})
    for columns in (rng.choice(numbers, 2) for _ in range(300)):
        values = {model.table.inputs[c].header: rng.uniform(0.98 * check.low[c], 1.02 * check.high[c]) for c in columns}
        mixes.append(usual.replace(values=usual.values | values))
    notes = predict_typed(model, mixes).predictions.notes
    one_of_each = {re.sub(r"[\d.]+", "", note): mix for note, mix in zip(notes, mixes, strict=True)}
    for mix in (hole, *one_of_each.values()):
        book = openpyxl.load_workbook(io.BytesIO(calculator_bytes(model, mix)), data_only=True, read_only=True)
        assert_agrees(answers(book), model, mix)
        reasons.add(book["Calculator"]["B7"].value or "")
    for words in ("outside what was tested", "Binder content", "in both", "taken together"):
        assert any(words in reason for reason in reasons), words


def test_an_implausible_answer_is_floored_and_says_so(models):
    model = models["linear-tiny"]
    mix = typical_mix(model).replace(values=typical_mix(model).values | {AGE: 5000.0})
    assert stored_answers(calculator_bytes(model, mix))[0] == pytest.approx(floor_of(model.table.y), rel=1e-12, abs=0)


def test_it_needs_no_macro_and_no_recent_excel(models):
    for model in models.values():
        archive = zipfile.ZipFile(io.BytesIO(calculator_bytes(model)))
        sheets = "".join(archive.read(name).decode() for name in archive.namelist() if "worksheets/sheet" in name)
        formulas = re.findall("<f>(.*?)</f>", sheets)
        assert not any("vba" in name.lower() for name in archive.namelist())
        assert max(map(len, formulas)) < 8192
        assert max(len(text) for each in formulas for text in re.findall('"([^"]*)"', each) or [""]) < 256
        assert set(re.findall(r"([A-Z.]+)\(", "".join(formulas))) <= KNOWN_TO_EXCEL_2013
        assert not any(DOSE in each or "Curing" in each for each in formulas)


def test_it_has_lists_weights_and_the_error_in_words(models):
    book = openpyxl.load_workbook(io.BytesIO(calculator_bytes(models["empirical-recommended"])))
    assert book.sheetnames[:2] == ["Calculator", "Weights"]
    lists = [each.formula1.replace("$", "").split("!") for each in book["Calculator"].data_validations.dataValidation]
    offered = [[cell.value for (cell,) in book[sheet][cells]] for sheet, cells in lists]
    assert offered == [list(CURINGS), [NEW_LABORATORY, "Lab 1", "Lab 2", "Lab 3"]]
    assert "no error estimate" in words_of(book)
    assert "the typical error of the Linear regression model is ±" in words_of(
        openpyxl.load_workbook(io.BytesIO(calculator_bytes(models["linear-tiny"])))
    )


def words_of(book):
    return " ".join(str(cell.value) for row in book["Calculator"].iter_rows() for cell in row)


def test_a_gaussian_process_holds_the_rows_and_says_so(models):
    model = models["gp-tiny"]
    assert "contains mixes" in rows_notice(model)
    assert rows_notice(model) in words_of(openpyxl.load_workbook(io.BytesIO(calculator_bytes(model))))


def test_it_opens_on_a_mix_that_is_in_range_but_is_none_of_the_users(models):
    model = models["linear-recommended"]
    mix = opening_mix(model)
    assert stored_answers(calculator_bytes(model))[2] == "yes"
    assert not (model.table.X[:, :4] == [mix.values[name] for name in (CEMENT, FLY_ASH, SLAG, WATER)]).all(1).any()


def test_a_calculator_that_differs_from_its_model_is_never_written(models, monkeypatch):
    monkeypatch.setitem(FORMULAS, "linear", lambda mix, fit: formula(1234.5))
    with pytest.raises(ArithmeticError):
        calculator_bytes(models["linear-recommended"])
