from dataclasses import replace

import numpy as np

from core.concrete.columns import ColumnSpec
from core.training.range_check import RangeCheck
from tests import made_up
from tests.trained import rows_of

TABLE = made_up.table(mixes=80)
CHECK = RangeCheck.learn(TABLE)
MIDDLE = TABLE.X.mean(axis=0)


def reasons(x, table=TABLE):
    check, rows = RangeCheck.learn(table), rows_of(x)
    found = " ".join(check.reasons(replace(rows, unseen={(0, 7): "NEL"}), table.inputs).get(0, []))
    assert check.passes(rows.X)[0] == (not found)
    return found


def test_tested_mixes_pass_and_so_do_most_new_ones_of_the_same_kind():
    assert CHECK.passes(TABLE.X).all()
    assert CHECK.passes(made_up.table(mixes=300, seed=1).X).mean() > 0.8


def test_an_input_outside_its_range_is_named():
    assert reasons(np.r_[MIDDLE[:6], 365]) == "Age (days) 365 is outside the tested 28 to 90."


def test_masses_in_range_can_give_a_water_binder_ratio_that_is_not():
    x = MIDDLE.copy()
    x[0], x[3] = np.quantile(TABLE.X[:, 0], 0.3), TABLE.X[:, 3].max()
    assert reasons(x).startswith("Water/binder")


def test_masses_that_overfill_a_cubic_metre_are_an_untested_combination():
    x = MIDDLE.copy()
    x[4:6] = np.quantile(TABLE.X[:, 4:6], 0.85, axis=0)
    assert "Untested combination" in reasons(x)


def test_two_additions_that_were_never_used_together_are_named():
    X = TABLE.X.copy()
    X[TABLE.mix % 2 == 0, 1] = 0
    X[TABLE.mix % 2 == 1, 2] = 0
    x = X.mean(axis=0)
    x[:3] = 230, 70, 100
    assert "Fly ash (kg/m3) 70 with Slag (kg/m3) 100" in reasons(x, TABLE.replace(X=X))


def test_an_unseen_category_is_named():
    method = ColumnSpec(header="Method", categories=("RCM", "RCPT", "Ponding"))
    table = TABLE.replace(inputs=(*TABLE.inputs, method), X=np.c_[TABLE.X, TABLE.mix % 2])
    assert reasons(np.r_[MIDDLE, 1], table) == ""
    assert reasons(np.r_[MIDDLE, -1], table) == "Method “NEL” was never tested."
    assert reasons(np.r_[MIDDLE, 2], table) == "Method “Ponding” was never tested."
