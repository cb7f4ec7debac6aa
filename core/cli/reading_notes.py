"""What a command says of how it read its training data, before anything else."""

import sys

import numpy as np

from core.analysis.grouping import grouping_remark
from core.project.preparation import Prepared


def print_reading_notes(prepared: Prepared) -> None:
    """Every row that is passed over, hidden or unusable, then the first other doubt, then what was grouped."""
    dataset = prepared.dataset
    told = dataset.row_notices
    doubts = [problem for problem in dataset.problems if problem.kind != "changed" and not problem.topic]
    untrained: set[int] = set()
    if prepared.data:
        untrained = set(np.flatnonzero(~dataset.aside).tolist()) - set(prepared.data.table.rows.tolist())
    told += [problem for problem in doubts if problem.rows and untrained.issuperset(problem.rows)]
    others = [problem for problem in doubts if problem not in told]
    lines = [f"{dataset.name}, {problem.cell}: {problem.message}" for problem in (*told, *others[:1])]
    if others[1:]:
        lines.append(f"`chlorcast inspect` lists {len(others) - 1} more.")
    if untrained:
        lines.append(f"Not trained on: {dataset.places(sorted(untrained))}.")
    if prepared.data and (remark := grouping_remark(prepared.data.table)):
        lines.append(remark)
    for line in lines:
        print(line, file=sys.stderr)
