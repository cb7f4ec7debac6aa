"""What was found against a specification, in words. Every export takes its wording from here."""

from collections.abc import Iterator

import numpy as np

from core.common.formatting import UNKNOWN, given
from core.figures.display_units import as_given, shown, shown_as_given
from core.figures.figure import SIGNS, CellMark, Outcome
from core.prediction.findings import BAD, GOOD, Compliance, Finding, Obstacle, Verdict
from core.prediction.specification import SPECIFIED_STRENGTH, Requirement, Specification
from core.training.scope import Doubt

DOUBT_WORDS = {
    Doubt.MISSING_INPUT: "an input is missing, which every tested mix had",
    Doubt.GUESSED_INPUT: "Design filled in an input that may be a measurement",
    Doubt.FAR_OUTSIDE: "the mix is too far from those that were tested",
    Doubt.EARLY_RESULT: "a measured result of the mix is in doubt",
    Doubt.SHIFTED: "the laboratory's results have shifted away from the model",
    Doubt.UNTESTED_MATERIAL: "the model has no test of this mix's ingredients, curing, age or test method",
    Doubt.UNTESTED_AGE: "the model has no test at this age",
    Doubt.CANNOT_BE_MADE: "this mix cannot be made",
    Doubt.MISSED_BEFORE: "this recipe has been tested before, and did not meet the requirement",
}
OBSTACLE_WORDS = {
    Obstacle.NOT_LEARNT: "the model has not learnt this test",
    Obstacle.OTHER_AGE: "the model's results of this test are not known to be at this age",
    Obstacle.OTHER_UNIT: "the unit of the model's results is not known to be this one",
    Obstacle.LACKS_INPUT: "the model of this test needs an input that these mixes do not give",
    Obstacle.NOT_IN_RECIPE: "the model's columns do not give it",
    Obstacle.UNKNOWN_INGREDIENT: "a column of the data has no meaning, and may be part of the binder",
}
VERDICT_WORDS = {
    Verdict.NOT_CHECKED: "Not checked",
    Verdict.MET: "Met",
    Verdict.NOT_MET: "Not met",
    Verdict.PASSES: "Passes",
    Verdict.FAILS: "Fails",
    Verdict.LIKELY: "Likely",
    Verdict.IN_DOUBT: "In doubt",
    Verdict.UNLIKELY: "Unlikely",
}
_HEADLINES = {
    Verdict.NOT_CHECKED: "Not checked against {}",
    Verdict.MET: "Meets {}",
    Verdict.NOT_MET: "Does not meet {}",
    Verdict.PASSES: "Passes {}",
    Verdict.FAILS: "Fails {}",
    Verdict.LIKELY: "Likely to meet {}",
    Verdict.IN_DOUBT: "Not shown to meet {}",
    Verdict.UNLIKELY: "Unlikely to meet {}",
}
MEASURED = (Verdict.PASSES, Verdict.FAILS)


def chance_in_words(chance: float) -> str:
    """Rounded down, so that a mix just short of 90% never reads as 90%. No calibration supports a certainty."""
    if np.isnan(chance):
        return UNKNOWN
    if chance > 0.99:
        return "over 99%"
    if chance < 0.01:
        return "under 1%"
    return f"{int(100 * chance + 1e-6)}%"


def outcome_of(verdict: int) -> Outcome:
    if verdict in GOOD:
        return "pass"
    return "fail" if verdict in BAD else "doubt"


def mark_of(verdict: int, words: str = "") -> CellMark:
    """The verdict's sign, before `words` or else before its own."""
    outcome = outcome_of(verdict)
    return CellMark(f"{SIGNS[outcome]} {words or VERDICT_WORDS[Verdict(verdict)]}", outcome)


def title_of(specification: Specification) -> str:
    """As it stands in a sentence."""
    if specification.name:
        return specification.name
    return "the limit" if len(specification.requirements) == 1 else "the specification"


def ends_in_words(requirement: Requirement, at_most: str = "at most", at_least: str = "at least") -> str:
    unit = requirement.unit
    least = requirement.least
    if least is None:
        return f"{at_most} {_amount(requirement.most or 0, unit)}"
    if requirement.most is None:
        return f"{at_least} {_amount(least, unit)}"
    return f"{given(as_given(least, unit))} to {_amount(requirement.most, unit)}"


def limit_in_words(requirement: Requirement) -> str:
    """Such as: at most 2000 C at 56 d (the mean of 3 specimens)."""
    unit = requirement.unit
    is_specified_strength = requirement.subject == SPECIFIED_STRENGTH
    parts = [_amount(requirement.least or 0, unit) if is_specified_strength else ends_in_words(requirement)]
    if requirement.age is not None:
        parts.append(f"{'within' if requirement.is_within_age else 'at'} {given(requirement.age)} d")
    if is_specified_strength:
        parts.append(f"(a required average of {shown(requirement.held_least or 0, unit)})")
    if requirement.specimens > 1:
        parts.append(f"(the mean of {requirement.specimens} specimens)")
    return " ".join(parts)


def requirement_in_words(requirement: Requirement) -> str:
    return f"{requirement.about.label} {limit_in_words(requirement)}"


def specification_in_words(specification: Specification) -> str:
    """A sentence that gives every requirement."""
    requirements = specification.requirements
    is_one_limit = len(requirements) == 1 and not specification.name and requirements[0].about.is_test
    if is_one_limit and requirements[0].subject != SPECIFIED_STRENGTH:
        return f"The limit is {limit_in_words(requirements[0])}."
    return f"{specification.name or 'The specification'}: {'; '.join(map(requirement_in_words, requirements))}."


def unchecked_in_words(compliance: Compliance) -> str:
    """Names whatever could not be checked, or is ""."""
    reasons = [
        f"{requirement_in_words(each.requirement)}, since {OBSTACLE_WORDS[each.obstacle]}"
        for each in compliance.unchecked
    ]
    return f"Not checked: {'; '.join(reasons)}." if reasons else ""


def rule_in_words(compliance: Compliance) -> str:
    """What the marks and the chances mean."""
    specification = compliance.specification
    sentences = [
        f"“Likely” is a chance of at least {given(specification.confidence)}% for one casting, with test scatter.",
        "Only a measured result can pass.",
    ]
    if compliance.has_designed:
        sentences.append("A designed mix's chances are lowered, since a search favours mixes that the model flatters.")
    for finding in compliance.findings:
        sentences += _basis_of(finding)
    return " ".join([*dict.fromkeys(sentences), specification.note]).strip()


def headline_of(compliance: Compliance, row: int) -> CellMark:
    """Such as: ✓ Likely to meet CSA A23.1 C-1."""
    verdict = Verdict(compliance.overall[row])
    return mark_of(verdict, _HEADLINES[verdict].format(title_of(compliance.specification)))


def verdict_in_words(compliance: Compliance, row: int, is_brief: bool = False) -> str:
    """One mix's verdict in sentences, or "" if its row could not be read. It `is_brief` beside its table."""
    findings = compliance.findings
    checked = [each for each in findings if not each.obstacle]
    if checked and all(np.isnan(each.value[row]) for each in checked) and any(each.is_test for each in checked):
        return ""
    if len(findings) == 1 and checked and checked[0].is_test:
        is_settled = is_brief and compliance.overall[row] in MEASURED
        expected = "" if is_settled else expectation_in_words(checked[0], row)
        return f"{measured_in_words(checked[0], row)} {expected}".strip()
    sentences = list(_shortfalls(compliance, row))
    chance = compliance.chance[row]
    overall = compliance.overall[row]
    is_open = overall not in MEASURED
    if overall == Verdict.MET:
        sentences.append("The recipe meets every requirement.")
    elif overall == Verdict.PASSES:
        sentences.append("Every measured result passes.")
    elif is_open and chance > 0:
        which = "those that could be checked" if compliance.unchecked else f"all {len(findings)} requirements"
        sentences.append(f"Chance of meeting {which}: {chance_in_words(chance)}.")
    elif is_open and np.isnan(chance) and any(each.is_test for each in checked):
        doubt = Doubt(max(each.doubts[row] for each in checked))
        sentences.append(f"No chance is given: {DOUBT_WORDS[doubt]}." if doubt else "No confidence is claimed.")
    if compliance.unchecked:
        names = ", ".join(each.requirement.about.label for each in compliance.unchecked)
        sentences.append(f"Not checked: {names}." if is_brief else unchecked_in_words(compliance))
    return " ".join(sentences)


def measured_in_words(finding: Finding, row: int) -> str:
    """Only a measured result "passes", and only with as many specimens as the requirement asks for."""
    specimens = int(finding.specimens[row])
    wanted = finding.requirement.specimens
    if not specimens:
        return ""
    if finding.is_queried[row]:
        return "The measured result is not judged: it is far from what this test should give. Check it."
    value = shown_as_given(float(f"{finding.measured[row]:.5g}"), finding.unit)
    verdict = "passes" if finding.passes[row] else "fails"
    if side := finding.side[row]:
        words = f"Measured {'over' if side > 0 else 'under'} {value}"
        return f"{words}: {verdict}." if finding.is_settled[row] else f"{words}, which does not settle it."
    if specimens < wanted:
        place = "within" if finding.passes[row] else "beyond"
        return f"Measured {value} on {specimens} of {wanted} specimens: {place} the limit."
    if specimens > 1:
        return f"Measured {value} (mean of {specimens}): {verdict}."
    return f"Measured {value}: {verdict}."


def value_in_words(finding: Finding, row: int) -> str:
    value = finding.value[row]
    if np.isnan(value):
        return UNKNOWN
    return shown(value, finding.unit) if finding.is_test else _amount(value, finding.unit)


def _amount(value: float, unit: str | None) -> str:
    return shown_as_given(value, unit).replace(" %", "%")


def age_in_words(finding: Finding, row: int) -> str:
    """That at which it was judged, or else the one that it asks for."""
    if not np.isnan(finding.age[row]):
        return shown_as_given(finding.age[row], finding.age_unit)
    return f"{given(finding.requirement.age)} d" if finding.requirement.age else ""


def expectation_in_words(finding: Finding, row: int) -> str:
    if doubt := Doubt(finding.doubts[row]):
        return f"No chance is given: {DOUBT_WORDS[doubt]}."
    if np.isnan(finding.chance[row]):
        place = "within" if finding.meets(finding.value[row]) else "beyond"
        words = f"Predicted {place} the limit; no confidence is claimed"
    else:
        words = f"Chance of meeting the limit: {chance_in_words(finding.chance[row])}"
    return words + ("." if finding.in_range[row] else ", but the mix is outside the tested range.")


def _shortfalls(compliance: Compliance, row: int) -> Iterator[str]:
    """A sentence for each kind of verdict but the good ones, with the requirements that have it."""
    for verdict in (*BAD, Verdict.IN_DOUBT, Verdict.NOT_CHECKED):
        named = [
            finding.requirement.about.label + (f" at {age}" if (age := age_in_words(finding, row)) else "")
            for finding, own in zip(compliance.findings, compliance.verdicts[:, row], strict=True)
            if own == verdict and not finding.obstacle
        ]
        if named:
            yield f"{', '.join(named)}: {VERDICT_WORDS[verdict].lower()}."


def _basis_of(finding: Finding) -> Iterator[str]:
    requirement = finding.requirement
    if finding.obstacle:
        return
    if requirement.subject == SPECIFIED_STRENGTH:
        record = "with no record of the plant's scatter"
        if requirement.deviation:
            record = f"for a standard deviation of {shown_as_given(requirement.deviation, requirement.unit)}"
        yield f"Strength is held to the required average after ACI 301, {record}."
    if finding.learned_scatter is not None:
        scatter = shown(finding.learned_scatter, finding.unit, 2)
        yield f"Test scatter is taken as {scatter} at a typical result, learned from the data."
    elif requirement.specimens > 1:
        yield f"Test scatter is taken as {given(requirement.scatter or 0)}%, as entered."
