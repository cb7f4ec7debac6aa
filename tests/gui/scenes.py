"""Every tab, dialog and empty state, for the gallery and for the test of what fits a laptop's screen.

Each entry of a list is a name and a function of the driver. Tabs and the Tools menu are found by themselves.
"""

from PySide6.QtWidgets import QApplication, QDialog

from core.importing.questions import Doubt, Question
from core.project.examples import examples
from gui.dialogs.excel_calculator import ExcelCalculatorDialog
from gui.dialogs.questions import QuestionsDialog
from gui.errors import ErrorDialog
from gui.menus import TOOLS
from gui.widgets.table_view import TableView
from gui.window import TABS
from tests import made_up, made_up_laboratory, months

EXAMPLE = "made-up-charge"


def figure(user, page, title):
    results = user.tab("Results")
    user.page(results.pages, page)
    user.pick((results.of_model if page == "This model" else results.of_run).list, title)


def scrolled_data(user):
    bar = user.tab("Data").table.horizontalScrollBar()
    bar.setValue(bar.maximum())


def scrolled_table(user):
    charts = user.page(user.tab("Data").views, "Statistics and charts")
    bar = charts.findChild(TableView).horizontalScrollBar()
    bar.setValue(bar.maximum())


def designed(user):
    design = user.tab("Design")
    user.click(design.find_button)


def specified(user):
    requirements = {"most": "1800", "age": "56"}, {"least": "30"}, {"most": "0.45"}, {"subject": "Slump", "least": "75"}
    user.specify(user.tab("Predict").specification, *requirements, name="Pier deck")


def on_predict(title):
    return lambda user: user.page(user.tab("Predict").one_mix.pages, title)


def on_design(title):
    return lambda user: user.page(user.tab("Design").view.pages, title)


def predicted_sheet(user):
    predict = user.tab("Predict")
    user.click(predict.sheet_button)
    user.will_pick_file(examples()[EXAMPLE].path)
    user.click(predict.sheet.open_button)


def previewed(user):
    user.tab("Design")
    user.menu("Export report…")
    user.wait_until(lambda: shown_dialog().preview.pages)


def service_life(user):
    panel = user.tab("Service life").panel
    user.fill(panel.structure, zone="Splash", temperature="10", surface="3", cover="55")
    user.fill(panel.concrete, test="Migration", coefficient="1.8 1.9", age="28", binder="III/B", water_binder="0.45")


def saved_picture(user):
    figure(user, "This model", "Predicted against measured")
    user.click(user.tab("Results").of_model.view.save_button)


def calculated(user):
    user.menu("Migration coefficient…")
    dialog = shown_dialog()
    for field, text in zip(dialog.form.fields.values(), ("30", "24", "22", "50"), strict=True):
        user.type(field, text)
    dialog.readings.setPlainText("18 19 21 20 22 19 20")


def questions(user):
    asked = [Question(Doubt.UNIT, (f"Water {number}",), ("kg/m3", "lb/yd3")) for number in range(20)]
    QuestionsDialog(user.frame, "mixes.xlsx", asked).open()


def long_notice(user):
    user.workspace.message.emit("The file could not be read, for a reason that takes many words. " * 8, "error")
    user.click(user.frame.notice.more_button)


EVERY_TAB = [(tab.title, lambda user, tab=tab: user.window.show_tab(tab.step)) for tab in TABS]

TRAINED = [
    ("Data, scrolled", scrolled_data),
    ("Data, charts", lambda user: user.page(user.tab("Data").views, "Statistics and charts")),
    ("Data, statistics scrolled", scrolled_table),
    ("Model, advanced", lambda user: user.advanced()),
    ("Results, in words", lambda user: user.page(user.tab("Results").pages, "Can I trust it?")),
    ("Results, settings", lambda user: figure(user, "This model", "Settings")),
    ("Results, ranking", lambda user: figure(user, "All models", "Ranking")),
    ("Results, saved", saved_picture),
    ("Predict, specified", specified),
    *(
        (f"Predict, {title}", on_predict(title))
        for title in ("What if", "Every test", "Why this value", "Side by side")
    ),
    ("Predict, a sheet", predicted_sheet),
    ("Design, found", designed),
    *((f"Design, {title}", on_design(title)) for title in ("Trade-off", "All mixes", "Weigh out")),
    ("Design, ranges", lambda user: user.page(user.tab("Design").form, "Ranges")),
    ("Design, materials", lambda user: user.page(user.tab("Design").form, "Materials")),
    ("Service life, assessed", service_life),
]

DIALOGS = [
    *((words.replace("&", ""), lambda user, words=words: user.menu(words.replace("&", ""))) for words in TOOLS),
    ("Migration, calculated", calculated),
    ("How the file is read", lambda user: user.click(user.tab("Data").reading_button)),
    ("Before training", questions),
    ("Specification", lambda user: user.click(user.tab("Predict").specification.edit_button)),
    ("Batch ticket", lambda user: user.menu("Batch ticket…")),
    ("Export report", previewed),
    ("Export as Excel calculator", lambda user: user.window.menus.actions["Export as Excel calculator…"].trigger()),
    ("Export study", lambda user: user.menu("Export study…")),
    ("A long notice", long_notice),
    ("Manual", lambda user: user.menu("Manual")),
    ("About", lambda user: user.menu("About Chlorcast")),
    ("Unexpected error", lambda user: ErrorDialog("", user.frame).show()),
]


def shown_dialog():
    """The pop-up or the dialog that is open."""
    dialogs = [each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()]
    return QApplication.activePopupWidget() or dialogs[0]


def _windows(user, scenes, state=""):
    for name, act in scenes:
        act(user)
        user.wait()
        yield name + state, user.frame


def every_scene(user, folder):
    """Yields each scene's name with the window or dialog that shows it."""
    user.wait()
    yield "Start", user.frame
    yield from _windows(user, EVERY_TAB, ", with nothing open")
    user.window.files.open_example(examples()[EXAMPLE])
    user.wait()
    yield from _windows(user, EVERY_TAB, ", untrained")
    user.train("auto", "linear")
    user.click(user.tab("Model").advanced.toggle)
    user.will_pick_file(folder / "chart.png")
    yield from _windows(user, EVERY_TAB)
    yield from _windows(user, TRAINED)
    for name, act in DIALOGS:
        act(user)
        QApplication.processEvents()
        dialog = shown_dialog()
        # That one goes on to train several models.
        if not isinstance(dialog, ExcelCalculatorDialog):
            user.wait()
        yield name, dialog
        dialog.close()
        user.wait()
    track = user.tab("Track")
    user.will_pick_file(made_up_laboratory.write(folder / "month.xlsx", first=36, **months.NEW_CEMENT))
    user.click(track.add_button)
    yield "Track, shifted", user.frame
    user.pick(track.figures.list, "Results and predictions")
    yield "Track, results", user.frame
    user.will_answer("Don't save")
    user.open(made_up.write_csv(folder / "three mixes.csv", mixes=3))
    user.train("auto")
    user.page(user.tab("Results").pages, "Summary")
    yield "Results, too few mixes", user.frame
    user.will_answer("Don't save")
    user.window.files.open_example(examples()["one-laboratory"])
    user.wait()
    user.train("auto")
    yield "Results, of real tests", user.frame
    user.open(folder / "no such file.xlsx")
    yield "An error", user.frame
