"""The ticket's grid of moisture, absorption and specific gravity, with a line for each ingredient."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from core.common.errors import InputError
from core.common.formatting import editable, given
from core.design.ticket import TicketMaterial, TicketSettings
from core.design.ticket_form import FIGURES, figures_for
from core.design.ticket_recipe import Kind, Line
from core.importing.numbers import parse_typed
from gui.widgets.basics import empty, label, restyle, tooltip

FIELD_WIDTH = 68
COLUMNS = {"moisture": 1, "water": 1, "absorption": 2, "specific_gravity": 3}
HEADINGS = {"moisture": "Moisture\ntoday (%)", "absorption": "Absorption\n(%)", "water": "Water (%)"}


class MaterialsGrid(QWidget):
    """`fields` are by an ingredient's key and a figure's name. What is typed outlasts a change of mix."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[tuple[str, str], QLineEdit] = {}
        self._typed: dict[tuple[str, str], str] = {}
        self._lines: Sequence[Line] = ()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(0, 1)

    def show_lines(self, lines: Sequence[Line], settings: TicketSettings) -> None:
        """Each line's own specific gravity is shown in grey. Aggregates come first, since they change daily."""
        self._typed |= {place: field.text() for place, field in self.fields.items()}
        self.fields = {}
        self._lines = sorted(filter(figures_for, lines), key=lambda line: line.kind is not Kind.AGGREGATE)
        empty(self._grid)
        if lines:
            self._heading("Specific\ngravity", 0, COLUMNS["specific_gravity"])
        headings = dict(HEADINGS)
        row = 0
        for line in self._lines:
            for figure in figures_for(line):
                if figure == "water" and figure in headings:
                    row += 1
                if figure in headings:
                    self._heading(headings.pop(figure), row, COLUMNS[figure])
            row += 1
            self._grid.addWidget(label(line.label, wrap=True), row, 0)
            for figure in figures_for(line):
                self._grid.addWidget(self._field(line, figure, settings), row, COLUMNS[figure])

    def given(self) -> dict[Line, dict[str, float | str | None]]:
        """Text that is not a number is left for the settings to refuse."""
        return {line: {name: self._read(line, name) for name in figures_for(line)} for line in self._lines}

    def mark(self, error: InputError | None) -> None:
        for (key, _), field in self.fields.items():
            restyle(field, "fault", error is not None and error.field == key)

    def _heading(self, words: str, row: int, column: int) -> None:
        self._grid.addWidget(label(words, "muted"), row, column, Qt.AlignmentFlag.AlignBottom)

    def _field(self, line: Line, figure: str, settings: TicketSettings) -> QLineEdit:
        saved = dict(settings.materials.get(line.key, TicketMaterial())).get(figure)
        field = QLineEdit(self._typed.get((line.key, figure), editable(saved)))
        field.setFixedWidth(FIELD_WIDTH)
        field.setAccessibleName(f"{line.label}: {FIGURES[figure].title}")
        field.setToolTip(tooltip(FIGURES[figure].description))
        if figure == "specific_gravity":
            field.setPlaceholderText(given(line.specific_gravity))
        field.textEdited.connect(self.changed)
        self.fields[line.key, figure] = field
        return field

    def _read(self, line: Line, figure: str) -> float | str | None:
        text = self.fields[line.key, figure].text().strip()
        value = parse_typed(text.removesuffix("%"))
        if value is None:
            return text or None
        return value
