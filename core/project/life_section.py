"""Service life, as the project holds it and as its report tells it."""

from core.common.monitor import SILENT, Monitor
from core.export.report.document import Block, Callout, Heading, Pair
from core.figures.figure import Cell, Chart, Table
from core.project.state import ProjectState
from core.project.tracking import predicting_model
from core.service_life import summary
from core.service_life.assessment import Assessment, assess, typed_mixes
from core.service_life.inputs import MethodName
from core.service_life.methods import METHODS


def assess_project(state: ProjectState, monitor: Monitor = SILENT, method: MethodName | None = None) -> Assessment:
    """By the method in use, unless another is named."""
    inputs = state.life.replace(method=method or state.life.method)
    is_predicted = any(entry.mix is not None for entry in inputs.case.concretes)
    model = predicting_model(state) if state.model else None
    return assess(inputs, typed_mixes(model, state.mixes, state.form) if is_predicted else {}, monitor)


def life_blocks(state: ProjectState, monitor: Monitor = SILENT, in_brief: bool = False) -> list[Block]:
    """Each method that has a result."""
    blocks: list[Block] = []
    for method in METHODS:
        assessment = assess_project(state, monitor, method)
        if not assessment.results:
            continue
        blocks.append(Heading(f"After {assessment.method.source}"))
        for _, name, result in assessment.results:
            verdict = summary.verdict(result)
            blocks.append(Callout("answer", f"{name}: {verdict.answer.lower()}", verdict.detail))
        if remarks := summary.cautions(assessment) + summary.obstacles(assessment):
            blocks.append(Callout("warning", "Take note.", " ".join(remarks)))
        if in_brief:
            blocks += [summary.comparison_table(assessment), _run_on(summary.inputs_table(assessment))]
            continue
        comparison, *figures = summary.figures(assessment)
        charts = [figure for figure in figures if isinstance(figure, Chart)]
        blocks += [comparison, Pair(charts[:2]), *charts[2:], *(each for each in figures if isinstance(each, Table))]
    return blocks


def _run_on(inputs: Table) -> Table:
    """The inputs of one part from one source share a row, so that all of them fit under the result."""
    groups: dict[tuple[Cell, Cell], list[str]] = {}
    for part, quantity, value, source in inputs.rows:
        groups.setdefault((part, source), []).append(f"{quantity}: {value}")
    rows = [[part, source, "; ".join(values)] for (part, source), values in groups.items()]
    return Table(inputs.title, ["For", "Source", "Values"], rows)
