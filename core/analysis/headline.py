"""The few figures that Results opens on, and a verdict. Every figure is of mixes that the model had not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.error_charts import parity
from core.analysis.scored import Basis, scored
from core.analysis.verdict import LEVEL, MADE_UP_NOTE, error_figure, mixes
from core.common.formatting import UNKNOWN, given, number, percent
from core.concrete.meanings import SLUMP
from core.concrete.units import pretty
from core.data.grouping import LEAST_MIXES
from core.data.mixes import UNKNOWN_STUDY
from core.data.recorded import distinct_ages
from core.figures.axes import short_name, thinning_note
from core.figures.display_units import difference, to_display, unit_words
from core.figures.figure import Chart, Outcome
from core.training.calibration import CALIBRATED_MIXES
from core.training.folds import Case
from core.training.summary import HeldOutError
from core.training.trained import TrainedModel

ROUGH_ERROR_RATIO = 0.7
"""Of the error of guessing the mean. It is about an R² of 0.5."""
ROUGH_MAPE = 30.0
LEAST_COVERAGE_SHORTFALL = 0.05
"""However many mixes show it, a smaller shortfall changes no decision."""

_LONGEST_SYMBOL = 5
_HIDDEN_HOW: dict[Case, str] = {
    "mix": "hidden, then predicted",
    "own": "your own, hidden in turn",
    "study": "of unseen laboratories",
}


@dataclass(frozen=True)
class KeyFigure:
    title: str
    value: str
    note: str
    unit: str = ""


@dataclass(frozen=True)
class Finding:
    """`title` is a few words, and `reason` is in whole sentences."""

    outcome: Outcome
    title: str
    reason: str


@dataclass(frozen=True)
class Headline:
    """
    Attributes
    ----------
    error
        Its note names the test and the ages that all three figures are of.
    findings
        The gravest first. There is at least one, and one that passes stands alone.
    other_errors
        The typical error in other cases and of the other tests, each after its name.
    """

    error: KeyFigure
    coverage: KeyFigure
    mixes: KeyFigure
    findings: tuple[Finding, ...]
    other_errors: tuple[tuple[str, str], ...]

    @property
    def verdict(self) -> Finding:
        return self.findings[0]


def headline(model: TrainedModel, out_of_date: str = "", warnings: Sequence[str] = ()) -> Headline:
    """`out_of_date` is why the model no longer follows from its project. Any of `warnings` denies it a pass."""
    error = held_out_error(model)
    findings = []
    if reason := out_of_date or model.out_of_date:
        findings.append(Finding("doubt", "Out of date", f"{reason} These figures are of the model as it was trained."))
    if model.origin.is_made_up:
        findings.append(Finding("doubt", "Example only", MADE_UP_NOTE))
    findings += [Finding("doubt", "Check before use", warning) for warning in warnings if warning]
    if error:
        findings += _accuracy_findings(model, error)
        findings += _interval_findings(model, error)
    else:
        findings.append(_untested_finding(model))
    if model.summary and error and error.case != "study":
        reason = "The figures are for the laboratory that shared this model. With your materials it may err more."
        findings.append(Finding("doubt", "Check on your mixes", reason))
    if not findings:
        reason = "It predicts mixes like those tested, and its intervals hold. A prediction does not replace a test."
        findings.append(Finding("pass", "Ready to use", reason))
    findings.sort(key=lambda finding: finding.outcome != "fail")
    return Headline(
        error=_error_figure(model, error),
        coverage=_coverage_figure(model, error),
        mixes=_mixes_figure(model, error),
        findings=tuple(findings),
        other_errors=tuple(_other_errors(model)),
    )


def headline_chart(model: TrainedModel) -> Chart:
    """Of a model that was tested. It fills whatever room there is, and its title says what a caption would."""
    entry = scored(model, Basis(model.main_case))
    title = f"{model.name}: {entry.basis.name[0].lower()}{entry.basis.name[1:]}"
    return replace(parity([entry]), title=title, caption=thinning_note(len(entry.rows)).strip(), square=False)


def held_out_error(model: TrainedModel) -> HeldOutError | None:
    """In the model's main case. A laboratory's own mixes have no coverage, so that is then of all held-out mixes."""
    if model.summary:
        return model.summary.error
    trial = model.main_trial
    if trial is None or model.validation is None:
        return None
    checked = model.validation.trials["mix"] if model.main_case == "own" else trial
    return HeldOutError(
        case=model.main_case,
        scores=trial.held_out.scores,
        mixes=trial.held_out.mix_count,
        coverage=checked.coverage(LEVEL),
    )


def subject_of(model: TrainedModel) -> str:
    """Such as "Charge passed, at 28 to 90 d". The ages are those of the results that were scored."""
    table = model.table
    name = short_name(table.target, 60)
    # Such a header names the age already, or is only a symbol.
    if table.target.known and (table.target.age or len(name) <= _LONGEST_SYMBOL):
        name = table.target.known.label
    time = table.time_input
    if not time and table.target.meaning == SLUMP:
        return name
    ages = table.recorded.ages
    unit = "d"
    if time and len(table):
        rows = model.main_trial.held_out.rows if model.main_trial else np.arange(len(table))
        ages = distinct_ages(table.X[rows, table.time_column])
        unit = pretty(time.unit)
    elif table.target.age:
        ages = (table.target.age,)
    if not ages:
        return f"{name}, at all the ages tested" if time else f"{name}, age not stated"
    span = " to ".join(dict.fromkeys((given(ages[0]), given(ages[-1]))))
    return f"{name}, at {span} {unit}".strip()


def _error_figure(model: TrainedModel, error: HeldOutError | None) -> KeyFigure:
    note = subject_of(model)
    if error is None:
        return KeyFigure("Typical error", UNKNOWN, note, "not measured")
    error_unit = difference(model.table.target.unit)
    unit = unit_words(error_unit)
    if error.scores.mape is not None and model.floor > 0:
        unit += f" ({number(error.scores.mape, 2)}%)"
    if model.table.side.any():
        note += ", within the measured range"
    return KeyFigure("Typical error", f"±{number(to_display(error.scores.mae, error_unit))}", note, unit.strip())


def _coverage_figure(model: TrainedModel, error: HeldOutError | None) -> KeyFigure:
    title = f"Inside the {percent(LEVEL)} interval"
    if error is None or error.coverage is None:
        return KeyFigure(title, UNKNOWN, "not checked")
    if _is_uncalibrated(model, error):
        return KeyFigure(title, UNKNOWN, f"checking it takes {CALIBRATED_MIXES} mixes")
    if error.case == "own":
        return KeyFigure(title, percent(error.coverage), "of hidden results, with the reference data")
    return KeyFigure(title, percent(error.coverage), "of the hidden results")


def _mixes_figure(model: TrainedModel, error: HeldOutError | None) -> KeyFigure:
    if error is None:
        return KeyFigure("Mixes tested on", "0", f"it learnt from {mixes(model.mix_count)}")
    return KeyFigure("Mixes tested on", f"{error.mixes:,}", _HIDDEN_HOW[error.case])


def _is_uncalibrated(model: TrainedModel, error: HeldOutError) -> bool:
    return model.has_borrowed_widths or error.mixes < CALIBRATED_MIXES


def _untested_finding(model: TrainedModel) -> Finding:
    if model.has_borrowed_widths and model.mix_count < LEAST_MIXES:
        reason = (
            f"Measuring its error takes {LEAST_MIXES} mixes, and it has {model.mix_count}. Until then its intervals "
            "come from other laboratories' results."
        )
        return Finding("doubt", "Too few mixes to test", reason)
    return Finding("doubt", "Not tested", "Testing was skipped, so nothing is known of its error on new mixes.")


def _error_ratio(model: TrainedModel, error: HeldOutError) -> float:
    """Its held-out error over that of guessing the mean. A shared model has only R² to tell that by."""
    if trial := model.deciding_trial:
        measured = trial.held_out.measured
        guessing = float(np.mean(np.abs(measured - measured.mean())))
        return trial.held_out.scores.mae / guessing if guessing else math.inf
    if error.scores.r2 is None:
        return math.inf
    return math.sqrt(1 - error.scores.r2)


def _accuracy_findings(model: TrainedModel, error: HeldOutError) -> list[Finding]:
    ratio = _error_ratio(model, error)
    if ratio >= 1:
        return [Finding("fail", "Do not rely on it", "On hidden mixes it did no better than guessing their mean.")]
    if ratio > ROUGH_ERROR_RATIO:
        reason = f"Its error is only {percent(1 - ratio)} less than that of guessing the mean. Go by the interval."
        return [Finding("doubt", "Rough estimates", reason)]
    if model.floor > 0 and (error.scores.mape or 0) > ROUGH_MAPE:
        reason = f"It is typically {number(error.scores.mape, 2)}% out. Go by the interval, and not the single value."
        return [Finding("doubt", "Rough estimates", reason)]
    return []


def _interval_findings(model: TrainedModel, error: HeldOutError) -> list[Finding]:
    if _is_uncalibrated(model, error):
        reason = f"It was tested on {mixes(error.mixes)}. Checking its intervals takes {CALIBRATED_MIXES}."
        return [Finding("doubt", "A guide only", reason)]
    if error.coverage is None:
        return [Finding("doubt", "Intervals not checked", "A single split leaves no mixes to check the intervals on.")]
    # A mix's results err together, so the binomial standard error counts mixes.
    standard_error = math.sqrt(LEVEL * (1 - LEVEL) / error.mixes)
    if LEVEL - error.coverage > max(2 * standard_error, LEAST_COVERAGE_SHORTFALL):
        reason = f"Its {percent(LEVEL)} intervals held only {percent(error.coverage)} of the hidden results."
        return [Finding("doubt", "Intervals too narrow", reason)]
    return []


def _other_errors(model: TrainedModel) -> list[tuple[str, str]]:
    lines = []
    new_studies = model.validation.held_out("study") if model.validation else None
    are_periods = model.table.current_study != UNKNOWN_STUDY
    if new_studies and model.main_case != "study" and not are_periods:
        lines.append(("For a laboratory with no tests in the data", error_figure(model, new_studies.scores)))
    for other in model.others:
        words = "not tested"
        if error := held_out_error(other):
            words = f"{error_figure(other, error.scores)} on {mixes(error.mixes)}"
        if other.periods_behind:
            words += ", none of the latest period"
        lines.append((subject_of(other), words))
    return lines
