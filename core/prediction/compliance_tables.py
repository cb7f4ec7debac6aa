"""What was found against a specification, as tables: one for a mix, and columns for a sheet of mixes."""

from collections.abc import Sequence

import numpy as np

from core.common.formatting import UNKNOWN, given, number, percent
from core.concrete.units import pretty
from core.figures.display_units import as_given, shown, to_display
from core.figures.figure import Cell, Table
from core.prediction.compliance import (
    MEASURED,
    OBSTACLE_WORDS,
    VERDICT_WORDS,
    age_in_words,
    chance_in_words,
    ends_in_words,
    expectation_in_words,
    mark_of,
    measured_in_words,
    specification_in_words,
    value_in_words,
    verdict_in_words,
)
from core.prediction.findings import Compliance, Finding, Verdict
from core.prediction.specification import SPECIFIED_STRENGTH, Requirement

ALL_REQUIREMENTS = "All requirements"


def requirements_table(compliance: Compliance, row: int, title: str = "") -> Table:
    """A line for each requirement, and one for all of them. The caption has whatever else there is to say."""
    lines: list[list[Cell]] = []
    remarks = []
    for finding, verdict in zip(compliance.findings, compliance.verdicts[:, row].tolist(), strict=True):
        label = finding.requirement.about.label
        figures = [age_in_words(finding, row), value_in_words(finding, row), _interval(finding, row)]
        chance = chance_in_words(finding.chance[row])
        if verdict in MEASURED:
            figures[1:] = [_brief(finding, row, verdict), ""]
            chance = UNKNOWN
        lines.append([label, mark_of(verdict), chance, _ends(finding.requirement), *figures])
        if remark := _remark(finding, row):
            remarks.append(f"{label}: {remark}")
    if len(lines) > 1:
        label = "All that were checked" if compliance.unchecked else ALL_REQUIREMENTS
        lines.append([label, mark_of(compliance.overall[row]), overall_chance(compliance, row), "", "", "", ""])
    headers = ["Requirement", "Verdict", "Chance", "Limit", "Age", "Value", f"{percent(compliance.level)} interval"]
    return Table(title, headers, lines, " ".join(remarks))


def overall_chance(compliance: Compliance, row: int) -> str:
    """There is none to give beside a verdict that is settled."""
    if compliance.overall[row] in (*MEASURED, Verdict.NOT_MET):
        return UNKNOWN
    return chance_in_words(compliance.chance[row])


def screen_columns(compliance: Compliance) -> list[tuple[str, Sequence[Cell]]]:
    """For a table with a row for each mix: the verdict, the chance, and then each requirement if there are several."""
    rows = range(len(compliance.chance))
    marks = {verdict: mark_of(verdict) for verdict in Verdict}
    columns: list[tuple[str, Sequence[Cell]]] = [
        ("Verdict", [marks[verdict] for verdict in compliance.overall.tolist()]),
        ("Chance", [overall_chance(compliance, row) for row in rows]),
    ]
    if len(compliance.findings) == 1:
        return columns
    for finding, verdicts in zip(compliance.findings, compliance.verdicts.tolist(), strict=True):
        cells = [mark_of(verdict, _brief(finding, row, verdict)) for row, verdict in enumerate(verdicts)]
        ages = {age_in_words(finding, row) for row in np.unique(finding.age, return_index=True)[1].tolist()} - {""}
        columns.append((", ".join([finding.requirement.about.label, *(ages if len(ages) == 1 else ())]), cells))
    return columns


def export_columns(compliance: Compliance) -> dict[str, list[Cell]]:
    """What an exported table gains. Values are in the data's own units, and import knows each header for ours."""
    wanted = specification_in_words(compliance.specification)
    notes = [verdict_in_words(compliance, row) for row in range(len(compliance.chance))]
    return {
        "predicted_chance": compliance.chance.tolist(),
        "limit_note": [note and f"{note} {wanted}" for note in notes],
        **requirement_columns(compliance),
    }


def requirement_columns(compliance: Compliance) -> dict[str, list[Cell]]:
    """The verdict on the whole, and each requirement by its place. One limit on the model's own result needs none."""
    if len(compliance.findings) == 1 and compliance.of_target:
        return {}
    columns: dict[str, list[Cell]] = {}
    columns["predicted_verdict"] = [VERDICT_WORDS[verdict].lower() for verdict in compliance.overall.tolist()]
    for place, (finding, verdicts) in enumerate(zip(compliance.findings, compliance.verdicts.tolist(), strict=True), 1):
        stem = f"predicted_{place}_{finding.requirement.test.replace(':', '_')}"
        unit = f" ({pretty(finding.unit)})" if finding.unit else ""
        columns[f"{stem}{unit}"] = finding.value.tolist()
        if finding.is_test:
            columns[f"{stem}_chance"] = finding.chance.tolist()
        columns[f"{stem}_verdict"] = [VERDICT_WORDS[verdict].lower() for verdict in verdicts]
    return columns


def _ends(requirement: Requirement) -> str:
    """The limit in brief, for a table that has the age beside it."""
    unit = requirement.unit
    if requirement.subject == SPECIFIED_STRENGTH:
        parts = [f"≥ {shown(requirement.held_least or 0, unit)} (f'c {given(as_given(requirement.least or 0, unit))})"]
    else:
        parts = [ends_in_words(requirement, "≤", "≥")]
    if requirement.is_within_age:
        parts.append(f"within {given(requirement.age or 0)} d")
    if requirement.specimens > 1:
        parts.append(f"mean of {requirement.specimens}")
    return ", ".join(parts)


def _interval(finding: Finding, row: int) -> str:
    if np.isnan(finding.lower[row]):
        return ""
    return " to ".join(number(to_display(end[row], finding.unit)) for end in (finding.lower, finding.upper))


def _brief(finding: Finding, row: int, verdict: int) -> str:
    if verdict in MEASURED:
        side = {1: "over ", 0: "", -1: "under "}[int(finding.side[row])]
        return f"{side}{shown(finding.measured[row], finding.unit)}, measured"
    if verdict == Verdict.NOT_CHECKED:
        return ""
    chance = "" if np.isnan(finding.chance[row]) else f", {chance_in_words(finding.chance[row])}"
    return value_in_words(finding, row) + chance


def _remark(finding: Finding, row: int) -> str:
    if finding.obstacle:
        return f"not checked, since {OBSTACLE_WORDS[finding.obstacle]}."
    if np.isnan(finding.value[row]):
        return "not checked, since the model cannot read all of this mix."
    words = measured_in_words(finding, row)
    if finding.is_test and (np.isnan(finding.chance[row]) or not finding.in_range[row]):
        words = f"{words} {expectation_in_words(finding, row)}".strip()
    return words[:1].lower() + words[1:]
