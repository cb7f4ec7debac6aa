"""Writes the batch ticket of any mix of the project."""

from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QDialog, QListView

from core.common.errors import InputError
from core.common.files import write_whole
from core.common.formatting import given, one_line
from core.common.monitor import Monitor
from core.design.ticket import TicketSettings
from core.design.ticket_batch import ticket_of
from core.design.ticket_form import TicketForm, read_form
from core.design.ticket_recipe import Figures, Resolver
from core.design.ticket_tables import ticket_table
from core.export.ticket.page import TICKET_KINDS, TITLE, TicketPage
from core.export.ticket.workbook import ticket_workbook
from core.figures.display_units import chosen_units
from core.figures.figure import Table
from core.prediction.sheets import TypedMix
from core.project import ticket_mixes
from core.project.preparation import Prepared, prepared_for
from core.project.state import ProjectState
from gui.dialogs.ticket_materials import MaterialsGrid
from gui.report.letterhead import remembered
from gui.report.ticket import ticket_pdf
from gui.widgets.basics import STRETCH, button, column, combo, label, quietly, row, scrolling, size_dialog
from gui.widgets.settings_form import SettingsForm
from gui.widgets.table_view import TableView
from gui.workspace import WRITING, Workspace

LANE = "ticket"
FIELDS = ("volume", "binder", "water_binder", "sand_share", "air", "basis")
ALWAYS_SHOWN = ("volume", "air", "basis")
NO_MIXES = "There is no mix to batch yet. Open a spreadsheet of mixes, or type one on the Predict tab."


class _Found(NamedTuple):
    choices: list[ticket_mixes.Choice]
    labels: list[str]
    figures: Figures
    fault: str


def _find(state: ProjectState, prepared: Prepared | None, mix: TypedMix | None, monitor: Monitor) -> _Found:
    prepared = prepared_for(state, prepared, monitor)
    dataset = prepared.dataset if prepared else None
    choices = ticket_mixes.own_choices(state, dataset)
    fault = ""
    try:
        choices += ticket_mixes.sheet_choices(state)
    except InputError as error:
        fault = f"The sheet to predict is not listed. {error}"
    choices += ticket_mixes.data_choices(state, dataset)
    if mix:
        choices = ticket_mixes.with_first(mix, choices, state, dataset)
    labels = [one_line(ticket_mixes.label_of(each)) for each in choices]
    return _Found(choices, labels, ticket_mixes.figures_of(state), fault)


class TicketDialog(QDialog):
    """It opens on `mix`. `saved` gives the `TypedMix` each time that a ticket has been written."""

    saved = Signal(object)

    def __init__(self, workspace: Workspace, mix: TypedMix | None = None) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        self._state = workspace.project.state
        self._system = chosen_units()
        self._letterhead = self._state.report or remembered()
        self._settings = self._state.ticket
        self._found = _Found([], [], Figures(), "")
        self._resolver: Resolver | None = None
        self._is_edited = False
        self._is_read = False
        self.page: TicketPage | None = None
        self.setWindowTitle(TITLE)
        size_dialog(self, 1040, 520)

        self.chooser = combo(characters=24)
        self.chooser.setAccessibleName("Mix")
        self.chooser.setPlaceholderText("Finding the mixes…")
        self.chooser.setView(QListView(uniformItemSizes=True))
        self.form = SettingsForm(TicketForm, FIELDS)
        self.form.show_only(ALWAYS_SHOWN)
        self.form.show_values(ticket_mixes.starting_values(self._state, None))
        self.materials = MaterialsGrid()
        self.table = TableView()
        self.summary = label(role="strong", wrap=True)
        self.warnings = label(role="fault", wrap=True)
        self.notes = label(role="muted", wrap=True)
        self.status = label(wrap=True)
        self.pdf_button = button("Save as PDF…", lambda: self._save(".pdf"), "primary")
        self.workbook_button = button("Save as workbook…", lambda: self._save(".xlsx"))
        settings = scrolling(column(self.form, self.materials, STRETCH, margin=4, spacing=10))
        settings.setFixedWidth(410)
        remarks = scrolling(column(self.warnings, self.summary, self.notes, STRETCH, margin=4, spacing=4))
        left = column(row(label("Mix"), (self.chooser, 1), margin=4), (settings, 1))
        body = row(left, (column((self.table, 2), (remarks, 1)), 1), spacing=14)
        actions = row((self.status, 1), button("Close", self.reject), self.workbook_button, self.pdf_button)
        self.setLayout(column((body, 1), actions, margin=14, spacing=10))
        self._show(None)

        self.chooser.currentIndexChanged.connect(self._pick)
        self.form.changed.connect(self._edit)
        self.materials.changed.connect(self._edit)
        workspace.message.connect(self._tell)
        workspace.saved.connect(self._tell_saved)
        state = self._state
        prepared = workspace.project.prepared
        workspace.jobs.start(LANE, lambda monitor: _find(state, prepared, mix, monitor), self._list)

    @property
    def _choice(self) -> ticket_mixes.Choice:
        return self._found.choices[self.chooser.currentIndex()]

    def _list(self, found: _Found) -> None:
        self._found = found
        self.chooser.setPlaceholderText("")
        self.status.setText(found.fault)
        if not found.choices:
            self._show(None, NO_MIXES)
            return
        with quietly(self.chooser):
            self.chooser.setModel(QStringListModel(found.labels, self.chooser))
            self.chooser.setCurrentIndex(0)
        self._pick()

    def _pick(self) -> None:
        """The day's volume and moisture stay. What was asked of the last mix does not."""
        kept = {name: value for name, value in self.form.given().items() if name in ("volume", "basis")}
        self.form.show_values(ticket_mixes.starting_values(self._state, self._choice) | kept)
        try:
            self._resolver = Resolver(self._choice.ticket_mix(), self._found.figures)
            lines = self._resolver.sketch(TicketSettings())
        except InputError as error:
            self._resolver = None
            self.materials.show_lines((), self._settings)
            self._show(None, str(error))
            return
        self.form.show_only((*ALWAYS_SHOWN, *self._resolver.asked))
        self.form.show_defaults({"air": given(self._resolver.usual_air)})
        self.materials.show_lines(lines, self._settings)
        for before, after in pairwise([self.form.fields[FIELDS[-1]], *self.materials.fields.values()]):
            self.setTabOrder(before, after)
        self._work_out()

    def _edit(self) -> None:
        self._is_edited = True
        self.status.clear()
        self._work_out()

    def _work_out(self) -> None:
        if self._resolver is None:
            return
        self.materials.mark(None)
        self._is_read = False
        form = self.form.parse()
        if form is None:
            self._show(None, "Correct the marked field.")
            return
        try:
            self._settings, inputs = read_form(form, self.materials.given(), self._settings)
            self._is_read = True
            ticket = ticket_of(self._resolver.recipe(self._settings, inputs), self._settings, inputs)
        except InputError as error:
            self.materials.mark(error)
            self.form.mark(error if error.field in self._resolver.asked else None)
            self._show(None, str(error))
            return
        paper = ticket_mixes.usual_paper(self._system, self._letterhead)
        self._show(TicketPage(ticket, self._system, self._letterhead.laboratory, paper))

    def _show(self, page: TicketPage | None, fault: str = "") -> None:
        self.page = page
        table = ticket_table(page.ticket, page.units) if page else Table("", [], [])
        self.table.show_table(table)
        self.summary.setText(table.caption)
        self.warnings.setText("\n".join(page.warnings) if page else fault)
        self.warnings.setVisible(bool(self.warnings.text()))
        self.notes.setText(" ".join(page.notes) if page else "")
        self.pdf_button.setEnabled(page is not None)
        self.workbook_button.setEnabled(page is not None)

    def _tell(self, text: str, _kind: str) -> None:
        """The window's own notice is behind this dialog."""
        self.status.setText(text)

    def _tell_saved(self, _path: object, words: str) -> None:
        self.status.setText(words)

    def _save(self, suffix: str) -> None:
        page = self.page
        assert page is not None
        path = self._workspace.ask_save("Save batch ticket", f"{page.name[:80]} ticket", {suffix: TICKET_KINDS[suffix]})
        if path is None:
            return
        choice = self._choice
        written: list[TypedMix] = []

        def write(_: Monitor) -> None:
            mix = choice.typed_mix()
            write_whole(path, ticket_pdf(page) if suffix == ".pdf" else ticket_workbook(page))
            written.append(mix)

        def announce(_: None) -> None:
            for mix in written:
                self.saved.emit(mix)

        self._remember()
        self._workspace.write(path, write)
        self._workspace.jobs.queue(WRITING, lambda _: None, announce)

    def _remember(self) -> None:
        """Not while a field is at fault: the settings then hold what it said half typed."""
        project = self._workspace.project
        if self._is_edited and self._is_read and self._settings != project.state.ticket:
            project.update(ticket=self._settings)

    def done(self, result: int) -> None:
        self._workspace.jobs.stop(LANE)
        self._remember()
        super().done(result)
        # Only after any ticket that is still being written, which has yet to be announced.
        self._workspace.jobs.queue(WRITING, lambda _: None, lambda _: self.deleteLater())
