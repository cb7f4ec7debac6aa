"""The arguments of every command that reads training data."""

import argparse
from pathlib import Path

from core.common.errors import InputError
from core.data.options import ReadOptions


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a spreadsheet of mixes and results")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the table")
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
    parser.add_argument("--header-row", type=int, metavar="N", help="the first row of the headers")
    parser.add_argument("--range", dest="cell_range", metavar="B3:H40", help="the cells that hold the table")
    parser.add_argument("--orientation", choices=["rows", "columns"], help="whether mixes are in rows or in columns")
    parser.add_argument("--decimal-mark", choices=[".", ","], metavar="MARK", help="settles numbers such as 3,592")


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(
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


def assignments(words: list[str], option: str) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    for word in words:
        if "=" not in word:
            raise InputError(f"{option} takes NAME=VALUE, not “{word}”.")
    return {name.strip(): value.strip() for name, _, value in (word.rpartition("=") for word in words)}
