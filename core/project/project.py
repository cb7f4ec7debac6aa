"""The one owner of state. Tabs observe it, and never call each other."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.importing.dataset import Dataset
from core.importing.options import ReadOptions
from core.project.out_of_date import what_changed
from core.project.preparation import Prepared
from core.project.state import ProjectState, TrainingRun
from core.project.undo import Change, UndoStep, undoable_change
from core.training.trained import CHANGED_WORDS, TrainedModel

Observer = Callable[[frozenset[str]], None]
"""Told the names of what changed: fields of `ProjectState`, "prepared", or "file" for the path or the unsaved mark."""

EVERYTHING = frozenset({*ProjectState.model_fields, "prepared", "file"})


class Project:
    """`state` changes at once. `prepared`, which takes time to work out, follows it through `accept`."""

    def __init__(self) -> None:
        self._observers: list[Observer] = []
        self.start(ProjectState())

    def observe(self, observer: Observer) -> None:
        self._observers.append(observer)

    def start(
        self, state: ProjectState, prepared: Prepared | None = None, path: Path | None = None, saved: bool = True
    ) -> None:
        """Begin on other work. `saved` says that nothing is lost if it is closed as it stands."""
        if prepared:
            state = prepared.logged(state)
        self.state = state
        self.prepared = prepared
        self.path = path
        self._saved = state if saved else None
        self._undo: list[UndoStep] = []
        self._redo: list[UndoStep] = []
        self._accepted_depth = 0
        self._tell(EVERYTHING)

    def update(self, **changes: Any) -> None:
        """Change fields of the work. What can be undone is in `undoable_change`."""
        changes = {name: value for name, value in changes.items() if value is not getattr(self.state, name)}
        if change := undoable_change(self.state, changes):
            if change is Change.RESULTS:
                self._forget_earlier_results()
            self._undo.append(UndoStep.back_to(self.state, change))
            self._redo.clear()
        if changes:
            self._apply(changes)

    def edit(self, options: ReadOptions) -> None:
        """Change how the workbook is read: a role, a correction, a row left out."""
        self.update(options=options)

    def set_results(self, results: TrainingRun) -> None:
        """The safest model so far becomes the one in use, unless the user has picked another of the same run."""
        kept = [place for place, model in enumerate(results.models) if model is self.model]
        picked = kept and self.state.results and self.state.selected != self.state.results.safest
        self.update(results=results, selected=kept[0] if kept and picked else results.safest)

    def accept(self, prepared: Prepared) -> None:
        if prepared.is_of(self.state):
            self.prepared = prepared
            self._accepted_depth = len(self._undo)
            changed = {"prepared"}
            if prepared.records is not None:
                self.state = prepared.logged(self.state)
                changed |= {"log", "file"}
            self._tell(frozenset(changed))

    def reject(self) -> None:
        """The data could not be read as it was last changed: go back to the last form in which it could."""
        if self.prepared:
            since = self._undo[self._accepted_depth :]
            self._undo[self._accepted_depth :] = [step for step in since if step.change is not Change.DATA]
            self._apply(UndoStep.back_to(self.prepared.state, Change.DATA).values)
            self._tell(frozenset({"prepared"}))

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def next_undo(self) -> Change | None:
        return self._undo[-1].change if self._undo else None

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def undo(self) -> None:
        self._step(self._undo, self._redo)

    def redo(self) -> None:
        self._step(self._redo, self._undo)

    def mark_saved(self, state: ProjectState, path: Path) -> None:
        """`state` is what was written, which may be older than the present work."""
        self._saved = state
        self.path = path
        self._tell(frozenset({"file"}))

    def mark_unsaved(self) -> None:
        self._saved = None
        self._tell(frozenset({"file"}))

    @property
    def unsaved(self) -> bool:
        return self.state is not self._saved

    @property
    def is_empty(self) -> bool:
        return self.state.workbook is None and self.state.results is None

    @property
    def dataset(self) -> Dataset | None:
        return self.prepared.dataset if self.prepared else None

    @property
    def model(self) -> TrainedModel | None:
        return self.state.model

    @property
    def rows_moved(self) -> bool:
        """The rows that the results point at are no longer in their places. Correcting a value does not move them."""
        if self.model is None or self.dataset is None:
            return False
        table = self.model.table
        names = self.dataset.row_names
        if len(names) != self.model.origin.rows_read:
            return True
        return any(row >= 0 and names[row] != name for row, name in zip(table.rows, table.row_names, strict=True))

    @property
    def out_of_date(self) -> str:
        """Why the results no longer match the data and settings, or ""."""
        return CHANGED_WORDS[what_changed(self.state, self.prepared)]

    def _step(self, source: list[UndoStep], other: list[UndoStep]) -> None:
        if source:
            step = source.pop()
            other.append(UndoStep.back_to(self.state, step.change))
            self._accepted_depth = min(self._accepted_depth, len(self._undo))
            self._apply(step.values)

    def _forget_earlier_results(self) -> None:
        """Models are large, so Undo goes back one run and no farther."""
        self._accepted_depth -= sum(step.change is Change.RESULTS for step in self._undo[: self._accepted_depth])
        self._undo = [step for step in self._undo if step.change is not Change.RESULTS]

    def _apply(self, changes: dict[str, Any]) -> None:
        self.state = self.state.model_copy(update=changes)
        self._tell(frozenset({*changes, "file"}))

    def _tell(self, changed: frozenset[str]) -> None:
        for observer in self._observers:
            observer(changed)
