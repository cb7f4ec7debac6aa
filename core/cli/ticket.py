"""`chlorcast ticket`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from core.cli.out_arguments import add_overwrite_argument
from core.cli.output import print_table
from core.common.errors import InputError
from core.common.files import check_destination, write_whole
from core.design.ticket import MASS_BASES
from core.design.ticket_batch import ticket_of
from core.design.ticket_form import TicketForm, figures_for, read_form
from core.design.ticket_recipe import Line, Resolver
from core.design.ticket_tables import ticket_table
from core.design.ticket_units import UNITS
from core.export.ticket.page import TICKET_KINDS, TicketPage
from core.export.ticket.workbook import ticket_workbook
from core.figures.display_units import units_in_use
from core.importing.numbers import parse_typed
from core.importing.reading import SUFFIXES, read_workbook
from core.importing.typed_settings import parse_typed_settings
from core.importing.wording import name_key
from core.prediction.sheets import read_sheet
from core.project import ticket_mixes
from core.project.opening import is_project, load_project
from core.project.preparation import prepared_for
from core.project.state import ProjectState, TrainingRun
from core.storage.model_file import load_model

_FIGURE_OPTIONS = {
    "moisture": ("--moisture", "all the water in an aggregate today, in %% of its oven-dry mass"),
    "absorption": ("--absorption", "of an aggregate, in %% of its oven-dry mass"),
    "water": ("--admixture-water", "the %% of an admixture's mass that is water"),
    "specific_gravity": ("--specific-gravity", "for an aggregate, at SSD"),
}
_FORM_FIELDS = ("volume", "basis", "binder", "water_binder", "sand_share", "air")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="SOURCE", help="a project, a model, or a laboratory's spreadsheet")
    parser.add_argument("data", type=Path, nargs="?", metavar="DATA", help="a spreadsheet of mixes, read for the model")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet that holds the mixes")
    parser.add_argument("--mix", metavar="NAME", help="needed if there are several")
    parser.add_argument("--out", type=Path, metavar="TICKET.pdf|.xlsx", help="without it, the ticket is only shown")
    add_overwrite_argument(parser)
    parser.add_argument("--units", choices=list(UNITS), help="by default the project's, or else si")
    parser.add_argument("--volume", type=float, help="the trial volume, in L or ft³")
    parser.add_argument("--basis", choices=list(MASS_BASES), help="the state of the aggregate in the mix's masses")
    for name, (option, words) in _FIGURE_OPTIONS.items():
        parser.add_argument(option, dest=name, action="append", default=[], metavar="NAME=VALUE", help=words)
    parser.add_argument("--air", type=float, help="the %% of air expected, for the yield")
    parser.add_argument("--binder", type=float, help="in kg/m³ or lb/yd³, for a mix of shares")
    parser.add_argument("--water-binder", type=float, metavar="RATIO", help="for a mix that gives no water")
    parser.add_argument("--sand-share", type=float, metavar="PERCENT", help="for a mix that gives no sand or stone")
    parser.add_argument("--laboratory", "--lab", metavar="NAME")
    parser.add_argument("--paper", type=str.capitalize, choices=["A4", "Letter"], help="Letter with US units")


def run(arguments: argparse.Namespace) -> None:
    state = _open(arguments)
    out = arguments.out
    if out:
        inputs = (arguments.source, arguments.data, *state.files_read)
        check_destination(out, tuple(TICKET_KINDS), *inputs, overwrite=arguments.overwrite)
    page = _page(state, ticket_mixes.choice_named(_choices(state, arguments), arguments.mix), arguments)
    if out:
        content = arguments.painter.ticket(page) if out.suffix.lower() == ".pdf" else ticket_workbook(page)
        write_whole(out, content, overwrite=arguments.overwrite)
    print_table(ticket_table(page.ticket, page.units))
    print(*page.warnings, *page.notes, sep="\n")
    if out:
        print(f"Saved {out}.")


def _open(arguments: argparse.Namespace) -> ProjectState:
    path = arguments.source
    if path.suffix.lower() in SUFFIXES:
        state = ProjectState(workbook=read_workbook(path))
        return state.replace(options=state.options.replace(sheet=arguments.sheet))
    if is_project(path):
        return load_project(path)
    return ProjectState(results=TrainingRun(models=(load_model(path),)))


def _choices(state: ProjectState, arguments: argparse.Namespace) -> list[ticket_mixes.Choice]:
    if arguments.data:
        if state.model is None:
            raise InputError(f"{arguments.source.name} holds no model to read {arguments.data.name} for.")
        sheet = read_sheet(state.model, read_workbook(arguments.data), arguments.sheet)
        return ticket_mixes.row_choices(sheet, arguments.data.name, state.model)
    prepared = prepared_for(state, None)
    dataset = prepared.dataset if prepared else None
    own = ticket_mixes.own_choices(state, dataset)
    return own + ticket_mixes.sheet_choices(state) + ticket_mixes.data_choices(state, dataset)


def _page(state: ProjectState, choice: ticket_mixes.Choice, arguments: argparse.Namespace) -> TicketPage:
    system = arguments.units or state.unit_system
    resolver = Resolver(choice.ticket_mix(), ticket_mixes.figures_of(state))
    typed = {name: value for name in _FORM_FIELDS if (value := getattr(arguments, name)) is not None}
    for name in ("binder", "water_binder", "sand_share"):
        if name in typed and name not in resolver.asked:
            raise InputError(f"{_option(name)} is not used: “{choice.name}” gives that itself.")
    with units_in_use(system):
        form = parse_typed_settings(TicketForm, typed, ticket_mixes.starting_values(state, choice))
    if missing := [_option(name) for name in resolver.asked if getattr(form, name) is None]:
        raise InputError(f"“{choice.name}” does not give all that a batch needs: add {' and '.join(missing)}.")
    settings, inputs = read_form(form, _figures(resolver.sketch(state.ticket), arguments), state.ticket)
    ticket = ticket_of(resolver.recipe(settings, inputs), settings, inputs)
    laboratory = arguments.laboratory or (state.report.laboratory if state.report else "")
    return TicketPage(ticket, system, laboratory, arguments.paper or ticket_mixes.usual_paper(system, state.report))


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _figures(lines: Sequence[Line], arguments: argparse.Namespace) -> dict[Line, dict[str, float]]:
    figures: dict[Line, dict[str, float]] = {}
    for figure, (option, _) in _FIGURE_OPTIONS.items():
        having = [line for line in lines if figure in figures_for(line)]
        for pair in getattr(arguments, figure):
            name, _, text = pair.rpartition("=")
            value = parse_typed(text.removesuffix("%"))
            if not name or value is None:
                raise InputError(f"{option} takes a name and a number, such as Sand=2.5, not “{pair}”.")
            named = [line for line in having if name_key(name) in (name_key(line.key), name_key(line.label))]
            if len(named) != 1:
                known = ", ".join(f"“{line.label}”" for line in having) or "no ingredient of this mix"
                raise InputError(f"{option} is for {known}, not “{name}”.")
            figures.setdefault(named[0], {})[figure] = value
    return figures
