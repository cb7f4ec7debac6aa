"""An assessment in words and tables, for the window, the report and the command line."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from core.analysis.figures import Cell, Figure, Offer, Table
from core.common.formatting import given, number
from core.common.settings import Settings
from core.decisions.life import charts
from core.decisions.life.assessment import Assessment, Result
from core.decisions.life.inputs import Review
from core.decisions.life.life365_settings import Life365Structure
from core.decisions.life.outcome import Outcome, cover_text, probability_text, reliability_text, years_text


class Verdict(NamedTuple):
    answer: str
    detail: str


def verdict(result: Result) -> Verdict:
    outcome, structure = result.outcome, result.outcome.structure
    sentences = [
        f"{'Meets' if outcome.meets_target else 'Falls short of'} the design life of {given(structure.years)} years at "
        f"β = {given(structure.reliability)}, which needs {cover_text(outcome.nominal_cover)} mm of nominal cover "
        f"({cover_text(outcome.minimum_cover)} mm minimum{', set by the code' if outcome.code_governs else ''})."
    ]
    if cautious := result.cautious:
        sentences.append(
            f"With an ageing exponent of 0.30 in place of {outcome.exponent:.2f}: {years_text(cautious.life)} years, "
            f"and {cover_text(cautious.nominal_cover)} mm."
        )
    if isinstance(structure, Life365Structure):
        sentences.append(
            f"At the mean values, corrosion starts after {years_text(outcome.typical_start)} years, and the first repair "
            f"is due after {years_text(outcome.typical_start + structure.propagation)}."
        )
    return Verdict(f"{years_text(outcome.life).capitalize()} years", " ".join(sentences))


def cautions(assessment: Assessment) -> list[str]:
    found = assessment.structure.settings.cautions() if assessment.structure.settings else []
    names: dict[str, list[str]] = {}
    for _, name, result in assessment.results:
        for caution in result.cautions:
            names.setdefault(caution, []).append(name)
    several = len(assessment.candidates) > 1
    return found + [f"{', '.join(whose)}: {caution}" if several else caution for caution, whose in names.items()]


def obstacles(assessment: Assessment) -> list[str]:
    """Why the structure, or a concrete, has no result."""

    def words(review: Review[Any], form: type[Settings]) -> str:
        blank = ", ".join(f"“{form.model_fields[name].title}”" for name in review.missing)
        return str(review.fault) if review.fault else f"Fill in {blank}." if blank else ""

    method = assessment.method
    found = [("Structure", words(assessment.structure, method.structure))]
    found += [(each.name, words(each.review, method.concrete)) for each in assessment.candidates]
    return [f"{name}: {text}" for name, text in found if text]


def comparison_table(assessment: Assessment) -> Table:
    def line(name: str, outcome: Outcome) -> list[Cell]:
        covers = f"{cover_text(outcome.nominal_cover)} / {cover_text(outcome.minimum_cover)}"
        chances = [probability_text(outcome.probability), reliability_text(outcome)]
        typical = [years_text(outcome.typical_start)] if at_means else []
        return [
            name,
            outcome.coefficient,
            f"{outcome.exponent:.2f}",
            *chances,
            years_text(outcome.life),
            *typical,
            covers,
        ]

    structure, rows, keys = assessment.results[0][2].outcome.structure, [], []
    at_means = isinstance(structure, Life365Structure)
    for place, name, result in assessment.results:
        rows += [line(name, result.outcome), *([line(f"{name}, cautious", result.cautious)] if result.cautious else [])]
        keys += [place] * (len(rows) - len(keys))
    headers = [
        "Concrete",
        f"{'D28' if at_means else 'D'} (×10⁻¹² m²/s)",
        "Exponent",
        "Probability",
        "β",
        "Life (years)",
    ]
    headers += [*(["At the means"] if at_means else []), "Cover needed (mm)"]
    caption = (
        f"Probability that corrosion starts within {given(structure.years)} years; life until β falls to "
        f"{given(structure.reliability)}; cover as nominal / minimum"
        f"{', not checked against a code minimum' if structure.code_minimum is None else ''}. {assessment.method.scope}"
    )
    return Table(f"Service life, after {assessment.method.source}", headers, rows, caption, keys)


def inputs_table(assessment: Assessment) -> Table:
    """Every value that the results rest on, and whose it is."""

    def lines(part: str, settings: Settings, values: Mapping[str, Any], facts: Mapping[str, Any]) -> list[list[Cell]]:
        fields = type(settings).model_fields
        implied = {name: value for name, value in assessment.method.implied(values).items() if name in fields}
        blank = {name: None for name, value in settings if value == "" or name == "name"}
        whole = settings.model_copy(update={**implied, **{name: getattr(settings, name) for name in values}, **blank})
        names = {field.title: name for name, field in fields.items()}
        unused = assessment.method.concrete.unused(values) if "test" in fields else ()
        origins = dict.fromkeys(values, "given") | dict.fromkeys(facts, "from the mix")
        return [
            [part, title, " ".join(words.split()), origins.get(names[title], "default")]
            for title, words in whole.describe()
            if names[title] not in unused
        ]

    assert assessment.structure.settings is not None
    rows = lines("Structure", assessment.structure.settings, assessment.inputs.case.structure, {})
    rows.sort(key=lambda row: row[3] == "default")
    for each in assessment.candidates:
        if each.result and each.review.settings:
            coefficient = each.result.coefficient
            rows.append([each.name, "Coefficient", f"{number(coefficient.value)} ×10⁻¹² m²/s", coefficient.basis])
            rows += lines(each.name, each.review.settings, each.values, each.facts)
    return Table("Inputs and assumptions", ["For", "Quantity", "Value", "Source"], rows)


def offers(assessment: Assessment) -> list[Offer]:
    if not (names := [name for _, name, _ in assessment.results]):
        return []
    return [
        Offer("Probability over time", lambda _: charts.probability_chart(assessment)),
        Offer("Cover needed", lambda _: charts.cover_chart(assessment)),
        Offer("Chloride profiles", partial(charts.profile_chart, assessment), names),
        Offer("What matters most", partial(charts.assumptions_chart, assessment), names),
        Offer("Inputs and assumptions", lambda _: inputs_table(assessment)),
    ]


def sentences(assessment: Assessment) -> list[str]:
    """Each concrete's verdict, then the cautions, then why any concrete has no result."""
    verdicts = [(name, verdict(result)) for _, name, result in assessment.results]
    told = [f"{name}: {each.answer.lower()}. {each.detail}" for name, each in verdicts]
    return [*told, *cautions(assessment), *obstacles(assessment)]


def figures(assessment: Assessment) -> list[Figure]:
    """All that a report shows, each with its title."""
    found: list[Figure] = [comparison_table(assessment)] if assessment.results else []
    for offer in offers(assessment):
        for place, variant in enumerate(offer.variants or [""]):
            title = f"{offer.title}: {variant}" if len(offer.variants) > 1 else offer.title
            found.append(replace(offer.make(place), title=title))
    return found
