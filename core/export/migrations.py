"""How the content of a file of an earlier format becomes that of the present one. Each step works on plain values."""

from collections.abc import Callable, Iterator
from typing import Any

from core.concrete.units import kind_of
from core.data.headers import read_header
from core.data.stated_methods import with_stated_method
from core.data.table import TrainingTable
from core.training.scope import Scope

Content = dict[str, Any]


def _models_in(content: Content, kind: str) -> Iterator[Content]:
    if kind == "model":
        yield content
    elif content["results"]:
        yield from content["results"]["models"]


def _meaning_as_stated(spec: Content) -> str | None:
    """Format 1 took any resistivity for a surface one, and did not read what else stood beside a coefficient."""
    if spec["meaning"] is None:
        return None
    meaning = "resistivity" if spec["meaning"] == "surface_resistivity" else spec["meaning"]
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
    proposals = [project[name] for name in ("design", "batch") if project.get(name)]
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


def _from_format_1(content: Content, kind: str) -> None:
    """The range check gains the ages that were tested, and what a mix needs in order to be made."""
    for model in _models_in(content, kind):
        if "unit_assumed" not in model["table"]["target"]:
            _restate_tests(model, content if kind == "project" else {})
            model["table"]["target"]["unit_assumed"] = _unit_was_assumed(model)
        if "scope" not in model["range_check"]:
            model["range_check"]["scope"] = Scope.learn(TrainingTable.model_validate(model["table"])).model_dump()
        if model["early"]:
            model["early"].setdefault("spans_surprises", False)


STEPS: dict[int, Callable[[Content, str], None]] = {1: _from_format_1}
"""By the format that each step starts from."""


def migrate(content: Content, kind: str, version: int) -> Content:
    """`content` of a "model" or "project" file of format `version`, changed in place to the present format."""
    for start, step in STEPS.items():
        if start >= version:
            step(content, kind)
    return content
