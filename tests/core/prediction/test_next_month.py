"""A workbook in the layout that a model was trained on is predicted, added and reloaded with no questions."""

import numpy as np
import pytest

from core.design.batch_results import with_results
from core.export.sharing.stripping import _public_origin
from core.importing import edits
from core.importing.build import build_dataset
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.programme import programme_of
from core.importing.reloading import reload
from core.prediction.sheets import predict_dataset, read_sheet
from core.prediction.verdicts import check_sheet
from core.prediction.what_if import predictions_table
from core.project.preparation import predict_sheet, prepare
from core.project.state import ProjectState, SheetToPredict, TrainingRun
from core.training.plan import TrainingPlan
from core.training.train import TrainingData, train
from tests.core.importing import programmes
from tests.core.importing.programmes import LAYOUTS, RECIPE, Tested, book_of, made_up, results_read, two_sheets
from tests.specifications import charge_limit, verdicts

TESTED = made_up(1, count=12, gaps=False)
NEXT = made_up(2, count=3, first=13, gaps=False)
BOTH = Tested(TESTED.mixes + NEXT.mixes, TESTED.results + NEXT.results)


def model_of(book, **options):
    return train(TrainingData.of(build_dataset(book, ReadOptions(**options))), [TrainingPlan(model="linear")])[0]


def predicted(model, book, **options):
    return predict_dataset(model, read_sheet(model, book), **options)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return model_of(book_of(tmp_path_factory.mktemp("first"), two_sheets(TESTED)))


def by_mix_and_age(model, sheet):
    found = {}
    for predictions in [each.predictions for each in sheet.by_age.values()] or [sheet.predictions]:
        ages = predictions.rows.X[:, model.table.time_column]
        found |= zip(zip(sheet.names, ages.tolist(), strict=True), predictions.value.tolist(), strict=True)
    return {key: value for key, value in found.items() if key[1] in (28, 56)}


@pytest.mark.parametrize("layout", [each for each in LAYOUTS if each is not programmes.recipe_once])
def test_the_same_predictions_in_any_layout(tmp_path, model, layout):
    expected = by_mix_and_age(model, predicted(model, book_of(tmp_path, programmes.long(NEXT))))
    assert len(expected) == 6
    assert by_mix_and_age(model, predicted(model, book_of(tmp_path, layout(NEXT)))) == pytest.approx(expected)


def test_a_row_in_gives_a_row_out_with_the_mean_of_its_specimens(tmp_path, model):
    sheet = predicted(model, book_of(tmp_path, two_sheets(NEXT)))
    assert (sheet.names, sheet.age_label) == (("M-13", "M-14", "M-15"), "28 d")
    assert sheet.measured[0] == np.mean(NEXT.values("M-13", "charge_passed", 28))


def test_recipes_alone_are_predicted_at_the_laboratory_s_ages(tmp_path, model):
    assert list(predicted(model, book_of(tmp_path, {"New": [RECIPE, *NEXT.mixes]})).by_age) == [28, 56]


def test_a_limit_is_judged_on_both_specimens_at_its_own_age(tmp_path, model):
    sheets = {"Mixes": [RECIPE, *NEXT.mixes[:1]], "Results": [["Mix", "RCPT 28d A", "RCPT 56d A", "RCPT 56d B"]]}
    sheets["Results"].append(["M-13", 3900, 3100, 2700])
    sheet = check_sheet(model, predicted(model, book_of(tmp_path, sheets)), charge_limit(3000, age=56, specimens=2))
    assert verdicts(sheet)[0].startswith("Measured 2900 C (mean of 2): passes.")


def test_an_earlier_column_sharpens_a_later_age(tmp_path, model):
    sheet = predicted(model, book_of(tmp_path, two_sheets(NEXT)), use_early=True)
    assert "result of" in sheet.by_age[56].predictions.notes[0]
    assert "result of" not in sheet.by_age[28].predictions.notes[0]
    assert "Note, at 56 d" in predictions_table(model, sheet).headers


@pytest.mark.parametrize("layout", [two_sheets, programmes.two_sheets_long, programmes.pairs])
def test_a_mix_that_is_not_tested_yet_is_predicted(tmp_path, layout):
    book = book_of(tmp_path, layout(Tested(BOTH.mixes[:13], TESTED.results)))
    state = ProjectState(workbook=book, results=TrainingRun(models=(model_of(book),)), sheet=SheetToPredict())
    sheet = predict_sheet(state, prepare(state))
    assert np.isfinite(sheet.predictions.value[np.array(sheet.names) == "M-13"]).any()


def test_a_model_remembers_where_the_table_was_and_what_its_columns_are(tmp_path):
    def untidy(tested):
        headers, *rows = programmes.wide(tested)["Tests"]
        headers = [header.replace("RCPT", "K").replace("(C)", "") for header in headers]
        decoy = programmes.long(made_up(3, count=30, first=50))["Tests"]
        return {"Archive": decoy, "Tests": [[*headers, "Bin"], *([*row, 40 + n % 3] for n, row in enumerate(rows))]}

    columns = {f"K {age}d {letter}": ColumnChoice(meaning="charge_passed") for age in (28, 56) for letter in "AB"}
    model = model_of(book_of(tmp_path, untidy(TESTED)), sheet="Tests", columns=columns, ignore=("Bin",))
    sheet = predicted(model, book_of(tmp_path, untidy(NEXT)))
    assert sheet.names == ("M-13", "M-14", "M-15")
    assert np.isfinite(sheet.measured).all()
    assert not any("Bin" in note for note in sheet.predictions.notes)


def test_a_model_remembers_that_a_recipe_is_written_once(tmp_path):
    model = model_of(book_of(tmp_path, programmes.recipe_once(TESTED)))
    assert np.isfinite(predicted(model, book_of(tmp_path, programmes.recipe_once(NEXT))).predictions.value).all()


def test_a_shared_model_keeps_only_the_ages_of_its_layout(model):
    layout = _public_origin(model.origin).layout
    assert layout.model_dump(exclude_defaults=True) == {"time_meaning": "age", "times": (28, 56)}


@pytest.mark.parametrize("layout", [two_sheets, programmes.wide_with_means, programmes.two_sheets_long])
def test_added_results_count_once_also_after_they_reach_the_workbook(tmp_path, layout):
    first = book_of(tmp_path, layout(TESTED))
    options = with_results(build_dataset(first), book_of(tmp_path, layout(NEXT))).applied_to(ReadOptions())
    charges = [result for result in sorted(BOTH.results) if result.test == "charge_passed"]
    dataset = build_dataset(first, options)
    assert [result for result in results_read(dataset) if result.test == "charge_passed"] == charges
    assert not np.isnat(programme_of(dataset).mixes.cast).any()
    reloaded = reload(options, first, book_of(tmp_path, layout(BOTH)))
    assert reloaded.options.added == ()


def test_every_test_of_an_added_workbook_arrives_whichever_is_predicted(tmp_path):
    first = book_of(tmp_path, two_sheets(TESTED))
    options = with_results(build_dataset(first), book_of(tmp_path, two_sheets(NEXT))).applied_to(ReadOptions())
    dataset = build_dataset(first, options)
    assert results_read(dataset) == sorted(BOTH.results)
    options = edits.with_role(options, dataset, dataset.cells.find("SR 7d"), "target")
    assert results_read(build_dataset(first, options)) == sorted(BOTH.results)


def test_a_range_that_ran_to_the_last_row_takes_next_month_s_rows(tmp_path):
    old = book_of(tmp_path, programmes.wide(TESTED))
    reloaded = reload(ReadOptions(cell_range="A1:K13"), old, book_of(tmp_path, programmes.wide(BOTH)))
    assert results_read(build_dataset(reloaded.workbook, reloaded.options)) == sorted(BOTH.results)
