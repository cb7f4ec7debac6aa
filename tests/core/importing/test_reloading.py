import pytest

from core.common.errors import InputError
from core.design.batch_results import with_results
from core.importing.build import build_dataset
from core.importing.options import ReadOptions
from core.importing.reading import read_pasted
from core.importing.reloading import reload

HEADERS = ("Mix", "Cement (kg/m3)", "Water (kg/m3)", "Age (days)", "Strength (MPa)", "Charge passed (C)")
TESTED = [
    ("A", 400, 160, 28, 52, 2100),
    ("B", 350, 175, 28, 40, 3900),
    ("C", 380, 150, 28, 55, 1850),
    ("D", 420, 190, 28, 44, 3300),
]
TRIAL = ("T1", 372.6, 158.4, 28, None, 1523.4)


def workbook(rows, headers=HEADERS):
    lines = ["\t".join("" if cell is None else str(cell) for cell in row) for row in [headers, *rows]]
    return read_pasted("\n".join(lines))


def adding(*rows, **options):
    return ReadOptions(added=tuple(dict(zip(HEADERS, row, strict=True)) for row in rows), **options)


def charges(reloaded):
    """Those that train, after the four that were there from the start."""
    dataset = build_dataset(reloaded.workbook, reloaded.options)
    return dataset.with_role("target")[0].values[~dataset.left_out][len(TESTED) :].tolist()


def after_typing(options, *typed):
    return reload(options, workbook(TESTED), workbook([*TESTED, *typed]))


@pytest.mark.parametrize(
    "typed",
    [
        TRIAL,
        ("Trial 1", 373, 158, 28, None, 1523),
        ("T1", 375, 160, 28, None, 1520),
        ("T1", 372.6, 158.4, 28, 48, 1523.42),
    ],
)
def test_an_added_result_counts_once_when_it_is_typed_into_the_workbook(typed):
    assert charges(after_typing(adding(TRIAL), typed)) == [typed[-1]]


def test_a_result_and_the_other_tests_of_its_row_are_counted_as_one():
    trial = (*TRIAL[:4], 48, TRIAL[5])
    assert after_typing(adding(trial), trial).results_in_file == 1


def test_the_user_is_told():
    assert "1 result that you added is now in the spreadsheet too" in after_typing(adding(TRIAL), TRIAL).words


def test_it_counts_once_in_a_workbook_that_has_gone_over_to_another_unit():
    rows = [(*row[:4], round((row[4] or 50) * 145.038)) for row in [*TESTED, TRIAL]]
    old = workbook([row[:5] for row in TESTED], HEADERS[:5])
    options = ReadOptions(added=(dict(zip(HEADERS, (*TRIAL[:4], 50.0), strict=False)),))
    assert reload(options, old, workbook(rows, (*HEADERS[:4], "Strength (psi)"))).options.added == ()


@pytest.mark.parametrize(
    "typed",
    [
        ("T1", 372.6, 158.4, 28, None, 1500),
        ("T1", 372.6, 158.4, 28, None, 1526),
        ("T1", 372.6, 158.4, 56, None, 1523.4),
        ("T2", 340, 158.4, 28, None, 1523.4),
    ],
)
def test_another_specimen_age_or_mix_is_another_result(typed):
    assert charges(after_typing(adding(TRIAL), typed)) == [typed[-1], 1523.4]


def test_an_added_row_follows_a_column_to_its_new_header():
    renamed = workbook(TESTED, (*HEADERS[:5], "RCPT (coulombs)"))
    assert charges(reload(adding(TRIAL), workbook(TESTED), renamed)) == [1523.4]


def test_two_equal_specimens_stay_two_however_often_the_workbook_is_read():
    once = after_typing(adding(TRIAL, TRIAL), TRIAL)
    assert charges(reload(once.options, once.workbook, once.workbook)) == [1523.4, 1523.4]


def test_a_replicate_of_a_row_that_was_always_there_is_kept():
    assert charges(after_typing(adding(TESTED[0]))) == [2100]


def test_a_result_that_was_not_copied_stays_in_the_added_row():
    (row,) = after_typing(adding((*TRIAL[:4], 48, 1523.4)), TRIAL).options.added
    assert (row["Strength (MPa)"], row["Charge passed (C)"]) == (48, None)


def test_rows_that_were_left_out_stay_left_out():
    other, third = ("T2", 340, 150, 28, None, 1900), ("T3", 330, 150, 28, None, 2050)
    options = adding(TRIAL, other, third, left_out=((-1, ""), (-3, "")))
    assert charges(after_typing(options, TRIAL)) == [1900]


def test_a_batch_sheet_is_not_added_to_a_workbook_that_has_it_rounded():
    dataset = build_dataset(workbook([*TESTED, ("T1", 373, 158, 28, None, 1523)]))
    with pytest.raises(InputError, match="in the data already"):
        with_results(dataset, workbook([TRIAL]))


def test_a_second_specimen_with_the_same_result_is_added():
    dataset = build_dataset(workbook(TESTED), adding(TRIAL))
    assert len(with_results(dataset, workbook([TRIAL, TRIAL])).rows) == 1


def test_a_bound_on_a_batch_sheet_is_added_and_later_counts_once():
    over = (*TRIAL[:5], ">4000")
    rows = with_results(build_dataset(workbook(TESTED)), workbook([over])).rows
    assert after_typing(ReadOptions(added=tuple(rows)), over).results_in_file == 1
