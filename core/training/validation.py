"""What testing on held-out rows found."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from core.common.records import Floats, Record, require_shape
from core.concrete.factors import Factors
from core.data.table import TrainingTable
from core.training.calibration import held_out_chances
from core.training.estimates import HeldOut, TrainingFit
from core.training.fitting import FoldResult
from core.training.folds import Case, Fold
from core.training.metrics import Scores


class Trial(Record):
    """All the folds of one case.

    Attributes
    ----------
    training
        Each fold's scores on its own training rows.
    first_fit
        The first fold's answers for its own training rows. A file of format 1 has none.
    chances
        Where each held-out measurement fell in its predicted distribution, from 0 to 1, or NaN.
    """

    held_out: HeldOut
    training: tuple[Scores, ...]
    first_fit: TrainingFit | None = None
    chances: Floats

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("chances", self.chances, len(self.held_out.rows))
        return self

    def coverage(self, level: float) -> float | None:
        """The share of held-out measurements that fell inside the interval."""
        chances = self.chances[~np.isnan(self.chances)]
        if chances.size:
            return float(np.mean(np.abs(chances - 0.5) <= level / 2))
        return None


class Validation(Record):
    """`importance` has a row for each fold, and a column for each of `factors`, which are keys of `Factors`.

    The model of another test than the result to predict has no `factors`.
    """

    trials: dict[Case, Trial]
    factors: tuple[str, ...]
    importance: Floats

    @model_validator(mode="after")
    def _check_trials(self) -> Self:
        if "mix" not in self.trials:
            raise ValueError("the test on held-out mixes is missing")
        require_shape("importance", self.importance, None, len(self.factors))
        return self

    @classmethod
    def gather(
        cls, table: TrainingTable, factors: Factors | None, folds: Sequence[Fold], results: Sequence[FoldResult]
    ) -> "Validation | None":
        by_case: dict[Case, list[FoldResult]] = {}
        for fold, result in zip(folds, results, strict=True):
            if fold.case != "final":
                by_case.setdefault(fold.case, []).append(result)
        if not by_case:
            return None
        held = {case: HeldOut.join([r.held_out for r in found if r.held_out]) for case, found in by_case.items()}
        trials = {}
        for case, found in by_case.items():
            chances = np.full(len(held[case].rows), np.nan)
            if case in ("mix", "study"):
                chances = held_out_chances(
                    table.y, held["mix"], held.get("study"), studies=case == "study", study=table.study
                )
            training = tuple(result.training for result in found)
            trials[case] = Trial(
                held_out=held[case], training=training, first_fit=found[0].training_fit, chances=chances
            )
        if factors is None:
            return cls(trials=trials, factors=(), importance=np.zeros((len(by_case["mix"]), 0)))
        return cls(
            trials=trials,
            factors=tuple(factors.keys[place] for place in factors.varied),
            importance=np.array([result.importance for result in by_case["mix"]]),
        )

    def held_out(self, case: Case) -> HeldOut | None:
        return self.trials[case].held_out if case in self.trials else None
