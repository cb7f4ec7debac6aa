"""From the user's work to the contents of a study's folder."""

from collections.abc import Sequence

from core.analysis.catalogue import comparison_offers, model_offers
from core.analysis.comparison import compare
from core.analysis.overview import overview
from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.export.study.contents import StudyContents, study_contents
from core.export.study.methods_page import methods_page
from core.export.study.numbers import curves_table, predictions_table
from core.project.out_of_date import with_marked_models
from core.project.preparation import Prepared
from core.project.state import ProjectState
from core.training.trained import TrainedModel


def drawn_models(state: ProjectState) -> list[TrainedModel]:
    """Those of the run that the user has not unticked; or all, if that leaves none."""
    models = state.results.models if state.results else ()
    return [model for model in models if model.name not in state.undrawn] or list(models)


def undrawn_besides(models: Sequence[str], typed: Sequence[str]) -> tuple[str, ...]:
    """The names of all but the models that the user named."""
    names = {name.casefold(): name for name in models}
    for name in typed:
        if name.casefold() not in names:
            raise InputError(f"There is no model called “{name}” to draw. The models are: {', '.join(names.values())}.")
    wanted = {name.casefold() for name in typed} or set(names)
    return tuple(name for key, name in names.items() if key not in wanted)


def study_of(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> StudyContents:
    """The tables compare the whole run. The charts are of the models that are drawn."""
    state = with_marked_models(state, prepared, monitor)
    assert state.results is not None
    run = state.results
    run.models[0].require_rows("export a study")
    comparison = compare(run.models, run.outside)
    drawn = drawn_models(state)
    widest = max((model.table for model in run.models), key=lambda table: len(table.inputs))
    offers = {"Data": overview(widest), "All models": comparison_offers(drawn, comparison, run.outside)}
    offers |= {model.name: model_offers(model, state.specification) for model in drawn}
    numbers = [predictions_table(run.models), curves_table(run.models)]
    methods = methods_page(run.models, comparison)
    return study_contents(offers, numbers, methods, run.models[0].out_of_date, monitor)
