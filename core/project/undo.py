"""What Undo takes back: a change to the data, and anything that replaces what the user has worked out or typed."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from core.project.preparation import DATA_FIELDS
from core.project.work import Results, Work


class Change(Enum):
    """Each value is the fields of `Work` that go back together."""

    DATA = DATA_FIELDS
    RESULTS = frozenset({"results", "selected"})
    DESIGN = frozenset({"design"})
    BATCH = frozenset({"batch"})
    MIXES = frozenset({"mixes"})


@dataclass(frozen=True)
class Step:
    """`values` are those of the change's fields on its other side."""

    change: Change
    values: dict[str, Any]

    @classmethod
    def back_to(cls, work: Work, change: Change) -> "Step":
        return cls(change, {name: getattr(work, name) for name in change.value})


def undoable_change(work: Work, changes: Mapping[str, Any]) -> Change | None:
    """The kind of change that these new values make. The first results, design or batch replace nothing."""
    if DATA_FIELDS & changes.keys():
        return Change.DATA
    if "results" in changes and _loses_models(work.results, changes["results"]):
        return Change.RESULTS
    if "design" in changes and work.design:
        return Change.DESIGN
    if "batch" in changes and work.batch:
        return Change.BATCH
    if "mixes" in changes:
        return Change.MIXES
    return None


def _loses_models(before: Results | None, after: Results | None) -> bool:
    """False while one run's results grow."""
    if before is None:
        return False
    kept = {id(model) for model in after.models} if after else set()
    return any(id(model) not in kept for model in before.models)
