"""A laboratory's few tests added to a large table from the literature, as one more study."""

from dataclasses import dataclass

import numpy as np

from core.common.errors import InputError
from core.common.formatting import count, given
from core.common.records import Floats, Ints
from core.concrete.columns import ColumnSpec
from core.data.grouping import LEAST_MIXES, mix_codes, row_groups
from core.data.mixes import UNKNOWN_STUDY
from core.data.table import TrainingTable
from core.importing.dataset import Column, Dataset
from core.importing.matching import match_column
from core.importing.programme import training_table
from core.importing.wording import name_key
from core.training.train import TrainingData

OWN_NAME = "Your laboratory"
LEAST_OWN_TESTS = 3
OPTIONAL_INGREDIENTS = ("recycled_aggregate", "rubber")
AGE = ColumnSpec(header="Age (d)", meaning="age", unit="d")


@dataclass(frozen=True, eq=False)
class _Input:
    """One input of the pooled table, with its values in each of the two datasets."""

    spec: ColumnSpec
    own: Floats
    reference: Floats


def pool(own: Dataset, reference: Dataset, name: str, credit: str = "") -> TrainingData:
    """The laboratory's rows come first. The result is in the laboratory's own unit."""
    start = TrainingData.of(own)
    theirs = training_table(reference)
    ours = start.table
    to_our_unit = _unit_factor(ours, theirs, name)
    if len(ours) < LEAST_OWN_TESTS:
        raise InputError(f"{own.name} has {count(len(ours), 'usable test')}; at least {LEAST_OWN_TESTS} are needed.")
    _refuse_doubtful_ratio(own)
    inputs, assumed, notes = _pool_inputs(own, reference, name)
    specs = tuple(entry.spec for entry in inputs)
    X = np.column_stack([np.r_[entry.own[ours.rows], entry.reference[theirs.rows]] for entry in inputs])
    # The laboratory's own sheet must not be taken, when it is predicted, for a study of the same name.
    taken = set(map(name_key, ours.studies))
    studies = tuple(f"{name}: {study}" if name_key(study) in taken else study for study in theirs.studies or (name,))
    if theirs.studies:
        their_study = theirs.study
    else:
        their_study = np.zeros(len(theirs), dtype=int)
    earlier, our_study = _own_studies(ours, len(studies))
    table = TrainingTable(
        source=own.name,
        inputs=specs,
        target=ours.target,
        study_header=theirs.study_header or "Study",
        studies=(*studies, OWN_NAME, *earlier),
        X=X,
        y=np.r_[ours.y, theirs.y * to_our_unit],
        side=np.r_[ours.side, theirs.side],
        mix=mix_codes(X, specs, [np.r_[ours.mix, theirs.mix + len(ours)]]),
        study=np.r_[our_study, their_study],
        rows=np.r_[ours.rows, np.full(len(theirs), -1)],
        row_names=(*ours.row_names, *(f"{name}: {row}" for row in theirs.row_names)),
        recorded=ours.recorded,
        cast=None if ours.cast is None else np.r_[ours.cast, np.full(len(theirs), np.nan)],
        periods=ours.periods if earlier else (),
    )
    copies = row_groups([table.mix, np.array([float(f"{result:.6g}") for result in table.y])])
    repeated = np.isin(copies, copies[: len(ours)]) & (table.rows < 0)
    if repeated.any():
        table = table.take(~repeated)
        notes.append(f"Left out of {name}, for repeating your own tests: {count(int(repeated.sum()), 'row')}.")
    if len(np.setdiff1d(table.mix, table.mix[: len(ours)])) < LEAST_MIXES:
        raise InputError(f"Reference data needs at least {LEAST_MIXES} mixes besides your own, which {name} lacks.")
    changes = (*start.origin.changes, *(("", note) for note in notes))
    origin = start.origin.replace(
        reference=name, credit=credit, own_study=len(studies), assumed=assumed, changes=changes
    )
    return TrainingData(table, origin)


def _own_studies(ours: TrainingTable, code: int) -> tuple[list[str], Ints]:
    """The names of the laboratory's earlier periods, and each of its rows' study: `code`, or one of those after it."""
    study = np.full(len(ours), code)
    names: list[str] = []
    if ours.current_study != UNKNOWN_STUDY:
        for period in np.setdiff1d(ours.study, [ours.current_study]).tolist():
            names.append(f"{OWN_NAME}: {ours.studies[period]}")
            study[ours.study == period] = code + len(names)
    return names, study


def _unit_factor(ours: TrainingTable, theirs: TrainingTable, name: str) -> float:
    mine = ours.target
    other = theirs.target
    if mine.meaning != other.meaning or (mine.meaning is None and mine.header.casefold() != other.header.casefold()):
        kinds = [spec.known.label.lower() if spec.known else f"“{spec.header}”" for spec in (mine, other)]
        raise InputError(
            f"{ours.source} measures {kinds[0]} and {name} measures {kinds[1]}. Different kinds of test are never "
            "pooled. If they are the same test, set the meaning of your result column."
        )
    factor = other.factor_to(mine.unit or "")
    if factor is None:
        raise InputError(f"The unit of “{mine.header}” cannot be converted to that of {name}: set the column's unit.")
    return factor


def _refuse_doubtful_ratio(own: Dataset) -> None:
    """A column headed w/c often holds w/b. Where there are additions, only the water or w/b itself can settle it."""
    columns = {column.spec.meaning: column for column in own.columns if not column.spec.is_category}
    blended = any(c.spec.group == "binder" and key != "cement" and (c.values > 0).any() for key, c in columns.items())
    if blended and "water_cement_ratio" in columns and not {"water", "water_binder_ratio"} & columns.keys():
        raise InputError(
            f"“{columns['water_cement_ratio'].spec.header}” of {own.name} may or may not count the additions: "
            "if it is water over all the binder, set its meaning to w/b; if not, add a column for the water."
        )


def _pool_inputs(
    own: Dataset, reference: Dataset, name: str
) -> tuple[list[_Input], dict[str, float | None], list[str]]:
    """Inputs that both tables give, directly or from their masses; then those that only one gives."""
    inputs: dict[str, _Input] = {}
    assumed: dict[str, float | None] = {}
    notes = []
    sides = [(column, own, False) for column in reference.with_role("input")]
    sides += [(column, reference, True) for column in own.with_role("input")]

    def add(spec: ColumnSpec, values: Floats, others: Floats, is_own: bool) -> None:
        inputs[_key(spec)] = _Input(spec, *((values, others) if is_own else (others, values)))

    for column, other, is_own in sides:
        if _key(column.spec) not in inputs and (found := _counterpart(column, other)):
            add(found[0], column.values, found[1], is_own)
    if not any(entry.spec.group != "condition" for entry in inputs.values()):
        raise InputError(f"{own.name} and {name} have no ingredient or ratio in common, so they cannot be pooled.")
    if not {"water", "water_binder_ratio", "water_cement_ratio"} & inputs.keys() and any(
        column.spec.meaning in ("water", "water_binder_ratio") for column, _, _ in sides
    ):
        raise InputError(f"Both {own.name} and {name} must give w/b, or the masses of water and binder, to be pooled.")
    for column, other, is_own in sides:
        spec = column.spec
        lacking = name if is_own else own.name
        if _key(spec) in inputs:
            continue
        value = _stand_in(spec, other)
        if value == 0 and any(_key(twin.spec) == _key(spec) and (twin.values > 0).any() for twin in other.columns):
            raise InputError(
                f"“{spec.header}” cannot be worked out from what {lacking} gives. "
                "Give both in the same unit, or add the mass of the binder."
            )
        if value is None and (is_own or spec.group != "condition"):
            values = np.unique(column.values)
            # One that never varies lets the range check catch another value. But an age would displace the exposure.
            useful = len(values) > 1 or spec.meaning != "age" or "exposure" not in inputs
            if is_own and useful and (spec.group in ("condition", None) or spec.is_category):
                add(spec, column.values, np.full(len(other), np.nan), is_own)
                if len(values) == 1:
                    assumed[spec.header] = None if np.isnan(values[0]) else float(values[0])
            elif spec.meaning not in ("cement", "water", "binder", "water_cement_ratio"):
                notes.append(f"“{spec.header}” is not used, because {lacking} does not give it.")
            continue
        if value is None and spec.known and spec.known.essential:
            raise InputError(f"{name} needs “{spec.header}”, which {own.name} does not give. Add that column.")
        add(spec, column.values, np.full(len(other), np.nan if value is None else value), is_own)
        notes.append(
            f"{lacking} has no “{spec.header}”: it is taken as {'unknown' if value is None else given(value)}."
        )
        if not is_own:
            assumed[spec.header] = value
    our_age = _stand_in(AGE, own)
    their_age = _stand_in(AGE, reference)
    if "age" not in inputs and our_age and their_age and our_age != their_age:
        add(AGE, np.full(len(own), our_age), np.full(len(reference), their_age), is_own=True)
        assumed[AGE.header] = our_age
        notes.append(f"Your tests are at {given(our_age)} days, and those of {name} at {given(their_age)}.")
    return list(inputs.values()), assumed, notes


def _key(spec: ColumnSpec) -> str:
    if spec.meaning and spec.meaning != "other_addition":
        return spec.meaning
    return spec.header.casefold()


def _counterpart(column: Column, other: Dataset) -> tuple[ColumnSpec, Floats] | None:
    """The same input in the other table. A category gains the names that only the other table has."""
    spec = column.spec
    if spec.categories is None:
        values = match_column(other, spec)
        if values is None or np.isnan(values).all():
            return None
        return (spec, values)
    for twin in other.with_role("input"):
        if _key(twin.spec) == _key(spec) and twin.spec.categories is not None:
            names = tuple(dict.fromkeys(spec.categories + twin.spec.categories))
            codes = [np.nan if shown is None else names.index(shown) for shown in twin.shown()]
            return spec.replace(categories=names), np.array(codes, dtype=float)
    return None


def _stand_in(spec: ColumnSpec, lacking: Dataset) -> float | None:
    """What a table with no such column must mean: none of an addition, or the age that its result's header gives."""
    if spec.is_category:
        return None
    if (spec.group == "binder" and spec.meaning != "cement") or spec.meaning in OPTIONAL_INGREDIENTS:
        return 0.0
    days = lacking.with_role("target")[0].spec.age
    to_days = spec.factor_to("d")
    if spec.meaning == "age" and days and to_days:
        return days / to_days
    return None
