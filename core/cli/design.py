"""`chlorcast design`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from core.cli.data_arguments import assignments
from core.cli.limit_arguments import add_limit_arguments, given_numbers, read_limit, typed_number
from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import print_table, progress_bar, warn_if_out_of_date
from core.common.errors import InputError
from core.common.files import check_destination
from core.concrete.materials import Material, exposure_classes
from core.concrete.meanings import STRENGTH
from core.design import tables
from core.design.batching import composition_to_design
from core.design.choices import DesignChoices
from core.design.design import design
from core.design.next_tests import next_tests
from core.design.proposal import Batch, Design
from core.design.request import OBJECTIVES, Aims, DesignRequest, Range, Trials
from core.design.wording import verdict_of, words_of
from core.export.mix_files import MIX_SUFFIXES, save_mixes
from core.importing.headers import read_header
from core.importing.wording import name_key
from core.storage.model_file import load_model
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel

_OPTIONS = {"value": "--limit", "binder": "--binder 380, say, or --fix binder=380", "strength": "--strength-model"}
"""What supplies a setting that is missing."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--out", type=Path, required=True, metavar="TABLE.csv|.xlsx")
    add_overwrite_argument(parser)
    add_limit_arguments(parser)
    parser.add_argument("--confidence", metavar="0.9", help="the least chance of meeting the limit")
    parser.add_argument("--objective", choices=list(OBJECTIVES), default="co2", help="what to keep down")
    parser.add_argument("--study", metavar="NAME", help="the laboratory that will test the mixes")
    parser.add_argument("--binder", metavar="KG", help="the binder content in kg/m³, for a table of shares")
    parser.add_argument("--seed", metavar="N")

    def repeated(group: Any, option: str, metavar: str, words: str) -> None:
        group.add_argument(option, action="append", default=[], metavar=metavar, help=words)

    wishes = parser.add_argument_group(
        "ranges and wishes", "NAME is a column, w/b, binder, or an ingredient with a value in %"
    )
    repeated(wishes, "--fix", "NAME=VALUE", "hold it at this value")
    repeated(wishes, "--range", "NAME=LEAST:MOST", "keep it within these; either may be left out")
    repeated(wishes, "--at-least", "NAME=VALUE", "such as 'recycled aggregate=30%%'")
    repeated(wishes, "--at-most", "NAME=VALUE", "such as w/b=0.45")
    wishes.add_argument("--exposure", type=str.upper, choices=list(exposure_classes()), help="a class, after EN 206")
    wishes.add_argument("--additions-count", action="store_true", help="count the whole binder as its cement")
    strength = parser.add_argument_group("strength")
    strength.add_argument("--strength", metavar="VALUE", help="the least strength, in the strength model's unit")
    strength.add_argument(
        "--strength-model", type=Path, metavar="FILE", help="by default, the one trained beside MODEL"
    )
    strength.add_argument("--strength-age", metavar="AGE", help="28 days by default")
    materials = parser.add_argument_group("materials")
    repeated(materials, "--specific-gravity", "INGREDIENT=VALUE", "in place of the usual one")
    repeated(materials, "--co2", "INGREDIENT=VALUE", "kg CO₂e per kg")
    repeated(materials, "--cost", "INGREDIENT=VALUE", "per tonne")
    materials.add_argument("--air", metavar="PERCENT", help="by default, what the tested mixes leave")
    trials = parser.add_argument_group("next tests")
    trials.add_argument("--next", metavar="N", help="write a batch sheet of N mixes to test, in place of designs")
    trials.add_argument("--goal", choices=["learn", "best", "leaner"], default="learn", help="what they are chosen for")
    trials.add_argument("--volume", metavar="LITRES", help="the volume of a trial batch; 20 by default")


def run(arguments: argparse.Namespace) -> None:
    check_destination(
        arguments.out, MIX_SUFFIXES, arguments.model, arguments.strength_model, overwrite=arguments.overwrite
    )
    model = load_model(arguments.model)
    warn_if_out_of_date(model)
    model.require_rows("design mixes or plan tests")
    _take_fixed_settings(model, arguments)
    limit = read_limit(model, arguments)
    request = _read_request(model, arguments)
    if arguments.next is not None:
        counts = {"count": typed_number(arguments.next, "--next")}
    else:
        counts = {}
    trials = Trials.parse(given_numbers(arguments, "volume") | counts | {"goal": arguments.goal})
    if arguments.strength_model and request.aims.strength is None:
        raise InputError("--strength-model needs --strength, the least strength to hold.")
    if counts and request.aims.strength is not None:
        raise InputError("The next tests are chosen without regard to strength: leave out --strength.")
    strength = ModelSet.of(model).of_test(STRENGTH)
    if arguments.strength_model:
        strength = load_model(arguments.strength_model)
    if strength:
        strength.require_rows("hold a least strength in a design")
        if strength.table.target.meaning != STRENGTH:
            raise InputError(f"The strength model predicts “{strength.table.target.header}”, not compressive strength.")
    proposal: Design | Batch
    try:
        with progress_bar("Searching") as monitor:
            if counts:
                proposal = next_tests(model, limit, request, trials, monitor=monitor)
            else:
                proposal = design(ModelSet(model, (strength,) if strength else ()), limit, request, monitor)
    except InputError as error:
        missing = {"value": limit.value, "binder": request.aims.binder, "strength": strength}
        if error.field in missing and missing[error.field] is None:
            raise InputError(f"{error} Use {_OPTIONS[error.field]}.") from None
        raise
    out_of_date = model.out_of_date or (strength.out_of_date if strength else "")
    save_mixes(proposal, trials.volume, arguments.out, out_of_date, overwrite=arguments.overwrite)
    print(*verdict_of(proposal))
    if isinstance(proposal, Design) and not proposal.met:
        print(f"No mix meets the limit: {arguments.out.name} holds the nearest.", file=sys.stderr)
    print_table(tables.mixes_table(proposal))
    if isinstance(proposal, Batch):
        print_table(tables.weighing_table(proposal, trials.volume))
    print_table(tables.assumptions_table(proposal))
    print("", *words_of(proposal).cautions, f"Saved {arguments.out}.", sep="\n")


def _take_fixed_settings(model: TrainedModel, arguments: argparse.Namespace) -> None:
    """--fix may name what is no input of the model: the laboratory, a binder content for shares, the only age."""
    table = model.table
    others = []
    for name, text in assignments(arguments.fix, "--fix").items():
        meaning = next(iter(read_header(name).candidates), None)
        option = None
        is_input = any(name_key(name) == name_key(spec.header) for spec in table.inputs)
        if table.studies and not is_input and name_key(name) in ("study", name_key(table.study_header or "")):
            option = "study"
        elif meaning == "binder" and not is_input and composition_to_design(table).needs_binder:
            option = "binder"
        elif meaning == "age" and not is_input and table.time_column is None:
            option = "age"
        if option is None:
            others.append(f"{name}={text}")
        elif getattr(arguments, option) not in (None, text):
            raise InputError(f"--fix {name} and --{option} set the same thing: leave one out.")
        else:
            setattr(arguments, option, text)
    arguments.fix = others


def _read_request(model: TrainedModel, arguments: argparse.Namespace) -> DesignRequest:
    aims: dict[str, Any] = given_numbers(arguments, "binder", "strength", "strength_age", "air", "seed")
    if arguments.confidence is not None:
        confidence = typed_number(arguments.confidence.removesuffix("%"), "--confidence")
        if confidence <= 1:
            aims["confidence"] = round(100 * confidence, 9)
        else:
            aims["confidence"] = confidence
    aims |= {"objective": arguments.objective, "exposure": arguments.exposure or "none"}
    request = DesignRequest(
        aims=Aims.parse(aims | {"additions_count": arguments.additions_count}), study=arguments.study
    )
    choices = DesignChoices.of(model, request)
    if request.aims.binder is not None and not choices.batching.composition.needs_binder:
        raise InputError("--binder is for a table of shares, and this one gives masses: use --fix binder=VALUE.")
    figures: dict[str, dict[str, float]] = {}
    for figure in Material.model_fields:
        option = f"--{figure.replace('_', '-')}"
        for name, text in assignments(getattr(arguments, figure), option).items():
            figures.setdefault(choices.ingredient(name), {})[figure] = typed_number(text, option)
    ranges, categories = _read_wishes(choices, arguments)
    materials = {name: Material.parse(values) for name, values in figures.items()}
    return request.replace(ranges=ranges, categories=categories, materials=materials)


def _read_wishes(choices: DesignChoices, arguments: argparse.Namespace) -> tuple[dict[str, Range], dict[str, str]]:
    ranges: dict[str, Range] = {}
    categories = {}
    for option in ("--fix", "--range", "--at-least", "--at-most"):
        for name, text in assignments(getattr(arguments, option[2:].replace("-", "_")), option).items():
            bound = choices.bound(name.removesuffix("%").strip() or name)
            if bound.kind == "category" and option == "--fix":
                categories[bound.key] = text
                continue
            if "%" in text or name.endswith("%"):
                bound = choices.share_of(bound)
            if option == "--range" and text.count(":") != 1:
                raise InputError(f"--range takes NAME=LEAST:MOST, not “{name}={text}”.")
            texts = {"--fix": [text, text], "--at-least": [text, ""], "--at-most": ["", text]}.get(
                option, text.split(":")
            )
            ends = {
                end: typed_number(part.replace("%", ""), f"{option} {name}", bound.high)
                for end, part in zip(("low", "high"), texts, strict=True)
                if part.strip()
            }
            if not ends:
                raise InputError(f"{option} {name} needs a value.")
            ranges[bound.key] = ranges.get(bound.key, Range()).replace(**ends)
    return ranges, categories
