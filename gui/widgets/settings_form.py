"""A form made from the declarations of a group of settings."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from core.common.errors import InputError
from core.common.formatting import editable
from core.common.settings import Settings, detail
from core.figures.display_units import unit_words
from core.figures.setting_units import converted_error, setting_unit
from core.importing.numbers import parse_typed
from core.importing.typed_settings import shown_setting, stored_setting
from gui.widgets.basics import combo, label, quietly, restyle, tooltip

Field = QLineEdit | QComboBox | QCheckBox


class SettingsForm(QWidget):
    """A blank field stands for the setting's default. A fault is marked at its field, with the reason beneath.

    `names` picks and orders the settings; by default, all that have a label. `fields` holds the controls by name.
    Values come and go in their declared units, whatever the units in which they are shown and typed.
    """

    changed = Signal()

    def __init__(
        self, schema: type[Settings], names: Iterable[str] | None = None, optional: bool = False, converts: bool = True
    ) -> None:
        """In an `optional` form, choices and yes-or-no settings can be left at "Default" too.

        One that `converts` nothing is always in its declared units.
        """
        super().__init__()
        self._optional = optional
        self.schema = schema
        self.fields: dict[str, Field] = {}
        self._form = QFormLayout(self, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setSpacing(6)
        self._reasons = {}
        self._captions = {}
        self._units: dict[str, str] = {}
        self._held: dict[str, tuple[str, Any]] = {}
        """For a field with a unit, its text and the value that this stands for, so that rounding never alters it."""
        for name in names or [name for name, field in schema.model_fields.items() if field.title]:
            declared = schema.model_fields[name]
            field = self.fields[name] = self._control(declared)
            if converts and (unit := setting_unit(declared)):
                self._units[name] = unit
            caption = self._captions[name] = label()
            self._name(name)
            for widget in (caption, field):
                widget.setToolTip(tooltip(declared.description or ""))
            self._reasons[name] = label(role="fault", wrap=True)
            self._form.addRow(caption, field)
            self._form.addRow(self._reasons[name])
        self.mark(None)
        self.show_values({name: f.default for name, f in schema.model_fields.items() if not f.is_required()})

    def show_values(self, values: Mapping[str, Any] | Settings) -> None:
        """Fields that are not named are blanked."""
        values = dict(values)
        for name, field in self.fields.items():
            value = values.get(name)
            with quietly(field):
                if isinstance(field, QComboBox):
                    field.setCurrentIndex(max(field.findData(value), 0 if self._optional else -1))
                elif isinstance(field, QCheckBox):
                    field.setChecked(bool(value))
                elif self._read(name) != value:
                    self._write(name, value)

    def follow_units(self) -> None:
        """Show the same values in the units that are now chosen."""
        for name in self._units:
            self._name(name)
            self._write(name, self._read(name))

    def show_defaults(self, defaults: Mapping[str, str]) -> None:
        """Words shown in grey in each blank field."""
        for name, words in defaults.items():
            if isinstance(field := self.fields.get(name), QLineEdit | QComboBox):
                field.setPlaceholderText(words)

    def show_only(self, names: Iterable[str]) -> None:
        shown = set(names)
        for name, field in self.fields.items():
            self._form.setRowVisible(field, name in shown)

    def given(self) -> dict[str, Any]:
        """What is in the fields that are not blank. Text that is not a number is left for the settings to refuse."""
        return {name: value for name in self.fields if (value := self._read(name)) is not None}

    def parse(self, **others: Any) -> Any:
        """The settings, with `others` for those that the form does not show; or None, with the fault marked."""
        try:
            settings = self.schema.parse(others | self.given())
        except InputError as error:
            self.mark(error)
            return None
        self.mark(None)
        return settings

    def mark(self, error: InputError | None) -> None:
        """A fault of no field in particular is shown at the foot of the form."""
        if error and error.field in self._units:
            error = converted_error(error)
        at_fault = error and (error.field if error.field in self.fields else list(self.fields)[-1])
        for name, reason in self._reasons.items():
            restyle(self.fields[name], "fault", bool(error) and name == error.field)  # type: ignore[union-attr]
            reason.setText(str(error) if name == at_fault else "")
            self._form.setRowVisible(reason, name == at_fault)

    def _name(self, name: str) -> None:
        declared = self.schema.model_fields[name]
        unit = unit_words(self._units[name]) if name in self._units else detail(declared, "unit")
        words = f"{declared.title} ({unit})" if unit else str(declared.title)
        self._captions[name].setText(words)
        self.fields[name].setAccessibleName(words)

    def _write(self, name: str, value: Any) -> None:
        field = self.fields[name]
        assert isinstance(field, QLineEdit)
        field.setText(editable(shown_setting(value, self._units.get(name))))
        self._held[name] = (field.text().strip(), value)

    def _edit(self) -> None:
        """What was typed is read at once, while the units are still those that it was typed in."""
        self.given()
        self.changed.emit()

    def _control(self, declared: FieldInfo) -> Field:
        choices = detail(declared, "choices")
        if self._optional and (choices or declared.annotation is bool):
            choices = {None: "Default"} | (choices or {True: "Yes", False: "No"})
        if choices:
            chooser = combo(choices.items())
            chooser.view().setMinimumWidth(chooser.view().sizeHintForColumn(0) + 8)
            chooser.setPlaceholderText("Choose…")
            chooser.currentIndexChanged.connect(self.changed)
            return chooser
        if declared.annotation is bool:
            box = QCheckBox()
            box.toggled.connect(self.changed)
            return box
        line = QLineEdit()
        line.textEdited.connect(self._edit)
        return line

    def _read(self, name: str) -> Any:
        field = self.fields[name]
        if isinstance(field, QComboBox):
            return field.currentData()
        if isinstance(field, QCheckBox):
            return field.isChecked()
        text = field.text().strip()
        if name not in self._units:
            return self._typed(name, text)
        if name not in self._held or self._held[name][0] != text:
            self._held[name] = (text, stored_setting(self._typed(name, text), self._units[name]))
        return self._held[name][1]

    def _typed(self, name: str, text: str) -> Any:
        if self.schema.model_fields[name].annotation is str:
            value = None
        else:
            value = parse_typed(text)
        if value is None:
            return text or None
        return int(value) if value.is_integer() else value
