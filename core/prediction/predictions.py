"""What a trained model says of new mixes: value, interval, class and range check."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats, Ints
from core.concrete.classes import scale_for
from core.data.grouping import row_groups
from core.data.table import InputRows
from core.prediction.sharpening import EarlyResults, sharpen
from core.training.distribution import Distribution
from core.training.estimates import Estimates
from core.training.scope import Doubt
from core.training.trained import TrainedModel

CHUNK = 2048
MOST_THREADS = 4
BORROWED_REMARK = "The interval rests on other laboratories' scatter, since few mixes were tested here."
UNTESTED_NOTE = "This model was not tested on held-out mixes, so it has no error estimate or interval."


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each row. A row that could not be predicted has NaN, and its reason in `notes`.

    `doubts` gives each row's `Doubt`, and `early` the measured results that the predictions could draw on.
    """

    rows: InputRows
    value: Floats
    lower: Floats
    upper: Floats
    level: float
    distribution: Distribution | None
    in_range: Flags
    classes: list[str]
    notes: list[str]
    doubts: Ints
    early: EarlyResults | None

    def __len__(self) -> int:
        return len(self.value)

    def take(self, rows: Ints) -> "Predictions":
        return Predictions(
            self.rows.take(rows),
            self.value[rows],
            self.lower[rows],
            self.upper[rows],
            self.level,
            self.distribution.take(rows) if self.distribution else None,
            self.in_range[rows],
            [self.classes[row] for row in rows],
            [self.notes[row] for row in rows],
            self.doubts[rows],
            self.early.take(rows) if self.early else None,
        )


def predict(
    model: TrainedModel,
    rows: InputRows,
    level: float = 0.9,
    early: EarlyResults | None = None,
    monitor: Monitor = SILENT,
) -> Predictions:
    count = len(rows.X)
    failed = np.isin(np.arange(count), list(rows.faults))
    X = np.where(failed[:, None], model.stand_in_row, rows.X)
    estimates = _estimate(model, X, rows.study, monitor.part(0, 0.9))
    if model.calibration:
        distribution = model.calibration.distribution(estimates)
    else:
        distribution = None
    remarks = model.range_check.reasons(replace(rows, X=X), model.table.inputs)
    for row, caution in rows.cautions.items():
        remarks.setdefault(row, []).append(caution)
    in_range = ~np.isin(np.arange(count), list(remarks)) & ~failed
    doubts = model.doubts(X, estimates)
    untested = list(rows.cautions)
    doubts[untested] = np.maximum(doubts[untested], Doubt.UNTESTED_MATERIAL)
    for row, headers in rows.guessed.items():
        doubts[row] = max(doubts[row], Doubt.GUESSED_INPUT)
        remarks.setdefault(row, []).append(f"It rests on a guess at {', '.join(headers)}.")
    value = estimates.value
    if early:
        value, distribution, early_remarks, is_doubtful = sharpen(model, X, rows.study, estimates, early, level)
        doubts[is_doubtful] = np.maximum(doubts[is_doubtful], Doubt.EARLY_RESULT)
        for row, remark in early_remarks.items():
            remarks.setdefault(row, []).append(remark)
    for row, remark in _assumptions(model, X, estimates, distribution):
        remarks.setdefault(row, []).append(remark)
    faults = dict.fromkeys(np.flatnonzero(~np.isfinite(value)).tolist(), "The model gives no number for this mix.")
    faults |= rows.faults
    failed[list(faults)] = True
    value = np.where(failed, np.nan, value)
    if distribution:
        distribution = replace(distribution, value=np.where(failed, np.nan, distribution.value))
        lower, upper = distribution.interval(level)
    else:
        lower, upper = np.full((2, count), np.nan)
    scale = scale_for(model.table.target.meaning, model.table.target.unit)
    notes = [faults.get(row) or " ".join(remarks.get(row, ())) for row in range(count)]
    classes = scale.classify(value) if scale else [""] * count
    return Predictions(
        rows, value, lower, upper, level, distribution, in_range & ~failed, classes, notes, doubts, early
    )


def _estimate(model: TrainedModel, X: Floats, study: Ints, monitor: Monitor) -> Estimates:
    """Equal rows are estimated once: a mix's specimens, or its several ages once they are all set to a limit's."""
    groups = row_groups([*X.T, study])
    distinct = np.unique(groups, return_index=True)[1]
    return _estimate_in_chunks(model, X[distinct], study[distinct], monitor).take(groups)


def _estimate_in_chunks(model: TrainedModel, X: Floats, study: Ints, monitor: Monitor) -> Estimates:
    """Chunks of rows go side by side, since numpy lets go of the interpreter's lock. Each is the same either way."""

    def estimate(start: int) -> Estimates:
        monitor.check()
        return model.estimate(X[start : start + CHUNK], study[start : start + CHUNK])

    # The first chunk goes alone, because it works out what the model keeps for the rest.
    parts = [estimate(0)]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as threads:
        for part in threads.map(estimate, range(CHUNK, len(X), CHUNK)):
            monitor.progress(len(parts) * CHUNK / len(X))
            parts.append(part)
    monitor.progress(1.0)
    return Estimates.join(parts)


def _assumptions(
    model: TrainedModel, X: Floats, estimates: Estimates, distribution: Distribution | None
) -> list[tuple[int, str]]:
    inputs = model.table.inputs
    gaps = np.isnan(X) & ~np.isnan(model.range_check.low[: len(inputs)])
    found = [
        (row, f"{inputs[c].header} is not given: a typical value was used.") for row, c in np.argwhere(gaps).tolist()
    ]
    flagged = {
        "The model's own answer is implausibly low, so the least that it may give is shown.": (
            estimates.value <= model.floor
        ),
        "Predicted for a laboratory with no tests in the data.": ~estimates.known,
    }
    if model.origin.shift:
        flagged[model.origin.shift] = np.ones(len(X), dtype=bool)
    if distribution:
        flagged["The interval is uncalibrated: too few mixes or studies were tested."] = ~distribution.calibrated
        flagged[BORROWED_REMARK] = np.full(len(X), model.has_borrowed_widths)
    else:
        flagged[UNTESTED_NOTE] = np.ones(len(X), dtype=bool)
    return found + [(row, note) for note, marked in flagged.items() for row in np.flatnonzero(marked).tolist()]
