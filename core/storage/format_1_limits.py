"""Format 1 had one limit, a least strength and an exposure class. Together they become a specification."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.concrete.classes import higher_is_better
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.meanings import STRENGTH, TIMES, meanings
from core.prediction.findings import Compliance, Finding
from core.prediction.recipe_limits import proportion_for
from core.prediction.specification import Requirement, Specification, subject_of
from core.storage.specifications import with_exposure_class

Content = dict[str, Any]


def upgrade_limit(project: Content, table: Content | None) -> None:
    """`table` is that of the model in use."""
    target = ColumnSpec.model_validate(table["target"]) if table else None
    # A least strength was in the unit of the data's strengths, which only a design recorded.
    strength = project.get("design") and project["design"]["strength_target"]
    specification = _specification(project, target, table["inputs"] if table else (), strength and strength["unit"])
    project["specification"] = specification.model_dump()
    del project["limit"]


def upgrade_proposal_limit(proposal: Content) -> None:
    target = ColumnSpec.model_validate(proposal["target"])
    strength = proposal.pop("strength_target", None)
    specification = _specification(proposal, target, proposal["inputs"], strength and strength["unit"])
    proposal["specification"] = specification.model_dump()
    proposal["limit"] = proposal["limit"]["value"]
    if "met" in proposal:
        proposal["compliance"] = _compliance(proposal, specification, bool(strength)).model_dump()
        proposal["other_fingerprints"] = list(filter(None, [proposal.pop("strength_fingerprint")]))
        for name in ("chance", "strength", "strength_bound"):
            del proposal[name]


def _specification(
    holder: Content, target: ColumnSpec | None, inputs: Sequence[Content], strength_unit: str | None
) -> Specification:
    """Takes what it is made of out of the holder's request."""
    limit = holder["limit"]
    request = holder["request"]
    aims = request["aims"]
    time = _time_input(inputs)
    specification = Specification(confidence=aims.pop("confidence"))
    if limit["value"] is not None and (result := _result_of(limit["test"], target)):
        end = "least" if higher_is_better(result.meaning) else "most"
        days = limit["age"] and limit["age"] * (time.days_per_unit if time else 1)
        fields = {end: limit["value"], "age": days, "specimens": limit["specimens"], "scatter": limit["scatter"]}
        specification = specification.plus(Requirement(subject=subject_of(result), unit=result.unit, **fields))
    elif limit["age"] is not None and time:
        request["ranges"][time.header] = {"low": limit["age"], "high": limit["age"]}
    least, age = (aims.pop(name) for name in ("strength", "strength_age"))
    if least is not None and not (target and target.meaning == STRENGTH):
        specification = specification.plus(Requirement(subject=STRENGTH, unit=strength_unit, least=least, age=age))
    exposure, additions_count = (aims.pop(name) for name in ("exposure", "additions_count"))
    if exposure != "none":
        specification = with_exposure_class(specification, exposure, additions_count)
    return specification


def _time_input(inputs: Sequence[Content]) -> ColumnSpec | None:
    specs = [ColumnSpec.model_validate(spec) for spec in inputs]
    return next((spec for meaning in TIMES for spec in specs if spec.meaning == meaning and not spec.is_category), None)


def _result_of(test: str, target: ColumnSpec | None) -> ColumnSpec | None:
    """The column that a limit was set for. `test` is its meaning or else its header, a space, and its unit."""
    if not test or (target and test == f"{target.meaning or target.header} {target.unit}"):
        return target
    name, _, unit = test.partition(" ")
    if name in meanings():
        return ColumnSpec(header=name, meaning=name, unit=None if unit == "None" else unit)
    return ColumnSpec(header=test.rpartition(" ")[0])


def _compliance(design: Content, specification: Specification, has_strength: bool) -> Compliance:
    """The chance that was saved is that of the limit alone."""
    count = len(design["chance"])
    findings = []
    for place, requirement in enumerate(specification.requirements):
        known = {"unit": requirement.unit, "low": requirement.least or -np.inf, "high": requirement.most or np.inf}
        if not place:
            known |= {"value": design["mixes"]["result"], "chance": design["chance"], "is_of_target": True}
        elif requirement.subject == STRENGTH:
            known["value"] = design["strength"]
        else:
            known["value"] = _recipe_values(design, requirement)
        findings.append(Finding.of(requirement, count, **known))
    chance = np.full(count, np.nan) if has_strength else design["chance"]
    return Compliance(specification=specification, findings=tuple(findings), chance=chance, level=0.9)


def _recipe_values(design: Content, requirement: Requirement) -> Any:
    specs = [ColumnSpec.model_validate(spec) for spec in design["inputs"]]
    X = np.nan_to_num(design["mixes"]["X"])
    composition = Composition(specs, X, design["request"]["aims"]["binder"] or 1.0)
    proportion = proportion_for(requirement.subject, composition)
    return proportion.of(X).round(3) if proportion else np.full(len(X), np.nan)
