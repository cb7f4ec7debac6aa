"""What Undo takes back: a change to the data, and anything that replaces what the user has worked out or typed."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from core.project.preparation import DATA_FIELDS
from core.project.state import ProjectState, TrainingRun


class Change(Enum):
    """Each value is the fields of `ProjectState` that go back together."""

    DATA = DATA_FIELDS
    RESULTS = frozenset({"results", "selected"})
    DESIGN = frozenset({"design"})
    BATCH = frozenset({"batch"})
    MIXES = frozenset({"mixes"})


@dataclass(frozen=True)
class UndoStep:
    """`values` are those of the change's fields on its other side."""

    change: Change
    values: dict[str, Any]

    @classmethod
    def back_to(cls, state: ProjectState, change: Change) -> "UndoStep":
        return cls(change, {name: getattr(state, name) for name in change.value})


def undoable_change(state: ProjectState, changes: Mapping[str, Any]) -> Change | None:
    """The kind of change that these new values make. The first results, design or batch replace nothing."""
    if DATA_FIELDS & changes.keys():
        return Change.DATA
    if "results" in changes and _loses_models(state.results, changes["results"]):
        return Change.RESULTS
    if "design" in changes and state.design:
        return Change.DESIGN
    if "batch" in changes and state.batch:
        return Change.BATCH
    if "mixes" in changes:
        return Change.MIXES
    return None


def _loses_models(before: TrainingRun | None, after: TrainingRun | None) -> bool:
    """False while one run's results grow."""
    if before is None:
        return False
    kept = {id(model) for model in after.models} if after else set()
    return any(id(model) not in kept for model in before.models)
