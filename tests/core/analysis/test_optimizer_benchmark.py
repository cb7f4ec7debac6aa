import numpy as np
import pytest

from core.analysis import optimizer_benchmark as race
from core.analysis.sweep import Sweep, run_sweep, sweep_offers, sweep_table, sweepable
from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.figures.figure import Line, Points
from core.models.registry import MODELS
from core.optimizers.functions import FUNCTIONS
from core.optimizers.registry import OPTIMIZERS
from core.training.train import TrainingData, train
from tests import made_up

SPHERE = race.Course("sphere", shifted=True)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_every_optimiser_is_judged_on_the_same_number_of_evaluations(name, monkeypatch):
    counted = []

    def countdown(positions):
        counted.extend(positions)
        return -np.arange(len(counted) - len(positions), len(counted)) - 1.0

    monkeypatch.setitem(FUNCTIONS, "sphere", FUNCTIONS["sphere"]._replace(formula=countdown))
    settings = race.BenchmarkSettings(preset="published", runs=1, evaluations=1000)
    assert -race.run_repeatedly(name, SPHERE, settings, SILENT)[0] == pytest.approx(settings.checkpoints)


def test_the_improved_optimisers_win_on_a_shifted_function():
    partial = []
    settings = race.BenchmarkSettings(dimensions=10, runs=5, evaluations=3000)
    names = ["woa", "mwoa", "fa", "cfa", "random"]
    benchmark = race.run_benchmark(names, ["sphere"], settings, Monitor(on_result=partial.append))
    verdicts = {row[0]: row[-1] for row in race.head_to_head_table(benchmark).rows}
    assert verdicts["MWOA v WOA"] == "MWOA is better"
    assert verdicts["Chaotic firefly v Firefly"] == "Chaotic firefly is better"
    assert verdicts["WOA v Random"] == "WOA is better"
    assert [len(each.curves) for each in partial] == [1, 2]


def test_a_curve_that_reaches_zero_stays_visible():
    settings = race.BenchmarkSettings(runs=1)
    curve = np.r_[np.geomspace(10, 1e-5, 40), np.zeros(60)][None]
    chart = race.convergence_chart(race.Benchmark(settings, {SPHERE: {"woa": curve}}), SPHERE)
    line, dot = chart.marks
    assert isinstance(line, Line)
    assert isinstance(dot, Points)
    assert chart.y.log
    assert 0 < line.y[-1] < line.y[39]
    assert (dot.x[0], dot.y[0]) == (settings.checkpoints[40], line.y[-1])


def test_a_sweep_gives_what_training_each_value_gives():
    sweep, data = Sweep(model="elm", optimizer="none", setting="elm.neurons"), TrainingData(made_up.table(mixes=10))
    swept = run_sweep(sweep, "20, 3; 3", data)
    (alone,) = train(data, [sweep.plan(20)])
    assert swept.values == [3, 20]
    assert [len(model.fitted.output) for model in swept.models] == [12, 80]
    assert sweep_table(swept).rows[1][2] == alone.main_trial.held_out.scores.rmse
    assert all(offer.make(0).title.startswith("ELM") for offer in sweep_offers(swept))


@pytest.mark.parametrize(
    ("typed", "words"),
    [("", "from 2 to 20"), ("5", "from 2 to 20"), ("5; x", "“x”"), ("5,10,20", "semicolon"), ("2 2.5", "whole")],
)
def test_faulty_values_are_named(typed, words):
    with pytest.raises(InputError, match=words):
        Sweep(model="elm", optimizer="none", setting="elm.neurons").plans(typed)


def test_every_suggestion_can_be_run():
    for model in (name for name, entry in MODELS.items() if entry.searchable):
        for optimizer in ("none", *OPTIMIZERS):
            for setting in sweepable(model, optimizer):
                sweep = Sweep(model=model, optimizer=optimizer, setting=setting)
                assert len(sweep.plans(sweep.suggestion(9))) >= 3, setting
    assert Sweep(model="elman", optimizer="none", setting="elman.neurons").suggestion(9).endswith("12; 13")
