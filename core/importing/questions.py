"""What to ask before training, and how the answers become ordinary choices about columns."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.concrete.units import kind_of
from core.importing.dataset import Dataset
from core.importing.doubts import Doubt
from core.importing.options import ColumnChoice, ReadOptions


@dataclass(frozen=True)
class Question:
    """`answers` are the readings of its `Doubt`, the likeliest first. Masses share one question about their unit."""

    doubt: Doubt
    headers: tuple[str, ...]
    answers: tuple[str, ...]


def open_questions(dataset: Dataset) -> list[Question]:
    """The weightiest first. What a column means does not matter while nothing reads it."""
    headers: dict[tuple[Doubt, tuple[str, ...], str], list[str]] = {}
    for doubt in Doubt:
        for column in dataset.columns:
            answers = column.doubts.get(doubt)
            if not answers or (doubt is not Doubt.ROLE and column.role not in ("input", "target")):
                continue
            is_shared = doubt is Doubt.UNIT and all(kind_of(unit) == "mass" for unit in answers)
            subject = "" if is_shared else column.spec.header
            headers.setdefault((doubt, answers, subject), []).append(column.spec.header)
    return [Question(doubt, tuple(names), answers) for (doubt, answers, _), names in headers.items()]


def with_answers(options: ReadOptions, answers: Mapping[Question, str]) -> ReadOptions:
    """A column that has a choice raises no doubt about it, so none of these is asked again."""
    columns = dict(options.columns)
    for question, answer in answers.items():
        if question.doubt is Doubt.TARGET:
            columns[answer] = columns.get(answer, ColumnChoice()).replace(role="target")
            continue
        field = {Doubt.MEANING: "meaning", Doubt.UNIT: "unit", Doubt.ROLE: "role"}[question.doubt]
        for header in question.headers:
            columns[header] = columns.get(header, ColumnChoice()).replace(**{field: answer})
    return options.replace(columns=columns)
