"""Bring the log up to date with a table: freeze what the model says of each result that it has not seen."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.common.records import Flags, Ints
from core.data.grouping import row_groups
from core.data.mixes import UNKNOWN_STUDY
from core.data.periods import iso_day
from core.data.programme import Programme
from core.importing.dataset import Dataset
from core.prediction.predictions import predict
from core.tracking.issues import Issue
from core.tracking.log import PredictionLog
from core.tracking.matching import IssueFinder
from core.tracking.outcomes import Outcome, SetAside, TrackRecord, Values
from core.tracking.scatter import scatters
from core.tracking.specimens import TrackedSpecimens, results_for, tracked_specimens, were_learnt
from core.training.scope import Doubt
from core.training.trained import TrainedModel

UNSEEN = "(a name that the model has not met)"


class Arrivals(NamedTuple):
    """A table to follow. Its `slips` are the rows whose result to predict is not believed.

    Unless it `is_own_data`, it is a further file, and says nothing of the results that it lacks.
    """

    dataset: Dataset
    programme: Programme
    is_own_data: bool = True
    slips: Collection[int] = ()


class _Group(NamedTuple):
    """The `places` of the specimens of one outcome, and the `facts` of it that come from the table."""

    places: Ints
    facts: dict[str, Any]


def follow(
    log: PredictionLog, model: TrainedModel, arrivals: Arrivals, level: float = 0.9, monitor: Monitor = SILENT
) -> tuple[TrackRecord, ...]:
    """The log's records, with every outcome that the table lacks withdrawn.

    A test that the table cannot give in a model's terms keeps its record as it is, in the project's own data.
    """
    records = {record.test.header: record for record in log.records if arrivals.is_own_data}
    for each in (model, *model.others):
        monitor.check()
        try:
            record = _record(log, each, arrivals, level).replace(is_target=each is model)
        except InputError:
            if each is model and not arrivals.is_own_data:
                raise
            continue
        if record.outcomes or record.set_aside:
            records[record.test.header] = record
        else:
            records.pop(record.test.header, None)
    for record in records.values():
        # The window's thread must not be the first to ask.
        _ = record.charts
    return tuple(records.values())


def _record(log: PredictionLog, model: TrainedModel, arrivals: Arrivals, level: float) -> TrackRecord:
    empty = TrackRecord(test=model.table.target, is_target=False, outcomes=())
    record = log.record_of(model.table.target.header) or empty
    earlier = record.outcomes
    results = results_for(model, arrivals.programme)
    if results is None:
        return empty.replace(outcomes=tuple(outcome.replace(is_withdrawn=True) for outcome in earlier))
    specimens = tracked_specimens(model, arrivals.dataset, arrivals.programme, results)
    is_learnt = were_learnt(model, specimens, is_own_data=arrivals.is_own_data)
    is_usable = ~np.isin(np.arange(len(results)), list(specimens.rows.faults))
    is_slip = is_usable & np.isin(specimens.row, list(arrivals.slips)) & (results is arrivals.programme.target)
    is_usable &= ~is_slip
    set_aside = _new_slips(model, record, specimens, is_slip & ~is_learnt)
    # Only a learnt result that the log has already can be one of its outcomes.
    logged_names = {outcome.mix for outcome in earlier}
    is_logged = np.isin(specimens.value, [value for outcome in earlier for value in outcome.measured])
    is_logged |= np.array([name in logged_names for name in specimens.names])
    groups = list(_groups(model, specimens, is_usable, ~is_learnt | is_logged))
    partners = _partners(groups, earlier)

    facts = {place: groups[index].facts | {"is_withdrawn": False} for index, place in partners.items()}
    outcomes = [_updated(outcome, facts.get(place, {"is_withdrawn": True})) for place, outcome in enumerate(earlier)]
    new = [group for index, group in enumerate(groups) if index not in partners and not is_learnt[group.places].all()]
    if new:
        outcomes += _frozen(log, model, specimens, is_learnt, new, level)
    return empty.replace(outcomes=tuple(outcomes), set_aside=set_aside)


def _new_slips(
    model: TrainedModel, record: TrackRecord, specimens: TrackedSpecimens, is_slip: Flags
) -> tuple[SetAside, ...]:
    """Those that were there when the model was trained are no news, unless they had arrived as news before that."""
    known = set(model.origin.set_aside) - {slip.measured for slip in record.set_aside}
    places = np.flatnonzero(is_slip & ~np.isin(specimens.value, list(known))).tolist()
    return tuple(SetAside(mix=specimens.names[place], measured=float(specimens.value[place])) for place in places)


def _updated(outcome: Outcome, facts: dict[str, Any]) -> Outcome:
    if all(getattr(outcome, name) == value for name, value in facts.items()):
        return outcome
    return outcome.replace(**facts)


def _groups(model: TrainedModel, specimens: TrackedSpecimens, is_usable: Flags, is_wanted: Flags) -> Iterator[_Group]:
    """Those that have a wanted specimen, in the order of the sheet."""
    if not (is_usable & is_wanted).any():
        return
    X = specimens.rows.X
    codes = row_groups([specimens.casting, *X.T])
    members: dict[int, list[int]] = {}
    for place in np.flatnonzero(is_usable & np.isin(codes, codes[is_wanted])).tolist():
        members.setdefault(int(codes[place]), []).append(place)
    for places in members.values():
        first = places[0]
        recipe: Values = {}
        conditions: Values = {}
        for spec, value in zip(model.table.inputs, X[first].tolist(), strict=True):
            shown = UNSEEN if spec.is_category and value < 0 else spec.shown(value)
            (conditions if spec.group == "condition" else recipe)[spec.header] = shown
        facts = {
            "mix": specimens.names[first],
            "cast": iso_day(specimens.cast[first]),
            "casting": int(specimens.casting[first]),
            "recipe": recipe,
            "conditions": conditions,
            "age": None if np.isnan(specimens.age[first]) else float(specimens.age[first]),
            "measured": tuple(specimens.value[places].tolist()),
            "sides": tuple(specimens.side[places].tolist()),
        }
        yield _Group(np.array(places), facts)


def _partners(groups: Sequence[_Group], earlier: Sequence[Outcome]) -> dict[int, int]:
    """For each group that the log has already, the place of its outcome.

    It has the same recipe, and either the same results, as after renaming, or the same name and date.
    """
    partners: dict[int, int] = {}
    for fields in (("mix", "cast", "age", "measured"), ("age", "measured"), ("mix", "cast", "age")):
        free: dict[tuple[object, ...], list[int]] = {}
        for place in sorted(set(range(len(earlier))) - set(partners.values())):
            free.setdefault(tuple(getattr(earlier[place], field) for field in fields), []).append(place)
        for index, group in enumerate(groups):
            candidates = free.get(tuple(group.facts[field] for field in fields), [])
            found = [place for place in candidates if _is_same_mix(group, earlier[place])]
            if found and index not in partners:
                partners[index] = found[0]
                candidates.remove(found[0])
    return partners


def _is_same_mix(group: _Group, outcome: Outcome) -> bool:
    """In the inputs that both have: the model may have changed since, and may have learnt a name that was new."""
    ours = group.facts["recipe"] | group.facts["conditions"]
    theirs = outcome.recipe | outcome.conditions
    for header in ours.keys() & theirs.keys():
        pair = (ours[header], theirs[header])
        if isinstance(pair[0], float) and isinstance(pair[1], float):
            if not math.isclose(pair[0], pair[1], rel_tol=1e-6):
                return False
        elif pair[0] != pair[1] and UNSEEN not in pair:
            return False
    return True


def _frozen(
    log: PredictionLog,
    model: TrainedModel,
    specimens: TrackedSpecimens,
    is_learnt: Flags,
    groups: Sequence[_Group],
    level: float,
) -> Iterator[Outcome]:
    firsts = np.array([group.places[0] for group in groups])
    predictions = predict(model, specimens.rows.take(firsts), level)
    is_made = np.isfinite(predictions.value)
    on_arrival = Issue.of(model, [specimens.names[first] for first in firsts], predictions, "")
    is_evidence = ~np.isin(specimens.casting[firsts], specimens.casting[is_learnt]) & ~specimens.is_earlier[firsts]
    is_evidence &= predictions.doubts < Doubt.UNTESTED_MATERIAL
    if model.table.studies and model.usual_study == UNKNOWN_STUDY:
        # All the mixes of a further laboratory miss alike, and that is no change in those that the model knows.
        is_evidence &= np.isin(predictions.rows.study, model.table.study[model.table.study != UNKNOWN_STUDY])
    expected_scatter = scatters(model, predictions.distribution) if predictions.distribution else [None] * len(groups)
    named = [name for name, is_named in zip(specimens.names, specimens.is_named, strict=True) if is_named]
    finder = IssueFinder(log, model.table.target, named)
    for row, index in enumerate(np.flatnonzero(is_made).tolist()):
        facts = groups[index].facts
        answers = []
        # A casting with an ingredient that the model lacks is not the recipe that was predicted.
        if index not in predictions.rows.cautions:
            answers = finder.answered_by(facts["mix"], facts["recipe"] | facts["conditions"])
        yield Outcome(
            **facts,
            expected=on_arrival.forecast(row),
            issued=log.issues[answers[-1][0]].forecast(answers[-1][1]) if answers else None,
            answers=tuple(answers),
            scatter=expected_scatter[index] if is_evidence[index] else None,
            period=model.latest_period,
        )


def with_further_records(log: PredictionLog, further: Sequence[TrackRecord]) -> tuple[TrackRecord, ...]:
    """The log's records, with the outcomes that `follow` found in a further file after their own."""
    records = {record.test.header: record for record in log.records}
    for record in further:
        own = records.get(record.test.header, record.replace(outcomes=()))
        earlier = own.outcomes
        offset = 1 + max((outcome.casting for outcome in earlier), default=-1)
        # `follow` keeps each earlier outcome in its place, and withdraws those that the file lacks.
        pairs = zip(earlier, record.outcomes, strict=False)
        codes = {new.casting: old.casting for old, new in pairs if not new.is_withdrawn}
        outcomes = []
        for place, outcome in enumerate(record.outcomes):
            if outcome.is_withdrawn:
                outcomes.append(earlier[place])
            else:
                outcomes.append(outcome.replace(casting=codes.get(outcome.casting, offset + outcome.casting)))
        records[record.test.header] = record.replace(outcomes=tuple(outcomes), set_aside=own.set_aside)
    return tuple(records.values())
