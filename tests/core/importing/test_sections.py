import pytest

from tests.core.importing.sheets import HEADERS, ROWS, clean, read, read_xlsx, values

HEADING = [*HEADERS[:5], HEADERS[6]]
EARLY = [[*row[:5], row[6]] for row in ROWS[::2]]
LATE = [[*row[:5], row[6]] for row in ROWS[1::2]]
AGES = [28, 28, 28, 91, 91, 91]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        (["28 days"], ["91 days"]),
        (["Results at 4 weeks"], ["Results at 13 weeks"]),
        (["Age", "28 d"], ["Age", "91 d"]),
        (["", "", "28天"], ["", "", "91天"]),
    ],
)
def test_titles_give_the_age_of_the_rows_under_them(early, late):
    assert values(read([HEADING, early, *EARLY, late, *LATE]), "Age") == AGES


def test_each_section_may_repeat_the_headers(tmp_path):
    rows = [["28 days"], HEADING, *EARLY, [], ["91 days"], HEADING, *LATE]
    assert values(read_xlsx(tmp_path, rows), "Age") == AGES


@pytest.mark.parametrize("place", [0, 3, 6])
def test_a_remark_that_names_an_age_is_only_a_note(place):
    rows = [*EARLY, *LATE]
    rows.insert(place, ["Demoulded after 2 days"])
    assert read([HEADING, *rows]).cells.headers == HEADING


def test_an_age_column_overrules_titles():
    header, *rows = clean()
    assert read([header, ["28 days"], *rows]).cells.headers == HEADERS
