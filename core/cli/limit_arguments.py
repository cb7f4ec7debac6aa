"""The limit, as `predict` and `design` take it."""

import argparse

from core.common.errors import InputError
from core.importing.numbers import parse_typed
from core.prediction.limits import Limit
from core.training.trained import TrainedModel


def add_limit_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", metavar="VALUE", help="the result to meet, in the unit of the model's result")
    parser.add_argument("--age", metavar="AGE", help="the limit's age, in the unit of the model's age or exposure")
    parser.add_argument("--specimens", metavar="N", help="the limit is on the mean of so many results")
    parser.add_argument("--scatter", metavar="PERCENT", help="the scatter between specimens; by default, the data's")


def typed_number(text: str, option: str, near: float | None = None) -> float:
    """`near` is a typical value, which tells whether 1,500 is more than a thousand."""
    if (value := parse_typed(text, near=near)) is None:
        raise InputError(f"{option} takes a number, not “{text}”.")
    return value


def given_numbers(arguments: argparse.Namespace, *names: str) -> dict[str, float]:
    texts = {name: getattr(arguments, name) for name in names}
    return {name: typed_number(text, f"--{name.replace('_', '-')}") for name, text in texts.items() if text is not None}


def read_limit(model: TrainedModel, arguments: argparse.Namespace) -> Limit:
    values = given_numbers(arguments, "age", "specimens", "scatter")
    if arguments.limit is not None:
        values["value"] = typed_number(arguments.limit, "--limit", model.typical_result)
    return Limit.parse(values)


def read_whole_limit(model: TrainedModel, arguments: argparse.Namespace) -> Limit:
    """No limit, or one that has its value."""
    limit = read_limit(model, arguments)
    if limit.value is None and limit != Limit():
        raise InputError("--age, --specimens and --scatter describe a limit: give its value with --limit.")
    return limit
