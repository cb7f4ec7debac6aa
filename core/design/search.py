"""The search for the mixes that meet a specification with the least CO₂ or cost."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.common.monitor import Monitor, Point
from core.common.records import Floats, Ints
from core.design.scoring import Scorer
from core.design.space import DesignSpace

INITIAL_POPULATION = 700
GENERATIONS = 50
BRED = 400
SCORED = 130
ELITE = 30
MOST_MIXES = 8
MOST_ALTERNATIVES = 4
DISTINCT = 0.2
"""Two mixes are distinct if they lie this far apart, by `DesignSpace.weighted`."""
ALTERNATIVE_PREMIUM = 0.1
MET = "met"
MISSED = "missed"
"""The live curves: the least burden so far of a mix that meets it all, or else the least shortfall, in percent."""


@dataclass(frozen=True, eq=False)
class Archive:
    """Every mix that was scored. `burden` is its CO₂ or cost, and the other fields are its `Score`."""

    X: Floats
    burden: Floats
    result: Floats
    shortfall: Floats
    other_shortfall: Floats

    @property
    def miss(self) -> Floats:
        return self.shortfall + self.other_shortfall

    def ranked(self) -> Ints:
        """Those that meet everything, by their burden; then the nearest, first of those that meet all the rest."""
        return np.lexsort([self.result, self.burden, self.miss, self.other_shortfall > 0])

    def front(self) -> Ints:
        """Of the mixes that meet all the rest, those that no other beats on both burden and result, leanest first."""
        order = np.lexsort([self.result, self.burden])
        order = order[self.other_shortfall[order] <= 0]
        result = self.result[order]
        return order[result < np.r_[np.inf, np.minimum.accumulate(result)][:-1]]


def search(
    space: DesignSpace, burden_of: Callable[[Floats], Floats], score: Scorer, rng: np.random.Generator, monitor: Monitor
) -> tuple[Archive, Floats]:
    """Every mix that was scored, and the last of the live curves."""

    def scored(X: Floats) -> list[Floats]:
        return [X, burden_of(X), *score(X)]

    archive = Archive(*scored(space.start(INITIAL_POPULATION, rng, monitor)))
    seen = {row.tobytes() for row in archive.X}
    curves: dict[str, list[tuple[int, float]]] = {MET: [], MISSED: []}
    for generation in range(GENERATIONS + 1):
        ranked = archive.ranked()
        miss = archive.miss[ranked[0]]
        if miss:
            curve = MISSED
            best = 100 * miss
        else:
            curve = MET
            best = archive.burden[ranked[0]]
        curves[curve].append((generation, best))
        monitor.point(Point(curve, generation, float(best)))
        monitor.progress(generation / GENERATIONS)
        if generation == GENERATIONS:
            break
        X = _offspring(space, archive, ranked, burden_of, rng)
        if len(X):
            X = X[[row.tobytes() not in seen for row in X]][:SCORED]
        if len(X):
            seen.update(row.tobytes() for row in X)
            archive = Archive(*map(np.concatenate, zip(vars(archive).values(), scored(X), strict=True)))
    return archive, np.array(curves[MET] or curves[MISSED])


def _offspring(
    space: DesignSpace, archive: Archive, ranked: Ints, burden_of: Callable[[Floats], Floats], rng: np.random.Generator
) -> Floats:
    """Of the best mixes, of the best of each blend of additions, and of the trade-off front."""
    elite = ranked[:ELITE]
    blends = ranked[np.sort(np.unique(space.blend(archive.X[ranked]), return_index=True)[1])[:MOST_MIXES]]
    front = archive.front()
    groups = [elite[: ELITE // 3], elite, blends, front if front.size else elite]
    parents = np.concatenate([rng.choice(group, BRED // len(groups)) for group in groups])
    donors = np.concatenate([rng.choice(group, 60) for group in (elite, ranked[: 10 * ELITE], groups[3], ranked)])
    X = space.breed(archive.X[parents], archive.X[donors], rng)
    # Burden is known without the model, so most of the model's time goes to the mixes that could win.
    if archive.miss[ranked[0]] == 0:
        could_win = burden_of(X) < archive.burden[ranked[0]]
    else:
        could_win = np.ones(len(X), bool)
    return X[np.argsort(rng.random(len(X)) * np.where(could_win, 0.5, 1))]


def distinct_mixes(space: DesignSpace, archive: Archive) -> Ints:
    """The best mix, other recipes nearly as lean, and some with more margin; or else the nearest."""
    ranked = archive.ranked()
    places = space.weighted(archive.X)
    chosen = [ranked[0]]

    def add_first_distinct(rows: Ints) -> None:
        gaps = np.linalg.norm(places[rows, None] - places[chosen], axis=2).min(axis=1)
        chosen.extend(rows[gaps >= DISTINCT][:1])

    met = ranked[archive.miss[ranked] == 0]
    if met.size:
        close = met[archive.burden[met] <= (1 + ALTERNATIVE_PREMIUM) * archive.burden[ranked[0]]]
    else:
        close = ranked
    for _ in range(MOST_ALTERNATIVES - 1):
        add_first_distinct(close)
    if met.size:
        front = archive.front()
        margins = np.linspace(archive.result[ranked[0]], archive.result[front[-1]], MOST_MIXES - len(chosen) + 2)
        for margin in margins[1:-1]:
            add_first_distinct(front[archive.result[front] <= margin])
    return ranked[np.isin(ranked, chosen)]
