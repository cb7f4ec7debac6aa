from core.importing.options import with_row
from tests import made_up


def test_a_result_taken_for_a_slip_is_set_aside_until_it_is_confirmed(user):
    path = made_up.write_csv(user.folder / "mixes.csv", ages=(28,))
    path.write_text(path.read_text().rstrip().removesuffix(".0") + "00\n")
    user.open(path)
    tab = user.tab("Data")
    assert len(user.project.prepared.data.table) == 29
    user.pick(tab.problems.list, "seems to have slipped")
    user.click(tab.problems.remedy_button)
    assert len(user.project.prepared.data.table) == 30


def test_a_slip_in_an_added_result_is_set_aside_too(user):
    user.open(made_up.write_csv(user.folder / "mixes.csv", ages=(28,)))
    dataset = user.project.prepared.dataset
    row = {column.spec.header: float(column.values.mean()) for column in dataset.with_role("input")}
    (target,) = dataset.with_role("target")
    row[target.spec.header] = 100 * float(target.values.mean())
    user.project.edit(with_row(user.project.state.options, row))
    user.wait()
    tab = user.tab("Data")
    assert len(user.project.prepared.data.table) == 30
    user.pick(tab.problems.list, "seems to have slipped")
    user.click(tab.problems.remedy_button)
    assert len(user.project.prepared.data.table) == 31
