"""Each row of a predicted sheet against a specification."""

from dataclasses import dataclass, fields, replace

import numpy as np

from core.common.monitor import SILENT, Monitor
from core.common.records import Floats, Ints
from core.concrete.composition import Composition
from core.data.table import InputRows
from core.prediction.every_test import predict_test
from core.prediction.findings import Compliance, Finding, Obstacle
from core.prediction.joint_chance import chance_of_all, error_correlations
from core.prediction.limits import LimitCheck, Unchecked, tested_days
from core.prediction.measured import measured_fields, missed_before
from core.prediction.processes import process_of
from core.prediction.recipe_limits import RecipeCheck
from core.prediction.selection import selection_allowance
from core.prediction.sheets import PredictedSheet
from core.prediction.specification import Specification
from core.prediction.translation import Filler
from core.training.model_set import ModelSet
from core.training.scope import Doubt
from core.training.trained import TrainedModel


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedSheet(PredictedSheet):
    compliance: Compliance

    def take(self, rows: Ints) -> "CheckedSheet":
        taken = super().take(rows)
        assert isinstance(taken, CheckedSheet)
        return replace(taken, compliance=self.compliance.take(rows))


class SpecificationCheck:
    """A specification as it applies to a set of models. `checks` has an entry for each requirement.

    `composition` and `filler` are for mixes of which Design knows more than their columns say.
    """

    def __init__(
        self,
        models: ModelSet,
        specification: Specification,
        monitor: Monitor = SILENT,
        composition: Composition | None = None,
        filler: Filler | None = None,
    ) -> None:
        self.specification = specification
        self.checks: list[LimitCheck | RecipeCheck | Obstacle] = []
        for requirement in specification.requirements:
            try:
                if requirement.about.is_test:
                    self.checks.append(LimitCheck(models, requirement, monitor.quiet, composition, filler))
                else:
                    self.checks.append(RecipeCheck(models.target.table, requirement, composition))
            except Unchecked as unchecked:
                self.checks.append(unchecked.obstacle)
        self.limits = [check for check in self.checks if isinstance(check, LimitCheck)]
        self.recipes = [check for check in self.checks if isinstance(check, RecipeCheck)]
        self.correlations = error_correlations(self.limits)

    @property
    def of_target(self) -> LimitCheck | None:
        """The first on the target's own result."""
        return next((check for check in self.limits if check.is_of_target), None)

    def compliance(self, sheet: PredictedSheet, monitor: Monitor = SILENT) -> Compliance:
        count = len(sheet.names)
        recipes = _known_recipes(sheet.predictions.rows)
        findings = []
        below_ends = []
        for requirement, check in zip(self.specification.requirements, self.checks, strict=True):
            if isinstance(check, LimitCheck):
                finding, below = _test_finding(check, sheet, monitor)
                below_ends.append(below)
            elif isinstance(check, RecipeCheck):
                finding = check.finding(recipes)
            else:
                finding = Finding.of(requirement, count, obstacle=check)
            findings.append(finding)
        chance = np.full(count, np.nan)
        if below_ends:
            chance = chance_of_all(below_ends, self.correlations)
        for finding in findings:
            if not (finding.is_test or finding.obstacle):
                chance = np.where(np.isnan(finding.value), np.nan, chance)
                chance[~np.isnan(finding.value) & ~finding.meets(finding.value)] = 0
        level = sheet.predictions.level
        return Compliance(
            specification=self.specification,
            findings=tuple(findings),
            chance=chance,
            level=level,
            has_designed=any(sheet.is_designed),
        )


def check_sheet(
    model: TrainedModel, sheet: PredictedSheet, specification: Specification, monitor: Monitor = SILENT
) -> PredictedSheet:
    """Every row is judged at each requirement's age, whatever its own. With none, the sheet comes back as it is."""
    if not specification.requirements:
        return sheet
    check = SpecificationCheck(ModelSet.of(model), specification, monitor)
    if check.of_target:
        sheet = sheet.at_age(check.of_target.time)
    parts = {field.name: getattr(sheet, field.name) for field in fields(PredictedSheet)}
    return CheckedSheet(**parts, compliance=check.compliance(sheet, monitor))


def _known_recipes(rows: InputRows) -> Floats:
    """NaN for a row that could not be read, or that may hold something which the model's columns do not show."""
    X = rows.X.copy()
    X[[*rows.faults, *rows.cautions]] = np.nan
    return X


def _allowances(check: LimitCheck, sheet: PredictedSheet, X: Floats, study: Ints) -> Floats:
    """For the rows that a search picked. A shared model has no rows to work one out from."""
    allowances = np.zeros(len(X))
    for row in () if check.test.summary else np.flatnonzero(sheet.is_designed).tolist():
        allowances[row] = selection_allowance(check.test, process_of(check.test), X[[row]], int(study[row]))[0]
    return allowances


def _test_finding(check: LimitCheck, sheet: PredictedSheet, monitor: Monitor) -> tuple[Finding, Floats]:
    """With the chances below its ends, which are NaN where the interval has not been shown to hold."""
    table = check.test.table
    found = predict_test(check.translation, sheet, check.time, monitor)
    count = len(found)
    measured = measured_fields(check, sheet, found)
    is_gainsaid = missed_before(check, found) & (measured["specimens"] == 0) & (found.doubts == Doubt.NONE)
    doubts = np.where(is_gainsaid, Doubt.MISSED_BEFORE, found.doubts)
    lower = upper = np.full(count, np.nan)
    below = np.full((2, count), np.nan)
    if found.distribution:
        X = np.where(np.isnan(found.value)[:, None], check.test.stand_in_row, found.rows.X)
        mean = check.averaged(found.distribution, X, found.rows.study)
        lower, upper = mean.interval(found.level)
        holds = mean.calibrated & (doubts == Doubt.NONE) & ~np.isnan(found.value)
        allowance = _allowances(check, sheet, X, found.rows.study)
        below = np.where(holds, check.below_ends(mean, allowance, allowance), np.nan)
    if table.time_input:
        when = {"age": found.rows.X[:, table.time_column], "age_unit": table.time_input.unit}
    else:
        days = tested_days(check.test)
        when = {"age": np.full(count, days[0] if len(days) == 1 else np.nan)}
    finding = Finding.of(
        check.requirement,
        count,
        unit=table.target.unit,
        low=check.low,
        high=check.high,
        is_of_target=check.is_of_target,
        learned_scatter=check.learned_scatter,
        value=found.value,
        lower=lower,
        upper=upper,
        chance=below[1] - below[0],
        doubts=doubts,
        in_range=found.in_range,
        **when,
        **measured,
    )
    return finding, below
