"""`chlorcast track`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from core.cli.data_arguments import add_join_argument
from core.cli.output import print_json, print_table, progress_bar
from core.common.errors import InputError
from core.importing.dataset import Dataset
from core.importing.joining.files import read_files, require_joined
from core.project.opening import is_project, load_project
from core.project.state import ProjectState, TrainingRun
from core.project.tracking import check_file
from core.storage.model_file import load_model
from core.tracking.figures import outcomes_table
from core.tracking.findings import Shift, Tally, earliest, standing_shifts, strays
from core.tracking.outcomes import Outcome
from core.tracking.wording import tally_in_words, verdict_in_words
from core.training.distribution import LEVELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model, or a project with its issued predictions")
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet of new mixes and their results")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the mixes")
    add_join_argument(parser)
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of a text file, such as cp1251")
    parser.add_argument("--level", type=float, choices=LEVELS, help="of the intervals that were not issued before")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(arguments: argparse.Namespace) -> None:
    if is_project(arguments.model):
        state = load_project(arguments.model)
    else:
        state = ProjectState(results=TrainingRun(models=(load_model(arguments.model),)))
    model = state.model
    if model is None:
        raise InputError(f"{arguments.model.name} has no trained model.")
    state = state.model_copy(update={"level": arguments.level or state.level})
    workbook = read_files([arguments.data, *arguments.join], encoding=arguments.encoding)
    with progress_bar("Checking") as monitor:
        checked = check_file(state, workbook, arguments.sheet, monitor)
    require_joined(checked.dataset.sheets, len(arguments.join))
    for problem in checked.dataset.problems:
        if problem.topic or problem.kind != "changed":
            print(f"{workbook.name}, {problem.cell}: {problem.message}", file=sys.stderr)

    shifts = standing_shifts(checked.log, model)
    records = [record for record in checked.records if record.current]
    verdict = verdict_in_words(checked.log, model) if records else [checked.nothing_new]
    if arguments.json:
        outcomes = {record.test.header: record.current for record in records}
        headers = [test.table.target.header for test in (model, *model.others)]
        target, *others = (_findings(header, outcomes.get(header, []), shifts) for header in headers)
        target["shift"] = bool(shifts)
        target["beyond_limits"] = list(dict.fromkeys(stray.mix for stray in strays(checked.log, model)))
        print_json(target | {"other_tests": dict(zip(headers[1:], others, strict=True)), "words": " ".join(verdict)})
        return
    print(*verdict, sep="\n")
    if shifts:
        option = _period_option(earliest(shifts), checked.dataset)
        print(f"If the change is here to stay, train on the old and the new mixes together with {option}.")
    if records:
        print_table(outcomes_table(records[0]))
    for record in records[1:]:
        print(tally_in_words(record.test, record.current))


def _period_option(shift: Shift, dataset: Dataset) -> str:
    """A mix with no date and no name is called after its row, which is another among the old mixes."""
    if shift.since:
        return f"--period {shift.since}"
    if dataset.is_place(shift.first_mix):
        return f"--period and the place, in that sheet, of the mix that is {shift.first_mix} of {dataset.name}"
    return f'--period "{shift.first_mix}"'


def _findings(header: str, outcomes: list[Outcome], shifts: list[Shift]) -> dict[str, Any]:
    tally = Tally.of(outcomes)
    shift = next((shift for shift in shifts if shift.test.header == header), None)
    return {
        "results": tally.results,
        "mixes": tally.mixes,
        "issued": tally.issued,
        "inside": tally.inside,
        "bias_percent": None if tally.ratio is None else _in_percent(tally.ratio),
        "shift": shift is not None,
        "shift_percent": shift and _in_percent(shift.ratio),
        "since": (shift and shift.since) or None,
        "first_mix": shift and shift.first_mix,
    }


def _in_percent(ratio: float) -> float:
    return round(100 * (ratio - 1), 2)
