"""The fields and sliders of one mix."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QSlider, QWidget

from core.common.formatting import editable, one_line
from core.figures.axes import short_name, with_unit
from core.importing.numbers import parse_typed
from core.prediction.every_test import link_name
from core.prediction.form import FormField, form_fields, with_value
from core.prediction.sheets import NEW_LABORATORY, TypedMix
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel
from gui.widgets.basics import combo, label, quietly, restyle, tooltip

STEPS = 100
EARLY_HELP = "If this mix has been cast and tested at an earlier age, that result sharpens the prediction."
MEASURED_HELP = "If this mix has been cast and has had this test, its result sharpens the prediction of the others."
STUDY_HELP = "Laboratories differ. One with no tests in the data gets a wider interval."


class MixForm(QWidget):
    """`fields` and `sliders` are by header. `edited` gives the mix after each keystroke."""

    edited = Signal(object)

    def __init__(self, model: TrainedModel) -> None:
        super().__init__()
        self.model = model
        self._mix = TypedMix(name="", values={})
        self._inputs = {field.spec.header: field for field in form_fields(model)}
        self.fields: dict[str, QLineEdit | QComboBox] = {}
        self.sliders: dict[str, QSlider] = {}
        self.tab_order: list[QWidget] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 4, 0)
        self._grid.setVerticalSpacing(2)
        self._grid.setColumnStretch(0, 1)
        self.name = QLineEdit()
        self.name.textEdited.connect(lambda name: self._change(name=name))
        self._add("Name", self.name, "What the report calls this mix.")
        self.study = combo([(NEW_LABORATORY, "A new one"), *zip(model.table.studies, model.table.studies, strict=True)])
        if model.table.studies:
            # Connected only if it joins the form: otherwise it would outlive the form, and keep its model in memory.
            self.study.activated.connect(lambda: self._change(study=self.study.currentData()))
            self._add("Laboratory", self.study, STUDY_HELP)
        for field in self._inputs.values():
            self._add_input(field)
        self.early = {
            "early_result": QLineEdit(placeholderText="optional"),
            "early_time": QLineEdit(placeholderText="optional"),
        }
        if model.early:
            time = model.table.inputs[model.early.time]
            captions = (
                with_unit("Earlier result", model.table.target),
                with_unit(f"…at {short_name(time).lower()}", time),
            )
            for (name, line), caption in zip(self.early.items(), captions, strict=True):
                line.textEdited.connect(partial(self._read_early, name))
                self._add(caption, line, EARLY_HELP)
        self.measured = {link.key: QLineEdit(placeholderText="optional") for link in model.links}
        for link in model.links:
            test = ModelSet.of(model).by_header[link.test]
            self.measured[link.key].textEdited.connect(partial(self._read_measured, link.key, test.typical_result))
            self._add(with_unit(link_name(model, link), test.table.target), self.measured[link.key], MEASURED_HELP)
        self._grid.setRowStretch(self._grid.rowCount(), 1)

    def show_mix(self, mix: TypedMix, typed_in: QWidget | None = None) -> None:
        """The field that is being typed in is left as it is."""
        self._mix = mix
        self.study.setCurrentIndex(mix.study_in(self.model) + 1)
        texts = {self.name: mix.name} | {line: editable(getattr(mix, name)) for name, line in self.early.items()}
        texts |= {line: editable(mix.measured.get(key)) for key, line in self.measured.items()}
        optional = [*self.early.values(), *self.measured.values()]
        for header, field in self.fields.items():
            value = mix.values.get(header)
            if isinstance(field, QComboBox):
                field.setCurrentIndex(max(field.findData(value), 0))
                continue
            texts[field] = editable(value)
            restyle(field, "fault", isinstance(value, str))
            if isinstance(value, float) and self.sliders[header] is not typed_in:
                with quietly(self.sliders[header]):
                    self.sliders[header].setValue(round(STEPS * self._inputs[header].share_of(value)))
        for line, text in texts.items():
            if line is not typed_in and not (typed_in and line in optional) and line.text() != text:
                line.setText(text)

    @property
    def mix(self) -> TypedMix:
        return self._mix

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the form must not change whichever value passes under the pointer."""
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _add(self, caption: str, field: QWidget, tip: str) -> int:
        place = self._grid.rowCount()
        words = label(one_line(caption), wrap=True)
        self.tab_order.append(field)
        field.setFixedWidth(150)
        field.setAccessibleName(caption)
        field.installEventFilter(self)
        for widget, column in ((words, 0), (field, 1)):
            widget.setToolTip(tooltip(tip))
            self._grid.addWidget(widget, place, column)
        self._grid.setRowMinimumHeight(place + 1, 4)
        return place

    def _add_input(self, field: FormField) -> None:
        header = field.spec.header
        if field.spec.is_category:
            chooser = self.fields[header] = combo(
                [(None, "Not known"), *zip(field.categories, field.categories, strict=True)]
            )
            chooser.activated.connect(lambda: self._set(header, chooser.currentData(), chooser))
            self._add(header, chooser, "One of those that were tested.")
            return
        line = self.fields[header] = QLineEdit()
        line.textEdited.connect(lambda text: self._set(header, _value(text, (field.low + field.high) / 2), line))
        if "(" in header or "[" in header or "（" in header:
            caption = header
        else:
            caption = with_unit(header, field.spec)
        place = self._add(caption, line, f"Tested: {field.tested}.")
        slider = self.sliders[header] = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(STEPS)
        slider.setEnabled(field.low < field.high)
        slider.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        slider.installEventFilter(self)
        slider.valueChanged.connect(lambda step: self._set(header, field.value_at(step / STEPS), slider))
        self._grid.addWidget(slider, place + 1, 0)
        self._grid.addWidget(label(f" Tested {field.tested}", "muted"), place + 1, 1)
        self._grid.setRowMinimumHeight(place + 2, 3)

    def _set(self, header: str, value: float | str | None, source: QWidget) -> None:
        self.show_mix(with_value(self.model, self._mix, header, value), source)
        self.edited.emit(self._mix)

    def _read_early(self, name: str, text: str) -> None:
        value = _value(text, self.model.typical_result if name == "early_result" else 28)
        restyle(self.early[name], "fault", isinstance(value, str))
        self._change(**{name: None if isinstance(value, str) else value})

    def _read_measured(self, key: str, usual: float, text: str) -> None:
        value = _value(text, usual)
        restyle(self.measured[key], "fault", isinstance(value, str))
        others = {other: result for other, result in self._mix.measured.items() if other != key}
        self._change(measured=others | {key: value} if isinstance(value, float) else others)

    def _change(self, **changes: object) -> None:
        self._mix = self._mix.replace(**changes)
        self.edited.emit(self._mix)


def _value(text: str, near: float) -> float | str | None:
    value = parse_typed(text, near=near)
    return (text.strip() or None) if value is None else value
