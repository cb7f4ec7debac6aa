"""What a proposal says of itself, in whole sentences: its verdict, what to bear in mind, and what was assumed."""

from collections.abc import Iterable, Iterator

import numpy as np

from core.common.formatting import count, given, number
from core.concrete.composition import Assumption
from core.concrete.materials import Material, exposure_classes, is_assumed
from core.concrete.meanings import STRENGTH
from core.concrete.units import quantity
from core.design.assumptions import Assumptions, BatchBasis, DesignBasis, MaterialUsed, RangeUsed
from core.design.batching import CUBIC_METRE, FILLER_GRAVITY
from core.design.proposal import Batch, Design, Proposal, ProposalWords
from core.design.request import OBJECTIVES, Range
from core.figures.labels import label_of
from core.prediction.limits import DOUBT_WORDS, Limit, chance_in_words, limit_in_words, meets, scatter_in_words
from core.prediction.verdicts import measured_verdict

_BURDENS = {"co2": "CO₂", "cost": "cost"}
_FIGURES = {"specific_gravity": "specific gravity {}", "co2": "{} kg CO₂e/kg", "cost": "cost {} a tonne"}
_COMPOSITION = {
    Assumption.CEMENT_IS_THE_REST: "Cement is what the additions leave of the binder.",
    Assumption.RECYCLED_IS_IN_COARSE: (
        "Recycled aggregate is a share, by mass, of the coarse aggregate, whose column includes it."
    ),
    Assumption.SHARES_ARE_OF_WHOLE_BINDER: "Additions given as shares are taken as shares of the whole binder.",
    Assumption.DOSES_ARE_OF_BINDER: "Admixtures given as shares are taken as shares of the binder, by mass.",
    Assumption.WATER_IS_RATIO_OF_CEMENT: "Water is w/c times the cement alone.",
    Assumption.WATER_CEMENT_IS_WATER_BINDER: "The column of w/c is taken as water over the whole binder.",
}


def words_of(proposal: Design | Batch) -> ProposalWords:
    if proposal.saved_words:
        return proposal.saved_words
    assumed = proposal.assumptions
    assert assumed is not None
    cautions = tuple(_cautions(proposal, assumed))
    assumptions = tuple(_assumption_lines(proposal, assumed))
    if isinstance(proposal, Batch):
        assert proposal.basis is not None
        return ProposalWords(
            summary=_batch_summary(proposal, proposal.basis),
            cautions=(*_batch_cautions(proposal, proposal.basis), *cautions),
            assumptions=(*proposal.trials.describe(without=("volume",)), *assumptions),
        )
    assert proposal.basis is not None
    return ProposalWords(
        summary=_design_summary(proposal, proposal.basis, assumed),
        cautions=(*_design_cautions(proposal, proposal.basis), *cautions),
        assumptions=(*_aims(proposal, proposal.basis), *assumptions),
        wanted=_wanted(proposal, proposal.basis),
        best_tested=_best_tested(proposal, proposal.basis),
    )


def verdict_of(proposal: Design | Batch) -> list[str]:
    """For a design, what the best tested mix did; then the summary."""
    words = words_of(proposal)
    if isinstance(proposal, Batch):
        return [words.summary]
    if proposal.best_tested is None:
        return ["No tested mix keeps to all that you asked.", words.summary]
    name = proposal.tested.names[proposal.best_tested]
    return [f"The best tested mix within the ranges is {name}. {words.best_tested}", words.summary]


def _claims_confidence(design: Design, basis: DesignBasis) -> bool:
    return design.claims_confidence and (basis.strength is None or basis.claims_strength)


def _wanted(design: Design, basis: DesignBasis) -> str:
    limit = limit_in_words(design.target, basis.time, basis.limit)
    sureness = "a margin for error"
    if _claims_confidence(design, basis):
        sureness = f"{given(design.request.aims.confidence)}% confidence"
    if basis.strength and design.strength_target:
        strength = limit_in_words(design.strength_target, basis.strength.time, basis.strength.limit)
        return f"the limit of {limit} and a strength of {strength}, each with {sureness}"
    return f"the limit of {limit} with {sureness}"


def _design_summary(design: Design, basis: DesignBasis, assumed: Assumptions) -> str:
    wanted = _wanted(design, basis)
    if design.met:
        verdict = f"{count(len(design.mixes.names), 'mix is', 'mixes are')} predicted to meet {wanted}."
        return f"{verdict} {_saving(design, basis.limit, assumed)}".strip()
    reached = [quantity(design.bound[0], design.target.unit)]
    if design.strength_target:
        reached.append(quantity(design.strength_bound[0], design.strength_target.unit))
    return (
        f"No mix within the tested range, usual practice and your own ranges is predicted to meet {wanted}. "
        f"Of the nearest, the first would meet a limit of {' and '.join(reached)}."
    )


def _saving(design: Design, limit: Limit, assumed: Assumptions) -> str:
    """How the first mix compares with the best tested one, if that passed."""
    best = design.best_tested
    objective = design.request.aims.objective
    if best is None or not meets(design.target, limit, design.tested.result[best]):
        return ""
    tested = design.tested.burden(objective)[best]
    if not tested:
        return ""
    saved = 100 * (1 - design.mixes.burden(objective)[0] / tested)
    burden = _BURDENS[objective]
    if assumed.litres_out is None:
        burden = f"{burden} in its paste"
    if saved > 0.5:
        return f"The first has {number(saved, 2)}% less {burden} than the best tested mix."
    return f"None has less {burden} than the best tested mix, whose result a new casting may not repeat."


def _best_tested(design: Design, basis: DesignBasis) -> str:
    if design.best_tested is None:
        return ""
    mean = design.tested.result[design.best_tested]
    return measured_verdict(design.target, basis.limit, mean, basis.best_tested_results)


def _design_cautions(design: Design, basis: DesignBasis) -> Iterator[str]:
    if design.guessed:
        yield (
            f"No confidence is claimed: the model relies on {_quoted(design.guessed)}, which may not be yours to "
            "choose. If you can choose it, hold it at one value or give it a meaning. If it is measured, make it an "
            "Other result and train again."
        )
    if basis.every_result_meets:
        yield "Every result in the data meets this limit: check its value and its unit."
    if basis.doubt:
        yield f"No confidence is claimed: {DOUBT_WORDS[basis.doubt]}."
    elif not basis.model_is_tested:
        yield "No confidence is claimed: the model was not tested, so the margin is uncalibrated."
    elif not basis.is_calibrated:
        yield "No confidence is claimed: too few mixes or studies were tested, so the margin is uncalibrated."
    elif basis.is_borrowed:
        yield "The confidence rests on other laboratories' scatter, since few mixes were tested here."
    if basis.strength and not basis.claims_strength:
        yield "No confidence is claimed for strength: its margin is uncalibrated."
    if basis.strength or design.target.meaning == STRENGTH:
        yield "Workability is not predicted: cast a trial mix."
    else:
        yield "Strength is unchecked. Workability is not predicted: cast a trial mix."


def _aims(design: Design, basis: DesignBasis) -> Iterator[tuple[str, str]]:
    aims = design.request.aims
    confidence = f"{given(aims.confidence)}%, one-sided, with test scatter"
    yield "Limit", limit_in_words(design.target, basis.time, basis.limit)
    if _claims_confidence(design, basis):
        yield "Confidence", confidence
    else:
        yield "Confidence", f"none is claimed; the margin is an uncalibrated {confidence}"
    yield "Margin", "widened where a second fit of the same tests expects worse than the model"
    if scatter := scatter_in_words(design.target, basis.limit, basis.learned_scatter):
        yield "Test scatter", scatter
    yield "Kept down", OBJECTIVES[aims.objective]
    strength = basis.strength
    target = design.strength_target
    if strength and target:
        source = f"{strength.model_name} on {count(strength.results, 'result')} of “{target.header}”"
        if strength.error is not None:
            source = f"{source}, held-out error ±{quantity(strength.error, target.unit, 2)}"
        yield "Strength", f"{limit_in_words(target, strength.time, strength.limit)}; {source}"
        if strength.unset:
            yield (
                "Strength's other inputs",
                f"{_quoted(strength.unset)}: aggregate to fill, no addition, or else typical",
            )


def _batch_summary(batch: Batch, basis: BatchBasis) -> str:
    size = len(batch.mixes.names)
    these = "this mix" if size == 1 else f"these {size} mixes"
    if batch.trials.goal == "learn":
        share = number(100 * (basis.together or 0), 2)
        return f"Testing {these} should remove about {share}% of the model's doubt (its variance) over your ranges."
    if batch.trials.goal == "best":
        feat = "give a better result"
    else:
        feat = f"meet the limit with less {_BURDENS[batch.request.aims.objective]}"
    prospect = f"Of all that keep to your ranges, {these} had the best prospect to {feat} than any tested mix."
    if basis.together is None:
        return prospect
    return f"{prospect} The model's rough estimate of the chance that one does is {chance_in_words(basis.together)}."


def _batch_cautions(batch: Batch, basis: BatchBasis) -> Iterator[str]:
    size = len(batch.mixes.names)
    if size < batch.trials.count:
        yield f"Your ranges hold only {count(size, 'distinct mix', 'distinct mixes')}."
    if not basis.in_range:
        yield "Your ranges go beyond what was tested, so these predictions are guesses."
    if basis.is_uncalibrated:
        yield "The intervals are uncalibrated: too few mixes or studies were tested."


def _cautions(proposal: Proposal, assumed: Assumptions) -> Iterator[str]:
    beyond = []
    for each in assumed.departures:
        side = "under" if each.is_under else "over"
        mixes = count(each.mixes, "mix", "mixes")
        beyond.append(f"{label_of(each.key, proposal.inputs)} {side} {given(each.limit)} in {mixes}")
    if beyond:
        yield f"Beyond usual practice: {'; '.join(beyond)}."
    if not assumed.has_aggregate:
        yield "The table has no aggregate, so CO₂ and cost are of the paste alone."
    elif assumed.litres_out is None:
        yield (
            "The table's masses do not add up to a cubic metre, so volume is unchecked, "
            "and CO₂ and cost are of the paste alone."
        )
    if assumed.unweighed:
        yield f"No mass follows from {_quoted(assumed.unweighed)}, so CO₂, cost and weighing leave that out."
    if assumed.laboratory == "":
        yield "Predicted for a laboratory with no tests in the data."
    if proposal.request.aims.exposure != "none":
        yield "The EN 206 check is partial: it covers w/c and cement content only, and national rules differ."


def _assumption_lines(proposal: Proposal, assumed: Assumptions) -> Iterator[tuple[str, str]]:
    aims = proposal.request.aims
    yield "Model", f"{proposal.model_name}, data fingerprint {assumed.data_fingerprint}"
    if assumed.laboratory is not None:
        yield "Laboratory", assumed.laboratory or "one with no tests here"
    if assumed.needs_binder:
        yield "Binder content", f"{given(aims.binder or 0)} kg/m³; the model does not know its effect"
    if rule := exposure_classes().get(aims.exposure):
        if aims.additions_count:
            counted = "the whole binder counts as cement"
        else:
            counted = "additions do not count"
        limits = f"w/c at most {rule.water_cement_ratio:g}, cement at least {rule.cement:g} kg/m³; {counted}"
        yield f"Exposure class {aims.exposure}, after EN 206", limits
    for used in assumed.ranges:
        yield label_of(used.key, proposal.inputs), _range(used, proposal)
    yield "Volume", _volume(assumed)
    for key, label, material in zip(proposal.ingredients, proposal.ingredient_labels, assumed.materials, strict=True):
        yield label, _material(material, proposal.request.materials.get(key, Material()))
    yield "Materials", "indicative unless marked as yours; † is Chlorcast's assumption, not a published value"
    for assumption in assumed.composition:
        yield "Masses", _COMPOSITION[assumption]
    yield "Seed", str(aims.seed)


def _range(used: RangeUsed, proposal: Proposal) -> str:
    if used.kind == "property" and not used.asked:
        return "as in the nearest tested mix"
    if np.isnan(used.low):
        return "not given"
    if used.kind == "category":
        names = proposal.inputs[used.column or 0].categories or ()
        return names[int(used.low)]
    if used.kind == "practice":
        span = Range(low=used.low or None, high=used.high if np.isfinite(used.high) else None)
        return f"{span.in_words()}†, from usual practice, unless you give a range"
    span = Range(low=used.low, high=used.high)
    if used.asked:
        return f"{span.in_words()}, as you asked"
    if used.kind == "condition":
        return f"{span.in_words()}, the usual"
    return f"{span.in_words()}, as tested"


def _volume(assumed: Assumptions) -> str:
    if assumed.air is None:
        air = "the mix's own air content"
    else:
        air = f"{given(assumed.air)}% air"
    if assumed.litres_out is not None:
        return f"{CUBIC_METRE:g} ± {assumed.litres_out:g} L, with {air}"
    return (
        f"not checked; in a trial batch, aggregate of specific gravity {FILLER_GRAVITY:g}† fills the rest, with {air}"
    )


def _material(used: MaterialUsed, own: Material) -> str:
    parts = []
    for figure, words in _FIGURES.items():
        value = given(used.figures[figure])
        if getattr(own, figure) is not None:
            parts.append(f"{words.format(value)} (yours)")
        elif figure == "specific_gravity" and used.gravity == "each mix":
            parts.append("specific gravity from the mix's particle density")
        elif figure == "specific_gravity" and used.gravity == "fitted":
            parts.append(f"{words.format(value)} (so that the tested mixes fill 1 m³)")
        elif is_assumed(used.meaning, figure):
            parts.append(words.format(f"{value}†"))
        else:
            parts.append(words.format(value))
    return "; ".join(parts)


def _quoted(headers: Iterable[str]) -> str:
    return ", ".join(f"“{header}”" for header in headers)
