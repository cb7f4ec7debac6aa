"""Asks what a report should hold, and saves it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit

from core.export.report.settings import AUDIENCES, REPORT_KINDS, ReportSettings
from core.project.client_report import CLIENT_PARTS
from core.project.reporting import ready_parts
from gui.dialogs.report_mixes import MixChooser
from gui.dialogs.report_preview import ReportPreview
from gui.report.letterhead import LOGO_SUFFIXES, read_logo, remember, remembered
from gui.report.saving import save_report
from gui.widgets.basics import STRETCH, Part, button, card, column, combo, label, literal, row, scrolling, size_dialog
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

LOGO_SIZE = QSize(150, 40)
MIXES_HEIGHT = 84
OF_ONE_CLIENT = ("project", "number", "revision", "curing", "remarks")
PURPOSES = {
    "client": "It holds the ticked mixes and the model's error: no other mix, no training data and no costs.",
    "technical": "It holds every mix in the project, the tested mixes with their results, and costs. "
    "Every page is marked internal.",
}


class ReportDialog(QDialog):
    """`sections` holds the tick boxes by their keys."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        state = workspace.project.state
        settings = state.report or remembered()
        self._left_out = settings.left_out
        self.setWindowTitle("Export report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_dialog(self, 1080, 760)

        self.form = SettingsForm(type(settings))
        self.form.show_values(settings)
        self._logo_picture = label(role="muted")
        self.logo_fault = label(role="fault", wrap=True)
        self.logo_button = button("Choose a logo…", self._choose_logo)
        self.remove_button = button("Remove", lambda: self._show_logo(b""), "link")
        logo = row(self._logo_picture, STRETCH, self.remove_button, self.logo_button)

        self.audience = combo(AUDIENCES.items(), characters=26)
        self.audience.setAccessibleName("Kind of report")
        self.audience.activated.connect(self._arrange)
        self._purpose = label(role="muted", wrap=True)
        self.mixes = MixChooser(workspace)
        self.mixes.changed.connect(self._arrange)
        self.sections = {key: QCheckBox(literal(part.title)) for key, part in ready_parts(state).items()}
        for key, box in self.sections.items():
            box.setChecked(key not in settings.left_out)
        self.kind = combo(REPORT_KINDS.items(), characters=20)
        self.kind.setAccessibleName("Kind of file")
        self.save_button = button("Save report…", self._save, "primary")
        self.save_button.setDefault(True)
        self.preview = ReportPreview(workspace)
        self._last = settings
        client = self.form.fields["client"]
        assert isinstance(client, QLineEdit)
        client.textEdited.connect(self._forget_last_client)
        self.form.changed.connect(self._arrange)
        for box in self.sections.values():
            box.clicked.connect(self._arrange)
        self.mixes.list.setFixedHeight(MIXES_HEIGHT)
        choices: list[Part] = [self.audience, self._purpose, self.mixes, self.form, logo, self.logo_fault]
        choices += self.sections.values()
        asking = card("", (scrolling(column(*choices, STRETCH, margin=2)), 1))
        actions = row(label("Save as"), self.kind, STRETCH, button("Cancel", self.reject), self.save_button)
        self.setLayout(column((row((asking, 1), self.preview, spacing=12), 1), actions, margin=14, spacing=12))
        self._show_logo(settings.logo)

    def _settings(self) -> ReportSettings | None:
        """None, with the fault marked, if a field has one."""
        unticked = [key for key, box in self.sections.items() if not box.isChecked()]
        left_out = (*unticked, *(key for key in self._left_out if key not in self.sections))
        settings: ReportSettings | None = self.form.parse(logo=self._logo, left_out=left_out)
        return settings

    def _forget_last_client(self) -> None:
        """What was written for one client must not go out to the next unseen."""
        given = self.form.given()
        if self._last.client and not str(given.get("client", "")).startswith(self._last.client):
            stale = {name: "" for name in OF_ONE_CLIENT if given.get(name) == getattr(self._last, name)}
            self.form.show_values(given | stale)
            self._last = ReportSettings()
            self._arrange()

    def _arrange(self) -> None:
        audience = self.audience.currentData()
        is_client = audience == "client"
        self._purpose.setText(PURPOSES[audience])
        self.mixes.setVisible(is_client)
        for key, box in self.sections.items():
            box.setVisible(not is_client or key in CLIENT_PARTS)
        self.save_button.setEnabled(not is_client or self.mixes.is_settled)
        settings = self._settings()
        if not is_client:
            self.preview.say("The technical report is long, and has no preview.")
        elif not self.mixes.is_settled:
            self.preview.say("Tick a mix to see its report.")
        elif settings:
            self.preview.follow(settings, self.mixes.chosen)

    def _choose_logo(self) -> None:
        if path := self._workspace.ask_open("Choose a logo", "Pictures", LOGO_SUFFIXES):
            self._workspace.jobs.start("logo", lambda _: read_logo(path), self._show_logo, failed=self._refuse_logo)

    def _show_logo(self, logo: bytes) -> None:
        picture = QPixmap()
        self._logo = logo if picture.loadFromData(logo) else b""
        if self._logo:
            ratio = self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaled(LOGO_SIZE * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            picture.setDevicePixelRatio(ratio)
            self._logo_picture.setPixmap(picture)
        else:
            self._logo_picture.setText("No logo")
        self.remove_button.setVisible(bool(self._logo))
        self.logo_fault.hide()
        self._arrange()

    def _refuse_logo(self, error: Exception) -> None:
        self.logo_fault.setText(str(error))
        self.logo_fault.show()

    def _save(self) -> None:
        if not (settings := self._settings()):
            return
        workspace = self._workspace
        suffix = self.kind.currentData()
        if settings != workspace.project.state.report:
            workspace.project.update(report=settings)
        remember(settings)
        kinds = {suffix: REPORT_KINDS[suffix]} | REPORT_KINDS
        audience = self.audience.currentData()
        # The project's own name is often that of the training file, or of another client.
        if audience == "client":
            name = f"{settings.number or settings.project} report"
        else:
            name = f"{workspace.stem} technical report"
        if path := workspace.ask_save("Export report", name.strip(), kinds):
            save_report(workspace, path, audience, self.mixes.chosen)
            self.accept()

    def done(self, result: int) -> None:
        self._workspace.jobs.stop("logo")
        self.mixes.stop()
        self.preview.stop()
        super().done(result)
