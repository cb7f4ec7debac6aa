"""An assessment in words and tables, for the window, the report and the command line."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from core.common.formatting import editable, given, number, one_line
from core.common.settings import Settings
from core.figures.converting import titled
from core.figures.figure import Cell, Figure, Given, LazyFigure, Table
from core.figures.setting_units import converted_error
from core.importing.typed_settings import described
from core.service_life import charts
from core.service_life.assessment import Assessment, Result
from core.service_life.common_settings import Concrete, Structure
from core.service_life.inputs import Review
from core.service_life.life365_settings import Life365Structure
from core.service_life.outcome import (
    Outcome,
    cover_in_words,
    shown_cover,
    shown_percent,
    shown_reliability,
    shown_years,
)


class Verdict(NamedTuple):
    answer: str
    detail: str


def _years(years: float) -> str:
    return f"{editable(shown_years(years))} years"


def verdict(result: Result) -> Verdict:
    outcome = result.outcome
    structure = result.outcome.structure
    code = ", set by the code" if outcome.code_governs else ""
    if structure.code_minimum is None:
        code = ", unless your code asks for more"
    sentences = [
        f"At β = {given(structure.reliability)}, this {'meets' if outcome.meets_target else 'falls short of'} the "
        f"design life of {given(structure.years)} years, which needs {cover_in_words(outcome.nominal_cover)} of "
        f"nominal cover ({cover_in_words(outcome.minimum_cover)} minimum{code})."
    ]
    if cautious := result.cautious:
        sentences.append(
            f"With an ageing exponent of 0.30 in place of {outcome.exponent:.2f}: {_years(cautious.life)}, "
            f"and {cover_in_words(cautious.nominal_cover)}."
        )
    if isinstance(structure, Life365Structure):
        sentences.append(
            f"At the mean values, corrosion starts after {_years(outcome.typical_start)}, and the first repair is due "
            f"after {_years(outcome.typical_start + structure.propagation)}."
        )
    return Verdict(_years(outcome.life).capitalize(), " ".join(sentences))


def cautions(assessment: Assessment) -> list[str]:
    if assessment.structure.settings:
        found = assessment.structure.settings.cautions()
    else:
        found = []
    names: dict[str, list[str]] = {}
    for _, name, result in assessment.results:
        for caution in result.cautions:
            names.setdefault(caution, []).append(name)
    several = len(assessment.candidates) > 1
    return found + [f"{', '.join(whose)}: {caution}" if several else caution for caution, whose in names.items()]


def obstacles(assessment: Assessment) -> list[str]:
    """Why the structure, or a concrete, has no result."""

    def words(review: Review[Any], form: type[Structure] | type[Concrete]) -> str:
        blank = ", ".join(f"“{form.model_fields[name].title}”" for name in form.basics if name in review.missing)
        if review.fault:
            return str(converted_error(review.fault))
        return f"Fill in {blank}." if blank else ""

    method = assessment.method
    found = [("Structure", words(assessment.structure, method.structure))]
    found += [(each.name, words(each.review, method.concrete)) for each in assessment.candidates]
    return [f"{name}: {text}" for name, text in found if text]


def comparison_table(assessment: Assessment) -> Table:
    structure = assessment.results[0][2].outcome.structure
    rows = list[list[Cell]]()
    keys = list[int]()
    at_means = isinstance(structure, Life365Structure)
    columns: dict[str, Callable[[Outcome], Cell]] = {
        f"{'D28' if at_means else 'D'} (×10⁻¹² m²/s)": lambda outcome: outcome.coefficient,
        assessment.method.exponent: lambda outcome: Given(round(outcome.exponent, 3)),
        "Probability (%)": lambda outcome: shown_percent(outcome.probability),
        "β": shown_reliability,
        "Life (years)": lambda outcome: shown_years(outcome.life),
        **({"At means (years)": lambda outcome: shown_years(outcome.typical_start)} if at_means else {}),
        titled("Nominal cover needed", "mm"): lambda outcome: shown_cover(outcome.nominal_cover),
        titled("Minimum cover", "mm"): lambda outcome: shown_cover(outcome.minimum_cover),
    }
    for place, name, result in assessment.results:
        for title, outcome in ((name, result.outcome), (f"{name}, cautious", result.cautious)):
            if outcome:
                rows.append([title, *(cell(outcome) for cell in columns.values())])
                keys.append(place)
    caption = (
        f"Probability that corrosion starts within {given(structure.years)} years; life until β falls to "
        f"{given(structure.reliability)}; and the cover needed"
        f"{', not checked against a code minimum' if structure.code_minimum is None else ''}. {assessment.method.scope}"
    )
    return Table(f"Service life, after {assessment.method.source}", ["Concrete", *columns], rows, caption, keys)


def inputs_table(assessment: Assessment) -> Table:
    """Every value that the results rest on, and whose it is."""

    def lines(part: str, settings: Settings, values: Mapping[str, Any], facts: Mapping[str, Any]) -> list[list[Cell]]:
        fields = type(settings).model_fields
        implied = {name: value for name, value in assessment.method.implied(values).items() if name in fields}
        blank = {name: None for name, value in settings if value == "" or name == "name"}
        whole = settings.model_copy(update={**implied, **{name: getattr(settings, name) for name in values}, **blank})
        names = {field.title: name for name, field in fields.items()}
        if "test" in fields:
            unused = assessment.method.concrete.unused(values)
        else:
            unused = ()
        unused += ("convection_sd",) * (getattr(whole, "convection", None) == 0)
        origins = dict.fromkeys(values, "given") | dict.fromkeys(facts, "from the mix")
        return [
            [part, title, one_line(words), origins.get(names[title], "default")]
            for title, words in described(whole)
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


def offers(assessment: Assessment) -> list[LazyFigure]:
    if not (names := [name for _, name, _ in assessment.results]):
        return []
    return [
        LazyFigure("Probability over time", lambda _: charts.probability_chart(assessment)),
        LazyFigure("Cover needed", lambda _: charts.cover_chart(assessment)),
        LazyFigure("Chloride profiles", partial(charts.profile_chart, assessment), names),
        LazyFigure("What matters most", partial(charts.assumptions_chart, assessment), names),
        LazyFigure("Inputs and assumptions", lambda _: inputs_table(assessment)),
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
            if len(offer.variants) > 1:
                title = f"{offer.title}: {variant}"
            else:
                title = offer.title
            found.append(replace(offer.make(place), title=title))
    return found
