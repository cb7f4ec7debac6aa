"""What the project's log says of the model in use, and checking a further file against it."""

from dataclasses import replace
from typing import NamedTuple

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.importing.dataset import Dataset
from core.importing.dates import unread_cast_dates
from core.importing.matching import read_rows
from core.importing.programme import programme_of
from core.importing.workbook import Workbook
from core.project.state import ProjectState
from core.tracking.arrivals import Arrivals, follow, with_further_records
from core.tracking.findings import Shift, earliest, standing_shifts
from core.tracking.log import PredictionLog
from core.tracking.outcomes import TrackRecord
from core.tracking.wording import warning_in_words
from core.training.trained import TrainedModel


def unanswered_shifts(state: ProjectState) -> list[Shift]:
    """One for each test whose results have shifted away from the model in use, the target's first. It is quick."""
    return standing_shifts(state.log, state.model) if state.model else []


def unanswered_shift(state: ProjectState) -> Shift | None:
    """The earliest, whose period answers them all. Training again answers none, unless that period has been begun."""
    shifts = unanswered_shifts(state)
    return earliest(shifts) if shifts else None


def shift_warning(state: ProjectState) -> str:
    """Why the model in use is not to be trusted, or "". One that was exported after a shift carries its own."""
    if shifts := unanswered_shifts(state):
        return warning_in_words(shifts)
    return state.model.origin.shift if state.model else ""


def is_shift_taken_up(state: ProjectState) -> bool:
    """The user has begun a period for it, and has only to train again."""
    shift = unanswered_shift(state)
    return shift is not None and shift.period in state.options.periods


def predicting_model(state: ProjectState) -> TrainedModel:
    """The model in use, with any warning that its results have shifted."""
    assert state.model is not None
    return state.model.warned_of(shift_warning(state))


class CheckedFile(NamedTuple):
    """`records` are of the file's results alone, and `log` is the project's with them in it."""

    dataset: Dataset
    records: tuple[TrackRecord, ...]
    log: PredictionLog

    @property
    def nothing_new(self) -> str:
        """What to say if the file has nothing to check, or ""."""
        if any(record.current for record in self.records):
            return ""
        return f"{self.dataset.name} has no result that the model can predict and has not learnt from already."


def check_file(
    state: ProjectState, workbook: Workbook, sheet: str | None = None, monitor: Monitor = SILENT
) -> CheckedFile:
    """Its results do not join the data."""
    model = state.model
    assert model is not None
    table = model.table
    dataset = read_rows(
        workbook, table.inputs, table.target, table.study_header, sheet, model.origin.layout, stacked=True
    )
    if not dataset.has_result.any():
        raise InputError(f"{dataset.name} has no results under “{table.target.header}” yet.")
    assert dataset.cells is not None
    layout = model.origin.layout
    problems = (*dataset.problems, *unread_cast_dates(dataset.cells, layout.is_day_first))
    dataset = replace(dataset, periods=table.periods, layout=layout, problems=problems)
    arrivals = Arrivals(dataset, programme_of(dataset), is_own_data=False)
    records = follow(state.log, model, arrivals, state.level, monitor)
    return CheckedFile(dataset, records, state.log.replace(records=with_further_records(state.log, records)))
