"""The mixes that may be proposed: castable, consistent, within the user's bounds, and like those that were tested."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from core.common.errors import InputError
from core.common.monitor import Monitor
from core.common.records import Flags, Floats
from core.data.measured import looks_measured
from core.design.batching import Batching
from core.design.bounds import Bound, asked_bounds, specified_bounds, tested_bounds
from core.design.practice import easings, least_dose, practice_bounds
from core.design.repair import Constraint, Repair, Violation
from core.design.request import DesignRequest
from core.prediction.recipe_limits import RecipeCheck
from core.training.trained import TrainedModel

STARTING_ROUNDS = 8
REACH = 2.0
"""A mix may lie this many times as far from a tested one as nine in ten tested mixes lie from their own nearest."""
LEAST_REACH = 0.15
INERT = ("fine_aggregate", "coarse_aggregate", "total_aggregate", "sand_ratio")
INERT_WEIGHT = 0.3
_WHY_INFEASIBLE = {
    Constraint.ROOM_FOR_CEMENT: "Most of those tried leave no room for cement.",
    Constraint.ASKED_RANGE: "Most of those tried miss the range for {}.",
    Constraint.TESTED_RANGE: "Most of those tried miss the tested range for {}.",
    Constraint.YIELD: "Most of those tried do not have the right yield.",
    Constraint.TESTED_BLEND: "Most of those tried blend additions that were never tested together.",
    Constraint.RANGE_CHECK: "Most of those tried fail the range check.",
    Constraint.NEAR_A_TESTED_MIX: "Most of those tried lie far from every tested mix.",
    Constraint.SUPERPLASTICISER: "Most of those tried are too dry for so little superplasticiser.",
}


class DesignSpace:
    """New mixes are bred from tested ones, so relations that every tested mix keeps are kept without being named.

    Attributes
    ----------
    leaves_tests
        The user's ranges go beyond what was tested, so a mix need not be like a tested one.
    mixes
        One row for each tested mix.
    """

    def __init__(
        self,
        model: TrainedModel,
        batching: Batching,
        request: DesignRequest,
        age: float | None,
        recipe_checks: Sequence[RecipeCheck],
        beyond_tests: bool = False,
    ) -> None:
        self.model = model
        self.batching = batching
        composition = batching.composition
        if composition.needs_binder and request.aims.binder is None:
            raise InputError("The table gives shares and no masses: give the binder content.", "binder")
        self.bounds = asked_bounds(model, batching, request, age, beyond_tests)
        self.bounds += specified_bounds(batching, recipe_checks)
        tested = tested_bounds(model, self.batching)
        is_wider = [new.low < old.low or new.high > old.high for new, old in zip(self.bounds, tested, strict=False)]
        self.leaves_tests = beyond_tests and any(is_wider)
        self.repair = Repair(self.batching, self.bounds, self.leaves_tests)

        self._spans = np.array([bound.high - bound.low for bound in tested[: len(model.table.inputs)]])
        varied = {column: self.bounds[column] for column in np.flatnonzero(self._spans > 0).tolist()}
        self._amounts = [column for column, bound in varied.items() if bound.kind == "amount"]
        self._properties = [column for column, bound in varied.items() if bound.kind == "property" and not bound.asked]
        binders = composition.columns_of(composition.having("binder"))
        self._additions = [column for column in binders if column in self.repair.optional]

        self.mixes = self.batching.tested[np.unique(model.table.variant, return_index=True)[1]]
        self._tested_blends = np.unique(self.mixes[:, self._additions] > 0, axis=0)
        self._tested_materials = KDTree(self._with_materials(self.mixes))
        self._tested_amounts = KDTree(np.unique(self.scaled(self.mixes), axis=0))
        self._reach = _usual_reach(self._tested_amounts)
        self._doses_as_usual = not self._is_asked(composition.columns_of(composition.having("superplasticiser")))
        self._violations: Counter[Violation] = Counter()
        self._keep_to_usual_practice()
        self._violations.clear()

    @property
    def guessed(self) -> list[str]:
        """The inputs that a search fills in, though they may be measured on the concrete and so cannot be chosen."""
        table = self.model.table
        found = []
        for spec, bound, values in zip(table.inputs, self.bounds, table.X.T, strict=False):
            if spec.is_category or spec.group not in (None, "result") or not bound.low < bound.high:
                continue
            known = ~np.isnan(values)
            if bound.kind != "amount" or looks_measured(values[known], table.mix[known]):
                found.append(spec.header)
        return found

    def scaled(self, X: Floats) -> Floats:
        """Where mixes lie among each other: each amount as a share of its tested range."""
        if not self._amounts:
            return np.zeros((len(X), 1))
        return X[:, self._amounts] / self._spans[self._amounts]

    def weighted(self, X: Floats) -> Floats:
        """As `scaled`, for telling mixes apart: one with more sand and less stone is hardly another mix."""
        is_inert = [self.model.table.inputs[column].meaning in INERT for column in self._amounts]
        return self.scaled(X) * np.where(is_inert or False, INERT_WEIGHT, 1)

    def blend(self, X: Floats) -> Floats:
        """A number for each set of additions."""
        return (X[:, self._additions] > 0) @ 2.0 ** np.arange(len(self._additions))

    def start(self, count: int, rng: np.random.Generator, monitor: Monitor) -> Floats:
        """Up to `count` mixes, spread through the space. Raises `InputError` if it holds none."""
        found = self.allowed(self.mixes[rng.permutation(len(self.mixes))])[: count // 3]
        for _ in range(STARTING_ROUNDS):
            monitor.check()
            parents = self.mixes
            if len(found):
                parents = np.vstack([parents, found[rng.integers(len(found), size=len(parents))]])
            children = self.breed(parents[rng.integers(len(parents), size=2 * count)], parents, rng)
            found = unique_rows(np.vstack([found, children]))
            if len(found) >= count:
                break
        if not len(found):
            constraint, bound = self._violations.most_common(1)[0][0]
            why = _WHY_INFEASIBLE[constraint].format(bound and bound.label)
            raise InputError(
                f"No mix can keep to all that you asked. {why} Widen a range, or drop a wish or a requirement."
            )
        return found[:count]

    def breed(self, parents: Floats, others: Floats, rng: np.random.Generator) -> Floats:
        """Differential evolution (Storn and Price, 1997): each parent moves by part of the difference of two others.

        Half of them also mutate in a column or two, to reach where no difference points.
        """
        count, width = parents.shape
        first, second = others[rng.integers(len(others), size=(2, count))]
        second = np.where(rng.random((count, 1)) < 0.25, parents, second)
        differential_weight = rng.random((count, 1))
        mutates = rng.random((count, width)) < 1.5 / max(len(self._amounts), 1)
        mutates &= rng.random((count, 1)) < 0.5
        mutation = mutates * rng.normal(size=(count, width)) * 10 ** rng.uniform(-2, -0.4, (count, 1))
        spans = np.maximum(self.repair.high - self.repair.low, 0)
        children = parents + differential_weight * (first - second) + mutation * spans
        # An addition that would make an untested blend is left out, rather than the whole mix.
        children[:, self._additions] *= (parents[:, self._additions] > 0) | self._is_tested_blend(children)[:, None]
        return self.allowed(children)

    def allowed(self, X: Floats) -> Floats:
        """Those of the rows that can be mended into mixes of this space, mended and rounded to castable figures."""
        X = self.repair.without_traces(X)
        if self._properties:
            nearest = self._tested_materials.query(self._with_materials(X))[1]
            X[:, self._properties] = self.mixes[nearest][:, self._properties]
        X = self.repair.mended(X)
        kept = np.ones(len(X), dtype=bool)
        for violation, passed in self._checks(X):
            self._violations[violation] += int((kept & ~passed).sum())
            kept &= passed
        return unique_rows(X[kept])

    def _is_asked(self, columns: list[int]) -> bool:
        """Whether the user gave a range for any of these columns, or for a proportion that they set."""
        for bound in self.bounds:
            raising = bound.proportion.raising if bound.proportion else ()
            if bound.asked and {bound.column, *raising} & set(columns):
                return True
        return False

    def _keep_to_usual_practice(self) -> None:
        """All of it if that leaves some mix with what the user asked for, or else as much of each limit as does."""
        usual = practice_bounds(self.batching, self.bounds)
        if not usual or self._try_bounds(usual):
            return
        for bound in usual:
            for eased in easings(bound):
                if self._try_bounds([eased]):
                    break

    def _try_bounds(self, bounds: list[Bound]) -> bool:
        """Add the bounds, unless no tested mix can then be mended to fit."""
        before = self.repair
        self.repair = Repair(self.batching, self.bounds + bounds, self.leaves_tests)
        if not len(self.allowed(self.mixes)):
            self.repair = before
            return False
        self.bounds += bounds
        return True

    def _with_materials(self, X: Floats) -> Floats:
        """As `scaled`, but above all by their ingredients: a mix with no rubber must not take a rubber size."""
        inputs = self.model.table.inputs
        optional_aggregates = [column for column in self.repair.optional if inputs[column].group == "aggregate"]
        properties = X[:, self._properties] / self._spans[self._properties]
        return np.column_stack([self.scaled(X), properties, 10.0 * (X[:, optional_aggregates] > 0)])

    def _checks(self, X: Floats) -> Iterator[tuple[Violation, Flags]]:
        yield from self.repair.checks(X)
        if self.leaves_tests:
            return
        yield Violation(Constraint.TESTED_BLEND), self._is_tested_blend(X)
        yield Violation(Constraint.RANGE_CHECK), self.model.range_check.passes(X)
        yield Violation(Constraint.NEAR_A_TESTED_MIX), self._tested_amounts.query(self.scaled(X))[0] <= self._reach
        # No model here knows slump, so a search for less CO₂ would drop both water and superplasticiser.
        least = least_dose(self.batching, X, self._doses_as_usual)
        yield Violation(Constraint.SUPERPLASTICISER), self.batching.mass_of("superplasticiser", X) >= 0.97 * least

    def _is_tested_blend(self, X: Floats) -> Flags:
        """Whether some tested mix held every addition that each of these does."""
        additions_lacking = (X[:, self._additions] > 0).astype(int) @ (~self._tested_blends).T
        return np.asarray((additions_lacking == 0).any(axis=1))


def _usual_reach(tested: KDTree) -> float:
    if tested.n > 1:
        gaps = tested.query(tested.data, k=[2])[0]
    else:
        gaps = np.ones(1)
    return max(REACH * float(np.quantile(gaps, 0.9)), LEAST_REACH)


def unique_rows(X: Floats) -> Floats:
    """In their own order."""
    return X[np.sort(np.unique(np.nan_to_num(X), axis=0, return_index=True)[1])]
