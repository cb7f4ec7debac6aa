"""The settings that are folded away on the Model tab."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QWidget

from core.common.formatting import editable, one_line
from core.models.registry import MODELS
from core.optimizers.registry import OPTIMIZERS
from core.training.choices import STUDIES, Choices, settings_of
from gui.widgets.basics import (
    STRETCH,
    button,
    card,
    check_box,
    column,
    combo,
    empty,
    fill_combo,
    holder,
    label,
    literal,
    row,
)
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

REFIT_HELP = "Each model is also trained on the ticked inputs alone, and ranked beside the others on the same folds."
OUTSIDE_HELP = (
    "A column of predictions from a published formula or another program. It is ranked, and never used as an input."
)


def _is_as_offered(choices: Choices) -> bool:
    """Whether they are one of the three choices at the head of the tab, with nothing changed."""
    name = choices.named_choice
    if name is None or choices.settings or choices.refit_inputs:
        return False
    usual = Choices().as_study(name) if name in STUDIES else Choices()
    return choices.validation == usual.validation


class AdvancedSettings(QWidget):
    """`forms` holds the form of each model and optimiser in use. A blank field takes the preset's value."""

    def __init__(self, workspace: Workspace, methods: QLayout, testing: QWidget) -> None:
        """`methods` and `testing` are the tab's own controls, which fold away with these."""
        super().__init__()
        self._workspace = workspace
        self._project = workspace.project
        self.forms: dict[str, SettingsForm] = {}
        self.refit_boxes: dict[str, QCheckBox] = {}
        self.is_open = False
        self.toggle = button("", self._fold, "link")
        self._cards = QGridLayout()
        self._refit = QGridLayout()
        self._cards.setSpacing(10)
        self.outside = combo(tip=OUTSIDE_HELP)
        self.outside.activated.connect(lambda: self._project.update(outside_column=self.outside.currentData()))
        refit = card("Refit on fewer inputs", label(REFIT_HELP, "muted", wrap=True), self._refit, STRETCH)
        outside = card("Somebody else's predictions", label(OUTSIDE_HELP, "muted", wrap=True), self.outside, STRETCH)
        beside_testing = row((testing, 1), (outside, 1), spacing=10)
        self._body = holder(column(methods, beside_testing, self._cards, refit, spacing=10))
        contents = label("Models, optimisers, folds, seed and settings", "muted")
        self.setLayout(column(row(self.toggle, contents, STRETCH), self._body))

    def refresh(self) -> None:
        state = self._project.state
        in_force = state.outside_column or not _is_as_offered(state.choices)
        self.toggle.setText(f"{'▾' if self.is_open else '▸'} &Advanced{' (changed)' if in_force else ''}")
        self._body.setVisible(self.is_open)
        if self.is_open:
            self._workspace.jobs.start("defaults", lambda _: state.choices.defaults(), self._show_forms)
            self._show_columns()

    def _fold(self) -> None:
        self.is_open = not self.is_open
        self.refresh()

    def _show_forms(self, defaults: dict[str, dict[str, list[Any]]]) -> None:
        if list(defaults) != list(self.forms):
            empty(self._cards)
            self.forms = {owner: SettingsForm(settings_of(owner), optional=True) for owner in defaults}
            for place, (owner, form) in enumerate(self.forms.items()):
                if owner in MODELS:
                    title = MODELS[owner].short
                else:
                    title = OPTIMIZERS[owner].label
                self._cards.addWidget(card(title, form, STRETCH), place // 3, place % 3)
                self._cards.setColumnStretch(place % 3, 1)
                form.changed.connect(partial(self._read_form, owner))
        overrides = self._project.state.choices.settings
        for owner, form in self.forms.items():
            form.show_values({name: overrides.get(f"{owner}.{name}") for name in form.fields})
            form.show_defaults(
                {name: " or ".join(map(editable, values)) or "automatic" for name, values in defaults[owner].items()}
            )

    def _read_form(self, owner: str) -> None:
        """A faulty value is kept as well as marked, so that training refuses it and never runs with another."""
        form = self.forms[owner]
        form.parse()
        self._project.update(choices=self._project.state.choices.with_settings(owner, form.given()))

    def _show_columns(self) -> None:
        state = self._project.state
        prepared = self._project.prepared
        if prepared is None:
            return
        if prepared.data:
            inputs = [spec.header for spec in prepared.data.table.inputs]
        else:
            inputs = []
        headers = list(dict.fromkeys([*inputs, *state.choices.refit_inputs]))
        if headers != list(self.refit_boxes):
            empty(self._refit)
            self.refit_boxes = {h: check_box(literal(one_line(h)[:34]), h) for h in headers}
            for place, box in enumerate(self.refit_boxes.values()):
                self._refit.addWidget(box, place // 3, place % 3)
                box.clicked.connect(self._read_refit)
        for header, box in self.refit_boxes.items():
            box.setChecked(header in state.choices.refit_inputs)
        numbers = [c.spec.header for c in prepared.dataset.columns if c.role != "target" and not c.spec.is_category]
        fill_combo(self.outside, [("", "None"), *zip(numbers, numbers, strict=True)], state.outside_column)

    def _read_refit(self) -> None:
        ticked = tuple(header for header, box in self.refit_boxes.items() if box.isChecked())
        self._project.update(choices=self._project.state.choices.replace(refit_inputs=ticked))
