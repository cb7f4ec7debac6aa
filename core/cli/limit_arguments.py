"""The specification, as `predict`, `report` and `design` take it."""

import argparse

from core.common.errors import InputError
from core.concrete.meanings import STRENGTH
from core.importing.numbers import parse_typed
from core.prediction.compliance import OBSTACLE_WORDS, requirement_in_words
from core.prediction.limits import LimitCheck, Unchecked
from core.prediction.specification import SPECIFIED_STRENGTH, Requirement, Specification
from core.storage.specifications import exposure_classes, specification_named, with_exposure_class
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel


def add_specification_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("specification", "the other options add requirements to the one that is named")
    group.add_argument("--specification", metavar="NAME", help="a preset, or one that you kept in the window")
    group.add_argument("--limit", metavar="VALUE", help="the result to meet, in the unit of the model's result")
    group.add_argument("--age", metavar="AGE", help="the limit's age, in the unit of the model's age or exposure")
    group.add_argument("--specimens", metavar="N", help="the limit is on the mean of so many results")
    group.add_argument("--scatter", metavar="PERCENT", help="the scatter between specimens; by default, the data's")
    group.add_argument("--strength", metavar="VALUE", help="f'c, in the unit of the data's strengths")
    group.add_argument("--strength-deviation", metavar="VALUE", help="the standard deviation of the plant's strengths")
    group.add_argument("--average-strength", metavar="VALUE", help="a least strength to which no margin is added")
    group.add_argument("--strength-age", metavar="AGE", help="28 days by default")
    group.add_argument("--exposure", type=str.upper, choices=exposure_classes(), help="a class, after EN 206")
    group.add_argument("--additions-count", action="store_true", help="count the whole binder as its cement")
    group.add_argument("--confidence", metavar="0.9", help="the least chance of meeting every requirement")


def typed_number(text: str, option: str, near: float | None = None) -> float:
    """`near` is a typical value, which tells whether 1,500 is more than a thousand."""
    if (value := parse_typed(text, near=near)) is None:
        raise InputError(f"{option} takes a number, not “{text}”.")
    return value


def given_numbers(arguments: argparse.Namespace, *names: str) -> dict[str, float]:
    texts = {name: getattr(arguments, name) for name in names}
    return {name: typed_number(text, f"--{name.replace('_', '-')}") for name, text in texts.items() if text is not None}


def read_specification(
    models: ModelSet, arguments: argparse.Namespace, saved: Specification | None = None
) -> Specification:
    """That which the options give, or else the one `saved` in a project. What was typed must be possible to check."""
    typed = [*_limit(models.target, arguments), *_strengths(models, arguments)]
    for requirement in typed:
        try:
            LimitCheck(models, requirement.replace(specimens=1))
        except Unchecked as unchecked:
            raise InputError(
                f"{requirement_in_words(requirement)} cannot be judged: {OBSTACLE_WORDS[unchecked.obstacle]}."
            ) from None
    specification = Specification()
    if arguments.specification:
        specification = specification_named(arguments.specification)
    elif saved and not (typed or arguments.exposure):
        specification = saved
    if specification.name and (typed or arguments.exposure):
        specification = specification.replace(name=f"{specification.name[:60]} and more")
    specification = specification.replace(requirements=(*typed, *specification.requirements))
    if arguments.exposure:
        specification = with_exposure_class(specification, arguments.exposure, arguments.additions_count)
    if arguments.confidence is None:
        return specification
    confidence = typed_number(arguments.confidence.removesuffix("%"), "--confidence")
    if confidence <= 1:
        confidence = round(100 * confidence, 9)
    return Specification.parse(dict(specification) | {"confidence": confidence})


def _limit(model: TrainedModel, arguments: argparse.Namespace) -> list[Requirement]:
    details = given_numbers(arguments, "age", "specimens", "scatter")
    if arguments.limit is not None:
        return [Requirement.on(model, typed_number(arguments.limit, "--limit", model.typical_result), **details)]
    if details:
        raise InputError("--age, --specimens and --scatter describe a limit: give its value with --limit.")
    return []


def _strengths(models: ModelSet, arguments: argparse.Namespace) -> list[Requirement]:
    options = {SPECIFIED_STRENGTH: "strength", STRENGTH: "average_strength"}
    wanted = {subject: name for subject, name in options.items() if getattr(arguments, name) is not None}
    if arguments.strength_deviation is not None and SPECIFIED_STRENGTH not in wanted:
        raise InputError("--strength-deviation needs --strength, the specified strength.")
    if not wanted:
        return []
    test = models.target if models.target.table.target.meaning == STRENGTH else models.of_test(STRENGTH)
    if test is None:
        raise InputError("The model has not learnt strength. Use --strength-model in design, or train with strengths.")
    details = given_numbers(arguments, "strength_age", "strength_deviation")
    found = []
    for subject, name in wanted.items():
        value = typed_number(getattr(arguments, name), f"--{name.replace('_', '-')}", test.typical_result)
        deviation = details.get("strength_deviation") if subject == SPECIFIED_STRENGTH else None
        found.append(Requirement.on(test, value, details.get("strength_age"), subject=subject, deviation=deviation))
    return found
