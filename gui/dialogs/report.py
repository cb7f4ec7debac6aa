"""Asks what a report should hold, and saves it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QCheckBox, QDialog

from core.export.report.settings import REPORT_KINDS
from core.project.reporting import mixes_in_words, ready_parts
from gui.report.letterhead import LOGO_SUFFIXES, read_logo, remember, remembered
from gui.report.saving import save_report
from gui.widgets.basics import STRETCH, button, card, column, combo, label, literal, row
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

PREVIEW = QSize(150, 40)


class ReportDialog(QDialog):
    """`sections` holds the tick boxes by their keys."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self._workspace = workspace
        work = workspace.project.work
        settings = work.report or remembered()
        self._left_out = settings.left_out
        self.setWindowTitle("Export report")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(720)

        self.form = SettingsForm(type(settings))
        self.form.show_values(settings)
        self._preview, self.logo_fault = label(role="muted"), label(role="fault", wrap=True)
        self.logo_button = button("Choose a logo…", self._choose_logo)
        self.remove_button = button("Remove", lambda: self._show_logo(b""), "link")
        logo = row(self._preview, STRETCH, self.remove_button, self.logo_button)

        always = QCheckBox("Predictions, and the model's error")
        always.setChecked(True)
        always.setEnabled(False)
        which = label(mixes_in_words(work), "muted", wrap=True)
        which.setIndent(24)
        self.sections = {key: QCheckBox(literal(part.title)) for key, part in ready_parts(work).items()}
        for key, box in self.sections.items():
            box.setChecked(key not in settings.left_out)
        self.kind = combo(REPORT_KINDS.items(), characters=20)
        self.kind.setAccessibleName("Kind of file")
        self.save_button = button("Save report…", self._save, "primary")
        self.save_button.setDefault(True)
        heading = card("First page", self.form, logo, self.logo_fault, STRETCH)
        contents = card("Sections", *([always, which] if work.model else []), *self.sections.values(), STRETCH)
        actions = row(label("Save as"), self.kind, STRETCH, button("Cancel", self.reject), self.save_button)
        self.setLayout(column(row((heading, 3), (contents, 2), spacing=12), actions, margin=14, spacing=12))
        self._show_logo(settings.logo)

    def _choose_logo(self) -> None:
        if path := self._workspace.ask_open("Choose a logo", "Pictures", LOGO_SUFFIXES):
            self._workspace.jobs.start("logo", lambda _: read_logo(path), self._show_logo, failed=self._refuse_logo)

    def _show_logo(self, logo: bytes) -> None:
        picture = QPixmap()
        self._logo = logo if picture.loadFromData(logo) else b""
        if self._logo:
            ratio = self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            picture = picture.scaled(PREVIEW * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth)
            picture.setDevicePixelRatio(ratio)
            self._preview.setPixmap(picture)
        else:
            self._preview.setText("No logo")
        self.remove_button.setVisible(bool(self._logo))
        self.logo_fault.hide()

    def _refuse_logo(self, error: Exception) -> None:
        self.logo_fault.setText(str(error))
        self.logo_fault.show()

    def _save(self) -> None:
        unticked = [key for key, box in self.sections.items() if not box.isChecked()]
        left_out = (*unticked, *(key for key in self._left_out if key not in self.sections))
        if not (settings := self.form.parse(logo=self._logo, left_out=left_out)):
            return
        workspace, suffix = self._workspace, self.kind.currentData()
        if settings != workspace.project.work.report:
            workspace.project.update(report=settings)
        remember(settings)
        kinds = {suffix: REPORT_KINDS[suffix]} | REPORT_KINDS
        if path := workspace.ask_save("Export report", f"{workspace.stem} report".strip(), kinds):
            save_report(workspace, path)
            self.accept()

    def done(self, result: int) -> None:
        self._workspace.jobs.stop("logo")
        super().done(result)
