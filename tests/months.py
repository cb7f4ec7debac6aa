"""A laboratory of 24 mixes, and its next month."""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.design.batch_results import with_results
from core.importing.reading import read_workbook
from core.project.preparation import prepare, train_models
from core.project.state import ProjectState
from core.training.choices import Choices
from tests import made_up_laboratory

TESTED = {"mixes": 24, "seed": 1, "scatter": 0.08}
AS_USUAL = {"mixes": 6, "seed": 2, "scatter": 0.08}
NEW_CEMENT = AS_USUAL | {"change": 1.45}
CHARGE = "Charge passed (C)"


def book(*programmes, **options):
    with tempfile.TemporaryDirectory() as folder:
        first, *later = programmes
        return read_workbook(made_up_laboratory.write(Path(folder) / "register.xlsx", *later, **first, **options))


def next_month(programme=AS_USUAL, **options):
    return book(programme, first=TESTED["mixes"], **options)


@cache
def laboratory(dated=True):
    return retrained(ProjectState(workbook=book(TESTED, dated=dated), choices=Choices(models=("empirical",))), dated)


def retrained(state, every_test=False):
    """The other tests are learnt by Auto, which takes seconds."""
    prepared = prepare(state)
    if not every_test:
        prepared = replace(prepared, data=replace(prepared.data, others=()))
    return state.replace(results=train_models(state, prepared))


def read(state, **changes):
    """As the window does after any change to the data."""
    state = state.replace(**changes)
    return prepare(state).logged(state)


def added(state, workbook):
    results = with_results(prepare(state).dataset, workbook, state.options.added)
    return read(state, options=results.applied_to(state.options))


@cache
def shifted(dated=True):
    return added(laboratory(dated), next_month(NEW_CEMENT, dated=dated))


def outcomes(state, header=CHARGE):
    record = state.log.record_of(header)
    return record.current if record else []
