"""Which mixes to cast to meet a specification. The window and the command line both come here."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Floats
from core.data.grouping import LEAST_MIXES
from core.data.table import InputRows
from core.design.assumptions import DesignBasis, OtherTest
from core.design.batching import Batching
from core.design.practice import dryness_premium
from core.design.proposal import Design, MixFigures, proposal_fields
from core.design.request import DesignRequest, Objective
from core.design.scoring import Scorer, covers
from core.design.search import Archive, distinct_mixes, search
from core.design.space import DesignSpace
from core.design.tested import keeps_to_wishes, tested_mixes
from core.prediction.compliance import OBSTACLE_WORDS
from core.prediction.findings import BAD, Finding, Obstacle
from core.prediction.limits import LimitCheck
from core.prediction.predictions import predict
from core.prediction.sheets import PredictedSheet
from core.prediction.specification import Specification
from core.prediction.verdicts import SpecificationCheck
from core.training.folds import is_too_few_to_test
from core.training.model_set import ModelSet

MOST_FRONT_POINTS = 80


def design(models: ModelSet, specification: Specification, request: DesignRequest, monitor: Monitor = SILENT) -> Design:
    """A requirement that cannot be checked is left out of the search, and named in the answer."""
    model = models.target
    if not model.summary and is_too_few_to_test(model.table):
        raise InputError(
            f"Design searches among mixes like those tested, which takes at least {LEAST_MIXES}. Until then, try mixes "
            "on the Predict tab, or ask for the next tests."
        )
    objective = request.aims.objective
    batching = Batching(model, request)
    check = SpecificationCheck(models, specification, monitor, batching.composition, batching.filler)
    _require_a_limit(check)
    primary = check.of_target
    space = DesignSpace(model, batching, request, primary.time if primary else None, check.recipes)
    scorer = Scorer(model, check, batching.study, monitor.part(0, 0.1))

    rng = np.random.default_rng(request.aims.seed)
    archive, curve = search(space, partial(_ranking_burden, space, objective), scorer, rng, monitor.part(0.1, 1))
    chosen = distinct_mixes(space, archive)
    X = archive.X[chosen]
    met = bool(archive.miss[chosen[0]] == 0)
    for limit in scorer.others:
        if not covers(limit, X[:1])[0]:
            label = limit.requirement.about.label
            raise InputError(f"{label} cannot be checked: none of these mixes is like those tested for it.")

    stem = "Design" if met else "Nearest"
    sheet = _sheet_of(space, [f"{stem} {place}" for place in range(1, len(X) + 1)], X, is_new=True)
    tested, specimens = tested_mixes(space)
    best = _best_tested(space, check, tested, objective)
    best_result = None
    if primary and best is not None:
        best_result = _measured(primary, tested.result[best], specimens[best])
    basis = DesignBasis(
        model_is_tested=model.calibration is not None,
        every_result_meets=bool(primary and primary.meets(model.table.y).all()),
        is_borrowed=model.has_borrowed_widths,
        best_tested=best_result,
        other_tests=tuple(OtherTest.of(limit) for limit in scorer.others if not limit.is_of_target),
    )
    mixes = MixFigures.of(batching, list(sheet.names), X, sheet.predictions.value)
    return Design(
        **proposal_fields(space, specification, primary, request, mixes),
        basis=basis,
        met=met,
        bound=scorer.sign * archive.result[chosen],
        compliance=check.compliance(sheet),
        other_fingerprints=tuple(limit.test.table.fingerprint for limit in scorer.others if not limit.is_of_target),
        front=_pareto_front(space, archive, scorer.sign, objective),
        curve=curve,
        tested=tested,
        best_tested=best,
    )


def _require_a_limit(check: SpecificationCheck) -> None:
    if any(limit is check.of_target or limit.is_at_tested_time for limit in check.limits):
        return
    sentences = ["Give the specification a limit on a test that the model has learnt."]
    for requirement, found in zip(check.specification.requirements, check.checks, strict=True):
        if isinstance(found, Obstacle):
            sentences.append(f"{requirement.about.label} cannot be checked: {OBSTACLE_WORDS[found]}.")
    raise InputError(" ".join(sentences), "specification")


def _sheet_of(space: DesignSpace, names: Sequence[str], X: Floats, is_new: bool) -> PredictedSheet:
    """A new mix is judged by its prediction alone, and a tested one by its results."""
    guessed = dict.fromkeys(range(len(X)), tuple(space.guessed)) if is_new and space.guessed else {}
    rows = InputRows(X, np.full(len(X), space.batching.study), {}, {}, guessed=guessed)
    source = "design" if is_new else ""
    return PredictedSheet(
        source,
        names,
        [],
        [[]] * len(X),
        np.full(len(X), np.nan),
        predict(space.model, rows),
        is_designed=[is_new] * len(X),
    )


def _ranking_burden(space: DesignSpace, objective: Objective, X: Floats) -> Floats:
    return space.batching.burden(objective, X) * dryness_premium(space.batching, X)


def _best_tested(space: DesignSpace, check: SpecificationCheck, tested: MixFigures, objective: Objective) -> int | None:
    """The leanest that passes, or else the nearest to passing, of those that fall short in nothing else."""
    primary = check.of_target
    rows = np.flatnonzero(keeps_to_wishes(space, tested.X))
    others = [place for place, each in enumerate(check.checks) if each in check.limits and each is not primary]
    if others and rows.size:
        verdicts = check.compliance(_sheet_of(space, [""] * len(rows), tested.X[rows], is_new=False)).verdicts
        rows = rows[~np.isin(verdicts[others], BAD).any(axis=0)]
    if not rows.size:
        return None
    miss = np.zeros(len(tested.names))
    if primary:
        miss = np.where(primary.meets(tested.result), 0, np.abs(tested.result - primary.limit))
    return int(rows[np.lexsort([tested.burden(objective)[rows], miss[rows]])[0]])


def _measured(primary: LimitCheck, mean: float, specimens: int) -> Finding:
    return Finding.of(
        primary.requirement,
        1,
        unit=primary.test.table.target.unit,
        low=primary.low,
        high=primary.high,
        measured=np.array([mean]),
        specimens=np.array([specimens]),
    )


def _pareto_front(space: DesignSpace, archive: Archive, sign: int, objective: Objective) -> Floats:
    """A row for each of its points, evenly thinned: the CO₂ or cost, and the result at the confidence asked for."""
    front = archive.front()
    places = np.linspace(0, len(front) - 1, min(len(front), MOST_FRONT_POINTS)).round().astype(int)
    front = front[np.unique(places)]
    return np.column_stack([space.batching.burden(objective, archive.X[front]), sign * archive.result[front]])
