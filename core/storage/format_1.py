"""From format 1 to format 2. Format 1 used English labels as keys, and saved sentences in place of facts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.common.records import Floats
from core.common.settings import detail
from core.concrete.columns import ColumnSpec
from core.concrete.composition import Composition
from core.concrete.units import kind_of
from core.data.table import TrainingTable
from core.figures.axes import short_names
from core.importing.headers import read_header
from core.importing.stated_methods import with_stated_method
from core.models.inputs.target import TargetScale
from core.models.measures import Measure
from core.storage.format_1_limits import upgrade_limit, upgrade_proposal_limit
from core.training.curves import FINAL, Curve
from core.training.plan import TrainingPlan
from core.training.scope import Scope

Content = dict[str, Any]

_IMPLIED_INGREDIENTS = {
    "cement": "Cement",
    "silica_fume": "Silica fume",
    "water": "Water",
    "total_aggregate": "Aggregate",
    "recycled_aggregate": "Recycled aggregate",
}
_PROPORTIONS = {
    "Water/binder": "water_binder:",
    "Water/cement": "water_cement:",
    "Binder (kg/m³)": "binder:",
    "Cement content (kg/m³)": "cement:",
    "Water content (kg/m³)": "water:",
    "Aggregate (kg/m³)": "aggregate:",
    "Silica fume/cement": "silica_fume_cement:",
}
_SHARES = {
    "binder": "share_of_binder",
    "fine aggregate": "share_of_fine",
    "coarse aggregate": "share_of_coarse",
    "all aggregate": "share_of_aggregate",
}


def upgrade(content: Content, kind: str) -> None:
    if kind == "model":
        _upgrade_model(content, project={})
        return
    content["request"] = content.pop("brief")
    # Format 1 read one sheet, and one column of results unless it was told to stack. Its models learnt from that.
    content["options"] |= {"joined": (), "gather": False}
    table = None
    if content["results"]:
        models = content["results"]["models"]
        for model in models:
            _upgrade_model(model, content)
        table = models[content["selected"]]["table"]
        _rekey_request(content["request"], table["inputs"], table["X"])
    upgrade_limit(content, table)
    for proposal in _proposals(content):
        _upgrade_proposal(proposal)
        upgrade_proposal_limit(proposal)


def _proposals(project: Content) -> list[Content]:
    return [project[name] for name in ("design", "batch") if project.get(name)]


def _upgrade_model(model: Content, project: Content) -> None:
    table = model["table"]
    _add_ages([*table["inputs"], table["target"]])
    _restate_tests(model, project)
    table["target"]["unit_assumed"] = _unit_was_assumed(model)
    model["range_check"]["scope"] = Scope.learn(TrainingTable.model_validate(table)).model_dump()
    model["settings"] = _setting_values(model)
    model["curves"] = _curves(model)
    if model["validation"]:
        model["validation"]["factors"] = [spec["header"] for spec in table["inputs"]]
    calibrations = [model["calibration"]]
    if model["early"]:
        model["early"]["spans_surprises"] = False
        calibrations.append(model["early"]["calibration"])
    for calibration in filter(None, calibrations):
        for spread in (calibration["known"], calibration["new"]):
            spread["degrees_of_freedom"] = spread.pop("freedom")


def _curves(model: Content) -> list[Content]:
    """Format 1 kept the final fit's steps and scores, on the model's own scale."""
    del model["score_label"]
    generation, score = model.pop("curve").T
    plan = TrainingPlan.model_validate(model["plan"])
    if plan.model in ("auto", "gp"):
        measure = Measure.EVIDENCE
    else:
        measure = plan.measure
        if plan.optimizer == "none" and len(generation) > 1:
            measure = Measure.TRAINING_RMSE
        score = score * TargetScale.model_validate(model["fitted"]["target"]).unit_error
    if not len(generation):
        return []
    unknown = np.full(len(generation), np.nan)
    curve = Curve(
        fit=FINAL, measure=measure, generation=generation, evaluations=unknown, score=score, held_out=unknown, weight=1
    )
    return [curve.model_dump()]


def _add_ages(specs: Sequence[Content]) -> None:
    for spec in specs:
        spec["age"] = read_header(spec["header"]).age


def _setting_values(model: Content) -> Content:
    """By name, the settings that format 1 saved in words. They may differ from today's defaults."""
    saved = dict(model["settings"])
    plan = TrainingPlan.model_validate(model["plan"])
    own, optimizer = plan.regressor().resolve()
    fields = dict(type(own).model_fields)
    if optimizer:
        fields |= type(optimizer.settings).model_fields
    values = {}
    for name, field in fields.items():
        if field.title in saved:
            words = saved[field.title].removesuffix(f" {detail(field, 'unit')}")
            choices = {label: value for value, label in (detail(field, "choices") or {}).items()}
            values[name] = choices.get(words, words)
    # The words were rounded, and the plan has whatever the user typed in full.
    return plan.replace(settings=values | plan.settings).settings_in_force()


def _meaning_as_stated(spec: Content) -> str | None:
    """Format 1 took any resistivity for a surface one, and did not read what else stood beside a coefficient."""
    meaning = spec["meaning"]
    if meaning is None:
        return None
    if meaning == "surface_resistivity":
        meaning = "resistivity"
    return with_stated_method(meaning, read_header(spec["header"]).stem)


def _restate_tests(model: Content, project: Content) -> None:
    """Give each column the test that its header states, unless the project shows that the user chose its meaning.

    The rows are the same as before, so the model, and a project's limit and designs, stay up to date.
    """
    table = model["table"]
    choices = project["options"]["columns"] if project else {}
    old_test = f"{table['target']['meaning']} {table['target']['unit']}"
    old_fingerprint = TrainingTable.model_validate(table).fingerprint
    for spec in (*table["inputs"], table["target"]):
        if choices.get(spec["header"], {}).get("meaning") is None:
            spec["meaning"] = _meaning_as_stated(spec)
    fingerprint = TrainingTable.model_validate(table).fingerprint
    if fingerprint == old_fingerprint:
        return
    if model["data_fingerprint"] == old_fingerprint:
        model["data_fingerprint"] = fingerprint
    proposals = _proposals(project)
    for proposal in proposals:
        proposal["stamp"] = proposal["stamp"].replace(old_fingerprint, fingerprint)
    for holder in filter(None, (project, *proposals)):
        if holder["limit"]["test"] == old_test:
            holder["limit"]["test"] = f"{table['target']['meaning']} {table['target']['unit']}"


def _unit_was_assumed(model: Content) -> bool:
    """Format 1 kept that only in its list of what import had doubted."""
    target = model["table"]["target"]
    if kind_of(target["unit"]) != "coefficient" or target["unit"] == "m2/s":
        return False
    messages = [message for _, message in model["origin"]["changes"]]
    return any(text.startswith(f"“{target['header']}”") and "is taken to be in" in text for text in messages)


def _upgrade_proposal(proposal: Content) -> None:
    """The facts behind its sentences were not saved, so it keeps the sentences."""
    inputs = proposal["inputs"]
    _add_ages([*inputs, proposal["target"]])
    if len(proposal["tested"]["names"]):
        X = proposal["tested"]["X"]
    else:
        X = proposal["mixes"]["X"]
    proposal["request"] = proposal.pop("brief")
    _rekey_request(proposal["request"], inputs, X)
    keys = _ingredient_keys(inputs, X)
    proposal["ingredients"] = [keys.get(name, name) for name in proposal["ingredients"]]
    proposal["saved_words"] = {
        "summary": proposal.pop("summary"),
        "cautions": proposal.pop("cautions"),
        "assumptions": proposal["assumptions"],
        "wanted": proposal.pop("wanted", ""),
        "best_tested": proposal.pop("tested_words", ""),
    }
    proposal["assumptions"] = None
    proposal["basis"] = None


def _ingredient_keys(inputs: Sequence[Content], X: Floats) -> dict[str, str]:
    """By the name that format 1 gave it, the key of each ingredient."""
    specs = [ColumnSpec.model_validate(spec) for spec in inputs]
    names = _IMPLIED_INGREDIENTS | dict(zip((spec.header for spec in specs), short_names(specs), strict=True))
    keys = {"Recycled aggregate": "recycled_aggregate"}
    for ingredient in Composition(specs, X, binder_content=1.0).ingredients:
        keys[names[ingredient.key]] = ingredient.key
        if ingredient.meaning == "coarse_aggregate":
            keys[f"{names[ingredient.key]}, natural"] = ingredient.key
    return keys


def _rekey_request(request: Content, inputs: Sequence[Content], X: Floats) -> None:
    ingredients = _ingredient_keys(inputs, X)
    proportions = dict(_PROPORTIONS)
    for name, key in ingredients.items():
        for whole, quantity in _SHARES.items():
            proportions[f"{name} (% of {whole})"] = f"{quantity}:{key}"
    # A column's key was, and is, its header, even where that reads like a proportion's label.
    for spec in inputs:
        proportions.pop(spec["header"], None)
    request["ranges"] = {proportions.get(name, name): span for name, span in request["ranges"].items()}
    request["materials"] = {ingredients.get(name, name): own for name, own in request["materials"].items()}
