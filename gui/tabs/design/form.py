"""What the user asks of the mixes: the goal, the ranges and the materials. Each sound edit goes to the project."""

from PySide6.QtWidgets import QLayout, QScrollArea, QTabWidget, QWidget

from core.common.errors import InputError
from core.common.formatting import given
from core.concrete.meanings import STRENGTH
from core.data.table import TrainingTable
from core.design.choices import DesignChoices, request_for
from core.design.request import Aims, DesignRequest, Trials
from core.design.strength import usual_strength_age
from core.figures.axes import with_unit
from gui.tabs.design.grids import MaterialGrid, RangeGrid
from gui.widgets.basics import STRETCH, column, combo, empty, fill_combo, holder, label, row, scrolling
from gui.widgets.limit_form import CAPTION_WIDTH, CaptionedForm, LimitForm
from gui.workspace import Workspace

RANGE_HINTS = {
    False: "Grey figures are the tested range. Designs never leave it. Where it comes from other laboratories, they "
    "also keep to usual practice, unless you type a range.",
    True: "Grey figures are the tested range. The next tests may go beyond it, if you type wider ones.",
}
MATERIAL_HINT = (
    "Grey figures are indicative: type your own over them. † marks Chlorcast's own assumption, not a published "
    "value. Air and the aggregates' specific gravity start where the tested mixes fill a cubic metre."
)
NO_STRENGTH = "Strength is unchecked: {}."
GOAL_AIMS = [name for name in Aims.model_fields if name != "air"]


class DesignForm(QTabWidget):
    """`for_trials` says that the next tests are wanted, and not designs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._project = workspace.project
        self.for_trials = False
        self._choices: DesignChoices | None = None
        self._strength: TrainingTable | None = None
        self._request = DesignRequest()
        self._trials = Trials()
        self.limit = LimitForm(workspace)
        self.trials = CaptionedForm(Trials)
        self.aims = CaptionedForm(Aims, GOAL_AIMS)
        self.air = CaptionedForm(Aims, ["air"])
        self.study = combo(tip="Laboratories differ. One with no tests in the data needs a wider margin.")
        self.study.setAccessibleName("Laboratory")
        caption = label("Laboratory")
        caption.setFixedWidth(CAPTION_WIDTH)
        self._study_line = holder(row(caption, (self.study, 1), spacing=6))
        self._no_strength = label(role="muted", wrap=True)
        self._range_hint = label(role="muted", wrap=True)
        self._ranges_place = column()
        self._materials_place = column()
        goal = self.trials, self.limit, self._study_line, self.aims, self._no_strength
        self._add_page("Goal", column(*goal, STRETCH, spacing=6))
        self._add_page("Ranges and wishes", column(self._range_hint, self._ranges_place, STRETCH))
        hint = label(MATERIAL_HINT, "muted", wrap=True)
        self._add_page("Materials", column(self._materials_place, self.air, hint, STRETCH))
        for form in (self.trials, self.aims, self.air):
            form.set_captions({})
            form.changed.connect(self.read)
        self.study.activated.connect(self.read)

    def refresh(self, strength: TrainingTable | None) -> None:
        state = self._project.state
        model = self._project.model
        assert model is not None
        self._strength = strength
        if self._choices is None or self._choices.model is not model or state.request is not self._request:
            self._request = state.request
            self._show_request(request_for(model, state.request))
        if state.trials is not self._trials:
            self._trials = state.trials
            self.trials.show_values(state.trials)
        self.arrange()

    def arrange(self) -> None:
        """Show only the fields that bear on what is being asked."""
        assert self._choices is not None
        choices = self._choices
        aims = self._project.state.request.aims
        goal = self._trials.goal
        table = choices.model.table
        batching = choices.batching
        time = choices.model.table.time_column
        can_hold = table.target.meaning != STRENGTH and not self.for_trials
        age = usual_strength_age(self._strength) if self._strength else None
        shown = {
            "confidence": not self.for_trials,
            "objective": not self.for_trials or goal == "leaner",
            "binder": batching.composition.needs_binder,
            "strength": can_hold and (self._strength or aims.strength),
            "strength_age": can_hold and aims.strength and (age or aims.strength_age),
            "additions_count": aims.exposure != "none",
        }
        self.aims.show_only(n for n, field in self.aims.fields.items() if shown.get(n, True) or field.property("fault"))
        if self._strength:
            spec = self._strength.inputs[self._strength.time_column or 0]
            least = with_unit("Least strength", self._strength.target)
            when = with_unit("Strength at an age of", spec)
            self.aims.set_captions({"strength": least, "strength_age": when})
        self.aims.show_defaults({"confidence": "90", "strength": "unchecked", "strength_age": given(age or 28)})
        if self._project.dataset:
            cause = "the data has no strength column"
        else:
            cause = "no spreadsheet is open"
        self._no_strength.setText(NO_STRENGTH.format(cause))
        self._no_strength.setVisible(can_hold and not self._strength)
        if not self.for_trials:
            wanted = None
        else:
            wanted = {"value", "age"} if goal == "leaner" else {"age"}
        self.limit.refresh(None if time is None else choices.bounds[time].usual, wanted)
        self.trials.setVisible(self.for_trials)
        self._range_hint.setText(RANGE_HINTS[self.for_trials])
        self.air.show_defaults({"air": "each mix's own" if batching.air is None else given(batching.air)})
        self.materials.show_usual(choices)

    def read(self) -> QWidget | None:
        """Hands what is sound to the project, and marks what is not. Returns a part with a fault, if there is one."""
        assert self._choices is not None
        model = self._choices.model
        changes = {"study": self.study.currentData()}
        faulty: list[QWidget] = []
        for grid in (self.ranges, self.materials):
            try:
                changes |= grid.read()
                grid.mark(None)
            except InputError as error:
                grid.mark(error)
                faulty.append(grid)
        air = self.air.parse()
        trials = self.trials.parse()
        aims = self.aims.parse(air=air.air if air else self._request.aims.air)
        parts = {self.air: air, self.aims: aims, self.trials: trials or not self.for_trials}
        faulty += [form for form, sound in parts.items() if not sound]
        request = self._request.replace(aims=aims or self._request.aims, **changes)
        self._request = self._request if request == self._request else request
        if trials not in (None, self._trials):
            self._trials = trials
        self._choices = DesignChoices.of(model, request_for(model, self._request))
        self._project.update(request=self._request, trials=self._trials)
        self.arrange()
        return next(iter(faulty), None)

    def is_sound(self) -> bool:
        """If it is not, the page with the fault is brought forward."""
        faulty = self.read() if self.limit.read() else self.limit
        if faulty:
            self._bring_forward(faulty)
        return faulty is None

    def mark(self, error: InputError) -> bool:
        """Show a search's refusal at its field. False if it has none."""
        for part in (self.ranges, self.limit, self.aims, self.air, self.trials):
            if error.field in part.fields:
                part.mark(error)
                self._bring_forward(part)
                return True
        return False

    def _bring_forward(self, part: QWidget) -> None:
        page = next(page for page in self.findChildren(QScrollArea) if page.isAncestorOf(part))
        self.setCurrentWidget(page)
        marked = [field for field in part.findChildren(QWidget) if field.property("fault")]
        page.ensureWidgetVisible(marked[0] if marked else part, 0, 60)

    def _add_page(self, title: str, layout: QLayout) -> None:
        layout.setContentsMargins(0, 10, 4, 0)
        self.addTab(scrolling(layout), title)

    def _show_request(self, request: DesignRequest) -> None:
        model = self._project.model
        assert model is not None
        self._choices = DesignChoices.of(model, request)
        studies = model.table.studies
        usual = studies[model.usual_study] if model.usual_study >= 0 else None
        others = [(name, name) for name in studies if name != usual]
        fill_combo(self.study, [(None, usual or "One with no tests here"), *others], request.study)
        self._study_line.setVisible(bool(others))
        self.ranges = RangeGrid(self._choices, request)
        self.materials = MaterialGrid(self._choices, request)
        for place, grid in ((self._ranges_place, self.ranges), (self._materials_place, self.materials)):
            empty(place)
            place.addWidget(grid)
            grid.changed.connect(self.read)
        for form in (self.aims, self.air):
            form.show_values(request.aims)
            form.mark(None)
