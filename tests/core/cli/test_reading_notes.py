import json
import shlex

import pytest

from tests import made_up
from tests.core.importing.series import RECIPE, RESULT, cycle, rows_of
from tests.core.importing.sheets import write_xlsx
from tests.core.importing.test_questions import DOUBTFUL


@pytest.fixture
def untidy(tmp_path):
    """Eight mixes of two specimens, with a doubtful row 2, a hidden row 4 and a summary in row 18."""
    headers, cells = made_up.dataset(mixes=8, ages=(28, 28)).as_typed()
    rows = [[*headers, "Layer"], *([*row, place % 2] for place, row in enumerate(cells))]
    rows[1][-1] = "leaked"
    rows.append(["Average"])

    def hide(sheet):
        sheet.row_dimensions[4].hidden = True

    return write_xlsx(tmp_path / "mixes.xlsx", rows, hide)


@pytest.mark.parametrize(
    "command",
    [
        ("train", "mixes.xlsx", "--model", "linear", "--out", "other.chlormodel"),
        ("compare", "mixes.xlsx", "--model", "linear", "--model", "empirical"),
        ("predict", "m.chlormodel", "mixes.xlsx", "--out", "out.csv"),
        ("report", "m.chlormodel", "--predict", "mixes.xlsx", "--out", "report.xlsx"),
    ],
    ids=lambda command: command[0],
)
def test_rows_passed_over_and_hidden_rows_are_told_first(chlorcast, untidy, command):
    chlorcast("train", untidy, "--model", "linear", "--out", "m.chlormodel")
    first, second, *_ = chlorcast(*command)[2].splitlines()
    assert "Row 18 (“Average”) is a summary" in first
    assert second.endswith("Hidden in the file, but read like the others: row 4.")


def test_train_says_what_was_grouped(chlorcast, untidy):
    messages = chlorcast("train", untidy, "--model", "linear", "--out", "m.chlormodel")[2]
    assert "16 rows are grouped into 8 mixes, although they differ in “Layer”" in messages


def test_inspect_lists_the_mixes(chlorcast, untidy):
    assert "rows 2 to 3" in chlorcast("inspect", untidy)[1]
    assert json.loads(chlorcast("inspect", untidy, "--json")[1])["mixes"][0]["rows"] == [0, 1]


@pytest.mark.parametrize("columns", [columns for columns, _ in DOUBTFUL])
def test_a_doubt_is_named_with_an_option_that_settles_it(chlorcast, tmp_path, columns):
    path = write_xlsx(tmp_path / "mixes.xlsx", rows_of(columns))
    (line,) = [line for line in chlorcast("inspect", path)[1].splitlines() if "If not: " in line]
    option = shlex.split(line.partition("If not: ")[2])[:2]
    status, output, _ = chlorcast("inspect", path, *option)
    assert status == 0
    assert line.partition("?")[0] not in output


def test_train_names_a_doubt_once(chlorcast, tmp_path):
    path = write_xlsx(tmp_path / "mixes.xlsx", rows_of(RECIPE | {"T": cycle(20, 23)} | RESULT))
    messages = chlorcast("train", path, "--model", "linear", "--out", "m.chlormodel")[2]
    assert [line for line in messages.splitlines() if "“T”" in line] == [
        'What is “T”? Taken as “Temperature”. If not: --meaning "T=age"'
    ]
