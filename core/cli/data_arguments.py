"""The arguments of every command that reads training data."""

import argparse
from contextlib import suppress
from datetime import date
from pathlib import Path

from core.common.errors import InputError
from core.common.monitor import SILENT, Monitor
from core.concrete.columns import ColumnSpec
from core.concrete.meanings import meanings
from core.concrete.units import convertible, units_for
from core.data.periods import Period
from core.importing.build import build_dataset
from core.importing.dataset import Dataset
from core.importing.headers import is_unit, read_header
from core.importing.joining.files import read_files, require_joined
from core.importing.joining.sheets import read_table
from core.importing.names import find_name
from core.importing.options import ColumnChoice, ReadOptions
from core.importing.periods import with_period
from core.importing.wording import tokens
from core.importing.workbook import Workbook

NONE = "none"


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet of mixes and results")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the table")
    add_join_argument(parser)
    parser.add_argument(
        "--join-sheet", action="append", metavar="NAME", help=f"a sheet to join on the mix name, or {NONE}"
    )
    parser.add_argument("--encoding", metavar="NAME", help="the encoding of a text file, such as cp1251")
    parser.add_argument("--target", metavar="COLUMN", help="the result to predict")
    parser.add_argument("--study", metavar="COLUMN", help="the column that names each row's laboratory or study")
    parser.add_argument(
        "--input",
        action="append",
        default=[],
        metavar="COLUMN",
        help="an input: name several to use only those, or a result to add it",
    )
    parser.add_argument("--ignore", action="append", default=[], metavar="COLUMN", help="leave a column out")
    parser.add_argument("--stack", action="append", default=[], metavar="COLUMN", help="a result to stack into rows")
    parser.add_argument(
        "--meaning", action="append", default=[], metavar="COLUMN=NAME", help="what a column is, such as fly_ash"
    )
    parser.add_argument(
        "--unit", action="append", default=[], metavar="COLUMN=UNIT", help="the unit that a column's values are in"
    )
    parser.add_argument(
        "--period",
        action="append",
        default=[],
        metavar="DATE|MIX",
        help="a new period, such as a new cement, begins on this day (2026-08-10) or with this mix",
    )
    parser.add_argument("--header-row", type=int, metavar="N", help="the first row of the headers")
    parser.add_argument("--range", dest="cell_range", metavar="B3:H40", help="the cells that hold the table")
    parser.add_argument("--orientation", choices=["rows", "columns"], help="whether mixes are in rows or in columns")
    parser.add_argument("--decimal-mark", choices=[".", ","], metavar="MARK", help="settles numbers such as 3,592")


def add_join_argument(parser: argparse.ArgumentParser) -> None:
    words = "another file of mixes or results, to join on the mix name"
    parser.add_argument("--join", action="append", default=[], type=Path, metavar="FILE", help=words)


def read_data(arguments: argparse.Namespace, monitor: Monitor = SILENT) -> Workbook:
    return read_files([arguments.data, *arguments.join], encoding=arguments.encoding, monitor=monitor)


def read_options(arguments: argparse.Namespace, workbook: Workbook) -> ReadOptions:
    joined = None
    if arguments.join_sheet:
        joined = tuple(name for name in arguments.join_sheet if name in workbook.sheet_names or name != NONE)
    options = ReadOptions(
        joined=joined,
        sheet=arguments.sheet,
        target=arguments.target,
        study=arguments.study,
        inputs=tuple(arguments.input),
        ignore=tuple(arguments.ignore),
        stack=tuple(arguments.stack),
        header_row=arguments.header_row,
        cell_range=arguments.cell_range,
        orientation=arguments.orientation,
        decimal_mark=arguments.decimal_mark,
    )
    if arguments.join:
        require_joined([sheet.name for sheet in read_table(workbook, options).source_sheets], len(arguments.join))
    if arguments.meaning:
        options = _with_meanings(options, workbook, assignments(arguments.meaning, "--meaning"))
    if arguments.unit:
        options = _with_units(options, workbook, assignments(arguments.unit, "--unit"))
    if arguments.period:
        dataset = build_dataset(workbook, options)
        for text in arguments.period:
            options = with_period(options, dataset, _period_named(dataset, text))
    return options


def _period_named(dataset: Dataset, text: str) -> Period:
    if text in dataset.row_names:
        return Period(first_mix=text)
    try:
        return Period(start=date.fromisoformat(text).isoformat())
    except ValueError:
        raise InputError(f"--period: “{text}” is no mix of {dataset.name}, nor a date such as 2026-08-10.") from None


def _with_meanings(options: ReadOptions, workbook: Workbook, given: dict[str, str]) -> ReadOptions:
    dataset = build_dataset(workbook, options)
    choices = {}
    for name, text in given.items():
        choices[_column_named(dataset, name).header] = ColumnChoice(meaning=_meaning_named(text))
    return options.replace(columns=choices)


def _with_units(options: ReadOptions, workbook: Workbook, given: dict[str, str]) -> ReadOptions:
    """The table is read first, because the units that a column can be in follow from its meaning."""
    dataset = build_dataset(workbook, options)
    choices = dict(options.columns)
    for name, text in given.items():
        spec = _column_named(dataset, name)
        choices[spec.header] = choices.get(spec.header, ColumnChoice()).replace(unit=unit_for(spec, text))
    return options.replace(columns=choices)


def _column_named(dataset: Dataset, name: str) -> ColumnSpec:
    """One of the file's own, or else the one that a result's columns were gathered into."""
    assert dataset.cells is not None
    if dataset.unstacked and dataset.unstacked.cells:
        with suppress(InputError):
            return dataset.unstacked.columns[dataset.unstacked.cells.find(name)].spec
    meanings = [column.spec.meaning if column.role == "target" else None for column in dataset.columns]
    return dataset.columns[find_name(name, dataset.cells.headers, dataset.name, meanings=meanings)].spec


def _meaning_named(text: str) -> str:
    """The key of the meaning with this key or label, or "" for none."""
    if text.casefold() == NONE:
        return ""
    for key, meaning in meanings().items():
        if tokens(text) in (tokens(key), tokens(meaning.label)):
            return key
    raise InputError(f"--meaning: “{text}” is not a meaning. Choose from {', '.join(meanings())} or {NONE}.")


def unit_for(spec: ColumnSpec, text: str) -> str:
    """The unit that `text` spells, as a header might, or "" for none. One that the column cannot be in is refused."""
    if text.casefold() == NONE:
        return ""
    if spec.is_category:
        raise InputError(f"--unit: “{spec.header}” holds text, so it has no unit.")
    suited = units_for(spec.known)
    if text in suited:
        return text
    unit = read_header(f"({text})").unit if is_unit(text) else None
    if unit and (unit in suited or any(convertible(unit, other) for other in suited)):
        return unit
    raise InputError(f"--unit: “{spec.header}” cannot be in “{text}”. Choose from {', '.join(suited)} or {NONE}.")


def assignments(words: list[str], option: str) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    for word in words:
        if "=" not in word:
            raise InputError(f"{option} takes NAME=VALUE, not “{word}”.")
    return {name.strip(): value.strip() for name, _, value in (word.rpartition("=") for word in words)}
