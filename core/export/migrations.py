"""How the content of a file of an earlier format becomes that of the present one. Each step works on plain values."""

from collections.abc import Callable, Iterator
from typing import Any

from core.data.table import TrainingTable
from core.training.scope import Scope

Content = dict[str, Any]


def _models_in(content: Content, kind: str) -> Iterator[Content]:
    if kind == "model":
        yield content
    elif content["results"]:
        yield from content["results"]["models"]


def _from_format_1(content: Content, kind: str) -> None:
    """The range check gains the ages that were tested, and what a mix needs in order to be made."""
    for model in _models_in(content, kind):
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
