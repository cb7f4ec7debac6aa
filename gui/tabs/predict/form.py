"""The fields and sliders of one mix."""

import math

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSlider, QWidget

from core.common.formatting import editable, number
from core.design.changing import Lever, MixChanger
from core.figures.converting import column_title
from core.figures.display_units import as_given, from_display, to_display
from core.importing.numbers import parse_typed
from core.prediction.form import FormField, form_fields, with_value
from core.prediction.sheets import NEW_LABORATORY, TypedMix
from gui.widgets.basics import combo, label, quietly, restyle, tooltip

STEPS = 100
MOST_SLIDERS = 40
"""A longer form is for typing in, and would be slow to open with a slider to each field."""
STUDY_HELP = "Laboratories differ. One with no tests in the data gets a wider interval."
PASTE_HELP = "The data does not name every aggregate, so they stay as they are and the yield changes."
LEVER_HELP = "The other proportions stay as they are, and the aggregates make room, so that the yield does not change."


class MixForm(QWidget):
    """`fields` and `sliders` are by header, or by the key of a proportion. `edited` gives the mix after each keystroke.

    The age and the measured results are in `MeasuredStrip`.
    """

    edited = Signal(object)

    def __init__(self, changer: MixChanger) -> None:
        super().__init__()
        self.model = model = changer.model
        self._changer = changer
        self._mix = TypedMix(name="", values={})
        self._moving: tuple[str, TypedMix] | None = None
        self._levers = {lever.key: lever for lever in changer.levers if lever.is_in_form}
        inputs = [field for field in form_fields(model) if field.spec is not model.table.time_input]
        self._ranges = {key: lever.field for key, lever in self._levers.items()}
        self._ranges |= {field.spec.header: field for field in inputs}
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        self.sliders: dict[str, QSlider] = {}
        self.tab_order: list[QWidget] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 4, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(0, 1)
        self.name = QLineEdit()
        self.name.textEdited.connect(lambda name: self._change(self._mix.replace(name=name), self.name))
        self._add("Name", self.name, "What the report calls this mix.")
        self.study = combo([(NEW_LABORATORY, "A new one"), *zip(model.table.studies, model.table.studies, strict=True)])
        if model.table.studies:
            # Connected only if it joins the form: otherwise it would outlive the form, and keep its model in memory.
            self.study.activated.connect(lambda: self._change(self._mix.replace(study=self.study.currentData())))
            self._add(model.table.study_word, self.study, STUDY_HELP)
        if self._levers:
            self._add_heading("Proportions, at constant yield" if changer.keeps_yield else "Proportions of the paste")
            for key, lever in self._levers.items():
                self._add_number(key, lever.field, LEVER_HELP if changer.keeps_yield else PASTE_HELP, has_slider=True)
            self._add_heading("The mix as batched")
        for field in inputs:
            self._add_input(field)
        self._grid.setRowStretch(self._grid.rowCount(), 1)

    def show_mix(self, mix: TypedMix, typed_in: QWidget | None = None) -> None:
        """The field that is being typed in is left as it is."""
        if typed_in is None:
            self._moving = None
        self._mix = mix
        self.study.setCurrentIndex(mix.study_in(self.model) + 1)
        _show_text(self.name, mix.name, typed_in)
        proportions = self._changer.values_of(list(self._levers.values()), mix)
        for key, field in self.fields.items():
            value = mix.values.get(key)
            unit = self._ranges[key].spec.unit
            if isinstance(field, QComboBox):
                field.setCurrentIndex(max(field.findData(value), 0))
                continue
            if key in self._levers:
                value = proportions[key]
                text = "" if math.isnan(value) else number(to_display(value, unit))
            else:
                text = editable(as_given(value, unit) if isinstance(value, float) else value)
            _show_text(field, text, typed_in)
            restyle(field, "fault", isinstance(value, str))
            slider = self.sliders.get(key)
            if slider and slider is not typed_in and isinstance(value, float) and not math.isnan(value):
                with quietly(slider):
                    slider.setValue(round(STEPS * self._ranges[key].share_of(value)))

    @property
    def mix(self) -> TypedMix:
        return self._mix

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not change whichever value passes under the pointer."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _add_heading(self, words: str) -> None:
        heading = label(words, "strong")
        heading.setContentsMargins(0, 6, 0, 2)
        self._grid.addWidget(heading, self._grid.rowCount(), 0, 1, 3)

    def _add(self, caption: str, field: QWidget, tip: str, tested: str = "") -> int:
        """A field with no `tested` range beside it takes that room too."""
        place = self._grid.rowCount()
        words = label(caption, wrap=True)
        self.tab_order.append(field)
        field.setAccessibleName(caption)
        if isinstance(field, QComboBox):
            field.installEventFilter(self)
        for widget in (words, field):
            widget.setToolTip(tooltip(tip))
        self._grid.addWidget(words, place, 0)
        self._grid.addWidget(field, place, 1, 1, 1 if tested else 2)
        if tested:
            field.setFixedWidth(72)
            span = label(tested, "muted")
            span.setToolTip(tooltip("The tested range."))
            self._grid.addWidget(span, place, 2)
        return place

    def _add_input(self, field: FormField) -> None:
        header = field.spec.header
        if not field.spec.is_category:
            is_moved_above = bool(self._levers) and bool(field.spec.known and field.spec.known.is_amount)
            self._add_number(header, field, "", has_slider=not is_moved_above and len(self._ranges) <= MOST_SLIDERS)
            return
        chooser = combo([(None, "Not known"), *zip(field.categories, field.categories, strict=True)])
        chooser.activated.connect(lambda: self._set(header, chooser.currentData(), chooser))
        self.fields[header] = chooser
        self._add(column_title(field.spec), chooser, "One of those that were tested.")

    def _add_number(self, key: str, field: FormField, tip: str, has_slider: bool) -> None:
        line = self.fields[key] = QLineEdit()
        line.textEdited.connect(lambda text: self._set(key, typed_value(text, field.middle, field.spec.unit), line))
        place = self._add(column_title(field.spec), line, f"Tested: {field.tested}. {tip}".strip(), field.tested)
        if not (has_slider and field.low < field.high):
            return
        slider = self.sliders[key] = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(STEPS)
        slider.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        slider.installEventFilter(self)
        slider.valueChanged.connect(lambda step: self._set(key, field.value_at(step / STEPS), slider))
        self._grid.addWidget(slider, place + 1, 0, 1, 3)

    def _set(self, key: str, value: float | str | None, source: QWidget) -> None:
        if key in self._levers:
            self._move(self._levers[key], value, source)
        else:
            self._moving = None
            self._change(with_value(self.model, self._mix, key, value), source)

    def _move(self, lever: Lever, value: float | str | None, source: QWidget) -> None:
        """Always from the mix as it was before this proportion was touched, so that no rounding builds up."""
        if self._moving is None or self._moving[0] != lever.key:
            self._moving = (lever.key, self._mix)
        start = self._moving[1]
        moved = self._changer.moved(start, lever, value) if isinstance(value, float) else None
        self._change(self._mix.replace(values=(moved or start).values), source)
        restyle(self.fields[lever.key], "fault", moved is None)

    def _change(self, mix: TypedMix, source: QWidget | None = None) -> None:
        self.show_mix(mix, source)
        self.edited.emit(mix)


def typed_value(text: str, near: float, unit: str | None) -> float | str | None:
    """In `unit`. Text that is no number stays text. `near` is a typical value, as it is shown."""
    value = parse_typed(text, near=near)
    return (text.strip() or None) if value is None else from_display(value, unit)


def _show_text(line: QLineEdit, text: str, typed_in: QWidget | None) -> None:
    if line is not typed_in and line.text() != text:
        line.setText(text)
        line.setCursorPosition(0)
