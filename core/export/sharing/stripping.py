"""From a model whose weights hold no row to one of which no part does."""

import numpy as np

from core.analysis.verdict import LEVEL
from core.concrete.meanings import meanings
from core.data.table import TrainingTable
from core.export.sharing.coarse_range import coarse_range_check
from core.export.sharing.made_up_mix import made_up_row
from core.export.sharing.rounding import rounded_down
from core.export.sharing.weights import bare_weights, holds_rows
from core.training.calibration import Calibration, held_out_chances
from core.training.early import EarlyLink
from core.training.estimates import HeldOut
from core.training.folds import Case
from core.training.range_check import RangeCheck
from core.training.summary import HeldOutError, Summary
from core.training.trained import Origin, TrainedModel

SOURCE = "a laboratory's own tests"
PRIVATE_REFERENCE = "a second table of tests"


def shared_case(model: TrainedModel) -> Case:
    """The test that is most like the use of the model once it can no longer be told a mix's laboratory."""
    trials = model.validation.trials if model.validation else {}
    if model.usual_study < 0 and "study" in trials:
        return "study"
    return "own" if "own" in trials else "mix"


def without_rows(model: TrainedModel) -> TrainedModel:
    """It predicts as `model` does for its usual laboratory.

    Each part is named here, and not copied by default, so that nothing added to a model later leaves unseen.
    """
    if model.summary:
        return model
    if holds_rows(model):
        raise ValueError(f"The weights of {model.name} hold tested rows.")
    check = coarse_range_check(model.table, model.range_check)
    calibration, early, error = _tested_without_distance(model)
    summary = Summary(
        rows=len(model.table),
        mixes=model.table.mix_count,
        floor=rounded_down(model.floor) if model.floor >= 0 else None,
        typical_result=rounded_down(model.typical_result),
        made_up_row=made_up_row(model, check),
        derived_columns=model.derived_columns,
        is_known_laboratory=bool(model.estimate(model.stand_in_row[None]).known[0]),
        error=error,
    )
    return TrainedModel(
        plan=model.plan,
        settings=model.settings,
        table=_columns_only(model.table, check),
        data_fingerprint=model.data_fingerprint,
        origin=_public_origin(model.origin),
        fitted=bare_weights(model),
        training=model.training,
        validation=None,
        calibration=calibration,
        early=early,
        range_check=check,
        evaluations=model.evaluations,
        search_seconds=model.search_seconds,
        seconds=model.seconds,
        curves=(),
        program_version=model.program_version,
        created=model.created,
        summary=summary,
    )


def _tested_without_distance(model: TrainedModel) -> tuple[Calibration | None, EarlyLink | None, HeldOutError | None]:
    """The intervals are learned afresh, since the distance to the nearest tested row can no longer widen them."""
    if model.validation is None:
        return None, None, None
    table = model.table
    held_out: dict[Case, HeldOut] = {}
    for case, trial in model.validation.trials.items():
        held_out[case] = trial.held_out.replace(distance=np.zeros_like(trial.held_out.distance))
    calibration = Calibration.learn(table.y, held_out["mix"], held_out.get("study"), table.study)
    if "own" in held_out:
        calibration = calibration.for_laboratory(table.y, held_out["own"])
    if early := EarlyLink.learn(table, calibration, held_out["mix"]):
        early = early.replace(calibration=_with_round_least(early.calibration))

    case = shared_case(model)
    coverage = None
    if case != "own":
        chances = held_out_chances(table.y, held_out["mix"], held_out.get("study"), case == "study", table.study)
        coverage = model.validation.trials[case].replace(chances=chances).coverage(LEVEL)
    error = HeldOutError(case=case, scores=held_out[case].scores, mixes=held_out[case].mix_count, coverage=coverage)
    return _with_round_least(calibration), early, error


def _with_round_least(calibration: Calibration) -> Calibration:
    """The exact one is a hundredth of the least result."""
    return calibration.replace(least=calibration.least and rounded_down(calibration.least))


def _columns_only(table: TrainingTable, check: RangeCheck) -> TrainingTable:
    """No rows, and of a category's names only those that the model can predict for."""
    inputs = []
    for spec, seen in zip(table.inputs, check.seen, strict=True):
        if spec.categories:
            names = [name if code in seen else f"(unused {code})" for code, name in enumerate(spec.categories)]
            spec = spec.replace(categories=tuple(names))
        inputs.append(spec)
    # The other materials are the headers of columns that the model does not use, which may say anything.
    materials = tuple(key for key in table.recorded.materials if key in meanings())
    none = np.zeros(0, dtype=np.int64)
    return TrainingTable(
        source=SOURCE,
        inputs=tuple(inputs),
        target=table.target,
        study_header=None,
        studies=(),
        X=table.X[:0],
        y=table.y[:0],
        side=none,
        mix=none,
        study=none,
        rows=none,
        row_names=(),
        recorded=table.recorded.replace(materials=materials),
    )


def _public_origin(origin: Origin) -> Origin:
    """Reference data that has a credit is published, and must be named. Any other is named by its file."""
    reference = origin.reference
    if reference and not origin.credit:
        reference = PRIVATE_REFERENCE
    public = Origin(reference=reference, credit=origin.credit, assumed=origin.assumed, changed=origin.changed)
    return public.replace(layout=origin.layout.only_times(), is_made_up=origin.is_made_up, shift=origin.shift)
