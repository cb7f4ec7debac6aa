"""The two systems of units in which a laboratory reads its numbers."""

from typing import Literal

UnitSystem = Literal["si", "us"]
