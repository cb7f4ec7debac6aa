"""The menus and their shortcuts."""

from collections.abc import Callable, Mapping
from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from core.figures.display_units import SYSTEMS, chosen_units
from core.importing.templates import TEMPLATES
from core.project.examples import examples
from core.project.undo import Change
from gui.exports import EXPORTS
from gui.file_actions import FileActions
from gui.frame import Frame
from gui.preferences import preferences, recent_files
from gui.steps import Step
from gui.theme import apply_theme
from gui.widgets.basics import literal
from gui.workspace import Workspace

TOOLS = {
    "&Charge from current readings…": "lab_calculators:ChargeDialog",
    "&Migration coefficient…": "lab_calculators:MigrationDialog",
    "&Diffusion fit to a profile…": "lab_calculators:DiffusionDialog",
    "Optimiser &study on your data…": "optimizer_benchmark:OptimizerStudyDialog",
    "&Optimiser benchmark…": "optimizer_benchmark:OptimizerBenchmarkDialog",
}
"""Dialogs in `gui.dialogs` that take the workspace and a parent. Each is imported when first opened."""

UNDO_WORDS = {
    Change.DATA: "&Undo change to the data",
    Change.RESULTS: "&Undo training",
    Change.DESIGN: "&Undo search for mixes",
    Change.BATCH: "&Undo proposal of tests",
    Change.MIXES: "&Undo change to the kept mixes",
}


class Menus(QObject):
    """`actions` holds each action by its words, without the shortcut mark."""

    def __init__(self, frame: Frame, workspace: Workspace, files: FileActions, tabs: Mapping[Step, str]) -> None:
        super().__init__(frame)
        self._frame = frame
        self._workspace = workspace
        self._files = files
        self.actions: dict[str, QAction] = {}
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        project = workspace.project
        menus = frame.menus
        self._fill_file_menu(menus["File"])
        self._undo = self._add(menus["Edit"], UNDO_WORDS[Change.DATA], project.undo, "Ctrl+Z", lambda: project.can_undo)
        self._add(menus["Edit"], "&Redo", project.redo, "Ctrl+Y", lambda: project.can_redo)
        menus["Edit"].addSeparator()
        self._add(menus["Edit"], "&Paste cells as a new table", files.paste, "Ctrl+V")
        for place, (step, title) in enumerate(tabs.items(), 1):
            self._add(menus["View"], f"&{place} {title}", partial(workspace.tab_wanted.emit, step), f"Ctrl+{place}")
        menus["View"].addSeparator()
        self._fill_units_menu(menus["View"].addMenu("&Units"))
        self._fill_theme_menu(menus["View"].addMenu("&Theme"))
        self._add(menus["Tools"], "&Train", workspace.training_wanted.emit, "F5", lambda: project.dataset)
        menus["Tools"].addSeparator()
        for words, dialog in TOOLS.items():
            self._add(menus["Tools"], words, partial(self._open_dialog, dialog))
        self._add(menus["Help"], "&Manual", partial(self._open_dialog, "manual:ManualDialog"), "F1")
        self._add(menus["Help"], "&About Chlorcast", partial(self._open_dialog, "about:AboutDialog"))
        workspace.changed.connect(self._enable)
        self._enable()

    def _fill_file_menu(self, menu: QMenu) -> None:
        files = self._files
        project = self._workspace.project
        self._add(menu, "&Open…", files.open, "Ctrl+O")
        self._recent = menu.addMenu("Open &recent")
        self._recent.aboutToShow.connect(self._list_recent)
        chooser = menu.addMenu("Open an e&xample")
        for example in examples().values():
            self._add(chooser, example.title, partial(files.open_example, example))
        self._add(menu, "Re&load the spreadsheet", files.reload, "Ctrl+R", lambda: project.state.source)
        menu.addSeparator()
        self._add(menu, "&Save project", files.save, "Ctrl+S", lambda: project.unsaved or not project.is_empty)
        self._add(
            menu, "Save project &as…", files.save_as, "Ctrl+Shift+S", lambda: project.unsaved or not project.is_empty
        )
        chooser = menu.addMenu("Save a blank &template")
        for name, template in TEMPLATES.items():
            self._add(chooser, f"{template.title}…", partial(files.save_template, name))
        menu.addSeparator()
        for export in EXPORTS:
            self._add(
                menu,
                export.words,
                partial(export.run, self._workspace),
                export.shortcut,
                partial(export.is_ready, project),
            )
        menu.addSeparator()
        self._add(menu, "&Close", files.close, "Ctrl+W")
        self._add(menu, "&Quit", self._frame.close, "Ctrl+Q")

    def _fill_units_menu(self, menu: QMenu) -> None:
        group = QActionGroup(menu)
        self._units = {}
        for system, words in SYSTEMS.items():
            choose = partial(self._workspace.project.update, units=system)
            self._units[system] = group.addAction(self._add(menu, words, choose))
            self._units[system].setCheckable(True)

    def _fill_theme_menu(self, menu: QMenu) -> None:
        group = QActionGroup(menu)
        for choice, words in {"system": "As the &system", "light": "&Light", "dark": "&Dark"}.items():
            action = group.addAction(self._add(menu, words, partial(_choose_theme, choice)))
            action.setCheckable(True)
            action.setChecked(choice == preferences().value("theme", "system"))

    def _add(
        self,
        menu: QMenu,
        words: str,
        act: Callable[[], object],
        shortcut: str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = self.actions[words.replace("&", "")] = menu.addAction(words)
        action.setShortcut(QKeySequence(shortcut))
        action.triggered.connect(lambda: act())
        if when:
            self._conditions.append((action, when))
        return action

    def _enable(self) -> None:
        for action, condition in self._conditions:
            action.setEnabled(bool(condition()))
        self._units[chosen_units()].setChecked(True)
        self._undo.setText(UNDO_WORDS[self._workspace.project.next_undo or Change.DATA])

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_files():
            self._recent.addAction(literal(str(path)), partial(self._files.open_path, path))
        if self._recent.isEmpty():
            self._recent.addAction("Nothing yet").setEnabled(False)

    def _open_dialog(self, name: str) -> None:
        dialog = resolve_name(f"gui.dialogs.{name}")(self._workspace, self._frame)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.show()


def _choose_theme(choice: str) -> None:
    preferences().setValue("theme", choice)
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    apply_theme(application, choice)
