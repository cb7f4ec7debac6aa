"""Writes the project's specification, and keeps it for other projects."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QMessageBox, QWidget

from core.common.errors import InputError
from core.common.formatting import editable
from core.concrete.units import pretty
from core.prediction.requirement_form import NUMBERS, RequirementForm
from core.prediction.specification import Requirement, Specification
from core.storage.specifications import forget, keep, kept, presets, unlike_its_preset
from core.training.model_set import ModelSet
from gui.widgets.basics import (
    STRETCH,
    button,
    card,
    column,
    combo,
    empty,
    label,
    restyle,
    row,
    scrolling,
    size_dialog,
    tooltip,
)
from gui.widgets.question import ask
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

WIDTHS = {
    "subject": 215,
    "least": 72,
    "most": 72,
    "unit": 78,
    "when": 86,
    "age": 56,
    "specimens": 72,
    "scatter": 72,
    "deviation": 72,
}
HEADINGS = {
    "subject": "Requirement",
    "least": "At least",
    "most": "At most",
    "when": "Tested",
    "age": "Age (d)",
    "specimens": "Specimens averaged",
    "scatter": "Test scatter (%)",
    "deviation": "Plant's deviation",
}
BLANKS = {"age": "any", "specimens": "1", "scatter": "learned", "deviation": "none"}
MOST_REQUIREMENTS = 20


class RequirementLine(QWidget):
    """`fields` are the numbers, by their names in a `Requirement`."""

    removal_wanted = Signal()

    def __init__(self, form: RequirementForm, subject: str, requirement: Requirement | None) -> None:
        super().__init__()
        self._form = form
        self._before = requirement
        offered = form.subjects | ({subject: requirement.about.label} if requirement else {})
        self.subject = combo(offered.items())
        self.subject.setCurrentIndex(self.subject.findData(subject))
        self.subject.view().setMinimumWidth(self.subject.view().sizeHintForColumn(0) + 30)
        self.when = combo([(False, "at"), (True, "within")], "“Within” lets a test at an earlier age count.", 4)
        self.fields = {name: QLineEdit(placeholderText=BLANKS.get(name, "")) for name in NUMBERS}
        self._unit = label()
        self.remark = label(role="muted", wrap=True)
        self.remove_button = button("Remove", self.removal_wanted.emit, "link")
        self._controls: dict[str, QWidget] = {
            "subject": self.subject,
            "when": self.when,
            "unit": self._unit,
            **self.fields,
        }
        for name, control in self._controls.items():
            control.setFixedWidth(WIDTHS[name])
            control.setAccessibleName(HEADINGS.get(name, "Unit"))
            policy = control.sizePolicy()
            policy.setRetainSizeWhenHidden(True)
            control.setSizePolicy(policy)
        for name, field in self.fields.items():
            field.setToolTip(tooltip(Requirement.model_fields[name].description or ""))
            field.textEdited.connect(lambda: self.read(is_final=False))
        line = row(*(self._controls[name] for name in WIDTHS), self.remove_button, STRETCH, spacing=6)
        self.setLayout(column(line, self.remark, spacing=1))
        self.subject.activated.connect(self._start_afresh)
        self.when.activated.connect(lambda: self.read(is_final=False))
        if requirement is None:
            self._start_afresh()
            return
        for name, text in form.texts_of(requirement).items():
            self.fields[name].setText(text)
        self.when.setCurrentIndex(int(requirement.is_within_age))
        self.read()

    @property
    def is_blank(self) -> bool:
        return not (self.fields["least"].text().strip() or self.fields["most"].text().strip())

    def read(self, is_final: bool = True) -> Requirement | None:
        """None if it has a fault. That is marked, unless the limit is simply yet to be typed."""
        subject = self.subject.currentData()
        texts = {name: field.text() for name, field in self.fields.items()}
        wanted = self._form.fields_of(subject, texts["specimens"])
        for name, field in self.fields.items():
            field.setVisible(name in wanted)
        self.when.setVisible("age" in wanted)
        self._unit.setText(pretty(self._form.unit_of(subject)))
        try:
            requirement = self._form.parse(subject, texts, self.when.currentData(), self._before)
        except InputError as error:
            is_marked = is_final or not self.is_blank
            self._say(str(error) if is_marked else "", error.field if is_marked else None)
            return None
        self._say(self._form.remark(requirement), None)
        return requirement

    def _start_afresh(self) -> None:
        for field in self.fields.values():
            field.clear()
        self.fields["age"].setText(editable(self._form.usual_age(self.subject.currentData())))
        self.read(is_final=False)

    def _say(self, words: str, at_fault: str | None) -> None:
        for name, field in self.fields.items():
            restyle(field, "fault", name == at_fault)
        restyle(self.remark, "role", "fault" if at_fault else "muted")
        self.remark.setText(words)
        self.remark.setVisible(bool(words))


class SpecificationDialog(QDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        model = workspace.project.model
        assert model is not None
        self._requirements = RequirementForm(ModelSet.of(model))
        self.setWindowTitle("Specification")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_dialog(self, 1000, 520)
        self.lines: list[RequirementLine] = []
        self._lines_place = column(spacing=6)
        self.form = SettingsForm(Specification, ["name", "confidence", "note"])
        self.form.show_defaults({"name": "Give a name to keep it for your other projects", "confidence": "90"})
        self.preset = combo(enumerate(presets()), "Its figures are recalled, not quoted: check them.", 20)
        self.preset.setPlaceholderText("Start from a preset…")
        self.preset.setCurrentIndex(-1)
        self.preset.activated.connect(lambda place: self._show(list(presets().values())[place]))
        self.add_button = button("&Add a requirement", self._add_next)
        self.forget_button = button("Forget this one", self._forget, "link", "Take it off the list for other projects.")
        self.done_button = button("Use this specification", self._finish, "primary")
        self.done_button.setDefault(True)
        self._fault = label(role="fault", wrap=True)
        lines = scrolling(column(self._lines_place, STRETCH))
        body = card("", row(*_headings(), STRETCH, spacing=6), (lines, 1), row(self.add_button, self.preset, STRETCH))
        actions = row(self.forget_button, (self._fault, 1), button("Cancel", self.reject), self.done_button)
        self.setLayout(column(self.form, (body, 1), actions, margin=14, spacing=10))
        self._opened = workspace.project.state.specification
        self._show(self._opened)

    def _show(self, specification: Specification) -> None:
        self.form.show_values(specification)
        self.forget_button.setVisible(bool(specification.name) and specification.name not in presets())
        empty(self._lines_place)
        self.lines = []
        for requirement in specification.requirements:
            self._add(requirement.subject, requirement)
        if not self.lines:
            self._add_next()

    def _add_next(self) -> None:
        subject = self._requirements.next_subject([line.subject.currentData() for line in self.lines])
        line = self._add(subject, None)
        next(field for field in line.fields.values() if not field.isHidden()).setFocus()

    def _add(self, subject: str, requirement: Requirement | None) -> RequirementLine:
        line = RequirementLine(self._requirements, subject, requirement)
        line.removal_wanted.connect(lambda: self._remove(line))
        self.lines.append(line)
        self._lines_place.addWidget(line)
        self.add_button.setEnabled(len(self.lines) < MOST_REQUIREMENTS)
        return line

    def _remove(self, line: RequirementLine) -> None:
        self.lines.remove(line)
        line.hide()
        line.deleteLater()
        self.add_button.setEnabled(True)

    def _finish(self) -> None:
        requirements = [line.read() for line in self.lines if not line.is_blank]
        if None in requirements:
            self._fault.setText("A requirement has a fault: it is marked in red.")
            return
        if not (specification := self.form.parse(requirements=tuple(requirements))):
            return
        specification = unlike_its_preset(specification)
        try:
            if specification.requirements and specification.name and not self._keep(specification):
                return
        except InputError as error:
            self._workspace.report(error)
        if specification != self._opened:
            self._workspace.project.update(specification=specification)
        self.accept()

    def _keep(self, specification: Specification) -> bool:
        """False if the user would rather not replace another of the same name."""
        earlier = kept().get(specification.name)
        if earlier not in (None, specification, self._opened):
            question = f"You keep another specification called “{specification.name}”."
            if not ask(self, question, {"Replace it": QMessageBox.ButtonRole.DestructiveRole}):
                return False
        if specification.name not in presets():
            keep(specification)
        return True

    def _forget(self) -> None:
        name = self.form.given().get("name", "")
        try:
            forget(name)
        except InputError as error:
            self._fault.setText(str(error))
            return
        self.form.show_values(self.form.given() | {"name": ""})
        self.forget_button.hide()


def _headings() -> list[QLabel]:
    headings = [label(HEADINGS.get(name, ""), "muted", wrap=True) for name in WIDTHS]
    for heading, width in zip(headings, WIDTHS.values(), strict=True):
        heading.setFixedWidth(width)
        heading.setAlignment(Qt.AlignmentFlag.AlignBottom)
    return headings
