"""The test calculators of the Tools menu."""

from typing import ClassVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFrame, QLineEdit, QPlainTextEdit, QStackedWidget, QWidget

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.export.text_tables import clipboard_text
from core.lab_tests import recording
from core.lab_tests.base import Calculator, Measurement
from core.lab_tests.charge import ChargeCalculator
from core.lab_tests.diffusion import DiffusionCalculator
from core.lab_tests.migration import MigrationCalculator
from core.service_life.inputs import review
from gui.widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    combo,
    fill_combo,
    holder,
    label,
    restyle,
    row,
    size_dialog,
    tooltip,
)
from gui.widgets.figure_view import FigureView
from gui.widgets.notice import Notice
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

MIX_HELP = "The new row takes this row's mix and laboratory. For a new mix, fill the row in on the Data tab."


class LabCalculatorDialog(QDialog):
    """The result follows each keystroke."""

    calculator: ClassVar[type[Calculator]]

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._project = workspace.project
        self._lane = f"calculator {id(self)}"
        self.measurement: Measurement | None = None
        self.setWindowTitle(self.calculator.title)
        size_dialog(self, 940, 600)
        heading = column(label(self.calculator.title, "heading"), label(self.calculator.method, "muted"), spacing=2)
        middle = row(self._build_inputs(), (self._build_result(), 1), spacing=10)
        foot = self._build_adding()
        self.setLayout(
            column(heading, (middle, 1), foot, row(STRETCH, button("Close", self.reject)), margin=14, spacing=10)
        )
        workspace.changed.connect(self._follow)
        self._follow(frozenset({"prepared"}))
        self._calculate()

    def _build_inputs(self) -> QFrame:
        fields = self.calculator.model_fields
        self.form = SettingsForm(self.calculator, [name for name in fields if name != "readings"], converts=False)
        self.form.changed.connect(self._calculate)
        self.readings = QPlainTextEdit(placeholderText=self.calculator.example, tabChangesFocus=True)
        self.readings.setAccessibleName(str(fields["readings"].title))
        self.readings.setToolTip(tooltip(str(fields["readings"].description)))
        self.readings.textChanged.connect(self._calculate)
        self.fault = label(role="fault", wrap=True)
        self.paste_button = button("Paste", self._paste, "link", "Replace the readings with the cells copied in Excel.")
        caption = row(label(str(fields["readings"].title), "strong"), STRETCH, self.paste_button)
        inputs = card("", self.form, caption, (self.readings, 1), self.fault, spacing=6)
        inputs.setFixedWidth(320)
        return inputs

    def _build_result(self) -> QFrame:
        self.answer = label(role="answer")
        self.grade = label(role="strong")
        self.detail = label(role="muted", wrap=True)
        self.copy_button = button("Copy value", self._copy, "link", "Copy the number, to paste into Excel.")
        self.note = Notice()
        self.chart = FigureView(self._workspace)
        self.waiting = label(role="muted", wrap=True)
        self.waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top = row(self.answer, self.grade, STRETCH, self.copy_button, spacing=16)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.waiting)
        self._pages.addWidget(holder(column(top, self.detail, self.note, (self.chart, 1), spacing=4)))
        return card("", self._pages)

    def _build_adding(self) -> QFrame:
        self.mix = combo(tip=MIX_HELP)
        self.column = combo(tip="The column that takes the result.")
        self.age = QLineEdit()
        self._age_caption = label()
        self.age.setFixedWidth(70)
        self.age.setToolTip(tooltip("When this specimen was tested. The new row takes it."))
        self.add_button = button("&Add to the data", self._add, "primary", "Adds a row. Your file is not changed.")
        self._controls = holder(
            row(
                label("Same mix as"),
                (self.mix, 1),
                self._age_caption,
                self.age,
                label("Into"),
                (self.column, 1),
                self.add_button,
            )
        )
        self.said = label(wrap=True)
        return card("", self._controls, self.said, spacing=4)

    def done(self, result: int) -> None:
        self._workspace.jobs.stop(self._lane)
        super().done(result)

    def _paste(self) -> None:
        self.readings.setPlainText(QApplication.clipboard().text())

    def _copy(self) -> None:
        if self.measurement:
            text = clipboard_text([[float(f"{self.measurement.value:.5g}")]], self.locale().decimalPoint())
            QApplication.clipboard().setText(text.strip())

    def _calculate(self) -> None:
        text = self.readings.toPlainText()
        schema = self.calculator
        values = self.form.given() | ({"readings": text} if text.strip() else {})

        def task(_: Monitor) -> tuple[Measurement | None, InputError | None, tuple[str, ...]]:
            found = review(schema, values)
            try:
                return found.settings.measure() if found.settings else None, found.fault, found.missing
            except InputError as error:
                return None, error, ()

        self.add_button.setEnabled(False)
        self._workspace.jobs.start(self._lane, task, lambda found: self._show(*found))

    def _show(self, measurement: Measurement | None, fault: InputError | None, missing: tuple[str, ...]) -> None:
        self.measurement = measurement
        in_readings = fault is not None and fault.field == "readings"
        self.form.mark(None if in_readings else fault)
        restyle(self.readings, "fault", in_readings)
        self.fault.setText(str(fault) if in_readings else "")
        self.fault.setVisible(in_readings)
        blank = ", ".join(f"“{self.calculator.model_fields[name].title}”" for name in missing)
        self.waiting.setText("Correct the marked field to see the result." if fault else f"Fill in {blank}.")
        self._pages.setCurrentIndex(int(measurement is not None))
        self.add_button.setEnabled(measurement is not None)
        if self._controls.isVisibleTo(self):
            self._say("")
        if measurement:
            self.answer.setText(measurement.answer)
            self.grade.setText(measurement.grade)
            self.detail.setText(measurement.detail)
            self.note.say(" ".join(measurement.cautions))
            self.chart.show_figure(measurement.chart)

    def _follow(self, changed: frozenset[str]) -> None:
        if "prepared" not in changed:
            return
        dataset = self._project.dataset
        try:
            headers = [each.spec.header for each in recording.result_columns(dataset, self.calculator.meaning)]
        except InputError as error:
            self._controls.hide()
            self._say(str(error), "muted")
            return
        assert dataset is not None
        if not self._controls.isVisibleTo(self):
            self._say("")
        self._controls.show()
        chosen = self.mix.currentText()
        fill_combo(self.mix, [(None, "A new mix"), *enumerate(recording.row_titles(dataset))])
        self.mix.setCurrentIndex(max(self.mix.findText(chosen), 0))
        fill_combo(self.column, zip(headers, headers, strict=True), self.column.currentData())
        self._age_caption.setText(recording.age_caption(dataset))
        self.age.setAccessibleName(self._age_caption.text())
        for widget in (self.age, self._age_caption):
            widget.setVisible(recording.age_column(dataset) is not None)

    def _add(self) -> None:
        dataset = self._project.dataset
        measurement = self.measurement
        like = self.mix.currentData()
        assert dataset is not None
        assert measurement is not None
        try:
            options = recording.with_measurement(
                self._project.state.options, dataset, measurement, self.column.currentData(), like, self.age.text()
            )
        except InputError as error:
            restyle(self.age, "fault", error.field == "age")
            self._say(str(error), "fault")
            return
        restyle(self.age, "fault", False)
        self._project.edit(options)
        # A second click would count the same specimen twice.
        self.add_button.setEnabled(False)
        if like is None:
            rest = "Fill in its mix on the Data tab."
        else:
            rest = "Train again to use it."
        self._say(f"{measurement.answer} was added as the last row. {rest} Edit > Undo takes it out.")

    def _say(self, text: str, role: str = "") -> None:
        self.said.setText(text)
        self.said.setVisible(bool(text))
        restyle(self.said, "role", role)


class ChargeDialog(LabCalculatorDialog):
    calculator = ChargeCalculator


class MigrationDialog(LabCalculatorDialog):
    calculator = MigrationCalculator


class DiffusionDialog(LabCalculatorDialog):
    calculator = DiffusionCalculator
