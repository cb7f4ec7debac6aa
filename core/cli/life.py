"""`chlorcast life`. Its options come from the same declarations as the window's forms."""

import argparse
import math
from pathlib import Path
from typing import Any

from core.cli.data_arguments import assignments, unit_for
from core.cli.output import print_json, print_table, warn_if_out_of_date
from core.cli.predict import predict_file
from core.common.errors import InputError
from core.common.settings import Settings, detail
from core.concrete.columns import ColumnSpec
from core.concrete.units import factor, pretty
from core.importing.numbers import parse_typed
from core.importing.wording import name_key
from core.service_life import summary
from core.service_life.assessment import Assessment, Mixes, Result, assess, mixes_of_sheet
from core.service_life.coefficient import stated_test
from core.service_life.common_settings import LONGEST_YEARS
from core.service_life.fib_settings import AGEING, MEASURED_RATIOS
from core.service_life.inputs import MOST_CONCRETES, Case, Entry, LifeInputs, Review, Values
from core.service_life.methods import METHODS, Method
from core.service_life.outcome import Outcome
from core.storage.model_file import load_model

LISTS = ("coefficient", "temperature")


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _helps() -> dict[str, dict[str, str]]:
    """For each setting, what it is in each method that has it."""
    helps: dict[str, dict[str, str]] = {}
    for key, method in METHODS.items():
        for name, field in (method.concrete.model_fields | method.structure.model_fields).items():
            more = detail(field, "unit") or "|".join(detail(field, "choices"))
            if field.is_required() or field.default in (None, ""):
                default = ""
            else:
                default = f", default {field.default}"
            helps.setdefault(name, {})[key] = f"{field.title}{f' ({more})' if more else ''}{default}".replace("%", "%%")
    return helps


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, required=True, help="fib: migration; life365: bulk diffusion")
    parser.add_argument(
        "--model", type=Path, metavar="MODEL", help="take the coefficients from this model's predictions"
    )
    parser.add_argument("--mixes", type=Path, metavar="DATA", help=f"with --model: up to {MOST_CONCRETES} mixes")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the mixes")
    parser.add_argument("--unit", metavar="COLUMN=UNIT", help="with --model: confirm the assumed unit of its result")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    for name, words in _helps().items():
        shared = len(words) == len(METHODS) and len(set(words.values())) == 1
        if shared:
            text = words["fib"]
        else:
            text = "; ".join(f"{key}: {each}" for key, each in words.items())
        parser.add_argument(_option(name), nargs="+" if name in LISTS else None, metavar="VALUE", help=text)
    parser.set_defaults(encoding=None, level=0.9, early=False)


def _values(form: type[Settings], arguments: argparse.Namespace) -> Values:
    values = Values()
    for name, field in form.model_fields.items():
        if (typed := getattr(arguments, name)) is not None:
            text = " ".join(typed) if name in LISTS else typed
            value = None if field.annotation is str else parse_typed(text)
            values[name] = text if value is None else value
    return values


def _implied_by_options(method: Method, values: Values) -> Values:
    """Naming the method says which test a typed coefficient is from. A binder with no w/c asks for its exponent."""
    implied: Values = {"test": method.concrete.accepts}
    if method is METHODS["life365"] and "water_binder" in values and "coefficient" not in values:
        implied["test"] = "proportions"
    binder = str(values.get("binder"))
    if binder in MEASURED_RATIOS and "water_binder" not in values:
        mean, sd = AGEING[binder]
        implied |= {"ageing": mean, "ageing_sd": sd}
    return implied


def _confirmed_result(option: str, mixes: Mixes) -> ColumnSpec:
    """The model's result, if `--unit` names it and the unit that it was trained in."""
    if not mixes:
        raise InputError("--unit is for --model. A typed --coefficient is in 1e-12 m2/s.")
    target = next(iter(mixes.values())).model.table.target
    ((name, text),) = assignments([option], "--unit").items()
    if not name or name_key(name) not in name_key(target.header):
        raise InputError(f"--unit: the model's result is “{target.header}”, not “{name}”.")
    if factor(unit_for(target, text), target.unit) != 1:
        raise InputError(
            f'The model took “{target.header}” to be in {pretty(target.unit)}. Train it again with --unit "{option}".'
        )
    return target


def _entries(method: Method, arguments: argparse.Namespace) -> tuple[tuple[Entry, ...], Mixes]:
    values = _values(method.concrete, arguments)
    if not arguments.model and not arguments.mixes:
        return (Entry(values=_implied_by_options(method, values) | values),), {}
    if not arguments.model or not arguments.mixes or "coefficient" in values:
        raise InputError("Give either --coefficient, or both --model and --mixes.")
    model = load_model(arguments.model)
    warn_if_out_of_date(model)
    sheet = predict_file(model, arguments.mixes, arguments)
    if not 0 < len(sheet.names) <= MOST_CONCRETES:
        raise InputError(f"{arguments.mixes.name} has {len(sheet.names)} mixes; 1 to {MOST_CONCRETES} can be compared.")
    if test := stated_test(model.table.target):
        values.setdefault("test", test)
    mixes = mixes_of_sheet(model, sheet)
    return tuple(Entry(values=values, mix=name) for name in mixes), mixes


def _check(assessment: Assessment) -> None:
    """Nothing that was asked for is passed over in silence."""
    for each in assessment.candidates:
        if target := each.unconfirmed:
            raise InputError(f'{each.review.fault} To confirm it, add --unit "{target.header}={target.unit}".')
        fault = each.review.fault
        if fault and fault.field == "mix":
            raise InputError(f"{each.name}: {fault}")
    reviews: list[Review[Any]] = [assessment.structure, *(each.review for each in assessment.candidates)]
    if fault := next((review.fault for review in reviews if review.fault), None):
        raise InputError(f"{_option(fault.field)}: {fault}" if fault.field else str(fault))
    if missing := dict.fromkeys(_option(name) for review in reviews for name in review.missing):
        raise InputError(f"There is no result without {', '.join(missing)}.")
    for entry, each in zip(assessment.inputs.case.concretes, assessment.candidates, strict=True):
        for name, value in entry.values.items():
            if name not in each.values:
                raise InputError(f"{_option(name)} has no use with --test {each.values['test']}.")
            if each.values[name] != value:
                raise InputError(f"{_option(name)} differs from that of “{each.name}”, which is {each.values[name]}.")


def _numbers(outcome: Outcome) -> dict[str, Any]:
    def years(value: float) -> float | None:
        return value if value <= LONGEST_YEARS else None

    def cover(value: float) -> float | None:
        return value if math.isfinite(value) else None

    found = {
        "pf": outcome.probability,
        "beta": outcome.reliability,
        "meets_target": outcome.meets_target,
        "years_to_target": years(outcome.life),
        "initiation_years": years(outcome.typical_start),
        "cover_needed": cover(outcome.calculated_cover),
        "nominal_cover": cover(outcome.nominal_cover),
        "minimum_cover": cover(outcome.minimum_cover),
        "coefficient": outcome.coefficient,
        "exponent": outcome.exponent,
    }
    if (propagation := getattr(outcome.structure, "propagation", None)) is not None:
        found["repair_years"] = years(outcome.typical_start + propagation)
    return found


def _content(name: str, result: Result) -> dict[str, Any]:
    return {"name": name, **_numbers(result.outcome), "cautious": result.cautious and _numbers(result.cautious)}


def run(arguments: argparse.Namespace) -> None:
    method = METHODS[arguments.method]
    for name, methods in _helps().items():
        if getattr(arguments, name) is not None and arguments.method not in methods:
            raise InputError(f"{_option(name)} belongs to --method {next(iter(methods))}, and the two are never mixed.")
    entries, mixes = _entries(method, arguments)
    case = Case(structure=_values(method.structure, arguments), concretes=entries)
    if arguments.unit:
        case = case.with_unit_confirmed(_confirmed_result(arguments.unit, mixes))
    assessment = assess(LifeInputs(method=arguments.method).with_case(case), mixes)
    _check(assessment)
    if arguments.json:
        concretes = [_content(name, result) for _, name, result in assessment.results]
        print_json(
            {"method": arguments.method, **concretes[0], "concretes": concretes, "notes": summary.cautions(assessment)}
        )
        return
    print("\n".join(summary.sentences(assessment)))
    print_table(summary.comparison_table(assessment))
    print_table(summary.inputs_table(assessment))
