"""A laboratory's mixes with all their results, and the table that each test gives a model."""

from dataclasses import dataclass

import numpy as np

from core.common.records import Floats
from core.concrete.columns import ColumnSpec
from core.data.mixes import Mixes
from core.data.recorded import Recorded
from core.data.results import Results
from core.data.table import TrainingTable

STANDARD_AGE = 28


@dataclass(frozen=True, eq=False)
class Programme:
    """`results` has an entry for each test, the one to predict first. `inputs` are in the order of the sheet.

    `cast` is the day on which each row of the Dataset was cast, since 1970, or NaN: one recipe may be cast many times.
    """

    source: str
    inputs: tuple[ColumnSpec, ...]
    mixes: Mixes
    results: tuple[Results, ...]
    recorded: Recorded
    cast: Floats

    @property
    def target(self) -> Results:
        return self.results[0]

    def results_of(self, meaning: str) -> Results | None:
        """Of several tests of this kind, that at 28 days, or else the fullest."""
        found = [results for results in self.results if results.test.meaning == meaning and len(results)]
        return max(found, key=lambda results: (results.test.age == STANDARD_AGE, len(results)), default=None)

    def table(self, results: Results) -> TrainingTable:
        """A row for each of the results that has every essential input."""
        if results is self.target:
            inputs = self.inputs
        else:
            inputs = self._inputs_beside_target(results)
        values = dict(zip(self.mixes.columns, self.mixes.X[results.mix].T, strict=True))
        values |= zip(results.conditions, results.X.T, strict=True)
        table = TrainingTable(
            source=self.source,
            inputs=inputs,
            target=results.test,
            study_header=self.mixes.study_header,
            studies=self.mixes.studies,
            X=np.column_stack([values[spec] for spec in inputs]),
            y=results.value,
            side=results.side,
            mix=self.mixes.group[results.mix],
            study=self.mixes.study[results.mix],
            rows=results.row,
            row_names=results.names,
            recorded=self.recorded,
            cast=None if np.isnan(self.cast).all() else self.cast[results.row],
            periods=self.mixes.periods,
            current_study=self.mixes.current_study,
        )
        is_essential = [bool(spec.known and spec.known.essential) for spec in inputs]
        return table.take(np.asarray(np.isfinite(table.X[:, is_essential]).all(axis=1)))

    def _inputs_beside_target(self, results: Results) -> tuple[ColumnSpec, ...]:
        """Another test is predicted from the mix and from its own conditions, without any result."""
        given = [spec for spec in self.inputs if spec in self.mixes.columns or spec in results.conditions]
        given += [spec for spec in results.conditions if spec not in given]
        return tuple([spec for spec in given if spec.group != "result"] or given)
