"""Every chart and table that a run has to offer."""

from collections.abc import Callable, Sequence
from functools import partial

from core.analysis import comparison_charts, error_charts, score_tables, sensitivity
from core.analysis.comparison import Comparison
from core.analysis.formulas_and_rules import readings
from core.figures.figure import Chart, LazyFigure
from core.training.estimates import HeldOut
from core.training.trained import TrainedModel

MEASURES = {"mae": "MAE", "rmse": "RMSE", "r2": "R²", "mape": "MAPE"}


def model_offers(model: TrainedModel) -> list[LazyFigure]:
    """Of the model in use."""
    settings = LazyFigure("Settings", lambda _: score_tables.settings_table(model))
    if model.summary:
        return [settings]
    trials = model.validation.trials if model.validation else {}
    cases = [case for case in score_tables.HELD_OUT_NAMES if case in trials]
    cases.sort(key=lambda case: case != model.main_case)
    headers = [spec.header for spec in model.table.inputs]

    def for_each_case(title: str, chart: Callable[[TrainedModel, HeldOut], Chart]) -> LazyFigure:
        names = [score_tables.HELD_OUT_NAMES[case] for case in cases]
        return LazyFigure(title, lambda variant: chart(model, trials[cases[variant]].held_out), names)

    offers = [LazyFigure("Scores", lambda _: score_tables.scores_table(model))]
    if cases:
        offers = [
            for_each_case("Predicted against measured", error_charts.parity),
            *offers,
            for_each_case("Sample by sample", error_charts.by_sample),
            *([for_each_case("Study by study", error_charts.by_study)] if model.table.studies else []),
            for_each_case("Relative error", error_charts.relative_errors),
            LazyFigure("Interval coverage", lambda _: score_tables.coverage_table(model)),
            LazyFigure("Surprising measurements", lambda _: score_tables.surprises_table(model)),
            LazyFigure("Which inputs matter", lambda _: sensitivity.permutation_chart(model)),
        ]
    offers.append(LazyFigure("Effect of each input", partial(sensitivity.effect_curve, model), headers))
    if sensitivity.has_connections(model):
        offers.append(LazyFigure("Garson's importance", lambda _: sensitivity.garson_chart(model)))
    return [*offers, *readings(model), settings]


def comparison_offers(models: Sequence[TrainedModel], comparison: Comparison | None) -> list[LazyFigure]:
    """Of all the models of a run."""
    if models[0].summary:
        return []
    target = models[0].table.target
    offers = []
    if comparison:

        def boxes(variant: int) -> Chart:
            return comparison_charts.fold_boxes(comparison, target, list(MEASURES)[variant])

        offers += [
            LazyFigure("Ranking", lambda _: score_tables.ranking_table(comparison, target)),
            LazyFigure("Is the difference real?", lambda _: score_tables.tests_table(comparison, target)),
            LazyFigure("Scores fold by fold", lambda _: score_tables.folds_table(comparison, target)),
            LazyFigure("Spread over the folds", boxes, list(MEASURES.values())),
            LazyFigure("Taylor diagram", lambda _: comparison_charts.taylor(comparison)),
            LazyFigure("Radar", lambda _: comparison_charts.radar(comparison)),
        ]
    if by_paper := score_tables.paper_table(models):
        offers.append(LazyFigure("Paper's own protocol", lambda _: by_paper))
    if families := _searches(models):
        offers.append(
            LazyFigure("Convergence", lambda v: error_charts.convergence(list(families.values())[v]), list(families))
        )
    return [*offers, LazyFigure("Cosine amplitude", lambda _: sensitivity.cosine_table(models))]


def _searches(models: Sequence[TrainedModel]) -> dict[str, list[TrainedModel]]:
    """The models that have a curve, in groups whose scores can be compared."""
    groups: dict[tuple, list[TrainedModel]] = {}
    for model in models:
        if len(model.curve) > 1:
            groups.setdefault((model.plan.model, model.plan.inputs, model.plan.preset), []).append(model)
    return {", ".join(model.name for model in group): group for group in groups.values()}
