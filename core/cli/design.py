"""`chlorcast design`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from core.cli.data_arguments import assignments
from core.cli.limit_arguments import add_specification_arguments, given_numbers, read_specification, typed_number
from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import print_table, progress_bar, warn_if_out_of_date
from core.common.errors import InputError
from core.common.files import check_destination
from core.concrete.materials import Material
from core.concrete.meanings import STRENGTH
from core.design import tables
from core.design.batching import composition_to_design
from core.design.choices import DesignChoices
from core.design.design import design
from core.design.next_tests import next_tests
from core.design.proposal import Batch, Design
from core.design.request import OBJECTIVES, Aims, DesignRequest, Range, Trials
from core.design.ticket_tables import weigh_out_table
from core.design.wording import verdict_of, words_of
from core.export.mix_files import MIX_SUFFIXES, save_mixes
from core.importing.headers import read_header
from core.importing.wording import name_key
from core.prediction.compliance import title_of
from core.storage.model_file import load_model
from core.training.model_set import ModelSet
from core.training.trained import TrainedModel

_OPTIONS = {"specification": "--limit or --specification", "binder": "--binder 380, say, in kg/m³, or --fix binder=380"}
"""What supplies a setting that is missing."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("--out", type=Path, required=True, metavar="TABLE.csv|.xlsx")
    add_overwrite_argument(parser)
    add_specification_arguments(parser)
    parser.add_argument("--strength-model", type=Path, metavar="FILE", help="by default, the one trained beside MODEL")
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
    counts = {} if arguments.next is None else {"count": typed_number(arguments.next, "--next")}
    asks_strength = arguments.strength is not None or arguments.average_strength is not None
    if counts and asks_strength:
        raise InputError("The next tests are chosen without regard to strength: leave out --strength.")
    if arguments.strength_model and not (asks_strength or arguments.specification):
        raise InputError("--strength-model needs --strength, the strength to hold.")
    if counts and arguments.limit is None:
        _take_age_of_tests(model, arguments)
    models = _with_strength_model(model, arguments.strength_model)
    specification = read_specification(models, arguments)
    request = _read_request(model, arguments)
    trials = Trials.parse(given_numbers(arguments, "volume") | counts | {"goal": arguments.goal})
    proposal: Design | Batch
    try:
        with progress_bar("Searching") as monitor:
            if counts:
                proposal = next_tests(model, specification, request, trials, monitor=monitor)
            else:
                proposal = design(models, specification, request, monitor)
    except InputError as error:
        if error.field == "specification" or (error.field == "binder" and request.aims.binder is None):
            raise InputError(f"{error} Use {_OPTIONS[error.field]}.") from None
        raise
    out_of_date = next(filter(None, (each.out_of_date for each in (model, *models.others))), "")
    save_mixes(proposal, trials.volume, arguments.out, out_of_date, overwrite=arguments.overwrite)
    print(*verdict_of(proposal))
    if isinstance(proposal, Design) and not proposal.met:
        print(f"No mix meets {title_of(specification)}: {arguments.out.name} holds the nearest.", file=sys.stderr)
    print_table(tables.mixes_table(proposal))
    if isinstance(proposal, Batch):
        print_table(weigh_out_table(proposal, trials.volume))
    print_table(tables.assumptions_table(proposal))
    print("", *words_of(proposal).cautions, f"Saved {arguments.out}.", sep="\n")


def _with_strength_model(model: TrainedModel, path: Path | None) -> ModelSet:
    if path is None:
        return ModelSet.of(model)
    strength = load_model(path)
    strength.require_rows("hold a least strength in a design")
    if strength.table.target.meaning != STRENGTH:
        raise InputError(f"The strength model predicts “{strength.table.target.header}”, not compressive strength.")
    return ModelSet(model, (strength, *(each for each in model.others if each.table.target.meaning != STRENGTH)))


def _take_age_of_tests(model: TrainedModel, arguments: argparse.Namespace) -> None:
    """The next tests need no limit, and --age is then the age at which they will be made."""
    if arguments.age is not None and (time := model.table.time_input):
        arguments.fix.append(f"{time.header}={arguments.age}")
    arguments.age = arguments.specimens = arguments.scatter = None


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
    aims = given_numbers(arguments, "binder", "air", "seed") | {"objective": arguments.objective}
    request = DesignRequest(aims=Aims.parse(aims), study=arguments.study)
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
