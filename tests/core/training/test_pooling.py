import numpy as np
import pytest

from core.common.errors import InputError
from core.data.build import build_dataset
from core.data.reading import read_pasted
from core.training.pooling import pool
from core.training.sheets import predict_dataset, read_sheet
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
