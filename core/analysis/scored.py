"""A model's answers and scores on one set of rows: held-out or training, by Chlorcast's folds or by a paper's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.analysis.colours import colour_of
from core.common.records import Floats, Ints
from core.data.table import TrainingTable
from core.figures.figure import Colour
from core.training.estimates import HeldOut, TrainingFit
from core.training.folds import Case
from core.training.metrics import Scores
from core.training.outside import OutsidePredictions
from core.training.trained import TrainedModel

HELD_OUT_NAMES: dict[Case, str] = {
    "own": "Your own mixes, each hidden in turn",
    "without_own": "Your own mixes, from reference data alone",
    "mix": "Held-out mixes",
    "study": "Held-out studies (a new laboratory)",
}
PAPER_NAMES: dict[Case, str] = {"paper": "Paper's random folds", "paper_split": "Paper's 80/20 split"}
_MOST_ROWS = 2000


class Basis(NamedTuple):
    """The rows that were hidden in the folds of `case`, or those that these folds trained on."""

    case: Case
    is_training: bool = False

    @property
    def is_papers(self) -> bool:
        return self.case in PAPER_NAMES

    @property
    def name(self) -> str:
        if self.is_papers:
            part = "training rows" if self.is_training else "test rows (optimistic)"
            return f"{PAPER_NAMES[self.case]}, {part}"
        return "Training rows" if self.is_training else HELD_OUT_NAMES[self.case]

    @property
    def caution(self) -> str:
        """What a reader of these figures must know."""
        if self.is_training:
            return "The model learned from these rows, so this is no measure of accuracy."
        if self.is_papers:
            return "Optimistic: rows were split at random, so a mix can be in both training and testing."
        return "Each row was predicted by a model that had not seen its mix."


@dataclass(frozen=True, eq=False)
class Scored:
    """
    Attributes
    ----------
    scores, folds
        Over the pooled rows, or for training rows and the papers' splits the mean over the folds; and fold by fold.
    rows, measured, value
        Each row once, in the table's order. Training rows are those of the first fold.
    """

    name: str
    colour: Colour
    table: TrainingTable
    basis: Basis
    scores: Scores
    folds: list[Scores]
    rows: Ints
    measured: Floats
    value: Floats


def bases_of(model: TrainedModel) -> list[Basis]:
    """The main test first."""
    trials = model.validation.trials if model.validation else {}
    cases = [case for case in HELD_OUT_NAMES if case in trials]
    cases.sort(key=lambda case: case != model.main_case)
    bases = [Basis(case) for case in cases]
    if trials:
        bases.append(Basis("mix", is_training=True))
    for case in PAPER_NAMES:
        if case in trials:
            bases += [Basis(case), Basis(case, is_training=True)]
    return bases


def scored(model: TrainedModel, basis: Basis) -> Scored:
    assert model.validation is not None
    trial = model.validation.trials[basis.case]
    colour = colour_of(model.plan)
    if not basis.is_training:
        return _held_out(model.name, colour, model.table, basis, trial.held_out)
    fit = trial.first_fit or _final_fit(model)
    folds = list(trial.training)
    return Scored(model.name, colour, model.table, basis, Scores.mean(folds), folds, fit.rows, fit.measured, fit.value)


def all_scored(models: Sequence[TrainedModel], outside: OutsidePredictions | None, basis: Basis) -> list[Scored]:
    """The best first. Somebody else's predictions have no training rows."""
    entries = [scored(model, basis) for model in models]
    validation = models[0].validation
    if outside and validation and not basis.is_training:
        shared = validation.trials[basis.case].held_out
        theirs = shared.replace(value=outside.values[shared.rows])
        entries.append(_held_out(outside.name, "ink", models[0].table, basis, theirs))
    return sorted(entries, key=lambda entry: entry.scores.mae)


def _held_out(name: str, colour: Colour, table: TrainingTable, basis: Basis, held_out: HeldOut) -> Scored:
    folds = [fold.scores for fold in held_out.by_fold()]
    scores = Scores.mean(folds) if basis.is_papers else held_out.scores
    first = held_out.take(held_out.repeat == 0)
    first = first.take(np.argsort(first.rows))
    return Scored(name, colour, table, basis, scores, folds, first.rows, first.measured, first.value)


def _final_fit(model: TrainedModel) -> TrainingFit:
    table = model.table
    rows = np.flatnonzero(table.side == 0)
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    return TrainingFit(rows=rows, measured=table.y[rows], value=model.predict(table.X[rows], table.study[rows]))
