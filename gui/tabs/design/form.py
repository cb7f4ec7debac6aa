"""What the user asks of the mixes: the goal, the ranges and the materials. Each sound edit goes to the project."""

from PySide6.QtWidgets import QLayout, QScrollArea, QTabWidget, QWidget

from core.common.errors import InputError
from core.common.formatting import given
from core.design.choices import DesignChoices, request_for
from core.design.request import Aims, DesignRequest, Trials
from core.figures.display_units import chosen_units
from core.prediction.compliance import requirement_in_words
from gui.tabs.design.captioned_form import CAPTION_WIDTH, CaptionedForm
from gui.tabs.design.grids import MaterialGrid, RangeGrid
from gui.widgets.basics import STRETCH, column, combo, empty, fill_combo, holder, label, row, scrolling
from gui.widgets.specification_bar import SpecificationBar
from gui.workspace import Workspace

RANGE_HINTS = {
    False: "Grey figures are the tested range. Designs never leave it. Where it comes from other laboratories, they "
    "also keep to usual practice, unless you type a range.",
    True: "Grey figures are the tested range. The next tests may go beyond it, if you type wider ones.",
}
MATERIAL_HINT = (
    "Grey figures are indicative: type your own over them. † marks Chlorcast's own assumption, not a published "
    "value. Air and the aggregates' specific gravity start where the tested mixes have the right yield."
)
NO_REQUIREMENTS = "Choose a specification, or press “Specify…” to write what the mix must meet."
TRIALS_HINT = "The next tests keep to its limits on the recipe, and are made at its age."
GOAL_AIMS = ["objective", "binder"]


class DesignForm(QTabWidget):
    """`for_trials` says that the next tests are wanted, and not designs."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._project = workspace.project
        self.for_trials = False
        self._choices: DesignChoices | None = None
        self._request = DesignRequest()
        self._trials = Trials()
        self._system = chosen_units()
        self.specification = SpecificationBar(workspace)
        self.requirements = label(role="muted", wrap=True)
        self.fault = label(role="fault", wrap=True)
        self.trials = CaptionedForm(Trials)
        self.aims = CaptionedForm(Aims, GOAL_AIMS)
        self.air = CaptionedForm(Aims, ["air"])
        self.seed = CaptionedForm(Aims, ["seed"])
        self.study = combo(tip="Laboratories differ. One with no tests in the data needs a wider margin.")
        self.study.setAccessibleName("Laboratory")
        self._study_caption = label()
        self._study_caption.setFixedWidth(CAPTION_WIDTH)
        self._study_line = holder(row(self._study_caption, (self.study, 1), spacing=6))
        self._range_hint = label(role="muted", wrap=True)
        self._ranges_place = column()
        self._materials_place = column()
        goal = self.specification, self.requirements, self.fault, self.trials, self._study_line, self.aims
        self._add_page("Goal", column(*goal, STRETCH, spacing=6))
        self._add_page("Ranges", column(self._range_hint, self._ranges_place, STRETCH))
        hint = label(MATERIAL_HINT, "muted", wrap=True)
        self._add_page("Materials", column(self._materials_place, self.air, hint, STRETCH))
        self._add_page("Advanced", column(self.seed, STRETCH))
        for form in (self.trials, self.aims, self.air, self.seed):
            form.line_up()
            form.changed.connect(self.read)
        self.study.activated.connect(self.read)

    def refresh(self) -> None:
        state = self._project.state
        model = self._project.model
        assert model is not None
        self.specification.refresh()
        self.fault.hide()
        if self._system != chosen_units():
            self._system = chosen_units()
            self._choices = None
            for form in (self.trials, self.aims):
                form.follow_units()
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
        batching = choices.batching
        shown = {
            "objective": not self.for_trials or self._trials.goal == "leaner",
            "binder": batching.composition.needs_binder,
        }
        self.aims.show_only(name for name, field in self.aims.fields.items() if shown[name] or field.property("fault"))
        lines = [f"• {requirement_in_words(each)}" for each in self._project.state.specification.requirements]
        if self.for_trials:
            lines.append(TRIALS_HINT if lines else "The next tests need no specification.")
        self.requirements.setText("\n".join(lines) or NO_REQUIREMENTS)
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
        seed = self.seed.parse()
        before = self._request.aims
        aims = self.aims.parse(air=(air or before).air, seed=(seed or before).seed)
        parts = {self.air: air, self.seed: seed, self.aims: aims, self.trials: trials or not self.for_trials}
        faulty += [form for form, sound in parts.items() if not sound]
        request = self._request.replace(aims=aims or self._request.aims, **changes)
        if request != self._request:
            self._request = request
            self._choices = DesignChoices.of(model, request_for(model, request))
        if trials not in (None, self._trials):
            self._trials = trials
        self._project.update(request=self._request, trials=self._trials)
        self.arrange()
        return next(iter(faulty), None)

    def is_sound(self) -> bool:
        """If it is not, the page with the fault is brought forward."""
        faulty = self.read()
        if faulty:
            self._bring_forward(faulty)
        return faulty is None

    def mark(self, error: InputError) -> bool:
        """Show a search's refusal at its field. False if it has none."""
        if error.field == "specification":
            self.fault.setText(str(error))
            self.fault.show()
            self._bring_forward(self.fault)
            return True
        for part in (self.ranges, self.aims, self.air, self.trials):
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
        self._study_caption.setText(model.table.study_word)
        self._study_line.setVisible(bool(others))
        self.ranges = RangeGrid(self._choices, request)
        self.materials = MaterialGrid(self._choices, request)
        for place, grid in ((self._ranges_place, self.ranges), (self._materials_place, self.materials)):
            empty(place)
            place.addWidget(grid)
            grid.changed.connect(self.read)
        for form in (self.aims, self.air, self.seed):
            form.show_values(request.aims)
            form.mark(None)
