from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.core.importing.series import NOISE, RECIPE, RESULT, cycle, rows_of
from tests.core.importing.sheets import write_xlsx

DOUBTFUL = RECIPE | {"T": cycle(20, 23), "<b>Ø</b>": (100 + 0.3 * NOISE).round(1)} | RESULT


def press_train(user, columns=DOUBTFUL):
    user.open(write_xlsx(user.folder / "mixes.xlsx", rows_of(columns)))
    user.click(user.tick(["linear"]).train_button)
    return user.window.questions.dialog


def inputs(user):
    return {spec.header: spec.meaning for spec in user.project.model.table.inputs if spec.header not in RECIPE}


def test_a_clean_workbook_trains_with_no_question(user):
    assert press_train(user, RECIPE | RESULT) is None
    assert user.project.model


def test_enter_trains_on_the_likeliest_answers_and_they_are_not_asked_again(user):
    QTest.keyClick(press_train(user), Qt.Key.Key_Return)
    user.wait()
    assert inputs(user) == {"T": "temperature"}
    path = user.will_pick_file(user.folder / "work.chlorcast")
    user.window.files.save()
    user.wait()
    user.open(path)
    user.menu("Train")
    assert user.window.questions.dialog is None


def test_other_answers_are_trained_on(user):
    dialog = press_train(user)
    meaning, role = dialog.boxes.values()
    user.choose(meaning, "Age")
    user.choose(role, "Known before")
    user.click(dialog.train_button)
    assert inputs(user) == {"T": "age", "<b>Ø</b>": None}
    assert not user.project.out_of_date


def test_cancel_trains_nothing_and_keeps_no_answer(user):
    user.click(press_train(user).cancel_button)
    assert user.project.model is None
    assert user.project.state.options.columns == {}


def test_many_questions_fit_a_small_screen(user):
    sizes = {f"Gauge {letter} " + "of the rig " * 8: (100 + 0.3 * NOISE).round(1) for letter in "ABCDEFGHIJKLMNOPQRST"}
    dialog = press_train(user, RECIPE | RESULT | sizes)
    assert len(dialog.boxes) == len(sizes)
    assert dialog.frameGeometry().height() < 650
    user.click(dialog.cancel_button)
