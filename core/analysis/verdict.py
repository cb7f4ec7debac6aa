"""What the figures mean, in words that an engineer can repeat."""

import numpy as np

from core.analysis.comparison import CONTROLS, IMPROVES_ON, Comparison, Contender, Contrast
from core.common.formatting import count, number, percent
from core.data.grouping import LEAST_MIXES
from core.data.mixes import UNKNOWN_STUDY
from core.data.periods import Period
from core.figures.display_units import difference, shown
from core.prediction.every_test import link_name
from core.prediction.predictions import UNTESTED_NOTE
from core.training.calibration import CALIBRATED_MIXES
from core.training.choices import Choices
from core.training.estimates import HeldOut
from core.training.links import Link
from core.training.metrics import Scores
from core.training.plan import TrainingPlan
from core.training.summary import HeldOutError
from core.training.train import TrainingData
from core.training.trained import TrainedModel

LEVEL = 0.9
FAIR_EVALUATIONS = 2.0
"""A search with more than this many times the evaluations of another has not beaten it fairly."""
MADE_UP_NOTE = "This model learnt from an invented example, and says nothing of real concrete."
IGNORES_PERIODS_NOTE = "This model does not tell one period from another, so it does not follow the latest. Auto does."
BORROWED_NOTE = (
    "Its intervals and chances come from how far other laboratories' results depart from the textbook's slopes. This "
    f"laboratory's own held-out error takes over as its mixes grow to {CALIBRATED_MIXES}."
)


def mixes(amount: int) -> str:
    return count(amount, "mix", "mixes")


def typical_error(model: TrainedModel, held_out: HeldOut) -> str:
    return error_figure(model, held_out.scores)


def error_figure(model: TrainedModel, scores: Scores) -> str:
    """ "±310 C (14%)": the mean absolute error, and the mean relative one."""
    if scores.mape is not None and model.floor > 0:
        share = f" ({number(scores.mape, 2)}%)"
    else:
        share = ""
    return f"±{shown(scores.mae, difference(model.table.target.unit))}{share}"


def error_in_words(model: TrainedModel, for_client: bool = False) -> list[str]:
    """The model's held-out error in each case that was tested, and how far its intervals can be trusted."""
    warnings = []
    if model.origin.shift:
        warnings.append(model.origin.shift)
    if model.origin.is_made_up:
        warnings.append(MADE_UP_NOTE)
    return [*warnings, *_error_lines(model, for_client)]


def _error_lines(model: TrainedModel, for_client: bool) -> list[str]:
    if model.summary and model.summary.error:
        return _shared_error_in_words(model, model.summary.error)
    if model.validation is None and model.calibration:
        too_few = f"With only {mixes(model.mix_count)}, none could be hidden, so the model has no error of its own yet."
        return [too_few, BORROWED_NOTE, *([] if for_client else gains_in_words(model))]
    if model.validation is None:
        return [UNTESTED_NOTE]
    found = model.validation.held_out
    own = found("own")
    without = found("without_own")
    new_mixes = found("mix")
    new_studies = found("study")
    assert new_mixes is not None
    lines = []
    if own and for_client:
        lines.append(
            f"On this laboratory's own {mixes(own.mix_count)}, each hidden in turn, the typical error of the "
            f"{model.name} model is {typical_error(model, own)}."
        )
    elif own and without:
        lines.append(
            f"On your own {mixes(own.mix_count)}, each hidden in turn, the typical error of the {model.name} model "
            f"is {typical_error(model, own)}. From the reference data alone it is {typical_error(model, without)}."
        )
    has_laboratories = bool(model.table.studies) and model.table.current_study == UNKNOWN_STUDY
    where = " from laboratories in the data" if has_laboratories else ""
    r2 = "" if for_client else f", with R² {_two_places(new_mixes.scores.r2)}"
    lines.append(
        f"On {mixes(new_mixes.mix_count)}{where} that it had not seen, the typical error of the {model.name} model "
        f"is {typical_error(model, new_mixes)}{r2}."
    )
    if bounds := int(np.count_nonzero(model.table.side)):
        lines.append(
            f"That is for results within the measured range only. {count(bounds, 'result is', 'results are')} known "
            "only as a bound and cannot be scored: beyond a bound, go by the interval."
        )
    if period := model.latest_period:
        lines.append(_period_in_words(model, period, new_mixes))
    elif model.table.periods and not model.periods_behind:
        lines.append(IGNORES_PERIODS_NOTE)
    lines += [other.period_warning for other in model.others if other.periods_behind]
    if new_studies and has_laboratories:
        lines.append(f"For a laboratory with no tests in the data, it is {typical_error(model, new_studies)}.")
    lines.append(_coverage_in_words(model, new_mixes))
    if for_client:
        return lines
    if own:
        lines.append(
            "The intervals for your laboratory are calibrated on its own mixes."
            if own.mix_count >= CALIBRATED_MIXES
            else "Your own mixes are too few to check the intervals on, so those for your laboratory are made wider."
        )
    return [*lines, *gains_in_words(model)]


def _period_in_words(model: TrainedModel, period: Period, new_mixes: HeldOut) -> str:
    since = f"since {period.label}" if period.start else "since a change in the results"
    words = f"It predicts for the period {since}"
    own = new_mixes.take(model.table.study[new_mixes.rows] == model.usual_study)
    if not own.mix_count:
        return f"{words}."
    return f"{words}, on whose {mixes(own.mix_count)} the typical error is {typical_error(model, own)}."


def _shared_error_in_words(model: TrainedModel, error: HeldOutError) -> list[str]:
    source = " from laboratories" if error.case == "study" else ""
    lines = [
        f"On {mixes(error.mixes)}{source} that it had not seen, the typical error of the {model.name} model "
        f"is {error_figure(model, error.scores)}, with R² {_two_places(error.scores.r2)}."
    ]
    if error.case != "study":
        lines.append("That is for the materials and tests of the laboratory that made it; elsewhere it may be larger.")
    if error.mixes < CALIBRATED_MIXES:
        lines.append(f"{mixes(error.mixes)} are too few to check its intervals on: take them as a guide.")
    elif error.coverage is not None:
        lines.append(f"Its 90% intervals held {percent(error.coverage)} of the held-out results.")
    return [*lines, *gains_in_words(model)]


def gains_in_words(model: TrainedModel) -> list[str]:
    """What each kind of measured result does for the prediction."""
    links: list[tuple[str, Link]] = [("a mix's own earlier result", model.early)] if model.early else []
    links += [(f"its “{link_name(model, link)}”", link) for link in model.links]
    unit = difference(model.table.target.unit)
    lines = []
    for name, link in links:
        if link.without and link.with_early:
            errors = f"from ±{shown(link.without.mae, unit)} to ±{shown(link.with_early.mae, unit)}"
            lines.append(f"Given {name}, the typical error goes {errors} ({mixes(link.mixes)}).")
    if believed := [name for name, link in links if not link.mixes]:
        lines.append(f"Given {' or '.join(believed)}, it goes by what is known of such tests: too few mixes have both.")
    return lines


def what_will_be_learnt(data: TrainingData, choices: Choices) -> str:
    table = data.table
    rows = f"{count(len(table), 'test')} of {mixes(table.mix_count)}"
    words = f"{count(choices.plan_count, 'model')} will learn “{table.target.header}” from {rows}."
    if choices.for_table(table) != choices:
        words = f"Auto alone will learn “{table.target.header}” from {rows}: the others need {LEAST_MIXES} mixes."
    if data.others:
        words += f" Auto also learns {count(len(data.others), 'other test')}."
    return words


def _two_places(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"


def _coverage_in_words(model: TrainedModel, new_mixes: HeldOut) -> str:
    assert model.validation is not None
    if model.has_borrowed_widths:
        return BORROWED_NOTE
    if new_mixes.mix_count < CALIBRATED_MIXES:
        return (
            f"With fewer than {CALIBRATED_MIXES} held-out mixes its intervals are uncalibrated: take them as a guide."
        )
    shares = {case: trial.coverage(LEVEL) for case, trial in model.validation.trials.items()}
    if shares["mix"] is None:
        return "A single split leaves no rows on which to check its intervals; k-fold testing does."
    if shares.get("study") is not None and model.table.current_study == UNKNOWN_STUDY:
        elsewhere = f", and {percent(shares['study'])} for new laboratories"
    else:
        elsewhere = ""
    return f"Its 90% intervals held {percent(shares['mix'])} of the held-out results{elsewhere}."


def verdict(comparison: Comparison) -> list[str]:
    """The winner, and every reason to doubt that it won."""
    best, *others = comparison.ranked
    lines = []
    if others:
        level = [entry.name for entry in others if not _is_clear(comparison.contrast(best, entry))]
        lines.append(
            f"{best.name} has the lowest error, but its lead over {_listed(level)} is within noise."
            if level
            else f"{best.name} has the lowest error, and its lead is more than noise."
        )
        if best.model and TrainingPlan().name in level:
            lines.append("Auto is the one to use: so small a lead over it is often luck.")
    if best.model and best.model.deciding_case != best.model.main_case:
        lines.append(
            "Your own mixes are too few to choose by, so this is judged on all mixes, with the reference data."
        )
    lines += _against_baselines(comparison)
    lines += _of_searches(comparison)
    if others:
        lines.append("The winner was picked on these same mixes, so its score is a little optimistic.")
    return lines


def _is_clear(contrast: Contrast | None) -> bool:
    return contrast is not None and contrast.is_clear


def _against_baselines(comparison: Comparison) -> list[str]:
    best = comparison.ranked[0]
    mean = comparison.mean
    linear = comparison.linear
    useless = [entry.name for entry in comparison.ranked if entry.mae >= mean.mae]
    plain = [e.name for e in comparison.ranked if e is not linear and linear.mae <= e.mae < mean.mae]
    lines = []
    if useless:
        lines.append(f"No better than guessing the mean, and not to be used: {_listed(useless)}.")
    if best.mae < mean.mae and not _is_clear(comparison.contrast(best, mean)):
        lines.append(f"There are too few tests to be sure that {best.name} beats guessing the mean.")
    if plain:
        lines.append(f"No better than linear regression: {_listed(plain)}.")
    if best.mae < linear.mae:
        saving = f"Its error is {percent(1 - best.mae / linear.mae)} lower than that of linear regression"
        clear = _is_clear(comparison.contrast(best, linear))
        lines.insert(
            0, saving.replace("Its error", f"The error of {best.name}") + ("." if clear else ", which is within noise.")
        )
    return lines


def _of_searches(comparison: Comparison) -> list[str]:
    findings: dict[str, list[str]] = {}
    duels = []
    for entry in comparison.ranked:
        if entry.model is None or entry.model.plan.optimizer in CONTROLS:
            continue
        if finding := _search_finding(comparison, entry):
            findings.setdefault(finding, []).append(entry.name)
        original = IMPROVES_ON.get(entry.model.plan.optimizer)
        if original and (duel := comparison.against(entry, original)):
            duels.append(f"{entry.name} against {duel.second.name}: {duel.finding}.")
    lines = [finding.format(_listed(names)) for finding, names in findings.items()]
    return [*lines, " ".join(duels)] if duels else lines


def _search_finding(comparison: Comparison, entry: Contender) -> str:
    """A sentence with a place for the names, or "". Praise needs a clear lead over both controls, at a fair cost."""
    unsearched = comparison.against(entry, "none")
    random = comparison.against(entry, "random")
    if unsearched is None:
        return ""
    if unsearched.is_clear_loss:
        return "The search did harm in {}: the same model predicted better with none."
    if not unsearched.is_clear:
        return "The search did no better than none, allowing for noise, in {}."
    if random is None:
        return "The search beat none in {}, but random search, which might do as well, was not run."
    if not random.is_clear:
        return "The search beat none in {}, but did no better than random search."
    assert entry.model is not None
    assert random.second.model is not None
    if entry.model.evaluations > FAIR_EVALUATIONS * random.second.model.evaluations:
        return "The search beat none and random search in {}, but with far more evaluations: run the optimiser study."
    return "The search clearly helped in {}: it beat both no search and random search."


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
