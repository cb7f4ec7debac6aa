"""False and true alarms over simulated years, and what a new period does for predictions.

    python -m tests.benchmarks.tracking [LABORATORIES]

Each laboratory trains on a workbook of 35 mixes, with 10% scatter between castings and 6% between specimens. It then
casts a mix a week and never trains again, so that its model's errors stay with it.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.data.periods import Period
from core.importing.reading import read_workbook
from core.project.opening import open_state
from core.project.preparation import prepare, train_models
from core.project.tracking import check_file
from core.tracking.findings import Tally
from core.tracking.shifts import find_alarms
from core.training.choices import Choices
from tests import made_up_laboratory

SCATTER = 0.1
TESTED = 35
WEEKS = 52
YEARS = 5
SHIFT_WEEKS = (0, 10, 20, 30)
RATIOS = (1.3, 1 / 1.3, 0.7)
NEW_CEMENT = 1.39


def trained(path, model="auto", periods=(), every_test=True):
    state = open_state(path)
    state = state.replace(choices=Choices(models=(model,)), options=state.options.replace(periods=periods))
    prepared = prepare(state)
    if not every_test:
        prepared = replace(prepared, data=replace(prepared.data, others=()))
    return state.replace(results=train_models(state, prepared))


def laboratory(folder, seed, **options):
    path = made_up_laboratory.write(folder / "tested.xlsx", mixes=TESTED, seed=seed, scatter=SCATTER)
    return trained(path, **options)


def checked(state, folder, **options):
    """The record of each test, the target's first, for further mixes."""
    path = made_up_laboratory.write(folder / "new.xlsx", first=100, scatter=SCATTER, **options)
    return check_file(state, read_workbook(path)).records


def false_alarms(charts):
    """Alarms of several tests that overlap are one to the user."""
    is_alarmed = np.zeros(WEEKS + 1, dtype=int)
    for chart in charts:
        for alarm in chart.alarms:
            is_alarmed[1 + alarm.raised : None if alarm.end is None else 1 + alarm.end] = 1
    return int((np.diff(is_alarmed) > 0).sum())


def delays(misses, ratio):
    """How many shifted mixes it takes to raise the alarm, for a shift in each of `SHIFT_WEEKS`.

    The chart starts afresh after any false alarm, which would otherwise be taken for a quick true one.
    """
    found = []
    for week in SHIFT_WEEKS:
        first = 0
        while earlier := find_alarms(misses._make(values[first:week] for values in misses)):
            first += earlier[0].raised + 1
        shifted = misses._replace(log_ratio=misses.log_ratio + np.log(ratio) * (np.arange(len(misses.sd)) >= week))
        alarms = find_alarms(shifted._make(values[first:] for values in shifted))
        raised = [first + alarm.raised for alarm in alarms if alarm.sign == np.sign(ratio - 1)]
        found.append(raised[0] - week + 1 if raised else np.inf)
    return found


def simulate(state, folder, seed, years=YEARS):
    """The false alarms of each year, and for each of `RATIOS` the delays."""
    alarms = []
    found = {ratio: [] for ratio in RATIOS}
    for year in range(years):
        charts = [record.charts[None] for record in checked(state, folder, mixes=WEEKS, seed=[seed, 1, year])]
        alarms.append(false_alarms(charts))
        for ratio in RATIOS:
            found[ratio] += delays(charts[0].misses, ratio)
    return alarms, found


def after_new_cement(folder, seed, model="auto", has_period=True):
    """Retrained with six mixes on a new cement: the bias on 100 more, as a ratio, and the share inside the interval."""
    later = {"mixes": 6, "seed": [seed, 2], "change": NEW_CEMENT, "scatter": SCATTER}
    path = made_up_laboratory.write(folder / "both.xlsx", later, mixes=TESTED, seed=seed, scatter=SCATTER)
    periods = (Period(first_mix=f"Made-up {TESTED + 1}"),) if has_period else ()
    state = trained(path, model, periods, every_test=False)
    record = checked(state, folder, mixes=100, seed=[seed, 3], change=NEW_CEMENT)[0]
    tally = Tally.of(record.current)
    return tally.ratio, tally.inside / tally.judged


def main(laboratories=50):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = [simulate(laboratory(folder, seed), folder, seed) for seed in range(200, 200 + laboratories)]
        rates = 100 * np.mean([alarms for alarms, _ in runs], axis=1) / WEEKS
        error = rates.std(ddof=1) / np.sqrt(laboratories)
        print(f"False alarms in 100 mixes, of {laboratories * YEARS * WEEKS:,}: {rates.mean():.2f} ± {error:.2f}")
        for ratio in RATIOS:
            found = np.concatenate([each[ratio] for _, each in runs])
            shares = f"{np.mean(found <= 4):.1%} within four mixes, {np.mean(found <= 6):.1%} within six"
            print(f"A shift of {ratio - 1:+.0%}: {shares}, median {np.median(found):g}", flush=True)
        for has_period in (True, False):
            seeds = range(min(laboratories, 20 if has_period else 8))
            ratios, inside = np.array([after_new_cement(folder, seed, has_period=has_period) for seed in seeds]).T
            print(
                f"Retrained {'with' if has_period else 'without'} a new period, in {len(seeds)} laboratories: results "
                f"{ratios.mean() - 1:+.1%} from the predictions (SD {ratios.std():.1%}), {inside.mean():.1%} inside"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
