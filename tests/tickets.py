"""Tickets for tests, from small sheets as a laboratory would type them."""

import csv

from core.design.ticket import Moisture, TicketInputs, TicketMaterial, TicketSettings
from core.design.ticket_batch import ticket_of
from core.design.ticket_mix import TicketMix
from core.design.ticket_recipe import Figures, Resolver
from core.importing.build import build_dataset
from core.importing.reading import read_workbook

METRIC = {
    "Cement (kg/m3)": 300,
    "Fly ash (kg/m3)": 100,
    "Water (kg/m3)": 160,
    "Sand (kg/m3)": 765,
    "Stone (kg/m3)": 1010,
    "Superplasticiser (%)": 0.81,
}
CUSTOMARY = {
    "Cement (lb/yd3)": 500,
    "Fly ash (lb/yd3)": 148,
    "Water (lb/yd3)": 270,
    "Sand (lb/yd3)": 1275,
    "Stone (lb/yd3)": 1818,
    "HRWR (oz/cwt)": 8,
    "Air (%)": 2,
}


def write_sheet(path, *mixes):
    """The mixes are called A, B and so on, unless they have a "Mix"."""
    rows = [{"Mix": chr(65 + place)} | mix | {"RCPT (C)": 2000 + 100 * place} for place, mix in enumerate(mixes)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return path


def dataset_of(folder, *mixes):
    return build_dataset(read_workbook(write_sheet(folder / "mixes.csv", *mixes)))


def resolver_of(folder, *mixes):
    """For the first of the mixes."""
    return Resolver(TicketMix.of_row(dataset_of(folder, *mixes), 0), Figures())


def ticket_for(folder, *mixes, volume=1000.0, basis="ssd", materials=None, moisture=None, **asked):
    materials = {key: TicketMaterial(**figures) for key, figures in (materials or {}).items()}
    settings = TicketSettings(volume=volume, basis=basis, materials=materials)
    inputs = TicketInputs(moisture={key: Moisture(moisture=value) for key, value in (moisture or {}).items()}, **asked)
    return ticket_of(resolver_of(folder, *mixes).recipe(settings, inputs), settings, inputs)


def worked_ticket(folder, system, **changes):
    """Wet sand, stone that is drier than SSD, and an admixture that is mostly water."""
    mix = METRIC if system == "si" else CUSTOMARY
    _, _, _, sand, stone, admixture, *_ = mix
    materials = {
        sand: {"absorption": 2, "specific_gravity": 2.6},
        stone: {"absorption": 1, "specific_gravity": 2.7},
        admixture: {"water": 60, "specific_gravity": 1.08},
    }
    volume = 50 if system == "si" else 1.5 * 28.316846592
    usual = {"volume": volume, "materials": materials, "moisture": {sand: 6, stone: 0.2}}
    return ticket_for(folder, mix, **usual | changes)


def masses(ticket):
    return {each.line.label: each.mass for each in ticket.weighings}
