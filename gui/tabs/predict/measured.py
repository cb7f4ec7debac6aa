"""The age at which a mix is predicted, and what has been measured of it so far. They never scroll out of sight."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from core.common.formatting import editable
from core.figures.axes import short_name
from core.figures.converting import column_title, titled
from core.figures.display_units import as_given, to_display
from core.prediction.every_test import link_name
from core.prediction.form import form_fields
from core.prediction.sheets import TypedMix
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel
from gui.tabs.predict.form import typed_value
from gui.widgets.basics import label, restyle, tooltip

ACROSS = 6
SHORTEST = 22
LONGEST = 36
EARLY_HELP = "If this mix has been cast and tested at an earlier age, that result sharpens the prediction."
MEASURED_HELP = "If this mix has been cast and has had this test, its result sharpens the prediction of the others."


class MeasuredStrip(QWidget):
    """`age` is None for a model that knows none. `early` is by field of a `TypedMix`, and `measured` by link."""

    edited = Signal(object)

    def __init__(self, model: TrainedModel) -> None:
        super().__init__()
        self._model = model
        self._mix = TypedMix(name="", values={})
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(1)
        self._units: dict[QLineEdit, str | None] = {}
        self.age: QLineEdit | None = None
        self.early: dict[str, QLineEdit] = {}
        self.measured: dict[str, QLineEdit] = {}
        table = model.table
        if time := table.time_input:
            tested = form_fields(model)[table.inputs.index(time)].tested
            self.age = self._add(column_title(time), time.unit, f"When the mix is tested. Tested: {tested}.")
            self.age.setPlaceholderText(tested)
            self.age.textEdited.connect(self._read_age)
        if model.early:
            time = table.inputs[model.early.time]
            self.early["early_result"] = self._add(
                titled("Earlier result", table.target.unit), table.target.unit, EARLY_HELP
            )
            self.early["early_time"] = self._add(
                titled(f"…at {short_name(time).lower()}", time.unit), time.unit, EARLY_HELP
            )
            for name, line in self.early.items():
                line.textEdited.connect(partial(self._read_early, name))
        for link in model.links:
            test = ModelSet.of(model).by_header[link.test]
            unit = test.table.target.unit
            self.measured[link.key] = self._add(titled(link_name(model, link), unit), unit, MEASURED_HELP)
            self.measured[link.key].textEdited.connect(partial(self._read_measured, link.key, test.typical_result))
        for column in range(ACROSS):
            self._grid.setColumnStretch(column, max(self._grid.columnStretch(column), SHORTEST))

    @property
    def lines(self) -> list[QLineEdit]:
        return list(self._units)

    def show_mix(self, mix: TypedMix) -> None:
        """What is being typed is left as it is."""
        is_own = mix is self._mix
        self._mix = mix
        if is_own:
            return
        values = {line: getattr(mix, name) for name, line in self.early.items()}
        values |= {line: mix.measured.get(key) for key, line in self.measured.items()}
        if self.age and (time := self._model.table.time_input):
            values[self.age] = mix.values.get(time.header)
        for line, value in values.items():
            line.setText(editable(as_given(value, self._units[line]) if isinstance(value, float) else value))
            restyle(line, "fault", isinstance(value, str))

    def _add(self, caption: str, unit: str | None, tip: str) -> QLineEdit:
        line = QLineEdit(placeholderText="optional")
        line.setAccessibleName(caption)
        words = label(caption, "muted" if self._units or not self._model.table.time_input else "strong", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignBottom)
        band, column = divmod(len(self._units), ACROSS)
        # A long caption gets the room to stand on two lines.
        self._grid.setColumnStretch(column, max(self._grid.columnStretch(column), min(len(caption), LONGEST)))
        for place, widget in enumerate((words, line)):
            widget.setToolTip(tooltip(tip))
            self._grid.addWidget(widget, 2 * band + place, column)
        self._units[line] = unit
        return line

    def _read(self, line: QLineEdit, usual: float) -> float | str | None:
        unit = self._units[line]
        value = typed_value(line.text(), to_display(usual, unit), unit)
        restyle(line, "fault", isinstance(value, str))
        return value

    def _read_age(self, _: str) -> None:
        time = self._model.table.time_input
        assert time is not None
        assert self.age is not None
        self._change(values=self._mix.values | {time.header: self._read(self.age, 28)})

    def _read_early(self, name: str, _: str) -> None:
        value = self._read(self.early[name], self._model.typical_result if name == "early_result" else 28)
        self._change(**{name: None if isinstance(value, str) else value})

    def _read_measured(self, key: str, usual: float, _: str) -> None:
        value = self._read(self.measured[key], usual)
        others = {other: result for other, result in self._mix.measured.items() if other != key}
        self._change(measured=others | {key: value} if isinstance(value, float) else others)

    def _change(self, **changes: object) -> None:
        self._mix = self._mix.replace(**changes)
        self.edited.emit(self._mix)
