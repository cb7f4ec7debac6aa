"""What a proposal says of itself, in whole sentences: its verdict, what to bear in mind, and what was assumed."""

from collections.abc import Collection, Iterable, Iterator

import numpy as np

from core.common.formatting import count, given, number
from core.concrete.composition import Assumption
from core.concrete.materials import Material, is_assumed
from core.concrete.meanings import SLUMP, STRENGTH
from core.concrete.units import factor
from core.design.assumptions import Assumptions, BatchBasis, DesignBasis, MaterialUsed, RangeUsed
from core.design.batching import CUBIC_METRE, FILLER_GRAVITY
from core.design.proposal import Batch, Design, Proposal, ProposalWords
from core.design.request import OBJECTIVES, Range
from core.figures.converting import column_name
from core.figures.display_units import as_given, chosen_units, difference, shown, shown_as_given
from core.figures.labels import label_of, unit_of
from core.figures.setting_units import setting_unit
from core.prediction.compliance import (
    DOUBT_WORDS,
    chance_in_words,
    limit_in_words,
    measured_in_words,
    rule_in_words,
    unchecked_in_words,
    verdict_in_words,
)
from core.prediction.findings import Compliance, Finding
from core.prediction.specification import Requirement
from core.training.scope import CUBIC_FEET_IN_A_YARD, Doubt

_BURDENS = {"co2": "CO₂", "cost": "cost"}
_FIGURES = {
    "si": {"specific_gravity": "specific gravity {}", "co2": "{} kg CO₂e/kg", "cost": "cost {} a tonne"},
    "us": {"specific_gravity": "specific gravity {}", "co2": "{} lb CO₂e/lb", "cost": "cost {} a ton"},
}
_WHOLE = {"si": "a cubic metre", "us": "a cubic yard"}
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
        wanted=_wanted(proposal),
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
    return [f"The best tested mix within the ranges is {name}. {words.best_tested}".strip(), words.summary]


def _wanted(design: Design) -> str:
    specification = design.specification
    sureness = "a margin for error"
    if design.claims_confidence:
        sureness = f"{given(specification.confidence)}% confidence"
    findings = design.compliance.findings
    if len(findings) == 1 and design.compliance.of_target and not specification.name:
        return f"the limit of {limit_in_words(_at_judged_age(findings[0]))} with {sureness}"
    whole = specification.name or "the specification"
    if _left_out(design):
        return f"what could be checked of {whole} with {sureness}"
    return f"all of {whole} with {sureness}"


def _at_judged_age(finding: Finding) -> Requirement:
    """A requirement that names no age is judged at the one at which the search held the mixes."""
    days = finding.age[0] * (factor(finding.age_unit, "d") or 1)
    if finding.requirement.age is None and days > 0:
        return finding.requirement.replace(age=days)
    return finding.requirement


def _left_out(design: Design) -> bool:
    return bool(design.compliance.unchecked) or Doubt.UNTESTED_AGE in design.compliance.doubts


def _design_summary(design: Design, basis: DesignBasis, assumed: Assumptions) -> str:
    wanted = _wanted(design)
    if design.met:
        verdict = f"{count(len(design.mixes.names), 'mix is', 'mixes are')} predicted to meet {wanted}."
        return f"{verdict} {_saving(design, basis, assumed)}".strip()
    verdict = f"No mix within the tested range, usual practice and your own ranges is predicted to meet {wanted}."
    if len(design.compliance.findings) == 1 and design.compliance.of_target:
        return (
            f"{verdict} Of the nearest, the first would meet a limit of {shown(design.bound[0], design.target.unit)}."
        )
    return f"{verdict} The first of the nearest: {verdict_in_words(design.compliance, 0)}"


def _saving(design: Design, basis: DesignBasis, assumed: Assumptions) -> str:
    """How the first mix compares with the best tested one, if that passed."""
    best = design.best_tested
    objective = design.request.aims.objective
    if best is None or (basis.best_tested and not basis.best_tested.passes[0]):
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
    if basis.best_tested is None:
        return ""
    words = measured_in_words(basis.best_tested, 0)
    if len(design.specification.requirements) == 1:
        return words
    return f"{basis.best_tested.requirement.about.label} {words[:1].lower()}{words[1:]}"


def _design_cautions(design: Design, basis: DesignBasis) -> Iterator[str]:
    compliance = design.compliance
    if compliance.unchecked:
        yield unchecked_in_words(compliance)
    if design.guessed:
        yield (
            f"No confidence is claimed: the model relies on {_quoted(design.guessed)}, which may not be yours to "
            "choose. If you can choose it, hold it at one value or give it a meaning. If it is measured, make it an "
            "Other result and train again."
        )
    if basis.every_result_meets:
        yield "Every result in the data meets this limit: check its value and its unit."
    if doubt := Doubt(compliance.doubts.max()):
        if doubt is not Doubt.GUESSED_INPUT:
            yield f"No confidence is claimed: {DOUBT_WORDS[doubt]}."
    elif not basis.model_is_tested:
        yield "No confidence is claimed: the model was not tested, so the margin is uncalibrated."
    elif not design.claims_confidence:
        yield "No confidence is claimed: too few mixes or studies were tested, so the margin is uncalibrated."
    elif basis.is_borrowed:
        yield "The confidence rests on other laboratories' scatter, since few mixes were tested here."
    yield not_held(design.compliance)


def not_held(compliance: Compliance | None) -> str:
    """What a designer must still see to, since the specification does not ask for it."""
    tests = {each.requirement.test for each in compliance.findings if not each.obstacle} if compliance else set()
    sentences = [] if STRENGTH in tests else ["Strength is unchecked."]
    sentences.append("Cast a trial mix." if SLUMP in tests else "Workability is not predicted: cast a trial mix.")
    return " ".join(sentences)


def _aims(design: Design, basis: DesignBasis) -> Iterator[tuple[str, str]]:
    confidence = f"{given(design.specification.confidence)}% for all requirements together, with test scatter"
    for finding in design.compliance.findings:
        yield f"Requirement: {finding.requirement.about.label}", limit_in_words(_at_judged_age(finding))
    if design.claims_confidence:
        yield "Confidence", confidence
    else:
        yield "Confidence", f"none is claimed; the margin is an uncalibrated {confidence}"
    yield "Margin", "widened where a second fit of the same tests expects worse than the model"
    yield "Verdicts", rule_in_words(design.compliance)
    yield "Kept down", OBJECTIVES[design.request.aims.objective]
    for test in basis.other_tests:
        source = f"{test.model_name} on {count(test.results, 'result')}"
        if test.error is not None:
            source = f"{source}, held-out error ±{shown(test.error, difference(test.result.unit), 2)}"
        if test.unset:
            source = f"{source}. For {_quoted(test.unset)}: aggregate to fill, no addition, or else typical"
        yield f"Model of “{column_name(test.result)}”", source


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


def beyond_practice(proposal: Proposal, places: Collection[int]) -> str:
    """Where the mixes at these places depart from usual practice, or ""."""
    beyond = []
    for each in proposal.assumptions.departures if proposal.assumptions else ():
        if mixes := len(set(each.places) & set(places)):
            side = "under" if each.is_under else "over"
            limit = as_given(each.limit, unit_of(each.key, proposal.inputs))
            how_many = f" in {count(mixes, 'mix', 'mixes')}" if len(places) > 1 else ""
            beyond.append(f"{label_of(each.key, proposal.inputs)} {side} {given(limit)}{how_many}")
    return f"Beyond usual practice: {'; '.join(beyond)}." if beyond else ""


def _cautions(proposal: Proposal, assumed: Assumptions) -> Iterator[str]:
    if beyond := beyond_practice(proposal, range(len(proposal.mixes.names))):
        yield beyond
    if not assumed.has_aggregate:
        yield "The table has no aggregate, so CO₂ and cost are of the paste alone."
    elif assumed.litres_out is None:
        yield (
            f"The table's masses do not add up to {_WHOLE[chosen_units()]}, so volume is unchecked, "
            "and CO₂ and cost are of the paste alone."
        )
    if assumed.unweighed:
        yield f"No mass follows from {_quoted(assumed.unweighed)}, so CO₂, cost and weighing leave that out."
    if assumed.laboratory == "":
        yield "Predicted for a laboratory with no tests in the data."
    if proposal.specification.note:
        yield proposal.specification.note


def _assumption_lines(proposal: Proposal, assumed: Assumptions) -> Iterator[tuple[str, str]]:
    aims = proposal.request.aims
    yield "Model", f"{proposal.model_name}, data fingerprint {assumed.data_fingerprint}"
    if assumed.laboratory is not None:
        yield "Laboratory", assumed.laboratory or "one with no tests here"
    if assumed.needs_binder:
        yield "Binder content", f"{shown_as_given(aims.binder or 0, 'kg/m3')}; the model does not know its effect"
    if isinstance(proposal, Batch):
        for requirement in proposal.specification.requirements:
            yield f"Requirement: {requirement.about.label}", limit_in_words(requirement)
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
    unit = unit_of(used.key, proposal.inputs)
    if used.kind == "practice":
        span = Range(low=used.low or None, high=used.high if np.isfinite(used.high) else None).shown(unit)
        return f"{span.in_words()}†, from usual practice, unless you give a range"
    span = Range(low=used.low, high=used.high).shown(unit)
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
    if assumed.litres_out is not None and chosen_units() == "us":
        out = CUBIC_FEET_IN_A_YARD * assumed.litres_out / CUBIC_METRE
        return f"{CUBIC_FEET_IN_A_YARD} ± {number(out, 2)} ft³, with {air}"
    if assumed.litres_out is not None:
        return f"{CUBIC_METRE:g} ± {assumed.litres_out:g} L, with {air}"
    return (
        f"not checked; in a trial batch, aggregate of specific gravity {FILLER_GRAVITY:g}† fills the rest, with {air}"
    )


def _material(used: MaterialUsed, own: Material) -> str:
    parts = []
    for figure, words in _FIGURES[chosen_units()].items():
        value = given(as_given(used.figures[figure], setting_unit(Material.model_fields[figure])))
        if getattr(own, figure) is not None:
            parts.append(f"{words.format(value)} (yours)")
        elif figure == "specific_gravity" and used.gravity == "each mix":
            parts.append("specific gravity from the mix's particle density")
        elif figure == "specific_gravity" and used.gravity == "fitted":
            parts.append(f"{words.format(value)} (so that the tested mixes fill {_WHOLE[chosen_units()]})")
        elif is_assumed(used.meaning, figure):
            parts.append(words.format(f"{value}†"))
        else:
            parts.append(words.format(value))
    return "; ".join(parts)


def _quoted(headers: Iterable[str]) -> str:
    return ", ".join(f"“{header}”" for header in headers)
