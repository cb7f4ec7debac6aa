"""What a trained model says of new mixes: value, interval, class and range check."""

from dataclasses import dataclass, replace

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Floats, Ints
from core.concrete.classes import scale_for
from core.concrete.units import quantity
from core.data.table import InputRows
from core.training.distribution import Distribution
from core.training.estimates import Estimates, floor_of
from core.training.trained import TrainedModel

CHUNK = 4000
UNTESTED_NOTE = "This model was not tested on held-out mixes, so it has no error estimate or interval."


@dataclass(frozen=True, eq=False)
class EarlyResults:
    """For each row, a result measured on the same mix at an earlier time, and that time. NaN where there is none."""

    result: Floats
    time: Floats


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each row. A row that could not be predicted has NaN, and its reason in `notes`."""

    rows: InputRows
    value: Floats
    lower: Floats
    upper: Floats
    level: float
    distribution: Distribution | None
    in_range: Flags
    classes: list[str]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.value)

    def take(self, rows: Ints) -> "Predictions":
        """Faults and unseen names are not carried over: the notes already hold them."""
        return Predictions(
            InputRows(self.rows.X[rows], self.rows.study[rows], {}, {}),
            self.value[rows],
            self.lower[rows],
            self.upper[rows],
            self.level,
            self.distribution.take(rows) if self.distribution else None,
            self.in_range[rows],
            [self.classes[row] for row in rows],
            [self.notes[row] for row in rows],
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
    X = np.where(failed[:, None], model.table.X[0], rows.X)
    parts = []
    for start in range(0, max(count, 1), CHUNK):
        parts.append(model.estimate(X[start : start + CHUNK], rows.study[start : start + CHUNK]))
        monitor.progress(0.9 * min(start + CHUNK, count) / max(count, 1))
    estimates = Estimates.join(parts)
    distribution = model.calibration.distribution(estimates) if model.calibration else None
    remarks = model.range_check.reasons(replace(rows, X=X), model.table.inputs)
    for row, caution in rows.cautions.items():
        remarks.setdefault(row, []).append(caution)
    in_range = ~np.isin(np.arange(count), list(remarks)) & ~failed
    if early:
        distribution = _sharpen(model, replace(rows, X=X), estimates, distribution, early, remarks)
    for row, remark in _assumptions(model, X, estimates, distribution):
        remarks.setdefault(row, []).append(remark)
    value = distribution.value if distribution else estimates.value
    faults = dict.fromkeys(np.flatnonzero(~np.isfinite(value)).tolist(), "The model gives no number for this mix.")
    faults |= rows.faults
    failed[list(faults)] = True
    value = np.where(failed, np.nan, value)
    distribution = replace(distribution, value=value) if distribution else None
    lower, upper = distribution.interval(level) if distribution else np.full((2, count), np.nan)
    scale = scale_for(model.table.target.meaning, model.table.target.unit)
    notes = [faults.get(row) or " ".join(remarks.get(row, ())) for row in range(count)]
    classes = scale.classify(value) if scale else [""] * count
    return Predictions(rows, value, lower, upper, level, distribution, in_range & ~failed, classes, notes)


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
            estimates.value <= floor_of(model.table.y)
        ),
        "Predicted for a laboratory with no tests in the data.": ~estimates.known,
    }
    if distribution:
        flagged["The interval is uncalibrated: too few mixes or studies were tested."] = ~distribution.calibrated
    else:
        flagged[UNTESTED_NOTE] = np.ones(len(X), dtype=bool)
    return found + [(row, note) for note, marked in flagged.items() for row in np.flatnonzero(marked).tolist()]


def _sharpen(
    model: TrainedModel,
    rows: InputRows,
    estimates: Estimates,
    distribution: Distribution | None,
    early: EarlyResults,
    remarks: dict[int, list[str]],
) -> Distribution:
    link = model.early
    if link is None or distribution is None:
        raise InputError("Early results cannot be used: the model needs at least four mixes tested at several ages.")
    used = np.flatnonzero((early.time < rows.X[:, link.time]) & (early.result > (0 if link.log else -np.inf)))
    for row in np.setdiff1d(np.flatnonzero(~np.isnan(early.result)), used).tolist():
        remarks.setdefault(row, []).append(
            "The earlier result is not used: it needs a value above zero and an earlier age."
        )
    if not used.size:
        return distribution
    then = rows.X[used]
    then[:, link.time] = early.time[used]
    expected = model.estimate(then, rows.study[used]).value
    sharp = link.calibration.distribution(
        link.sharpen(estimates.take(used), expected, early.result[used], floor_of(model.table.y))
    )
    for row in used.tolist():
        result = quantity(early.result[row], model.table.target.unit, 4)
        moment = quantity(early.time[row], model.table.inputs[link.time].unit)
        remarks.setdefault(row, []).append(f"Sharpened by the result of {result} at {moment}.")
    return distribution.with_rows(used, sharp)
