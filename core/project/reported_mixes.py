"""The mixes of a project that a client report could be about. They may belong to different clients."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from core.common.errors import InputError
from core.design.proposal import Batch, Design
from core.prediction.form import fits_model
from core.prediction.sheets import PredictedSheet, TypedMix
from core.project.state import ProjectState
from core.service_life.inputs import Case, Entry, LifeInputs
from core.service_life.methods import METHODS

MOST_LISTED = 12


class Place(Enum):
    """Where in the project a mix is."""

    TYPED = auto()
    SHEET = auto()
    DESIGN = auto()
    BATCH = auto()
    LIFE = auto()


class MixKey(NamedTuple):
    """The rows of a sheet that share a name, such as those of two ages, are one mix."""

    place: Place
    name: str


def typed_mixes(state: ProjectState) -> list[TypedMix]:
    """Those that were kept, and then the one in the form if it is another."""
    if state.model is None:
        return []
    mixes = list(state.mixes)
    form = state.form
    if form and fits_model(form, state.model) and _kept_as(form, state) is None:
        mixes = [mix for mix in mixes if mix.name != form.name]
        mixes.append(form)
    return mixes


def _kept_as(form: TypedMix, state: ProjectState) -> TypedMix | None:
    return next((mix for mix in reversed(state.mixes) if mix == form.replace(name=mix.name)), None)


def proposals(state: ProjectState) -> dict[Place, Design | Batch]:
    found = {Place.DESIGN: state.design, Place.BATCH: state.batch}
    return {place: proposal for place, proposal in found.items() if proposal and state.model}


def concrete_key(case: Case, position: int) -> MixKey:
    """A concrete of the Service life tab is a typed mix, or else stands for itself with its own test results."""
    mix = case.concretes[position].mix
    if mix is None:
        return MixKey(Place.LIFE, case.name_of(position))
    return MixKey(Place.TYPED, mix)


def sheet_keys(sheet: PredictedSheet) -> list[MixKey]:
    return [MixKey(Place.SHEET, name) for name in dict.fromkeys(sheet.names)]


def candidates(state: ProjectState, sheet: PredictedSheet | None) -> list[MixKey]:
    keys = [MixKey(Place.TYPED, mix.name) for mix in typed_mixes(state)]
    for place, proposal in proposals(state).items():
        keys += [MixKey(place, name) for name in proposal.mixes.names]
    for method in METHODS:
        case: Case = getattr(state.life, method)
        for position, entry in enumerate(case.concretes):
            if entry.mix is None and entry != Entry():
                keys.append(concrete_key(case, position))
    if sheet:
        keys += sheet_keys(sheet)
    return list(dict.fromkeys(keys))


def default_choice(
    state: ProjectState, keys: Sequence[MixKey], in_view: Sequence[MixKey] | None = None
) -> list[MixKey]:
    """At most one mix, since only the user knows which others are the same client's.

    It is the one `in_view`, if the user is looking at mixes; else the one typed or kept last; else the only one.
    """
    if in_view is not None:
        keys = list(set(keys) & set(in_view))
    elif typed := typed_mixes(state):
        kept = state.form and _kept_as(state.form, state)
        keys = [MixKey(Place.TYPED, (kept or typed[-1]).name)]
    return list(keys) if len(keys) == 1 else []


def keys_named(keys: Sequence[MixKey], names: Sequence[str]) -> list[MixKey]:
    """Of mixes that share a name, the first."""
    by_name = {key.name: key for key in reversed(keys)}
    for name in names:
        if name not in by_name:
            raise InputError(f"There is no mix called “{name}”. The mixes are: {listed(keys) or 'none'}.")
    return [by_name[name] for name in names]


def listed(keys: Sequence[MixKey]) -> str:
    names = ", ".join(f"“{key.name}”" for key in keys[:MOST_LISTED])
    if len(keys) > MOST_LISTED:
        return f"{names} and {len(keys) - MOST_LISTED:,} more"
    return names


def place_in_words(place: Place, state: ProjectState) -> str:
    if place is Place.SHEET:
        if state.sheet and state.sheet.workbook:
            return state.sheet.workbook.name
        return "untested row of your data"
    return {Place.TYPED: "typed", Place.DESIGN: "designed", Place.BATCH: "next test", Place.LIFE: "service life"}[place]


def chosen_rows(sheet: PredictedSheet, chosen: Collection[MixKey]) -> PredictedSheet | None:
    names = {key.name for key in chosen if key.place is Place.SHEET}
    rows = np.flatnonzero([name in names for name in sheet.names])
    return sheet.take(rows) if rows.size else None


def chosen_life(life: LifeInputs, chosen: Collection[MixKey]) -> LifeInputs:
    """The same structures, with only the chosen concretes."""
    for method in METHODS:
        case: Case = getattr(life, method)
        concretes = [
            entry.replace(values=entry.values | {"name": case.name_of(position)})
            for position, entry in enumerate(case.concretes)
            if concrete_key(case, position) in chosen
        ]
        life = life.replace(**{method: case.replace(concretes=tuple(concretes)) if concretes else Case()})
    return life
