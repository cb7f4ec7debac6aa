"""Whether the models still follow from the project's data and settings, and whether its results have shifted.

A model that leaves the project carries the answer in its `origin`, and every writer reads it there. So it also
reaches whatever is made later from an exported model file.
"""

from core.common.monitor import SILENT, Monitor
from core.project.preparation import Prepared, prepared_for
from core.project.state import ProjectState
from core.project.tracking import shift_warning
from core.training.trained import Changed, TrainedModel


def what_changed(state: ProjectState, prepared: Prepared | None) -> Changed:
    """Since the models were trained."""
    model = state.model
    results = state.results
    if model is None or results is None:
        return ""
    if prepared and model.data_fingerprint != prepared.fingerprint:
        return "data"
    learnt = tuple(other.data_fingerprint for other in model.others)
    if learnt and prepared and prepared.data and learnt != prepared.other_fingerprints:
        return "data"
    if results.choices:
        ranked = results.outside.name if results.outside else ""
        if results.choices != state.choices or ranked != state.outside_column:
            return "settings"
    return model.origin.changed


def marked(
    model: TrainedModel, state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT
) -> TrainedModel:
    """One of the work's models, or a stand-in for it, as it is exported. The data is read again if need be."""
    current = prepared_for(state, prepared, monitor)
    if current and current is not prepared:
        state = current.logged(state)
    changed = what_changed(state, current)
    model = model.warned_of(shift_warning(state))
    if changed == model.origin.changed:
        return model
    return model.model_copy(update={"origin": model.origin.replace(changed=changed)})


def with_marked_models(state: ProjectState, prepared: Prepared | None, monitor: Monitor = SILENT) -> ProjectState:
    """For exporting only: in the project itself, undo must bring a model up to date again."""
    results = state.results
    if results is None:
        return state
    current = prepared_for(state, prepared, monitor)
    if current and current is not prepared:
        state = current.logged(state)
    models = tuple(marked(model, state, current) for model in results.models)
    return state.model_copy(update={"results": results.replace(models=models)})
