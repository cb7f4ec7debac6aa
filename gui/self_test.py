"""`chlorcast --self-test`: the main job, clicked through the real window, with its numbers and its PDF checked."""

import os
import pkgutil
import sys
import traceback
from contextlib import closing
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pypdf import PdfReader
from PySide6.QtGui import QImageReader

from core.common.formatting import number
from core.importing.reading import read_workbook
from core.prediction.sheets import predict_dataset, read_sheet
from core.project.examples import examples
from core.storage.model_file import load_model
from core.training.workers import Workers
from gui.app import make_application
from gui.dialogs.report import ReportDialog
from gui.driver import Driver
from gui.frame import Frame
from gui.model_exports import INSIDE
from gui.report.letterhead import LOGO_SUFFIXES
from gui.window import Window

EXAMPLE = "one-laboratory"


def _check(passed: object, claim: str) -> None:
    if not passed:
        raise AssertionError(f"It is not so that {claim}.")
    print(f"ok: {claim}")


def nothing_is_missing() -> None:
    """Load what the main job does not, since a package could have left it out."""
    for package in map(import_module, ("core", "gui")):
        names = [module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
        for name in names:
            import_module(name)
        _check(names, f"all {len(names)} modules of {package.__name__} load")
    readable = {f".{name.toStdString()}" for name in QImageReader.supportedImageFormats()}
    _check(readable.issuperset(LOGO_SUFFIXES), "every kind of logo can be read")


def main_job(user: Driver, folder: Path) -> None:
    """Open the example, train, predict, and export the predictions, the model and the report into `folder`."""
    example = examples()[EXAMPLE]
    user.click(user.frame.start_screen.example_buttons[EXAMPLE])
    user.click(user.tab("Data").next_button)
    user.train("auto", "elm", "linear", optimizers=["mwoa"])
    runners = user.tab("Training").live.runners
    _check(all(len(runner.curves) > 5 for runner in runners), "each fold drew its curve")
    results = user.tab("Results")
    user.choose(results.bar.chooser, "MWOA-ELM")
    model = user.project.model
    assert model is not None
    assert model.main_trial is not None
    scores = model.main_trial.held_out.scores
    _check((scores.r2 or 0) > 0.5, "MWOA-ELM predicts held-out mixes")
    _check(number(scores.mae) in results.error_words.text(), "the window states the held-out error")

    user.will_pick_file(folder / "model.chlormodel")
    user.will_answer(INSIDE)
    user.click(results.model_button)
    saved = load_model(folder / "model.chlormodel")
    expected = predict_dataset(saved, read_sheet(saved, read_workbook(example.path))).predictions

    predict = user.tab("Predict")
    user.type(predict.one_mix.form.name, "Trial <b>1")
    user.type(predict.one_mix.form.fields["Water (kg/m³)"], "181,5")
    answer = predict.one_mix.answer.text().split()[0]
    user.click(predict.one_mix.keep_button)
    user.click(predict.sheet_button)
    user.will_pick_file(example.path)
    user.click(predict.sheet.open_button)
    user.will_pick_file(folder / "predictions.xlsx")
    user.click(predict.sheet.export_button)
    headers, rows = read_sheet(saved, read_workbook(folder / "predictions.xlsx")).as_typed()
    exported = [[row[headers.index(name)] for row in rows] for name in ("prediction", "lower", "upper")]
    agree = np.allclose(
        np.array(exported, dtype=float), [expected.value, expected.lower, expected.upper], rtol=1e-9, atol=0
    )
    _check(agree, "the exported predictions are those of the saved model")

    user.click(predict.one_mix_button)
    user.click(predict.report_button)
    dialog = user.frame.findChild(ReportDialog)
    assert dialog is not None
    user.will_pick_file(folder / "report.pdf")
    user.click(dialog.save_button)
    user.wait_until(lambda: "report.pdf" in user.message or user.error_dialogs())
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(folder / "report.pdf").pages).split())
    for words in ("Trial <b>1", answer, number(scores.mae), model.data_fingerprint, "not test results"):
        _check(words in text, f"the report says '{words}'")
    _check(not user.error_dialogs(), "no unexpected error was shown")


def _check_everything(folder: Path, workers: Workers) -> None:
    make_application()
    frame = Frame()
    frame.show()
    try:
        window = Window(frame, workers)
        main_job(Driver(window), folder)
        nothing_is_missing()
    finally:
        frame.may_close = lambda: True
        frame.close()


def self_test() -> int:
    """The user's own preferences, recent files and recovered work are left alone."""
    faults: list[BaseException] = []
    sys.excepthook = lambda _kind, error, _trace: faults.append(error)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, closing(Workers()) as workers:
        os.environ["CHLORCAST_HOME"] = folder
        try:
            _check_everything(Path(folder), workers)
        except Exception as error:
            faults.append(error)
    for fault in faults:
        print("".join(traceback.format_exception(fault)), file=sys.stderr)
    print("The self-test failed." if faults else "The self-test passed.")
    return int(bool(faults))
