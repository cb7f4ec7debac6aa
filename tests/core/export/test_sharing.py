"""What leaves the laboratory: the files are opened and searched, as an outsider could."""

import csv
import io
import json
import zipfile

import numpy as np
import openpyxl
import pytest

from core.cli.commands import run
from core.common.errors import InputError
from core.common.formatting import number
from core.concrete.columns import ColumnSpec
from core.data.table import InputRows
from core.export.sharing.rounding import widened
from core.export.sharing.stand_ins import shared_model
from core.export.sharing.stripping import without_rows
from core.export.sharing.weights import holds_rows
from core.prediction.predictions import predict
from core.storage.model_file import load_model, save_model
from core.training.plan import TrainingPlan, ValidationSettings
from core.training.pooling import pool
from core.training.train import TrainingData, train
from core.training.workers import Workers
from tests import made_up
from tests.trained import trained as model_of

PLANTED = ("Secret", "Acme")


def trained(data, kind, folds=3, **settings):
    data = data if isinstance(data, TrainingData) else TrainingData.of(data)
    return train(data, [TrainingPlan(model=kind, settings=settings, validation=ValidationSettings(folds=folds))])[0]


def chlorcast(*words):
    return run([str(word) for word in words])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A workbook with planted names and a repaired cell, its Gaussian process, and that model shared."""
    folder = tmp_path_factory.mktemp("sharing")
    header, *rows = csv.reader(made_up.write_csv(folder / "new.csv", mixes=24, studies=2).read_text().splitlines())
    book = openpyxl.Workbook()
    book.active.title = "Secret sheet"
    book.active.append(["Mix", *header, "Acme notes"])
    for place, (study, *numbers) in enumerate(rows):
        book.active.append([f"Secret-{place // 3}", f"Acme {study}", *map(float, numbers), "Secret"])
    book.active["C3"] = f"{book.active['C3'].value} kg"
    book.save(folder / "Secret bridge.xlsx")
    with pytest.MonkeyPatch.context() as patch:
        for module in ("calculator", "training_run"):
            patch.setattr(f"core.cli.{module}.Workers", lambda *_: Workers(0))
        full = folder / "full.chlormodel"
        assert chlorcast("train", folder / "Secret bridge.xlsx", "--model", "gp", "--folds", 3, "--out", full) == 0
        assert chlorcast("share", full, "--out", folder / "shared.chlormodel") == 0
        assert chlorcast("calculator", full, "--out", folder / "default.xlsx") == 0
        assert chlorcast("calculator", full, "--use", "gp", "--out", folder / "gp.xlsx") == 0
        assert chlorcast("calculator", folder / "shared.chlormodel", "--out", folder / "of shared.xlsx") == 0
        yield folder


def text_in(path):
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode("latin-1") for name in archive.namelist())


def numbers_in(path):
    found = []
    if path.suffix == ".xlsx":
        for sheet in openpyxl.load_workbook(path, data_only=True):
            found += [cell for row in sheet.values for cell in row if isinstance(cell, int | float)]
        return np.array(found)
    with zipfile.ZipFile(path) as archive:
        json.loads(archive.read("content.json"), parse_float=lambda text: found.append(float(text)))
        for name in set(archive.namelist()) - {"content.json"}:
            found += np.load(io.BytesIO(archive.read(name))).ravel().tolist()
    return np.array(found)


@pytest.mark.parametrize("name", ["shared.chlormodel", "default.xlsx", "of shared.xlsx"])
def test_no_name_leaves(folder, name):
    assert [word for word in PLANTED if word in text_in(folder / name)] == []


@pytest.mark.parametrize("name", ["shared.chlormodel", "default.xlsx"])
def test_no_recipe_or_result_leaves(folder, name):
    table, numbers = load_model(folder / "full.chlormodel").table, numbers_in(folder / name)
    # A round number, such as the end of a range, may equal a tested value by chance.
    numbers = numbers[numbers % 1 != 0] if name.endswith("model") else numbers[numbers % 5 != 0]
    assert np.isin(table.X[:, :6], numbers).sum(axis=1).max() <= 1
    assert not np.isin(table.y[table.y % 10 != 0], numbers_in(folder / name)).any()


def test_no_array_has_an_entry_for_each_row_or_mix(folder):
    with zipfile.ZipFile(folder / "shared.chlormodel") as archive:
        arrays = [np.load(io.BytesIO(archive.read(name))) for name in archive.namelist() if name.endswith(".npy")]
    assert not {size for array in arrays for size in array.shape} & {24, 72}


def test_the_search_does_find_what_the_laboratorys_own_files_hold(folder):
    assert "Secret" in text_in(folder / "full.chlormodel")
    assert np.isin(load_model(folder / "full.chlormodel").table.y, numbers_in(folder / "full.chlormodel")).all()
    assert "Tested row" in text_in(folder / "gp.xlsx")
    assert "Tested row" not in text_in(folder / "default.xlsx")


def test_without_laboratory_names_the_error_is_that_of_a_new_laboratory(folder):
    summary = load_model(folder / "shared.chlormodel").summary
    assert summary.error.case == "study"
    assert not summary.is_known_laboratory


@pytest.mark.parametrize(
    "words",
    [
        "predict MODEL DATA --out a.csv --level 0.8 --early",
        "predict MODEL DATA --out b.xlsx --limit 2000 --age 56",
        "predict MODEL DATA --out c.xlsx --limit 2000 --specimens 3 --scatter 10",
        "report MODEL --out d.xlsx",
        "report MODEL --predict DATA --limit 2000 --out e.xlsx",
        "share MODEL --out again.chlormodel",
    ],
)
def test_a_shared_model_serves(folder, monkeypatch, words):
    monkeypatch.chdir(folder)
    assert chlorcast(*words.replace("MODEL", "shared.chlormodel").replace("DATA", "new.csv").split()) == 0


@pytest.mark.parametrize(
    "words",
    [
        "design MODEL --limit 2000 --out f.csv",
        "design MODEL --next 3 --out f.csv",
        "calculator MODEL --use gp --out f.xlsx",
        "predict MODEL new.csv --limit 2000 --specimens 3 --out f.csv",
    ],
)
def test_what_needs_rows_says_so(folder, monkeypatch, capsys, words):
    monkeypatch.chdir(folder)
    assert chlorcast(*words.replace("MODEL", "shared.chlormodel").split()) == 2
    assert "shared without its tested mixes" in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["client", "technical"])
@pytest.mark.parametrize("mixes", [(), ("--predict", "new.csv")])
def test_a_report_from_a_shared_model_states_its_error(folder, monkeypatch, tmp_path, kind, mixes):
    monkeypatch.chdir(folder)
    assert chlorcast("report", "shared.chlormodel", "--kind", kind, *mixes, "--out", tmp_path / "r.xlsx") == 0
    words = str([list(sheet.values) for sheet in openpyxl.load_workbook(tmp_path / "r.xlsx")])
    assert f"±{number(load_model(folder / 'shared.chlormodel').summary.error.scores.mae)} C" in words
    assert "error estimate" not in words


def test_service_life_takes_its_coefficient_from_a_shared_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = made_up.table(mixes=12)
    target = ColumnSpec(header="D (1e-12 m2/s)", meaning="migration_coefficient", unit="1e-12 m2/s")
    model = trained(TrainingData(table.replace(target=target, y=table.y / 300)), "empirical")
    save_model(without_rows(model), tmp_path / "shared.chlormodel")
    headers = ",".join(spec.header for spec in table.inputs)
    middle = ",".join(f"{mass:.0f}" for mass in table.X[:, :-1].mean(axis=0))
    (tmp_path / "mix.csv").write_text(f"{headers}\n{middle},28\n")
    words = "--method fib --test migration --zone tidal --surface 3 --temperature 10 --cover 55"
    assert chlorcast("life", "--model", "shared.chlormodel", "--mixes", "mix.csv", *words.split()) == 0


def test_the_interval_and_the_stated_error_hold_on_fresh_mixes(tmp_path):
    original = trained(made_up.dataset(mixes=50), "gp", folds=5)
    save_model(shared_model(original), tmp_path / "shared.chlormodel")
    shared, fresh = load_model(tmp_path / "shared.chlormodel"), made_up.table(mixes=400, seed=1)
    found = predict(shared, InputRows(fresh.X, fresh.study, {}, {}))
    inside = (found.lower <= fresh.y) & (fresh.y <= found.upper)
    assert 0.85 < inside[found.in_range].mean() < 0.97
    assert np.abs(found.value - fresh.y).mean() == pytest.approx(shared.summary.error.scores.mae, rel=0.25)
    assert shared.summary.error.scores.mae != original.main_trial.held_out.scores.mae
    assert shared.summary.error.scores.mae < 1.15 * original.main_trial.held_out.scores.mae


@pytest.mark.parametrize(
    ("kind", "settings"),
    [("linear", {}), ("empirical", {}), ("distilled", {}), ("elm", {"neurons": 8}), ("anfis", {"clusters": 2})],
)
def test_predictions_stay_those_for_the_users_own_laboratory(kind, settings):
    data = pool(made_up.dataset(mixes=6, seed=3), made_up.dataset(mixes=30, studies=3), "Secret.xlsx")
    model = trained(data, kind, folds=0, **settings)
    shared, X = without_rows(model), model.table.X
    usual = model.estimate(X).value > model.floor
    assert shared.estimate(X).value[usual] == pytest.approx(model.estimate(X).value[usual], rel=1e-9)
    assert shared.estimate(X).known.all()
    assert "Secret" not in str(shared.model_dump())


@pytest.mark.parametrize("kind", ["anfis", "elm", "gp", "forest"])
def test_the_weights_of_a_small_table_hold_its_rows(kind):
    assert holds_rows(trained(made_up.dataset(mixes=10), kind, folds=0))


def test_the_range_check_passes_every_tested_mix_and_no_wild_one():
    model = trained(made_up.dataset(mixes=12), "linear")
    check, X = without_rows(model).range_check, model.table.X
    assert check.passes(X).all()
    assert not check.passes(X * [1, 1, 1, 1.8, 1, 1, 1]).any()
    assert not np.isin(X[:, :6], np.r_[check.low, check.high]).any()


def test_an_even_series_does_not_leave_as_its_middle_mix(tmp_path):
    table = made_up.table(mixes=7, ages=(28,))
    fly_ash = np.arange(7) * 20.0
    X = np.column_stack([400 - fly_ash, fly_ash, 0 * fly_ash, 160 + fly_ash / 5, *np.tile([[700], [1050], [28]], 7)])
    model = trained(TrainingData(table.replace(X=X, y=made_up.true_charge(X).round())), "empirical")
    save_model(without_rows(model), tmp_path / "shared.chlormodel")
    assert not np.isin([340, 172], numbers_in(tmp_path / "shared.chlormodel")).any()


def test_a_laboratory_with_one_mix_does_not_open_the_form_on_it():
    own = made_up.dataset(mixes=1, seed=3)
    model = trained(pool(own, made_up.dataset(mixes=30, studies=3), "theirs.xlsx"), "empirical", folds=0)
    assert np.abs(without_rows(model).stand_in_row[:6] / model.table.X[0, :6] - 1).max() > 0.1


def test_an_input_that_names_the_mixes_stays_behind():
    table = made_up.table(mixes=12)
    label = ColumnSpec(header="Designation", categories=tuple(f"Secret {mix}" for mix in range(12)))
    table = table.replace(inputs=(*table.inputs, label), X=np.column_stack([table.X, table.mix]))
    assert "Secret" not in str(shared_model(trained(TrainingData(table), "linear")).model_dump())


def test_an_untested_model_is_tested_before_it_is_shared():
    assert shared_model(trained(made_up.dataset(mixes=12), "linear", folds=0)).calibration is not None


@pytest.mark.parametrize(
    ("tested", "coarse"),
    [((300, 480), (290, 490)), ((0, 117), (0, 120)), ((0.353, 0.55), (0.35, 0.56)), ((0, 0), (0, 0))],
)
def test_a_range_ends_beyond_the_tested_values(tested, coarse):
    assert widened(*tested) == coarse


def test_a_shared_model_never_replaces_a_whole_one(tmp_path):
    model = model_of("linear")
    save_model(model, path := tmp_path / "lab.chlormodel")
    with pytest.raises(InputError, match="tested mixes"):
        save_model(shared_model(model, [model]), path)
    assert len(load_model(path).table) == len(model.table)
