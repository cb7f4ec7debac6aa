"""The mixes that may be proposed: castable, consistent, within the user's bounds, and like those that were tested."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.common.records import Flags, Floats
from core.data.measured import looks_measured
from core.decisions.mixes.batching import Batching
from core.decisions.mixes.bounds import Bound, asked_bounds, tested_bounds
from core.decisions.mixes.brief import Brief
from core.decisions.mixes.practice import easings, least_dose, practice_bounds
from core.decisions.mixes.repair import Repair
from core.training.trained import TrainedModel

_STARTING_ROUNDS = 8
_REACH = 2.0
"""A mix may lie this many times as far from a tested one as nine in ten tested mixes lie from their own nearest."""
_LEAST_REACH = 0.15
_INERT, _INERT_WEIGHT = ("fine_aggregate", "coarse_aggregate", "total_aggregate", "sand_ratio"), 0.3


class Space:
    """New mixes are bred from tested ones, so relations that every tested mix keeps are kept without being named."""

    def __init__(self, model: TrainedModel, brief: Brief, age: float | None, beyond_tests: bool = False) -> None:
        self.model, self.batching = model, Batching(model, brief)
        if self.batching.ingredients.needs_binder and brief.aims.binder is None:
            raise InputError("The table gives shares and no masses: give the binder content, in kg/m³.", "binder")
        self.bounds = asked_bounds(model, self.batching, brief, age, beyond_tests)
        tested = tested_bounds(model, self.batching)
        self.leaves_tests = beyond_tests and any(
            new.low < old.low or new.high > old.high for new, old in zip(self.bounds, tested, strict=False)
        )
        self.repair = Repair(self.batching, self.bounds, self.leaves_tests)
        columns = tested[: len(model.table.inputs)]
        self._spans = np.array([bound.high - bound.low for bound in columns])
        self._amounts = [c for c, bound in enumerate(columns) if bound.kind == "amount" and self._spans[c] > 0]
        self._properties = [
            c for c, b in enumerate(self.bounds) if b.kind == "property" and not b.asked and self._spans[c] > 0
        ]
        self.mixes = self.batching.tested[np.unique(model.table.variant, return_index=True)[1]]
        self._with_properties = KDTree(self._likeness(self.mixes))
        places = np.unique(self.place(self.mixes), axis=0)
        self._tree = KDTree(places)
        gaps = self._tree.query(places, k=[2])[0] if len(places) > 1 else np.ones(1)
        self._reach = max(_REACH * float(np.quantile(gaps, 0.9)), _LEAST_REACH)
        ingredients = self.batching.ingredients
        self._additions = [
            c for c in ingredients.columns(ingredients.having(group="binder")) if c in self.repair.optional
        ]
        self._blends = np.unique(self.mixes[:, self._additions] > 0, axis=0)
        self._refusals: Counter[str] = Counter()
        doses = ingredients.columns(ingredients.having(meaning="superplasticiser"))
        self._doses_as_usual = not any(
            bound.asked and {bound.column, *(bound.proportion.raising if bound.proportion else ())} & set(doses)
            for bound in self.bounds
        )
        usual = practice_bounds(self.batching, self.bounds)
        if usual and not self._keep_to(usual):
            for bound in usual:
                any(self._keep_to([eased]) for eased in easings(bound))
        self._refusals.clear()

    @property
    def guessed(self) -> list[str]:
        """The inputs that a search fills in, though they may be measured on the concrete and so cannot be chosen."""
        table, found = self.model.table, []
        for spec, bound, values in zip(table.inputs, self.bounds, table.X.T, strict=False):
            if spec.is_category or spec.group not in (None, "result") or not bound.low < bound.high:
                continue
            known = ~np.isnan(values)
            if bound.kind != "amount" or looks_measured(values[known], table.mix[known]):
                found.append(spec.header)
        return found

    def _keep_to(self, usual: list[Bound]) -> bool:
        """Usual practice is kept to only if it leaves some mix with what the user asked for."""
        before, self.repair = self.repair, Repair(self.batching, self.bounds + usual, self.leaves_tests)
        if not len(self.allowed(self.mixes)):
            self.repair = before
            return False
        self.bounds += usual
        return True

    def place(self, X: Floats) -> Floats:
        """Where mixes lie among each other: each amount as a share of its tested range."""
        return X[:, self._amounts] / self._spans[self._amounts] if self._amounts else np.zeros((len(X), 1))

    def character(self, X: Floats) -> Floats:
        """As `place`, for telling mixes apart: one with more sand and less stone is hardly another mix."""
        inputs = self.model.table.inputs
        inert = [inputs[c].meaning in _INERT for c in self._amounts] or [False]
        return self.place(X) * np.where(inert, _INERT_WEIGHT, 1)

    def blend(self, X: Floats) -> np.ndarray:
        """A number for each set of additions."""
        return (X[:, self._additions] > 0) @ 2.0 ** np.arange(len(self._additions))

    def start(self, count: int, rng: np.random.Generator, monitor: Monitor) -> Floats:
        """Up to `count` mixes, spread through the space. Raises `InputError` if it holds none."""
        found = self.allowed(self.mixes[rng.permutation(len(self.mixes))])[: count // 3]
        for _ in range(_STARTING_ROUNDS):
            monitor.check()
            parents = np.vstack(
                [self.mixes, found[rng.integers(len(found), size=len(self.mixes))]] if len(found) else [self.mixes]
            )
            children = self.breed(parents[rng.integers(len(parents), size=2 * count)], parents, rng)
            found = unique_rows(np.vstack([found, children]))
            if len(found) >= count:
                break
        if not len(found):
            raise InputError(
                f"No mix can keep to all that you asked: most of those tried {self._refusals.most_common(1)[0][0]}. "
                "Widen a range or drop a wish."
            )
        return found[:count]

    def breed(self, parents: Floats, others: Floats, rng: np.random.Generator) -> Floats:
        """Differential evolution (Storn and Price, 1997): each parent moves by part of the difference of two others.

        Half of them also move at random in a column or two, to reach where no difference points.
        """
        count, width = parents.shape
        first, second = others[rng.integers(len(others), size=(2, count))]
        second = np.where(rng.random((count, 1)) < 0.25, parents, second)
        stride = rng.random((count, 1))
        nudged = (rng.random((count, width)) < 1.5 / max(len(self._amounts), 1)) & (rng.random((count, 1)) < 0.5)
        nudges = nudged * rng.normal(size=(count, width)) * 10 ** rng.uniform(-2, -0.4, (count, 1))
        children = parents + stride * (first - second) + nudges * np.maximum(self.repair.high - self.repair.low, 0)
        # An addition that would make an untested blend is left out, rather than the whole mix.
        children[:, self._additions] *= (parents[:, self._additions] > 0) | self._is_tested_blend(children)[:, None]
        return self.allowed(children)

    def allowed(self, X: Floats) -> Floats:
        """Those of the rows that can be mended into mixes of this space, mended and rounded to castable figures."""
        X = self.repair.without_traces(X)
        if self._properties:
            nearest = self._with_properties.query(self._likeness(X))[1]
            X[:, self._properties] = self.mixes[nearest][:, self._properties]
        X = self.repair.mended(X)
        kept = np.ones(len(X), dtype=bool)
        for refusal, passed in self._checks(X):
            self._refusals[refusal] += int((kept & ~passed).sum())
            kept &= passed
        return unique_rows(X[kept])

    def _likeness(self, X: Floats) -> Floats:
        """Above all, the same ingredients: a mix with no rubber must not take a rubber size."""
        held = [c for c in self.repair.optional if self.model.table.inputs[c].group == "aggregate"]
        properties = X[:, self._properties] / self._spans[self._properties]
        return np.column_stack([self.place(X), properties, 10.0 * (X[:, held] > 0)])

    def _checks(self, X: Floats) -> Iterator[tuple[str, Flags]]:
        yield from self.repair.checks(X)
        if not self.leaves_tests:
            yield "blend additions that were never tested together", self._is_tested_blend(X)
            yield "fail the range check", self.model.range_check.passes(X)
            yield "lie far from every tested mix", self._tree.query(self.place(X))[0] <= self._reach
            # No model here knows slump, so a search for less CO₂ would drop both water and superplasticiser.
            dose, least = least_dose(self.batching, X, self._doses_as_usual)
            yield "are too dry for so little superplasticiser", dose >= 0.97 * least

    def _is_tested_blend(self, X: Floats) -> Flags:
        return ((X[:, self._additions] > 0).astype(int) @ (~self._blends).T == 0).any(axis=1)


def unique_rows(X: Floats) -> Floats:
    """In their own order."""
    return X[np.sort(np.unique(np.nan_to_num(X), axis=0, return_index=True)[1])]
