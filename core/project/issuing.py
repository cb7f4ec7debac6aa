"""Issuing predictions, which freezes them in the project's log."""

from collections.abc import Iterator, Sequence

import numpy as np

from core.prediction.every_test import predict_test
from core.prediction.form import at_specified_age, fits_model
from core.prediction.sheets import PredictedSheet, TypedMix, predict_typed
from core.prediction.verdicts import CheckedSheet, SpecificationCheck, check_sheet
from core.project.state import ProjectState
from core.tracking.issues import Issue
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel


def issues_of(state: ProjectState, sheets: Sequence[PredictedSheet], how: str) -> list[Issue]:
    """Each sheet at each of its ages, and in each test that it was checked in. `how` is such as "Client report".

    A row that gives its result already is no forecast, and is left out.
    """
    issues = []
    for sheet in sheets:
        assert state.model is not None
        ages = [(sheet.predictions, sheet.measured, sheet.bounds)]
        ages += [(age.predictions, age.measured.value, age.measured.bounds) for age in sheet.other_ages]
        for predictions, measured, bounds in ages:
            is_awaited = np.isnan(measured)
            if bounds:
                is_awaited &= bounds.side == 0
            issues.append(Issue.of(state.model, sheet.names, predictions, how, is_awaited))
        if isinstance(sheet, CheckedSheet):
            issues += _of_requirements(state.model, sheet, how)
    return issues


def issues_of_ticket(state: ProjectState, mix: TypedMix) -> list[Issue]:
    """A mix that is batched is about to be tested, so what is expected of it is frozen."""
    model = state.model
    if model is None or not fits_model(mix, model):
        return []
    sheet = predict_typed(model, [at_specified_age(model, mix, state.specification)], state.level)
    return issues_of(state, [check_sheet(model, sheet, state.specification)], "Batch ticket")


def _of_requirements(model: TrainedModel, sheet: CheckedSheet, how: str) -> Iterator[Issue]:
    """Those at another age, or of another test, than the sheet's own predictions."""
    check = SpecificationCheck(ModelSet.of(model), sheet.compliance.specification)
    findings = (each for each in sheet.compliance.findings if each.is_test and not each.obstacle)
    for limit, finding in zip(check.limits, findings, strict=True):
        predictions = predict_test(limit.translation, sheet, limit.time)
        if predictions is not sheet.at_age(limit.time).predictions:
            yield Issue.of(limit.test, sheet.names, predictions, how, finding.specimens == 0)
