"""What the user asks of the mixes: the goal, the ranges and the materials. Each sound edit goes to the project."""

from PySide6.QtWidgets import QLayout, QScrollArea, QTabWidget, QWidget

from core.analysis.axes import with_unit
from core.common.errors import InputError
from core.common.formatting import given
from core.data.table import TrainingTable
from core.decisions.limits import time_column
from core.decisions.mixes.brief import Aims, Brief, Trials
from core.decisions.mixes.form import Questions, brief_for
from core.decisions.mixes.strength import STRENGTH, usual_strength_age
from gui.panels.design_grids import MaterialGrid, RangeGrid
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
        self._questions: Questions | None = None
        self._strength: TrainingTable | None = None
        self._brief, self._trials = Brief(), Trials()
        self.limit, self.trials = LimitForm(workspace), CaptionedForm(Trials)
        self.aims, self.air = CaptionedForm(Aims, GOAL_AIMS), CaptionedForm(Aims, ["air"])
        self.study = combo(tip="Laboratories differ. One with no tests in the data needs a wider margin.")
        self.study.setAccessibleName("Laboratory")
        caption = label("Laboratory")
        caption.setFixedWidth(CAPTION_WIDTH)
        self._study_line = holder(row(caption, (self.study, 1), spacing=6))
        self._no_strength, self._range_hint = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self._ranges_place, self._materials_place = column(), column()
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
        work, model = self._project.work, self._project.model
        assert model is not None
        self._strength = strength
        if self._questions is None or self._questions.model is not model or work.brief is not self._brief:
            self._brief = work.brief
            self._show_brief(brief_for(model, work.brief))
        if work.trials is not self._trials:
            self._trials = work.trials
            self.trials.show_values(work.trials)
        self.arrange()

    def arrange(self) -> None:
        """Show only the fields that bear on what is being asked."""
        assert self._questions is not None
        questions, aims, goal = self._questions, self._project.work.brief.aims, self._trials.goal
        table, batching, time = questions.model.table, questions.batching, time_column(questions.model.table)
        can_hold = table.target.meaning != STRENGTH and not self.for_trials
        age = usual_strength_age(self._strength) if self._strength else None
        shown = {
            "confidence": not self.for_trials,
            "objective": not self.for_trials or goal == "leaner",
            "binder": batching.ingredients.needs_binder,
            "strength": can_hold and (self._strength or aims.strength),
            "strength_age": can_hold and aims.strength and (age or aims.strength_age),
            "additions_count": aims.exposure != "none",
        }
        self.aims.show_only(n for n, field in self.aims.fields.items() if shown.get(n, True) or field.property("fault"))
        if self._strength:
            spec = self._strength.inputs[time_column(self._strength) or 0]
            least, when = with_unit("Least strength", self._strength.target), with_unit("Strength at an age of", spec)
            self.aims.set_captions({"strength": least, "strength_age": when})
        self.aims.show_defaults({"confidence": "90", "strength": "unchecked", "strength_age": given(age or 28)})
        cause = "the data has no strength column" if self._project.dataset else "no spreadsheet is open"
        self._no_strength.setText(NO_STRENGTH.format(cause))
        self._no_strength.setVisible(can_hold and not self._strength)
        wanted = None if not self.for_trials else {"value", "age"} if goal == "leaner" else {"age"}
        self.limit.refresh(None if time is None else questions.bounds[time].usual, wanted)
        self.trials.setVisible(self.for_trials)
        self._range_hint.setText(RANGE_HINTS[self.for_trials])
        self.air.show_defaults({"air": "each mix's own" if batching.air is None else given(batching.air)})
        self.materials.show_usual(questions)

    def read(self) -> QWidget | None:
        """Hands what is sound to the project, and marks what is not. Returns a part with a fault, if there is one."""
        assert self._questions is not None
        model, changes = self._questions.model, {"study": self.study.currentData()}
        faulty: list[QWidget] = []
        for grid in (self.ranges, self.materials):
            try:
                changes |= grid.read()
                grid.mark(None)
            except InputError as error:
                grid.mark(error)
                faulty.append(grid)
        air, trials = self.air.parse(), self.trials.parse()
        aims = self.aims.parse(air=air.air if air else self._brief.aims.air)
        parts = {self.air: air, self.aims: aims, self.trials: trials or not self.for_trials}
        faulty += [form for form, sound in parts.items() if not sound]
        brief = self._brief.replace(aims=aims or self._brief.aims, **changes)
        self._brief = self._brief if brief == self._brief else brief
        self._trials = self._trials if trials in (None, self._trials) else trials
        self._questions = Questions.of(model, brief_for(model, self._brief))
        self._project.update(brief=self._brief, trials=self._trials)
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

    def _show_brief(self, brief: Brief) -> None:
        model = self._project.model
        assert model is not None
        self._questions, studies = Questions.of(model, brief), model.table.studies
        usual = studies[model.usual_study] if model.usual_study >= 0 else None
        others = [(name, name) for name in studies if name != usual]
        fill_combo(self.study, [(None, usual or "One with no tests here"), *others], brief.study)
        self._study_line.setVisible(bool(others))
        self.ranges, self.materials = RangeGrid(self._questions, brief), MaterialGrid(self._questions, brief)
        for place, grid in ((self._ranges_place, self.ranges), (self._materials_place, self.materials)):
            empty(place)
            place.addWidget(grid)
            grid.changed.connect(self.read)
        for form in (self.aims, self.air):
            form.show_values(brief.aims)
            form.mark(None)
