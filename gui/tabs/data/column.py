"""The role, meaning and unit of the column that the user is on."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QSizePolicy, QWidget

from core.concrete.columns import ROLE_WORDS
from core.concrete.meanings import meanings
from core.concrete.units import pretty, units_for
from core.importing import edits
from core.importing.dataset import Column
from gui.widgets.basics import column, combo, fill_combo, label, tooltip

_ROLE_HELP = (
    "An input is known before the mix is tested. Another result is a measurement that is not used. "
    "A study says whose laboratory a row is from. A label names the rows."
)


class ColumnPanel(QWidget):
    """`chosen` gives a function of `core.importing.edits` and the value to call it with."""

    chosen = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.title = label(role="heading")
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.role = combo(tip=_ROLE_HELP)
        self.meaning = combo(tip="With a meaning, the column is checked and helps to work out w/b and binder shares.")
        self.unit = combo(tip="The unit that the values are in. Choosing another does not convert them.")
        self.kind = combo(tip="Categories are names with no order, such as types of cement.")
        form = QFormLayout(verticalSpacing=5, fieldGrowthPolicy=QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for words, box, edit in (
            ("Role", self.role, edits.with_role),
            ("Meaning", self.meaning, edits.with_meaning),
            ("Unit", self.unit, edits.with_unit),
            ("Values", self.kind, edits.with_category),
        ):
            form.addRow(words, box)
            self._connect(box, edit)
        self.setLayout(column(self.title, form, spacing=6))

    def _connect(self, box: QComboBox, edit: object) -> None:
        box.currentIndexChanged.connect(lambda: self.chosen.emit(edit, box.currentData()))

    def show_column(self, shown: Column) -> None:
        spec = shown.spec
        self.title.setText(spec.header)
        self.title.setToolTip(tooltip(spec.header))
        fill_combo(self.role, ROLE_WORDS.items(), shown.role)
        known = sorted(((key, meaning.label) for key, meaning in meanings().items()), key=lambda entry: entry[1])
        fill_combo(self.meaning, [("", "None in particular"), *known], spec.meaning or "")
        units = dict.fromkeys(filter(None, (spec.unit, *units_for(spec.known))))
        fill_combo(self.unit, [("", "None"), *((unit, pretty(unit) or unit) for unit in units)], spec.unit or "")
        fill_combo(self.kind, [(False, "Numbers"), (True, "Categories")], spec.is_category)
        self.unit.setEnabled(not spec.is_category)
        self.kind.setEnabled(
            shown.role not in ("study", "label", "target") or (spec.is_category and shown.role == "target")
        )
