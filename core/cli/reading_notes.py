"""What a command says of how it read its training data, before anything else."""

import sys

import numpy as np

from core.analysis.grouping import grouping_remark
from core.cli.data_arguments import NONE
from core.importing.dataset import Dataset
from core.importing.doubts import Doubt
from core.importing.question_wording import answer_in_words, question_in_words
from core.importing.questions import Question, open_questions
from core.project.preparation import Prepared


def question_lines(dataset: Dataset) -> list[str]:
    """For each open question, the answer that is taken and the options that give the others."""
    lines = []
    for question in open_questions(dataset):
        taken, *others = question.answers
        options = " or ".join(_option(question, answer) for answer in others)
        lines.append(f"{question_in_words(question)} Taken as “{answer_in_words(question, taken)}”. If not: {options}")
    return lines


def _option(question: Question, answer: str) -> str:
    """The unit of one mass settles those of the others."""
    header = question.headers[0]
    match question.doubt:
        case Doubt.TARGET:
            return f'--target "{answer}"'
        case Doubt.MEANING:
            return f'--meaning "{header}={answer or NONE}"'
        case Doubt.UNIT:
            return f'--unit "{header}={answer}"'
        case Doubt.ROLE:
            return f'--input "{header}"' if answer == "input" else f'--ignore "{header}"'


def print_reading_notes(prepared: Prepared) -> None:
    """Every row that is passed over, hidden or unusable, the first other doubt, the questions, and the groups."""
    dataset = prepared.dataset
    told = dataset.row_notices
    doubts = [problem for problem in dataset.problems if problem.kind != "changed" and not problem.topic]
    untrained: set[int] = set()
    if prepared.data:
        untrained = set(np.flatnonzero(~dataset.aside).tolist()) - set(prepared.data.table.rows.tolist())
    told += [problem for problem in doubts if problem.rows and untrained.issuperset(problem.rows)]
    asked = {header for question in open_questions(dataset) for header in question.headers}
    questioned = [index for index, column in enumerate(dataset.columns) if column.spec.header in asked]
    others = [
        problem for problem in doubts if problem not in told and (problem.rows or problem.column not in questioned)
    ]
    lines = [f"{dataset.name}, {problem.cell}: {problem.message}" for problem in (*told, *others[:1])]
    if others[1:]:
        lines.append(f"`chlorcast inspect` lists {len(others) - 1} more.")
    lines += question_lines(dataset)
    if untrained:
        lines.append(f"Not trained on: {dataset.places(sorted(untrained))}.")
    if prepared.data and (remark := grouping_remark(prepared.data.table)):
        lines.append(remark)
    for line in lines:
        print(line, file=sys.stderr)
