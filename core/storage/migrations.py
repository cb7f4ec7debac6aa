"""Brings the content of a file of an earlier format to the present one, a format at a time."""

from collections.abc import Callable
from typing import Any

from core.storage import format_1

STEPS: dict[int, Callable[[dict[str, Any], str], None]] = {1: format_1.upgrade}
"""By the format that each step starts from. A step changes plain values in place, before they are validated."""


def migrate(content: dict[str, Any], kind: str, version: int) -> dict[str, Any]:
    """`content` of a "model" or "project" file of format `version`, changed in place to the present format."""
    for start, step in STEPS.items():
        if start >= version:
            step(content, kind)
    return content
