"""Which mix should I cast?"""

from functools import partial

from PySide6.QtWidgets import QLayout

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.design.choices import obstacle
from core.design.proposal import Batch, Design
from core.export.mix_files import save_mixes
from core.prediction.sheets import TypedMix
from core.project.designing import as_it_stands, design_mixes, export_out_of_date, plan_tests, why_out_of_date
from core.project.reported_mixes import MixKey, Place
from core.project.tracking import shift_warning
from gui.adding_results import add_results
from gui.exports import TABLE_KINDS, export_report, export_ticket
from gui.steps import Step
from gui.tabs.base import Need, Tab
from gui.tabs.design.form import DesignForm
from gui.tabs.design.proposal import ProposalView
from gui.widgets.basics import button, card, column, label, row, switch
from gui.widgets.model_bar import MODEL_STATE, ModelBar

LANE = "design"
INVITATIONS = {
    False: "Choose the specification that the mix must meet, and press “Find mixes”.\n\nYou get castable mixes with "
    "the least CO₂ or cost that are predicted to meet it, beside the best mix that you have tested.",
    True: "Press “Propose tests” for a varied batch of mixes to cast next.\n\nIts batch sheet says what to weigh "
    "out. Fill in the results, and add them to your data here.",
}


class DesignTab(Tab):
    step = Step.DESIGN
    title = "Design"
    is_slow_to_fill = True
    watches = MODEL_STATE | {"specification", "units", "request", "trials", "design", "batch"}

    def need(self) -> Need | None:
        if self.project.model and (words := obstacle(self.project.model)):
            return Need(words, "Go to the Data tab", partial(self.workspace.tab_wanted.emit, Step.DATA))
        return self.need_model("design mixes and plan the next tests")

    def build(self) -> QLayout:
        self.design_button = button("Designed &mixes")
        self.trials_button = button("The &next tests")
        switch(self, self.design_button, self.trials_button).idClicked.connect(self._change_question)
        self._standing: tuple[Design | Batch | None, str, Design | Batch | None] = (None, "", None)
        self.form = DesignForm(self.workspace)
        self.find_button = button("", self._find, "primary")
        self.export_button = button("", self._export)
        self.add_button = button(
            "&Add results…",
            partial(add_results, self.workspace),
            tip="Add a filled-in sheet of these mixes to your data.",
        )
        self.report_button = button("Export report…", partial(export_report, self.workspace))
        self.ticket_button = button(
            "&Batch ticket…", partial(export_ticket, self.workspace), tip="What to weigh out for a trial of this mix."
        )
        self.view = ProposalView(self.workspace, (self.ticket_button, self.export_button), self._stop, self._keep)
        beside = label("  Find"), self.design_button, self.trials_button
        self.bar = ModelBar(self.workspace, beside, (self.add_button, self.report_button))
        asking = card("", (self.form, 1), self.find_button)
        asking.setFixedWidth(365)
        return column(self.bar, (row(asking, (self.view, 1), spacing=10), 1), spacing=10)

    @property
    def proposal(self) -> Design | Batch | None:
        if self.form.for_trials:
            return self.project.state.batch
        return self.project.state.design

    def out_of_date(self) -> str:
        if self.proposal:
            stale = why_out_of_date(self.proposal, self.project.state, self.project.prepared)
        else:
            stale = ""
        return self.project.out_of_date or stale

    def mixes_in_view(self, keys: list[MixKey]) -> list[MixKey] | None:
        if not (self.currentIndex() and self.proposal):
            return None
        place = Place.BATCH if self.form.for_trials else Place.DESIGN
        return [MixKey(place, self.proposal.mixes.names[self.view.chooser.currentIndex()])]

    def mix_to_batch(self) -> TypedMix | None:
        if self.currentIndex() and self.proposal and (model := self.project.model):
            return self.proposal.typed_mix(self.view.chooser.currentIndex(), model)
        return None

    def refresh(self, changed: frozenset[str]) -> None:
        self.bar.refresh()
        self.form.refresh()
        self._show()

    def _show(self) -> None:
        state = self.project.state
        for_trials = self.form.for_trials
        proposal = self.proposal
        self.find_button.setText("&Propose tests" if for_trials else "Fin&d mixes")
        self.export_button.setText("&Save batch sheet…" if for_trials else "E&xport mixes…")
        self.add_button.setVisible(self.project.dataset is not None)
        if self.workspace.jobs.is_busy(LANE):
            return
        self.view.invitation.setText(INVITATIONS[for_trials])
        if proposal:
            stale = why_out_of_date(proposal, state, self.project.prepared)
        else:
            stale = ""
        shift = shift_warning(state)
        if proposal is not self._standing[0] or shift != self._standing[1]:
            self._standing = (proposal, shift, proposal and as_it_stands(proposal, state))
        self.view.show_proposal(self._standing[2], state.trials.volume, stale, self._find)

    def _change_question(self, place: int) -> None:
        self.form.for_trials = bool(place)
        self.form.arrange()
        self._stop()

    def _find(self) -> None:
        if not self.form.is_sound():
            return
        state = self.project.state
        prepared = self.project.prepared
        for_trials = self.form.for_trials

        def run(monitor: Monitor) -> Design | Batch:
            if for_trials:
                return plan_tests(state, prepared, monitor)
            return design_mixes(state, monitor)

        self.workspace.message.emit("", "info")
        self.view.begin(state.request.aims.objective)
        callbacks = {"failed": self._fail, "progress": self.view.progress.advance, "points": self.view.add_points}
        self.workspace.jobs.start(LANE, run, self._finish, **callbacks)

    def _finish(self, proposal: Design | Batch) -> None:
        self.project.update(**{"design" if isinstance(proposal, Design) else "batch": proposal})
        self._show()

    def _fail(self, error: Exception) -> None:
        self._show()
        if not (isinstance(error, InputError) and self.form.mark(error)):
            self.workspace.report(error)

    def _stop(self) -> None:
        self.workspace.jobs.stop(LANE)
        self._show()

    def _keep(self, place: int) -> None:
        state = self.project.state
        proposal = self.proposal
        if proposal and state.model:
            mixes = proposal.kept_with(state.mixes, place, state.model)
            self.project.update(mixes=mixes)
            self.workspace.status.emit(f"{mixes[-1].name} is kept on the Predict tab, under “Side by side”.")

    def _export(self) -> None:
        proposal = self.proposal
        state = self.project.state
        prepared = self.project.prepared
        name = "batch sheet" if self.form.for_trials else "designed mixes"
        path = self.workspace.ask_save(f"Save {name}", f"{self.workspace.stem} {name}", TABLE_KINDS)
        if not (proposal and path):
            return

        decimal = self.locale().decimalPoint()

        def save(monitor: Monitor) -> None:
            out_of_date = export_out_of_date(proposal, state, prepared, monitor)
            save_mixes(as_it_stands(proposal, state), state.trials.volume, path, out_of_date, decimal=decimal)

        if self.form.for_trials:
            remark = "Fill in its results, then press “Add results…”."
        else:
            remark = ""
        self.workspace.write(path, save, remark)
