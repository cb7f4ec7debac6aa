import numpy as np
import pytest

from core.common.errors import InputError
from core.importing.build import build_dataset
from core.importing.reading import read_pasted
from core.prediction.sheets import NEW_LABORATORY, predict_dataset, read_sheet, typed_rows
from core.prediction.what_if import typical_mix
from core.training.calibration import Calibration
from core.training.pooling import pool
from core.training.train import train
from tests.trained import quick_plan


def sheet(*rows):
    return read_pasted("\n".join("\t".join(map(str, row)) for row in rows))


def law(fly_ash, slag, ratio):
    return 30 * ratio**1.5 * np.exp(-(fly_ash + 2 * slag) / 100)


def literature():
    rng = np.random.default_rng(0)
    offsets = rng.normal(0, 0.4, 8)
    mixes = zip(rng.integers(0, 35, 64), rng.integers(0, 40, 64), rng.uniform(0.3, 0.6, 64).round(2), strict=True)
    rows = [
        [f"Paper {n % 8}", *mix, round(law(*mix) * np.exp(offsets[n % 8] + rng.normal(0, 0.05)), 2)]
        for n, mix in enumerate(mixes)
    ]
    headers = ["Study", "Fly ash (% of binder)", "Slag (% of binder)", "w/b", "D_RCM at 28 d (1e-12 m2/s)"]
    return build_dataset(sheet(headers, *rows))


def own(result="Dnssm (m2/s)", count=3):
    masses = [(400, 0, 180), (320, 80, 160), (300, 100, 200)][:count]
    rows = [[c, f, w, 2e-12 * law(100 * f / (c + f), 0, w / (c + f))] for c, f, w in masses]
    return build_dataset(sheet(["Cement (kg/m3)", "Fly ash (kg/m3)", "Water (kg/m3)", result], *rows))


def test_shares_come_from_masses_and_results_take_the_laboratorys_unit():
    data = pool(own(), literature(), "the literature")
    np.testing.assert_allclose(data.table.X[:3], [[0, 0.45, 0], [20, 0.4, 0], [25, 0.5, 0]])
    assert data.table.y.max() < 1e-10
    assert data.origin.assumed == {"Slag (% of binder)": 0}


def test_three_tests_of_its_own_teach_the_model_a_laboratorys_offset():
    (model,) = train(pool(own(), literature(), "the literature"), [quick_plan("gp", folds=2)])
    with_own, without = (model.validation.held_out(case) for case in ("own", "without_own"))
    assert with_own.mix_count == 3
    assert with_own.scores.mae < 0.5 * without.scores.mae
    new = sheet(["Water (kg/m3)", "Cement (kg/m3)", "Fly ash (kg/m3)"], [170, 360, 40])
    found = predict_dataset(model, read_sheet(model, new)).predictions
    assert found.value[0] == pytest.approx(2e-12 * law(10, 0, 0.425), rel=0.15, abs=0)


@pytest.mark.parametrize("result", ["Da (m2/s)", "DCl (m2/s)"])
def test_different_kinds_of_test_are_never_pooled(result):
    with pytest.raises(InputError, match="Different kinds of test"):
        pool(own(result), literature(), "the literature")


def test_two_tests_are_too_few():
    with pytest.raises(InputError, match="at least 3"):
        pool(own(count=2), literature(), "the literature")


def lab(headers, *rows):
    return build_dataset(sheet(headers, *rows))


def test_an_addition_that_cannot_be_converted_is_not_taken_as_none():
    ours = lab(["w/b", "Fly ash (kg/m3)", "Dnssm (1e-12 m2/s)"], [0.4, 0, 9], [0.45, 80, 6], [0.5, 100, 11])
    with pytest.raises(InputError, match="cannot be worked out"):
        pool(ours, literature(), "the literature")


def test_a_ratio_that_may_leave_out_the_additions_is_asked_about():
    headers = ["Cement (kg/m3)", "Slag (kg/m3)", "w/c", "Dnssm (1e-12 m2/s)"]
    with pytest.raises(InputError, match="may or may not count the additions"):
        pool(lab(headers, [400, 0, 0.4, 9], [200, 200, 0.45, 6], [300, 100, 0.5, 11]), literature(), "the literature")


def test_conditions_that_the_reference_lacks_still_reach_the_range_check():
    ours = lab(["w/b", "Curing", "Dnssm at 90 d (1e-12 m2/s)"], [0.4, "wet", 5], [0.45, "wet", 6], [0.5, "wet", 8])
    (model,) = train(pool(ours, literature(), "the literature"), [quick_plan(folds=2)])
    new = sheet(["w/b", "Curing", "Age (d)"], [0.45, "steam", 90], [0.45, "wet", 7])
    notes = predict_dataset(model, read_sheet(model, new)).predictions.notes
    assert "“steam” was never tested" in notes[0]
    assert "Age (d) 7 is outside" in notes[1]
    plain = predict_dataset(model, read_sheet(model, sheet(["Mix", "w/b"], ["A", 0.45], ["B", 0.5]))).predictions
    assert plain.rows.X[0, -1] == 90


def test_own_tests_in_the_literature_count_once_and_keep_their_laboratory():
    theirs = literature()
    headers, cells = theirs.as_typed()
    ours = lab(headers, *cells[:24:8])
    (model,) = train(pool(ours, theirs, "the literature"), [quick_plan(folds=2)])
    assert len(model.table) == len(theirs)
    assert set(predict_dataset(model, ours).predictions.rows.study) == {model.origin.own_study}
    with pytest.raises(InputError, match="besides your own"):
        pool(theirs, theirs, "the literature")


def test_a_laboratorys_large_errors_widen_its_intervals_but_do_not_pick_the_model():
    def pooled(results):
        ours = lab(["w/b", "Dnssm (1e-12 m2/s)"], *zip((0.4, 0.45, 0.5), results, strict=True))
        return train(pool(ours, literature(), "the literature"), [quick_plan("gp", folds=2)])[0]

    widths = []
    for model in (pooled((7.6, 9.1, 10.6)), pooled((16, 5, 12))):
        held_out = model.validation.held_out
        usual = Calibration.learn(model.table.y, held_out("mix"), held_out("study"), model.table.study)
        widths.append(model.calibration.known.factor / usual.known.factor)
        assert (model.main_case, model.deciding_case) == ("own", "mix")
    assert 1 <= widths[0] < 1.2 < widths[1]


def test_a_mix_typed_for_another_model_is_the_laboratorys_own():
    (model,) = train(pool(own(), literature(), "the literature"), [quick_plan(folds=2)])
    mixes = [typical_mix(model).replace(study=study) for study in (None, "Gone", NEW_LABORATORY)]
    assert typed_rows(model, mixes).study.tolist() == [model.origin.own_study, model.origin.own_study, -1]
