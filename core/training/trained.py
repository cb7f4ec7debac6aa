"""A model that is ready to use, with all that is known of its error and origin."""

import operator
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from core import __version__
from core.common.errors import InputError
from core.common.records import Floats, Ints, Record, require_shape
from core.concrete.beliefs import beliefs_of
from core.concrete.derived_columns import DerivedColumns
from core.concrete.factors import Factors
from core.data.mixes import UNKNOWN_STUDY
from core.data.periods import Period
from core.data.table import TrainingTable
from core.importing.remembered import RememberedLayout
from core.models.registry import AnyFitted
from core.training.calibration import Calibration
from core.training.curves import Curve
from core.training.distribution import Distribution
from core.training.early import EarlyLink
from core.training.estimates import Estimates, floor_of
from core.training.folds import Case
from core.training.metrics import Scores
from core.training.neighbours import Neighbours
from core.training.other_tests import OtherTestLink
from core.training.plan import TrainingPlan
from core.training.range_check import RangeCheck
from core.training.scope import Doubt
from core.training.summary import Summary
from core.training.validation import Trial, Validation

DECIDING_MIXES = 10

Changed = Literal["", "data", "settings"]
CHANGED_WORDS: dict[Changed, str] = {
    "": "",
    "data": "The data has changed since the model was trained, or is now read differently.",
    "settings": "The settings have changed since the model was trained.",
}


class Origin(Record):
    """Where the training rows came from.

    Attributes
    ----------
    changes
        What import changed or doubted, and what pooling assumed, each with its cell if it has one.
    rows_read
        All data rows of the sheet, including those that could not train.
    reference, credit
        The name of the reference data that the laboratory's tests were added to, and whose work it is.
    own_study
        With reference data, the study that holds the laboratory's own tests.
    assumed
        With reference data, the inputs that the laboratory does not record, and the value to take (None is a gap).
    changed
        In an exported model, what had changed in its project since it was trained.
    shift
        The warning that its project's results have shifted away from it. It then gives no chances.
    set_aside
        The results that were not learnt from, as likely slips.
    layout
        How the laboratory's workbook was read.
    is_made_up
        The rows are those of an invented example.
    """

    sheet: str = ""
    rows_read: int = 0
    changes: tuple[tuple[str, str], ...] = ()
    reference: str = ""
    credit: str = ""
    own_study: int = UNKNOWN_STUDY
    assumed: dict[str, float | None] = {}
    changed: Changed = ""
    shift: str = ""
    set_aside: tuple[float, ...] = ()
    layout: RememberedLayout = RememberedLayout()
    is_made_up: bool = False


class TrainedModel(Record):
    """`table` holds the rows that it learned from, in the inputs that it uses. `data_fingerprint` covers all inputs.

    `settings` are the values that were in force for the model and its optimiser, by name.
    `evaluations` and `search_seconds` are of the final fit, and `seconds` of every fit. `curves` are of the final fit
    and of each fold of held-out mixes.
    `validation` and `calibration` are None if testing was skipped; with too few mixes to test, only `validation` is.
    `others` are the models of the programme's other tests, and `links` say how their results sharpen this one's.

    A shared model has a `summary` in place of its rows: its `table` has only columns, and its `validation` is None.
    """

    plan: TrainingPlan
    settings: dict[str, Any]
    table: TrainingTable
    data_fingerprint: str
    origin: Origin
    fitted: AnyFitted
    training: Scores
    validation: Validation | None
    calibration: Calibration | None
    early: EarlyLink | None
    range_check: RangeCheck
    evaluations: int
    search_seconds: float
    seconds: float
    curves: tuple[Curve, ...]
    program_version: str = __version__
    created: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    summary: Summary | None = None
    others: "tuple[TrainedModel, ...]" = ()
    links: tuple[OtherTestLink, ...] = ()

    @model_validator(mode="after")
    def _check_parts_agree(self) -> Self:
        width = len(self.table.inputs)
        if len(self.range_check.seen) != width or (self.early and not 0 <= self.early.time < width):
            raise ValueError("its parts disagree on the number of inputs")
        if self.summary:
            require_shape("made_up_row", self.summary.made_up_row, width)
        if self.validation:
            rows = np.concatenate([trial.held_out.rows for trial in self.validation.trials.values()])
            if ((rows < 0) | (rows >= len(self.table))).any():
                raise ValueError("a held-out row is not in the table")
        return self

    @property
    def name(self) -> str:
        return self.plan.name

    @property
    def has_borrowed_widths(self) -> bool:
        return bool(self.calibration and self.calibration.is_borrowed)

    @property
    def can_be_sharpened(self) -> bool:
        return bool(self.early or self.links)

    @property
    def out_of_date(self) -> str:
        """Why it was out of date when it was exported, or ""."""
        return CHANGED_WORDS[self.origin.changed]

    @property
    def main_case(self) -> Case:
        """The test whose figures are quoted first."""
        if self.plan.validation.scheme == "studies":
            return "study"
        if self.validation and "own" in self.validation.trials:
            return "own"
        return "mix"

    @property
    def main_trial(self) -> Trial | None:
        if self.validation:
            return self.validation.trials.get(self.main_case)
        return None

    @property
    def deciding_case(self) -> Case:
        """The test that ranks models. A laboratory's few mixes would pick one by luck, so then all mixes decide."""
        few = self.main_case == "own" and self.main_trial and self.main_trial.held_out.mix_count < DECIDING_MIXES
        return "mix" if few else self.main_case

    @property
    def deciding_trial(self) -> Trial | None:
        if self.validation:
            return self.validation.trials.get(self.deciding_case)
        return None

    @property
    def floor(self) -> float:
        """The least value that is ever predicted."""
        if self.summary:
            return -np.inf if self.summary.floor is None else self.summary.floor
        return floor_of(self.table.y)

    @property
    def typical_result(self) -> float:
        if self.summary:
            return self.summary.typical_result
        return float(np.median(np.abs(self.table.y)))

    @property
    def row_count(self) -> int:
        return self.summary.rows if self.summary else len(self.table)

    @property
    def mix_count(self) -> int:
        return self.summary.mixes if self.summary else self.table.mix_count

    @property
    def stand_in_row(self) -> Floats:
        """Valid inputs, to compute with in place of a row that cannot be predicted."""
        return self.summary.made_up_row if self.summary else self.table.X[0]

    def require_rows(self, purpose: str) -> None:
        """Refuse a shared model. `purpose` finishes the sentence "They are needed to ..."."""
        if self.summary:
            raise InputError(f"This model was shared without its tested mixes. They are needed to {purpose}.")

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.table)

    @cached_property
    def factors(self) -> Factors:
        return Factors(self.table.composition, self.table.X)

    @cached_property
    def derived_columns(self) -> DerivedColumns:
        if self.summary:
            return self.summary.derived_columns
        return DerivedColumns.learn(self.table.composition, self.table.X)

    @property
    def usual_study(self) -> int:
        """Whose mix it is when nobody says: the user's own laboratory, if the table shows which that is.

        Of a laboratory's periods, it is the latest that has results of this test.
        """
        studies = np.unique(self.table.study)
        for study in self.table.period_studies:
            if study in studies:
                return study
        return int(studies[0]) if len(studies) == 1 else self.origin.own_study

    @cached_property
    def periods_behind(self) -> int:
        """How many of the laboratory's latest periods have no result of this test."""
        studies = self.table.period_studies
        return studies.index(self.usual_study) if self.usual_study in studies else 0

    @property
    def period_warning(self) -> str:
        """That it predicts for an earlier period than the latest, or "". It names no mix, and so may go to a client."""
        if not self.periods_behind:
            return ""
        period = self.table.periods[-self.periods_behind]
        change = period.label if period.start else "a change in the laboratory's results"
        return (
            f"“{self.table.target.header}” has not been measured since {change}, so it is predicted as it was before. "
            "It may have shifted too: test a new mix."
        )

    @cached_property
    def latest_period(self) -> Period | None:
        """The one that its predictions follow. None also for a model that takes no account of a row's study."""
        table = self.table
        if len(table.periods) <= self.periods_behind:
            return None
        rows = np.unique(table.study, return_index=True)[1]
        as_strangers = self.predict(table.X[rows], np.full(len(rows), UNKNOWN_STUDY))
        if np.array_equal(self.predict(table.X[rows], table.study[rows]), as_strangers):
            return None
        return table.periods[-1 - self.periods_behind]

    def estimate(self, X: Floats, study: Ints | None = None) -> Estimates:
        study = np.full(len(X), self.usual_study) if study is None else self._as_learnt(study)
        if self.summary:
            return Estimates(
                value=np.maximum(self.fitted.predict(X, study), self.floor),
                spread=np.full(len(X), np.nan),
                distance=np.zeros(len(X)),
                known=np.full(len(X), self.summary.is_known_laboratory),
            )
        return Estimates.of(self.fitted, self.table, self.neighbours, X, study)

    def predict(self, X: Floats, study: Ints) -> Floats:
        """The values of `estimate` alone, which is quicker."""
        return np.maximum(self.fitted.predict(X, self._as_learnt(study)), self.floor)

    def _as_learnt(self, study: Ints) -> Ints:
        """A period with no result of this test is no unknown laboratory: the latest that has one stands for it."""
        if not self.periods_behind:
            return study
        return np.where(np.isin(study, self.table.period_studies[: self.periods_behind]), self.usual_study, study)

    def doubts(self, X: Floats, estimates: Estimates) -> Ints:
        """Each row's `Doubt`. Borrowed widths were measured on mixes well outside a laboratory's first few."""
        is_vouched_for = np.zeros(len(X), dtype=bool)
        start = getattr(self.fitted, "start", None)
        if start and self.has_borrowed_widths and (beliefs := beliefs_of(self.table.target)):
            is_vouched_for = start.beyond_tested(X) <= beliefs.departures.reach
        doubts = self.range_check.doubts(X, self.table.inputs, ~np.isnan(estimates.spread), is_vouched_for)
        return np.maximum(doubts, Doubt.SHIFTED) if self.origin.shift else doubts

    def warned_of(self, shift: str) -> "TrainedModel":
        """With this warning, in all of its tests: what moved one of them has changed the concrete.

        For the same reason, a test that has no result in the latest period keeps a warning of its own.
        """
        others = tuple(other.warned_of(shift or other.period_warning) for other in self.others)
        if shift == self.origin.shift and all(map(operator.is_, others, self.others)):
            return self
        return self.model_copy(update={"origin": self.origin.replace(shift=shift), "others": others})

    def distribution(self, X: Floats, study: Ints | None = None) -> Distribution | None:
        if self.calibration:
            return self.calibration.distribution(self.estimate(X, study))
        return None
