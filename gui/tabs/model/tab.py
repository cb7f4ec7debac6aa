"""Which method?"""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout

from core.analysis.verdict import what_will_be_learnt
from core.common.settings import PRESETS
from core.models.registry import COMPARED_MODELS, MODELS
from core.optimizers.registry import OPTIMIZERS
from core.training.choices import RECOMMENDED, Choices
from core.training.plan import ValidationSettings
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.tabs.model.advanced import AdvancedSettings
from gui.tabs.model.choice_cards import ChoiceCards
from gui.tabs.model.reference import ReferenceChooser
from gui.widgets.basics import STRETCH, button, card, check_box, column, combo, label, quietly, row, scrolling
from gui.widgets.notice import Notice
from gui.widgets.settings_form import SettingsForm

PRESET_HELP = (
    "Published reproduces the papers. Recommended keeps their methods, with changes that predict new mixes better."
)


class ModelTab(Tab):
    step = Step.MODEL
    title = "Model"
    watches = frozenset({"choices", "prepared", "reference", "outside_column"})

    def need(self) -> Need | None:
        return self.need_data()

    def build(self) -> QLayout:
        self.models = self._boxes("models", {name: (MODELS[name].short, MODELS[name].help) for name in COMPARED_MODELS})
        optimizers = {name: (entry.short, entry.label) for name, entry in OPTIMIZERS.items()}
        self.optimizers = self._boxes(
            "optimizers", {"none": ("None", "No search, to see what a search adds")} | optimizers
        )
        self.preset = combo(PRESETS.items(), PRESET_HELP)
        self.preset.setAccessibleName("Preset")
        self.preset.currentIndexChanged.connect(lambda: self._choose(preset=self.preset.currentData()))
        self.validation = SettingsForm(ValidationSettings)
        self.validation.changed.connect(self._read_validation)
        self.reference = ReferenceChooser(self.workspace)
        self.obstacle = Notice()
        self.summary = label(role="muted", wrap=True)
        self.train_button = button("Trai&n", self.workspace.training_wanted.emit, "primary", "Train and test (F5).")
        self.choices = ChoiceCards()
        self.choices.chosen.connect(self._choose_named)
        self._optimizer_hint = label(role="muted", wrap=True)
        preset = row(label("Preset"), (self.preset, 1))
        self._searching = card("Optimisers", self._optimizer_hint, _grid(self.optimizers), STRETCH, preset)
        models = card("Models", _grid(self.models), STRETCH)
        testing = card("Testing", self.validation, STRETCH)
        self.advanced = AdvancedSettings(self.workspace, row((models, 1), (self._searching, 1), spacing=10), testing)
        page = scrolling(column(self.choices, self.reference, self.advanced, STRETCH, spacing=10))
        return column((page, 1), self.obstacle, row((self.summary, 1), self.train_button))

    def refresh(self, changed: frozenset[str]) -> None:
        choices = self.project.state.choices
        prepared = self.project.prepared
        assert prepared is not None
        for boxes, ticked in ((self.models, choices.models), (self.optimizers, choices.optimizers)):
            for name, box in boxes.items():
                box.setChecked(name in ticked)
        with quietly(self.preset):
            self.preset.setCurrentIndex(self.preset.findData(choices.preset))
        searchable = any(MODELS[name].searchable for name in choices.models)
        for control in (self.preset, *self.optimizers.values()):
            control.setEnabled(searchable)
        self._optimizer_hint.setText(
            "With none ticked, each model takes its usual one."
            if searchable
            else "None of the ticked models has a search."
        )
        self.choices.show_choice(choices.named_choice)
        self._show_validation(choices.validation)
        self.reference.refresh()
        self.advanced.refresh()
        obstacle = prepared.obstacle or (choices.obstacle_in(prepared.data.table) if prepared.data else "")
        self.obstacle.say(obstacle, "warning", ("Go to the data", partial(self.workspace.tab_wanted.emit, Step.DATA)))
        self.train_button.setEnabled(bool(choices.models) and not obstacle and not self.workspace.mistyped)
        self.summary.setText("Tick at least one model." if not choices.models else "")
        if prepared.data and choices.models:
            self.summary.setText(what_will_be_learnt(prepared.data, choices))

    def _show_validation(self, settings: ValidationSettings) -> None:
        if not any(field.hasFocus() for field in self.validation.fields.values()):
            self.validation.show_values(settings)
            self.validation.mark(None)
            self.workspace.mistyped = False
        hidden = {"repeats": settings.scheme != "repeated", "folds": settings.scheme == "split" and settings.folds}
        self.validation.show_only(name for name in self.validation.fields if not hidden.get(name))

    def _boxes(self, field: str, entries: dict[str, tuple[str, str]]) -> dict[str, QCheckBox]:
        boxes = {name: check_box(words, tip) for name, (words, tip) in entries.items()}
        for box in boxes.values():
            box.clicked.connect(
                lambda: self._choose(**{field: tuple(n for n, each in boxes.items() if each.isChecked())})
            )
        return boxes

    def _choose(self, **changes: object) -> None:
        self.project.update(choices=self.project.state.choices.replace(**changes))

    def _choose_named(self, name: str) -> None:
        """A study keeps the user's folds, seed and settings. The recommended choice puts everything back."""
        if name == RECOMMENDED:
            self.project.update(choices=Choices())
        else:
            self.project.update(choices=self.project.state.choices.as_study(name))

    def _read_validation(self) -> None:
        settings = self.validation.parse()
        self.workspace.mistyped = settings is None
        if settings:
            self._choose(validation=settings)
        else:
            self.train_button.setEnabled(False)


def _grid(boxes: dict[str, QCheckBox]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(14)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    for place, box in enumerate(boxes.values()):
        grid.addWidget(box, place, 0)
        grid.addWidget(label(box.accessibleDescription(), "muted", wrap=True), place, 1)
    return grid
