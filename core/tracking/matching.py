"""Find the issued predictions that a result answers."""

from collections.abc import Collection

import numpy as np

from core.common.records import Flags
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import TIMES
from core.data.recorded import AGE_TOLERANCE
from core.importing.wording import name_key
from core.tracking.issues import Issue
from core.tracking.log import PredictionLog
from core.tracking.outcomes import Values

SAME_NAME_TOLERANCE = 0.015
"""A recipe is often copied to the nearest 5 kg/m³."""
OTHER_NAME_TOLERANCE = 0.005
ROUNDING = 0.5
"""In kg/m³: a designed mass is written down as a whole number."""

Place = tuple[int, int]


class IssueFinder:
    """For one test. The recipe must agree, and so must the name, unless no mix of the data has the issued one.

    So "Design 1" is answered by the first mix that is cast to its recipe, whatever the register calls that, and
    whether or not that row was issued too.
    """

    def __init__(self, log: PredictionLog, test: ColumnSpec, mix_names: Collection[str]) -> None:
        self._issues = {place: issue for place, issue in enumerate(log.issues) if _is_same_test(issue.test, test)}
        self._taken = set(log.answered)
        self._named: dict[str, dict[int, list[int]]] = {}
        self._unclaimed: dict[int, list[int]] = {}
        in_data = set(map(name_key, set(mix_names)))
        for place, issue in self._issues.items():
            for row, key in enumerate(map(name_key, issue.names)):
                if key in in_data:
                    self._named.setdefault(key, {}).setdefault(place, []).append(row)
                else:
                    self._unclaimed.setdefault(place, []).append(row)

    def answered_by(self, name: str, values: Values) -> list[Place]:
        """The places of the predictions for this mix under these conditions, with the one that counts last."""
        found = self._agreeing(self._named.get(name_key(name), {}), values, SAME_NAME_TOLERANCE)
        # Another name that was issued together with this mix's own is that of another casting.
        own_issues = {place for place, _ in found}
        unclaimed = {place: rows for place, rows in self._unclaimed.items() if place not in own_issues}
        others = self._agreeing(unclaimed, values, OTHER_NAME_TOLERANCE)
        found = [place for place in others if place not in self._taken] + found
        self._taken.update(found)
        return found

    def _agreeing(self, candidates: dict[int, list[int]], values: Values, tolerance: float) -> list[Place]:
        found = []
        for place, listed in candidates.items():
            rows = np.array(listed)
            for column, spec in enumerate(self._issues[place].inputs):
                rows = rows[_agrees(self._issues[place], rows, column, values.get(spec.header), tolerance)]
            # What the issuing model did not know of, such as a new addition, makes it another recipe.
            known = {spec.header for spec in self._issues[place].inputs}
            if not any(value for header, value in values.items() if header not in known):
                found += [(place, row) for row in rows.tolist()]
        return found


def _is_same_test(first: ColumnSpec, second: ColumnSpec) -> bool:
    return (first.header, first.unit) == (second.header, second.unit)


def _agrees(issue: Issue, rows: np.ndarray, column: int, value: float | str | None, tolerance: float) -> Flags:
    """A gap in the prediction's inputs agrees with anything: air content, say, is measured only at casting."""
    spec = issue.inputs[column]
    issued = issue.X[rows, column]
    if value is None:
        return np.asarray(np.isnan(issued) | (issued == 0) | (spec.meaning == "air_content"))
    if spec.categories is not None:
        codes = [code for code, name in enumerate(spec.categories) if name_key(name) == name_key(str(value))]
        return np.asarray(np.isin(issued, codes) | np.isnan(issued))
    if isinstance(value, str):
        return np.zeros(len(rows), dtype=bool)
    if spec.meaning == "air_content":
        return np.ones(len(rows), dtype=bool)
    allowed = (AGE_TOLERANCE if spec.meaning in TIMES else tolerance) * np.abs(issued)
    if spec.unit == "kg/m3" and spec.group in ("binder", "water", "aggregate", "total"):
        allowed = np.maximum(allowed, ROUNDING)
    return np.asarray((np.abs(issued - value) <= allowed) | np.isnan(issued))
