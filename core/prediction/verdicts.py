"""Each row of a predicted sheet against a limit: its chance of meeting it, and whether a measured result did."""

from dataclasses import dataclass, fields, replace

import numpy as np

from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats
from core.concrete.columns import ColumnSpec
from core.data.grouping import row_groups
from core.figures.figure import Cell
from core.prediction.evidence import cannot_be
from core.prediction.limits import DOUBT_WORDS, Limit, LimitCheck, chance_in_words, meets, with_its_unit
from core.prediction.predictions import predict
from core.prediction.sheets import PredictedSheet
from core.training.scope import Doubt
from core.training.trained import TrainedModel


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedSheet(PredictedSheet):
    """A predicted sheet with each row's chance of meeting `limit` (NaN where none is claimed) and its verdict."""

    limit: str
    chances: Floats
    verdicts: list[str]
    is_at_limit_age: Flags


def check_sheet(model: TrainedModel, sheet: PredictedSheet, limit: Limit, monitor: Monitor = SILENT) -> PredictedSheet:
    """Every row is judged at the limit's age, whatever its own. With no limit, the sheet comes back as it is."""
    limit = limit.of(model)
    if limit.value is None:
        return sheet
    limit_check = LimitCheck(model, limit, monitor)
    sheet = sheet.at_age(limit.age)
    found = sheet.predictions
    made = ~np.isnan(found.value)
    study = found.rows.study
    X = limit_check.at_age(np.where(made[:, None], found.rows.X, model.stand_in_row))
    value = found.value.copy()
    single = found.distribution
    in_range = found.in_range.copy()
    doubts = found.doubts.copy()
    is_at_age = limit_check.is_at_age(found.rows.X)
    moved = np.flatnonzero(made & ~is_at_age)
    if moved.size:
        early = found.early and found.early.take(moved)
        again = predict(model, replace(found.rows.take(moved), X=X[moved]), found.level, early, monitor)
        value[moved] = again.value
        in_range[moved] = again.in_range
        doubts[moved] = again.doubts
        if single and again.distribution:
            single = single.with_rows(moved, again.distribution)
        else:
            single = None
    if single:
        chances = limit_check.chance(limit_check.averaged(single, X, study), doubts)
    else:
        chances = np.full(len(X), np.nan)
    verdicts = _measured_verdicts(limit_check, sheet, made)
    is_met = limit_check.meets(value)
    for row in np.flatnonzero(made).tolist():
        expectation = _expectation(chances[row], is_met[row], in_range[row], Doubt(doubts[row]))
        verdicts[row] = f"{verdicts[row]} {expectation}".strip()
    parts = {field.name: getattr(sheet, field.name) for field in fields(PredictedSheet)}
    return CheckedSheet(
        **parts, limit=limit_check.in_words(), chances=chances, verdicts=verdicts, is_at_limit_age=is_at_age
    )


def _expectation(chance: float, is_met: bool, in_range: bool, doubt: Doubt) -> str:
    if doubt:
        return f"No chance is given: {DOUBT_WORDS[doubt]}."
    if np.isnan(chance):
        words = f"Predicted {'within' if is_met else 'beyond'} the limit; no confidence is claimed"
    else:
        words = f"Chance of meeting the limit: {chance_in_words(chance)}"
    return words + ("." if in_range else ", but the mix is outside the tested range.")


def _bounded_verdict(limit_check: LimitCheck, mean: float, results: int, side: int) -> str:
    """For a mean that is known only to lie `ABOVE` or `BELOW` a value, because a result in it is a bound."""
    value = with_its_unit(float(f"{mean:.5g}"), limit_check.target)
    words = f"Measured {'over' if side > 0 else 'under'} {value}"
    is_settled = side * (mean - limit_check.value) >= 0 and results >= limit_check.limit.specimens
    if not is_settled:
        return f"{words}, which does not settle it."
    return f"{words}: {'fails' if side == limit_check.sign else 'passes'}."


def measured_verdict(target: ColumnSpec, limit: Limit, mean: float, results: int) -> str:
    """Only a measured result "passes", and only with as many specimens as the limit asks for."""
    value = with_its_unit(float(f"{mean:.5g}"), target)
    is_met = meets(target, limit, mean)
    if results < limit.specimens:
        side = "within" if is_met else "beyond"
        return f"Measured {value} on {results} of {limit.specimens} specimens: {side} the limit."
    verdict = "passes" if is_met else "fails"
    if results > 1:
        return f"Measured {value} (mean of {results}): {verdict}."
    return f"Measured {value}: {verdict}."


def _measured_verdicts(limit_check: LimitCheck, sheet: PredictedSheet, made: Flags) -> list[str]:
    """From the sheet's own results; for typed mixes, from the tests of the same mix in the same laboratory."""
    rows = sheet.predictions.rows
    table = limit_check.model.table
    X = limit_check.at_age(rows.X)
    if not len(X):
        return []
    results = sheet.measured
    sides = np.zeros(len(X))
    if sheet.bounds:
        sides = sheet.bounds.side
        results = np.where(sides == 0, results, sheet.bounds.value)
    results = np.where(limit_check.is_at_age(rows.X), results, np.nan)
    keys = np.column_stack([X, rows.study])
    if not sheet.source:
        keys = np.vstack([keys, np.column_stack([table.X, table.study])])
        results = np.r_[results, table.y]
        sides = np.r_[sides, table.side]
    # Rows that are alike are specimens of one test only if the limit asks for several.
    apart = (limit_check.limit.specimens == 1 and bool(sheet.source)) | np.r_[~made, np.zeros(len(keys) - len(X), bool)]
    groups = row_groups([*keys.T, np.where(apart, np.arange(len(keys)), -1)])
    weights = ~np.isnan(results) * (1 if sheet.specimens is None else sheet.specimens)
    counts = np.bincount(groups, weights)
    means = np.bincount(groups, np.nan_to_num(results) * weights) / np.maximum(counts, 1)
    group_sides = np.sign(np.bincount(groups, np.where(np.isnan(results), 0, sides)))
    is_queried = np.bincount(groups[: len(X)], _is_queried(limit_check, sheet)) > 0
    verdicts = []
    for group in groups[: len(X)].tolist():
        if not counts[group]:
            verdicts.append("")
        elif is_queried[group]:
            verdicts.append("The measured result is not judged: it is far from what this test should give. Check it.")
        elif group_sides[group]:
            verdicts.append(_bounded_verdict(limit_check, means[group], int(counts[group]), int(group_sides[group])))
        else:
            verdicts.append(measured_verdict(limit_check.target, limit_check.limit, means[group], int(counts[group])))
    return verdicts


def _is_queried(limit_check: LimitCheck, sheet: PredictedSheet) -> Flags:
    """The rows whose own result seems to be a slip, or another test's, and would pass only for that."""
    found = sheet.predictions
    is_comparable = found.doubts == Doubt.NONE
    expected = np.where(is_comparable, found.value, np.nan)
    is_impossible = cannot_be(limit_check.target, sheet.measured, expected, limit_check.model.floor > 0)
    return is_impossible & limit_check.meets(sheet.measured)


def limit_columns(sheet: PredictedSheet) -> dict[str, list[Cell]]:
    """What an exported table gains after its standard answers. Import knows both headers for an earlier run's."""
    if not isinstance(sheet, CheckedSheet):
        return {}
    notes: list[Cell] = [verdict and f"{verdict} The limit is {sheet.limit}." for verdict in sheet.verdicts]
    return {"predicted_chance": sheet.chances.tolist(), "limit_note": notes}
