"""Issuing predictions, which freezes them in the project's log."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.prediction.predictions import Predictions
from core.prediction.sheets import PredictedSheet
from core.project.state import ProjectState
from core.tracking.issues import Issue
from core.tracking.log import PredictionLog
from core.training.trained import TrainedModel


class OfTest(NamedTuple):
    """The `predictions` of any test's `model`, such as strength's, for the mixes with these `names`."""

    model: TrainedModel
    names: Sequence[str]
    predictions: Predictions


def issue(state: ProjectState, sheets: Sequence[PredictedSheet | OfTest], how: str) -> PredictionLog:
    """The log with these predictions in it, for `project.update(log=...)`. `how` is such as "Client report".

    A sheet is of the model in use, and is issued at each of its ages.
    """
    return state.log.with_issues(issues_of(state, sheets, how))


def issues_of(state: ProjectState, sheets: Sequence[PredictedSheet | OfTest], how: str) -> list[Issue]:
    """A row that gives its result already is no forecast, and is left out."""
    issues = []
    for sheet in sheets:
        if isinstance(sheet, OfTest):
            issues.append(Issue.of(sheet.model, sheet.names, sheet.predictions, how))
            continue
        assert state.model is not None
        ages = [(sheet.predictions, sheet.measured, sheet.bounds)]
        ages += [(age.predictions, age.measured.value, age.measured.bounds) for age in sheet.other_ages]
        for predictions, measured, bounds in ages:
            is_awaited = np.isnan(measured)
            if bounds:
                is_awaited &= bounds.side == 0
            issues.append(Issue.of(state.model, sheet.names, predictions, how, is_awaited))
    return issues
