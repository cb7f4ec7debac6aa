"""A laboratory's month, clicked through the window."""

import io

import openpyxl
import pytest
from pypdf import PdfReader

from core.prediction.findings import Verdict
from gui.dialogs.report import ReportDialog
from gui.dialogs.ticket import TicketDialog
from tests import made_up_laboratory, mix_tables, months
from tests.planted import whole_text

REQUIREMENTS = {"most": "1800", "age": "56"}, {"least": "30"}, {"most": "0.45"}, {"subject": "Slag", "most": "35"}


def save_report(user, tab, path, **fields):
    user.click(tab.report_button)
    dialog = next(each for each in user.frame.findChildren(ReportDialog) if each.isVisible())
    user.fill(dialog.form, **fields)
    user.wait_until(lambda: dialog.preview.status.text().endswith("page."))
    user.will_pick_file(path)
    user.click(dialog.save_button)
    return whole_text(path.read_bytes())


def with_the_designed_mix(path, masses):
    """Next month's workbook, in which the first mix is the one that was designed."""
    book = openpyxl.load_workbook(path)
    for cell, mass in zip(book.worksheets[0][2][2:], masses, strict=True):
        cell.value = mass
    book.save(path)
    return path


def test_the_month(user, monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    user.open(made_up_laboratory.write(user.folder / "register.xlsx", **months.TESTED))
    user.click(user.tab("Data").train_button)

    design = user.tab("Design")
    user.specify(design.form.specification, *REQUIREMENTS, name="Pier deck")
    user.click(design.find_button)
    found = user.project.state.design
    assert found.compliance.overall[0] == Verdict.LIKELY
    assert len(design.view.requirements.figure.rows) == 5

    user.click(design.ticket_button)
    ticket = user.frame.findChild(TicketDialog)
    user.will_pick_file(user.folder / "ticket.pdf")
    user.click(ticket.pdf_button)
    ticket.close()
    assert "Design 1" in whole_text((user.folder / "ticket.pdf").read_bytes())

    text = save_report(user, design, user.folder / "report.pdf", client="Port", number="R-104", revision="B")
    assert len(PdfReader(io.BytesIO((user.folder / "report.pdf").read_bytes())).pages) == 1
    wanted = ["Port", "R-104", "Likely to meet Pier deck", "56 d", "≥ 38.3 MPa", "Proportions", "Prepared by"]
    assert [words for words in wanted if words not in text] == []
    issued = {(issue.test.meaning, issue.how) for issue in user.project.state.log.issues}
    assert issued == {
        (test, how)
        for test in ("charge_passed", "compressive_strength")
        for how in ("Batch ticket", "Client report R-104, revision B")
    }

    track = user.tab("Track")
    month = made_up_laboratory.write(user.folder / "month.xlsx", first=24, **months.NEW_CEMENT)
    user.will_pick_file(with_the_designed_mix(month, found.mixes.X[0, :6].tolist()))
    user.click(track.add_button)
    assert track.verdict.text.startswith("Results have shifted")
    (answered,) = (outcome for outcome in months.outcomes(user.project.state) if outcome.issued)
    assert answered.issued.value == pytest.approx(found.compliance.findings[0].value[0])

    assert user.window.standing.text == "Results have shifted."
    assert "shifted" in user.tab("Results").error_words.text()
    assert "shifted" in user.tab("Design").view.verdict.text
    assert design.view.requirements.figure.rows[-1][1] == "? In doubt"
    user.will_pick_file(user.folder / "designs.csv")
    user.click(design.export_button)
    assert "likely" not in whole_text((user.folder / "designs.csv").read_bytes())
    predict = user.tab("Predict")
    user.type(predict.one_mix.form.fields["water_binder:"], "0.4")
    before = predict.one_mix.view.answer
    assert "No chance is given" in predict.one_mix.verdict.text
    text = save_report(user, predict, user.folder / "shifted.pdf", client="Quay")
    assert "R-104" not in text
    assert "Results have shifted" in text
    assert "Made-up 2" not in text

    user.click(user.tab("Track").verdict.buttons[0])
    user.click(user.window.standing.buttons[0])
    assert not user.window.standing.isVisible()
    predict = user.tab("Predict")
    assert float(predict.one_mix.view.answer.split()[0]) > 1.2 * float(before.split()[0])
    assert "Chance of meeting" in predict.one_mix.verdict.text
    (still,) = (outcome for outcome in months.outcomes(user.project.state) if outcome.issued)
    assert still.issued == answered.issued
