"""The results of a mix's other tests, from a sheet or from the form."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.common.records import Flags, Ints
from core.data.recorded import AGE_TOLERANCE, distinct_ages
from core.importing.dataset import Dataset
from core.importing.matching import match_column
from core.importing.mix_names import mix_names
from core.prediction.evidence import Readings
from core.prediction.sheet_results import SheetResults, sheet_results
from core.training.trained import TrainedModel

MOST_AGES_READ = 40


def sheet_readings(
    test: TrainedModel, dataset: Dataset, casting: Ints, unusable: Flags, taken: Sequence[str]
) -> tuple[list[Readings], tuple[str, ...]]:
    """The latest first, with the headers that they come from. `taken` are those of the predicted test."""
    results = sheet_results(test, dataset)
    is_own = not set(results.headers) & set(taken) and _is_at_its_age(test, dataset, results)
    value = np.where(unusable[results.row] | (not is_own), np.nan, results.value)
    times = np.zeros(len(value))
    if time := test.table.time_input:
        of_rows = match_column(dataset, time)
        times = (
            results.time if of_rows is None else np.where(np.isnan(results.time), of_rows[results.row], results.time)
        )
    own_casting = casting
    if not mix_names(dataset.columns):
        # Nothing says that two rows of one recipe are one casting, so a row that has a result of its own keeps to it.
        has_own = np.isin(np.arange(len(casting)), results.row[~np.isnan(value)])
        own_casting = np.where(has_own, casting.max() + 1 + np.arange(len(casting)), casting)
    castings = np.r_[casting[results.row], own_casting[results.row]]
    times = np.tile(times, 2)
    value = np.tile(value, 2)
    sides = np.tile(results.side, 2)
    readings = []
    for age in distinct_ages(times[~np.isnan(value)])[::-1][:MOST_AGES_READ]:
        at_age = np.flatnonzero(np.isclose(times, age, rtol=0.005) & ~np.isnan(value))
        count = own_casting.max() + 1
        specimens = np.bincount(castings[at_age], minlength=count)[own_casting]
        means = [np.bincount(castings[at_age], values[at_age], count)[own_casting] for values in (value, sides)]
        result, side = means / np.where(specimens, specimens, np.nan)
        readings.append(Readings(test, result, np.full(len(casting), age), side, specimens))
    return readings, results.headers if readings else ()


def _is_at_its_age(test: TrainedModel, dataset: Dataset, results: SheetResults) -> bool:
    """A model of one age knows nothing of a column at another."""
    age = test.table.target.age
    stated = [column.spec.age for column in dataset.columns if column.spec.header in results.headers]
    return not age or all(np.isclose(other or age, age, rtol=AGE_TOLERANCE) for other in stated)


def typed_readings(model: TrainedModel, test: TrainedModel, measured: Sequence[Mapping[str, float]]) -> list[Readings]:
    """The latest first. `measured` has each mix's values, by the key of a link."""
    readings = []
    for link in reversed(model.links):
        if link.test == test.table.target.header:
            result = np.array([values.get(link.key, np.nan) for values in measured])
            readings.append(Readings.single(test, result, np.full(len(result), link.age or 0)))
    return readings
