"""Every chart and table that a run has to offer."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import product

from core.analysis import comparison_charts, error_charts, score_tables, sensitivity
from core.analysis.comparison import IMPROVES_ON, Comparison
from core.analysis.comparison_charts import MEASURES
from core.analysis.every_test import every_test_errors, gains_table
from core.analysis.fitted_parameters import parameter_tables
from core.analysis.formulas_and_rules import readings
from core.analysis.forward import forward_chart, forward_folds
from core.analysis.race import Runner, race_offers
from core.analysis.resistivity import resistivity_offers
from core.analysis.scored import Basis, Scored, all_scored, bases_of, scored
from core.analysis.shapley import beeswarm
from core.figures.figure import Figure, LazyFigure
from core.prediction.specification import Specification
from core.training.outside import OutsidePredictions
from core.training.trained import TrainedModel

Make = Callable[[Sequence[Scored]], Figure]
_NO_REQUIREMENTS = Specification()


def model_offers(model: TrainedModel, specification: Specification = _NO_REQUIREMENTS) -> list[LazyFigure]:
    """Of one model. The specification is for the resistivity check."""
    settings = LazyFigure("Settings", lambda _: score_tables.settings_table(model))
    if model.summary:
        return [settings]
    offers = [LazyFigure("Scores", lambda _: score_tables.scores_table(model))]
    if model.validation:
        offers = [
            _on_each_basis("Predicted against measured", error_charts.parity, [model]),
            *offers,
            _on_each_basis("Sample by sample", error_charts.by_sample, [model]),
            *_by_study(model),
            _on_each_basis("Relative error", error_charts.relative_errors, [model]),
            LazyFigure("Interval coverage", lambda _: score_tables.coverage_table(model)),
            LazyFigure("Surprising measurements", lambda _: score_tables.surprises_table(model)),
            LazyFigure("Which inputs matter", lambda _: sensitivity.permutation_chart(model)),
        ]
    if forward_folds(model):
        forward = cache(partial(forward_chart, model))
        offers.append(LazyFigure("From earlier mixes only", lambda _: forward()))
    if errors := every_test_errors(model):
        offers.append(LazyFigure.of_each("Every test", {"": errors}))
    if model.can_be_sharpened:
        offers.append(LazyFigure("Gain from measured results", lambda _: gains_table(model)))
    offers += resistivity_offers(model, specification)
    if labels := sensitivity.factor_labels(model):

        def effect(variant: int) -> Figure:
            return sensitivity.effect_curve(model, list(labels)[variant])

        offers.append(LazyFigure("Effect of each input", effect, list(labels.values())))
        offers.append(LazyFigure("Shapley values", lambda _: beeswarm(model)))
    if sensitivity.has_connections(model):
        offers.append(LazyFigure("Garson's importance", lambda _: sensitivity.garson_chart(model)))
    parameters = LazyFigure.of_each("Fitted parameters", {table.title: table for table in parameter_tables(model)})
    return [*offers, *readings(model), settings, parameters]


def _by_study(model: TrainedModel) -> list[LazyFigure]:
    main = scored(model, Basis("mix"))
    studies = error_charts.largest_studies(main)
    if len(studies) < 2:
        return []

    def one_study(variant: int) -> Figure:
        return error_charts.by_sample([main], studies[variant])

    return [
        _on_each_basis("Study by study", lambda entries: error_charts.errors_by_study(entries[0]), [model]),
        LazyFigure("One study's samples", one_study, [model.table.studies[code] for code in studies]),
    ]


def comparison_offers(
    models: Sequence[TrainedModel], comparison: Comparison | None, outside: OutsidePredictions | None = None
) -> list[LazyFigure]:
    """`comparison` is of the whole run. `models` are those of it that are to be drawn."""
    if not models or models[0].summary:
        return []
    target = models[0].table.target
    offers = []
    if comparison:
        on_each_basis = partial(_on_each_basis, models=models, outside=outside)
        offers += [
            LazyFigure("Ranking", lambda _: score_tables.ranking_table(comparison, target)),
            LazyFigure("Is the difference real?", lambda _: score_tables.tests_table(comparison, target)),
            on_each_basis("Training and test scores", score_tables.averages_table),
            on_each_basis("Scores fold by fold", score_tables.folds_table),
            _for_each_measure("Spread over the folds", comparison_charts.fold_boxes, models, outside),
            _for_each_measure("Bars fold by fold", comparison_charts.fold_bars, models, outside),
            on_each_basis("Taylor diagram", comparison_charts.taylor),
            on_each_basis("Radar", comparison_charts.radar),
        ]
        if len(models) > 1:
            offers += [
                _overlaid("Parity, overlaid", error_charts.parity, models),
                _overlaid("Samples, overlaid", error_charts.by_sample, models),
                _overlaid("Relative error, overlaid", error_charts.relative_errors, models),
            ]
    if any(basis.is_papers for basis in bases_of(models[0])):
        offers.append(LazyFigure.of_each("Paper's own protocol", {"": score_tables.paper_table(models)}))
    offers += race_offers([Runner.of(model) for model in models], target)
    cosines = (sensitivity.cosine_table, sensitivity.cosine_chart)
    return [*offers, LazyFigure("Cosine amplitude", lambda variant: cosines[variant](models), ["Table", "Chart"])]


def _on_each_basis(
    title: str, make: Make, models: Sequence[TrainedModel], outside: OutsidePredictions | None = None
) -> LazyFigure:
    bases = bases_of(models[0])
    names = [basis.name for basis in bases]
    return LazyFigure(title, lambda variant: make(all_scored(models, outside, bases[variant])), names)


def _for_each_measure(
    title: str,
    make: Callable[[Sequence[Scored], str], Figure],
    models: Sequence[TrainedModel],
    outside: OutsidePredictions | None,
) -> LazyFigure:
    """A split has only one fold, so nothing to spread."""
    bases = [basis for basis in bases_of(models[0]) if basis.case not in ("paper_split", "without_own")]
    variants = list(product(bases, MEASURES))

    def one(variant: int) -> Figure:
        basis, measure = variants[variant]
        return make(all_scored(models, outside, basis), measure)

    return LazyFigure(title, one, [f"{MEASURES[measure]}: {basis.name}" for basis, measure in variants])


def _overlaid(title: str, make: Make, models: Sequence[TrainedModel]) -> LazyFigure:
    """Each paper's optimiser with the one that it claims to beat; or else all the models."""
    groups: dict[str, Sequence[TrainedModel]] = {}
    for model, other in product(models, models):
        original = model.plan.replace(optimizer=IMPROVES_ON.get(model.plan.optimizer, "none"))
        if model.plan.optimizer in IMPROVES_ON and other.name == original.name:
            groups[f"{model.name} and {other.name}: "] = [model, other]
    groups = groups or {"": models}
    variants = list(product(groups, bases_of(models[0])))

    def one(variant: int) -> Figure:
        group, basis = variants[variant]
        return make([scored(model, basis) for model in groups[group]])

    return LazyFigure(title, one, [group + basis.name for group, basis in variants])
