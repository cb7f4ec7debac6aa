import numpy as np
import pytest

from core.common.errors import InputError
from core.importing.options import ColumnChoice
from core.importing.programme import training_table
from core.training.folds import check_trainable
from core.training.plan import TrainingPlan
from core.training.pooling import pool
from core.training.train import TrainingData, train
from tests import made_up
from tests.core.importing.sheets import changed, read, values

MIXES, SPECIMENS = 12, 3
MIX = np.repeat(np.arange(MIXES), SPECIMENS)
SPECIMEN = np.tile(np.arange(SPECIMENS), MIXES)
NAMES = [f"M{mix + 1}" for mix in MIX]


def replicates(seed=0):
    """By header, the columns of twelve mixes with three specimens each."""
    dataset = made_up.dataset(mixes=MIXES, ages=(28,) * SPECIMENS, batch=0.2, seed=seed)
    return {column.spec.header: column.values for column in dataset.columns}


def unrecognised(columns):
    *recipe, _, result = columns.items()
    return {f"X{place + 1}": cells for place, (_, cells) in enumerate(recipe)} | dict([result])


def dataset_of(columns, /, **options):
    return read([list(columns), *zip(*columns.values(), strict=True)], **options)


def table_of(columns, /, **options):
    return training_table(dataset_of(columns, **options))


def quoted_error(table):
    (model,) = train(TrainingData(table), [TrainingPlan(model="gp")])
    return model.main_trial.held_out.scores.mae


def extra_columns(seed):
    rng = np.random.default_rng(seed)
    return {
        "Zeta": rng.normal(size=len(MIX)).round(3),
        "Diameter (mm)": rng.normal(100, 0.6, len(MIX)).round(1),
        "Position": np.array(["top", "middle", "bottom"])[SPECIMEN],
        "Cell": rng.integers(1, 5, len(MIX)),
        "Air content (%)": rng.normal(2, 0.4, len(MIX)).round(1),
    }


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("names", [{}, {"Mix": NAMES}], ids=["unnamed", "named"])
def test_an_extra_column_never_raises_the_count_of_mixes(seed, names):
    for header, cells in extra_columns(seed).items():
        assert table_of(names | replicates(seed) | {header: cells}).mix_count == MIXES
    assert table_of(names | replicates(seed) | extra_columns(seed)).mix_count == MIXES


@pytest.mark.parametrize("seed", range(3))
def test_an_extra_column_never_markedly_lowers_the_quoted_error(seed):
    plain = quoted_error(table_of(replicates(seed)))
    for header in ("Zeta", "Diameter (mm)", "Position"):
        assert quoted_error(table_of(replicates(seed) | {header: extra_columns(seed)[header]})) > 0.8 * plain


def test_with_no_recognised_recipe_the_names_group_the_rows():
    assert table_of({"Mix": NAMES} | unrecognised(replicates()) | extra_columns(0)).mix_count <= MIXES


def test_with_no_recognised_recipe_and_no_names_noise_parts_nothing():
    assert table_of(unrecognised(replicates()) | {"Zeta": extra_columns(0)["Zeta"]}).mix_count == MIXES


@pytest.mark.parametrize("suffixes", [("", "", ""), ("-a", "-b", "-c"), ("/1", "/2", "/3")])
def test_a_name_holds_together_batches_that_were_weighed_a_little_differently(suffixes):
    columns = replicates()
    columns["Water (kg/m3)"] = columns["Water (kg/m3)"] + SPECIMEN / 2
    names = [name + suffixes[specimen] for name, specimen in zip(NAMES, SPECIMEN, strict=True)]
    assert table_of({"Mix": names} | columns).mix_count == MIXES


@pytest.mark.parametrize(
    "labels",
    [
        {"Specimen": SPECIMEN + 1},
        {"Sample": np.array(["A", "B", "C"])[SPECIMEN]},
        {"No.": np.arange(len(MIX)) + 1},
        {"Mix": MIX % 3 + 1},
        {"Mix": MIX % 6 + 1},
        {"Mix": [f"FA-{mix}" for mix in MIX]},
        {"Mix": ["-"] * 6 + NAMES[6:]},
    ],
    ids=["specimen", "lettered specimen", "row", "three numbers reused", "six numbers reused", "family", "dashes"],
)
def test_labels_that_name_no_mix_join_nothing(labels):
    assert table_of(labels | replicates()).mix_count == MIXES


def test_a_name_holds_only_within_its_study():
    names = {"Mix": np.where(MIX % 6 == 0, "Control", NAMES)}
    assert table_of({"Study": np.where(MIX < 6, "North", "South")} | names | replicates()).mix_count == MIXES
    assert table_of(names | replicates()).mix_count == MIXES - 1


def test_one_name_for_two_recipes_is_a_problem_that_names_both_rows():
    dataset = read(changed(B3=420, E3=0.407))
    (problem,) = dataset.problems
    assert problem.message.startswith("Row 2 and row 3 have the same mix name")
    assert training_table(dataset).mix_count == 3


def test_a_blank_takes_the_value_of_its_mix():
    dataset = read(changed(C5="", C6=""))
    assert values(dataset, "Slag") == [0, 0, 100, 100, 210, 210]


def test_a_blank_is_zero_where_the_name_stands_for_another_recipe():
    assert values(read(changed(B5=400, C5="")), "Slag")[3] == 0


def test_a_series_that_varies_only_an_unknown_column_is_told_the_remedy():
    dose = np.arange(0, 40, 5)
    series = {"Cement": [400] * 8, "Water": [160] * 8, "Biochar (kg/m3)": dose, "Charge (C)": 4000 - 40 * dose}
    with pytest.raises(InputError, match=r"differ only in “Biochar \(kg/m3\)”.*give it a meaning"):
        check_trainable(table_of(series))
    assert table_of(series, columns={"Biochar (kg/m3)": ColumnChoice(meaning="other_addition")}).mix_count == 8


def test_pooling_keeps_the_laboratorys_mixes_whole():
    columns = {"Mix": NAMES} | replicates() | extra_columns(0)
    columns["Water (kg/m3)"] = columns["Water (kg/m3)"] + SPECIMEN / 2
    table = pool(dataset_of(columns), made_up.dataset(seed=9), "Reference").table
    assert len(np.unique(table.mix[table.rows >= 0])) == MIXES


def test_the_fingerprint_changes_with_the_grouping():
    table = table_of(replicates() | extra_columns(0))
    assert table.fingerprint != table.replace(mix=table.variant).fingerprint
