"""The predictions that were issued, and the results that have arrived since a model was trained."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

from core.common.records import Record
from core.tracking.issues import Issue
from core.tracking.outcomes import TrackRecord


class PredictionLog(Record):
    """Training again changes nothing in it. `issues` only grow, oldest first, and `records` has one for each test."""

    issues: tuple[Issue, ...] = ()
    records: tuple[TrackRecord, ...] = ()

    def with_issues(self, issues: Sequence[Issue]) -> Self:
        """What has just been issued by the same model is not logged twice. With nothing new, it is this very log."""
        kept = list(self.issues)
        for issue in issues:
            if len(issue) and not any(issue.repeats(earlier) for earlier in kept):
                kept.append(issue)
        if len(kept) == len(self.issues):
            return self
        return self.replace(issues=tuple(kept))

    def record_of(self, header: str) -> TrackRecord | None:
        return next((record for record in self.records if record.test.header == header), None)

    @cached_property
    def answered(self) -> frozenset[tuple[int, int]]:
        """The place in `issues`, and the row there, of each prediction whose result has come."""
        return frozenset(place for record in self.records for each in record.current for place in each.answers)

    @property
    def waiting_count(self) -> int:
        return sum(map(len, self.issues)) - len(self.answered)
