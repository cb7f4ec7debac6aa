"""The Service life tab's forms for one method: the structure, and one of its concretes."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QTabWidget, QWidget

from core.common.formatting import editable
from core.concrete.columns import ColumnSpec
from core.concrete.units import pretty
from core.service_life.assessment import Assessment
from core.service_life.common_settings import Concrete, Structure
from core.service_life.inputs import MOST_CONCRETES, Case, Entry
from core.service_life.methods import Method
from gui.widgets.basics import STRETCH, button, column, combo, fill_combo, label, restyle, row, scrolling
from gui.widgets.settings_form import SettingsForm

FIELD_WIDTH = 172
SOURCE_HELP = "Results that you type, or the model's prediction for a mix of the Predict tab, with its uncertainty."


class _Part:
    """One group of settings in two forms: what must be given, and the assumptions that have defaults."""

    def __init__(self, schema: type[Structure] | type[Concrete]) -> None:
        self.schema = schema
        self.basics = SettingsForm(schema, schema.basics)
        rest = [name for name in schema.model_fields if name not in schema.basics]
        shared = Structure.model_fields | Concrete.model_fields
        self.assumptions = SettingsForm(schema, sorted(rest, key=lambda name: name in shared))
        self.forms = (self.basics, self.assumptions)
        self.fields = self.basics.fields | self.assumptions.fields
        for form in self.forms:
            _align(form.layout(), list(form.fields.values()))

    def given(self) -> dict:
        return self.basics.given() | self.assumptions.given()


def _align(layout: object, fields: Sequence[QWidget]) -> None:
    """Fields of one width at the right edge, so that separate forms line up."""
    assert isinstance(layout, QFormLayout)
    layout.setVerticalSpacing(4)
    for field in fields:
        field.setFixedWidth(FIELD_WIDTH)
        layout.labelForField(field).setMinimumWidth(FIELD_WIDTH + 28)


class LifeInputsPanel(QTabWidget):
    """`edited` gives the case after each keystroke. `place` is the concrete that is shown."""

    edited = Signal(object)
    chosen = Signal()

    def __init__(self, method: Method) -> None:
        super().__init__()
        self._method = method
        self._case = Case()
        self._mixes: dict[str, str] = {}
        self.place = 0
        self.structure = _Part(method.structure)
        self.concrete = _Part(method.concrete)
        self.chooser = combo(tip="The concrete to edit.")
        self.chooser.activated.connect(self.choose)
        self.add_button = button("Add", self._add, "link", "Compare another concrete in the same structure.")
        self.remove_button = button("Remove", self._remove, "link", "Remove this concrete.")
        self.mixes_button = button("Add the mixes of the Predict tab", self._add_mixes, "link", SOURCE_HELP)
        self.source = combo(tip=SOURCE_HELP)
        self.source_fault = label(role="fault", wrap=True)
        self.source.activated.connect(self._change_source)
        self._unconfirmed: ColumnSpec | None = None
        self.confirm_button = button("", self._confirm_unit, tip="A wrong unit can change the life thirtyfold or more.")
        self.confirm_button.hide()
        self._source_row = QFormLayout(horizontalSpacing=6)
        self._source_row.addRow(label("Coefficient from"), self.source)
        _align(self._source_row, [self.source])
        self._whose = label(role="strong")
        heading = row(label("Concrete", "strong"), (self.chooser, 1), self.add_button, self.remove_button)
        heading.setContentsMargins(0, 8, 0, 2)
        source = (self._source_row, self.source_fault, self.confirm_button)
        pages = {
            "Inputs": (self.structure.basics, heading, *source, self.concrete.basics, self.mixes_button),
            "Assumptions": (
                self._whose,
                self.concrete.assumptions,
                label("Structure", "strong"),
                self.structure.assumptions,
            ),
        }
        for title, parts in pages.items():
            layout = column(*parts, STRETCH, spacing=4)
            layout.setContentsMargins(0, 8, 0, 0)
            self.addTab(scrolling(layout), title)
        for form in self.structure.forms:
            form.changed.connect(lambda: self._change(self._case.replace(structure=self.structure.given())))
        for form in self.concrete.forms:
            form.changed.connect(self._read_concrete)
        self._facts: dict = {}
        self._show_values()

    def show_case(self, case: Case, mixes: Mapping[str, str]) -> None:
        """`mixes` has, by name, the words for each that the method can use."""
        is_new = case is not self._case
        self._case = case
        self._mixes = dict(mixes)
        self.place = min(self.place, len(case.concretes) - 1)
        if is_new:
            self._show_values()
        self._show_choices()

    def follow_units(self) -> None:
        for form in (*self.structure.forms, *self.concrete.forms):
            form.follow_units()

    def show_review(self, assessment: Assessment) -> None:
        """Mark the faults, and fix the fields that a predicted mix settles."""
        candidate = assessment.candidates[self.place]
        for part, fault in ((self.structure, assessment.structure.fault), (self.concrete, candidate.review.fault)):
            for form in part.forms:
                form.mark(fault if fault and fault.field in form.fields else None)
        fault = candidate.review.fault
        self.source_fault.setText(str(fault) if fault and fault.field == "mix" else "")
        self.source_fault.setVisible(bool(self.source_fault.text()))
        restyle(self.source, "fault", bool(self.source_fault.text()))
        self._unconfirmed = candidate.unconfirmed
        self.confirm_button.setVisible(self._unconfirmed is not None)
        if self._unconfirmed:
            self.confirm_button.setText(f"Confirm: the results are in {pretty(self._unconfirmed.unit)}")
        if candidate.facts != self._facts:
            self._facts = candidate.facts
            self._show_values()
            self._show_choices()

    def choose(self, place: int) -> None:
        self.place = place
        self._facts = {}
        self._show_values()
        self._show_choices()
        self.chosen.emit()

    @property
    def _entry(self) -> Entry:
        return self._case.concretes[self.place]

    def _show_values(self) -> None:
        for part, values in ((self.structure, self._case.structure), (self.concrete, self._entry.values | self._facts)):
            for form in part.forms:
                form.show_values(values)
        for name, field in self.concrete.fields.items():
            field.setEnabled(name not in self._facts)

    def _show_choices(self) -> None:
        case = self._case
        entry = self._entry
        method = self._method
        names = [case.name_of(place) for place in range(len(case.concretes))]
        fill_combo(self.chooser, enumerate(names), self.place)
        mixes = dict(self._mixes)
        if entry.mix is not None:
            mixes.setdefault(entry.mix, entry.mix)
        fill_combo(self.source, [(None, "Test results"), *mixes.items()], entry.mix)
        self._source_row.setRowVisible(self.source, bool(mixes))
        self._whose.setText(names[self.place])
        self.add_button.setEnabled(len(names) < MOST_CONCRETES)
        self.remove_button.setEnabled(case.concretes != (Entry(),))
        self.mixes_button.setVisible(bool(self._mixes) and case.with_mixes(list(self._mixes)) != case)
        unused = {*method.concrete.unused(entry.values | self._facts), *([] if entry.mix is None else ["coefficient"])}
        self.concrete.basics.show_only(set(method.concrete.basics) - unused)
        for part, values in ((self.structure, case.structure), (self.concrete, entry.values | self._facts)):
            blanks = method.blanks(part.schema, values) | {"name": names[self.place], "code_minimum": "optional"}
            for name, field in part.fields.items():
                if isinstance(field, QLineEdit):
                    field.setPlaceholderText(editable(blanks.get(name)))

    def _change(self, case: Case) -> None:
        self._case = case
        self.edited.emit(case)

    def _read_concrete(self) -> None:
        values = {name: value for name, value in self.concrete.given().items() if name not in self._facts}
        self._change(self._case.with_entry(self.place, self._entry.replace(values=values)))

    def _rearrange(self, case: Case, place: int) -> None:
        self._change(case)
        self.choose(min(place, len(case.concretes) - 1))

    def _change_source(self) -> None:
        """What was said of one concrete, such as its binder, is not taken to hold for the next."""
        if (mix := self.source.currentData()) != self._entry.mix:
            typed = {name: value for name, value in self._entry.values.items() if name in ("name", "coefficient")}
            self._rearrange(self._case.with_entry(self.place, Entry(mix=mix, values=typed)), self.place)

    def _confirm_unit(self) -> None:
        assert self._unconfirmed is not None
        self._change(self._case.with_unit_confirmed(self._unconfirmed))

    def _add(self) -> None:
        place = len(self._case.concretes)
        self._rearrange(self._case.with_entry(place, Entry()), place)

    def _remove(self) -> None:
        self._rearrange(self._case.without(self.place), self.place)

    def _add_mixes(self) -> None:
        case = self._case.with_mixes(list(self._mixes))
        self._rearrange(
            case, next((n for n, entry in enumerate(case.concretes) if entry not in self._case.concretes), 0)
        )
