"""What the user is told of a file that leaves the laboratory."""

from core.analysis.verdict import error_figure
from core.export.sharing.stripping import shared_case
from core.training.trained import TrainedModel


def with_error(model: TrainedModel) -> str:
    """ "Distilled Auto, typical error ±310 C (14%)"."""
    if model.summary and model.summary.error:
        case = model.summary.error.case
        scores = model.summary.error.scores
    elif model.validation:
        case = shared_case(model)
        scores = model.validation.trials[case].held_out.scores
    else:
        return f"{model.name}, untested"
    if case == "study":
        where = " in a laboratory with no tests in the data"
    else:
        where = ""
    return f"{model.name}, typical error {error_figure(model, scores)}{where}"


def shared_notice(shared: TrainedModel, original: TrainedModel) -> str:
    """What the file holds, and what that costs beside the model in use."""
    sentences = [f"It holds {with_error(shared)}."]
    if shared.plan.model != original.plan.model:
        sentences.append(f"That stands in for {with_error(original)}.")
    sentences.append("It has no tested row, and no name of a mix, study or file.")
    categories = [f"“{spec.header}”" for spec in shared.table.inputs if spec.is_category]
    if categories:
        sentences.append(f"It keeps the column headers, and the names to choose from under {', '.join(categories)}.")
    return " ".join(sentences)
