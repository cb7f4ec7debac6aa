"""The two grids of the Design form: the range of each column and proportion, and the figures of each material."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QWidget

from core.common.errors import InputError
from core.common.formatting import editable, given, one_line
from core.concrete.materials import Material
from core.design.bounds import Bound
from core.design.choices import DesignChoices
from core.design.request import DesignRequest, Range
from core.figures.display_units import as_given, from_display, to_display, unit_words
from core.figures.setting_units import converted_error, setting_unit
from core.importing.numbers import parse_typed
from gui.widgets.basics import combo, label, restyle, tooltip

FIELD_WIDTH = 68


class _NumberField(QLineEdit):
    """Its values are in `unit`. One that was rounded to be shown in another unit reads back as it was."""

    def __init__(self, value: float | None, unit: str | None, usual: float | None = None) -> None:
        super().__init__()
        self._unit = unit
        self._unrounded = {as_given(each, unit): each for each in (usual, value) if each is not None}
        if value is not None:
            self.setText(editable(as_given(value, unit)))
        if usual is not None:
            self.setPlaceholderText(given(as_given(usual, unit)))

    def value(self, near: float | None) -> float | None:
        typed = parse_typed(self.text().strip(), near=near and to_display(near, self._unit))
        if typed is None:
            return None
        return self._unrounded.get(typed, from_display(typed, self._unit))


class _Grid(QWidget):
    """A line for each key. `fields` holds each line's controls; a fault is shown under its line."""

    changed = Signal()

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__()
        self.fields: dict[str, list[QLineEdit]] = {}
        self.reasons: dict[str, QLabel] = {}
        self._labels: dict[str, str] = {}
        self._grid = QGridLayout(self)
        self._width = len(headings) + 1
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(0, 1)
        for place, words in enumerate(headings, 1):
            self._grid.addWidget(label(words, "muted"), 0, place, Qt.AlignmentFlag.AlignBottom)
        self._headings = headings

    def mark(self, error: InputError | None) -> None:
        for key, reason in self.reasons.items():
            at_fault = error is not None and error.field == key
            reason.setText(str(error) if at_fault else "")
            reason.setVisible(at_fault)
            for field in self.fields[key]:
                restyle(field, "fault", at_fault and bool(field.text()))

    def _add(self, key: str, words: str, tip: str, controls: Sequence[QWidget]) -> None:
        """A single control takes the room of all."""
        place = self._grid.rowCount()
        caption = label(one_line(words), wrap=True)
        self._labels[key] = words
        caption.setToolTip(tooltip(tip))
        self._grid.addWidget(caption, place, 0)
        for index, control in enumerate(controls):
            control.setToolTip(tooltip(tip))
            control.setAccessibleName(f"{words}: {self._headings[index]}" if len(controls) > 1 else words)
            control.setFixedWidth(FIELD_WIDTH if len(controls) > 1 else (FIELD_WIDTH + 4) * (self._width - 1) - 4)
            self._grid.addWidget(control, place, index + 1, 1, 1 if len(controls) > 1 else self._width - 1)
        self.fields[key] = [control for control in controls if isinstance(control, QLineEdit)]
        for field in self.fields[key]:
            field.textEdited.connect(self.changed)
        self.reasons[key] = label(role="fault", wrap=True)
        self._grid.addWidget(self.reasons[key], place + 1, 0, 1, self._width)
        self.reasons[key].hide()

    def _numbers(self, key: str, near: float | None = None) -> list[float | None]:
        numbers = []
        for field in self.fields[key]:
            assert isinstance(field, _NumberField)
            text = field.text().strip()
            numbers.append(field.value(near) if text else None)
            if text and numbers[-1] is None:
                raise InputError(f"{self._labels[key]}: “{text}” is not a number.", key)
        return numbers


class RangeGrid(_Grid):
    """A blank field stands for the end of the tested range, which it shows in grey."""

    def __init__(self, choices: DesignChoices, request: DesignRequest) -> None:
        super().__init__(("Least", "Most"))
        self._bounds = choices.bounds
        self.choosers: dict[str, QComboBox] = {}
        wishes = [bound for bound in self._bounds if bound.kind == "proportion"]
        for bound in self._bounds:
            if wishes and bound is wishes[0]:
                self._grid.addWidget(label("Wishes", "strong"), self._grid.rowCount(), 0)
            if bound.kind == "category":
                self._add_category(choices, bound, request)
                continue
            span = request.ranges.get(bound.key, Range())
            ends = [(span.low, bound.low), (span.high, bound.high)]
            ends = [(span.low, bound.usual)] if bound.kind == "condition" else ends
            fields = [_NumberField(own, bound.unit, bound.shown(usual)) for own, usual in ends]
            if bound.column is not None and bound.column == choices.model.table.time_column:
                fields[0].setPlaceholderText(f"as specified, or {given(bound.usual)}")
            self._add(bound.key, bound.label, f"Tested: {bound.tested}. {_HINTS.get(bound.kind, '')}".strip(), fields)

    def read(self) -> dict[str, dict]:
        """The `ranges` and `categories` of a request. Raises `InputError` with the key of the line at fault."""
        ranges = {}
        for bound in (bound for bound in self._bounds if bound.kind != "category"):
            ends = self._numbers(bound.key, bound.high if bound.high > 0 else None)
            if any(end is not None for end in ends):
                ranges[bound.key] = Range(low=ends[0], high=ends[-1])
                ranges[bound.key].check(bound.label, bound.key, bound.unit)
        names = {key: chooser.currentData() for key, chooser in self.choosers.items()}
        return {"ranges": ranges, "categories": {key: value for key, value in names.items() if value is not None}}

    def _add_category(self, choices: DesignChoices, bound: Bound, request: DesignRequest) -> None:
        usual, others = choices.categories(bound)
        chooser = self.choosers[bound.key] = combo([(None, usual), *zip(others, others, strict=True)], characters=6)
        chooser.setCurrentIndex(max(chooser.findData(request.categories.get(bound.key)), 0))
        chooser.activated.connect(self.changed)
        self._add(bound.key, bound.label, "Every mix is made with this one. At first it is the commonest.", [chooser])


_HINTS = {
    "amount": "Type the same in both fields to fix it, or 0 as the most to leave it out.",
    "property": "Left blank, it is taken from the nearest tested mix.",
    "condition": "Every mix is tested at this one value.",
    "proportion": "It follows from the masses.",
}


class MaterialGrid(_Grid):
    def __init__(self, choices: DesignChoices, request: DesignRequest) -> None:
        mass = unit_words("kg")
        super().__init__(("Specific\ngravity", f"CO₂e\n{mass}/{mass}", f"Cost\n{unit_words('per tonne')}"))
        units = {figure: setting_unit(declared) for figure, declared in Material.model_fields.items()}
        for key, words in choices.ingredients.items():
            own = request.materials.get(key, Material())
            fields = [_NumberField(getattr(own, figure), unit) for figure, unit in units.items()]
            self._add(key, words, "Type your supplier's figures over the grey ones.", fields)
        self.show_usual(choices)

    def show_usual(self, choices: DesignChoices) -> None:
        for key, fields in self.fields.items():
            for field, words in zip(fields, choices.usual_figures(key), strict=True):
                field.setPlaceholderText(words)

    def read(self) -> dict[str, dict]:
        """The `materials` of a request. Raises `InputError` with the key of the line at fault."""
        materials = {}
        for key in self.fields:
            figures = dict(zip(Material.model_fields, self._numbers(key), strict=True))
            try:
                if (own := Material.parse(figures)) != Material():
                    materials[key] = own
            except InputError as error:
                raise InputError(str(converted_error(error)), key) from None
        return {"materials": materials}
