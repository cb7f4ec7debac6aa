import pytest

from core.design.next_tests import next_tests
from core.design.request import DesignRequest, Trials
from core.design.ticket import TicketInputs, TicketSettings
from core.design.ticket_batch import ticket_of
from core.design.ticket_mix import TicketMix
from core.design.ticket_recipe import Resolver
from core.prediction.sheets import TypedMix
from core.prediction.specification import Specification
from core.project import ticket_mixes
from tests import mix_tables
from tests.tickets import METRIC, dataset_of


@pytest.mark.parametrize("kind", ["masses", "ratios", "pounds", "recycled share", "part"])
def test_a_next_test_is_batched_as_it_was_proposed(kind, monkeypatch):
    mix_tables.shorten_search(monkeypatch)
    state, prepared = mix_tables.project(kind, "linear")
    batch = next_tests(state.model, Specification(), DesignRequest(), Trials(count=1))
    (choice,) = ticket_mixes.own_choices(state.model_copy(update={"batch": batch}), prepared.dataset)
    settings = TicketSettings(volume=1000)
    recipe = Resolver(choice.ticket_mix(), ticket_mixes.figures_of(state)).recipe(settings, TicketInputs())
    ticket = ticket_of(recipe, settings, TicketInputs())
    assert ticket.mass == pytest.approx(batch.mixes.masses.sum() + batch.filler.sum(), rel=0.003)
    assert ticket.relative_yield == pytest.approx(1, abs=0.003)


def test_a_tested_mix_is_known_again_as_a_typed_one():
    state, prepared = mix_tables.project("masses", "linear")
    choices = ticket_mixes.data_choices(state, prepared.dataset)
    assert ticket_mixes.with_first(choices[5].typed_mix(), choices, state, prepared.dataset)[0] is choices[5]


def test_the_specimens_of_one_mix_are_listed_once(tmp_path):
    dataset = dataset_of(tmp_path, METRIC | {"Mix": "P"}, METRIC | {"Mix": "P"}, METRIC | {"Mix": "Q"})
    assert [each.name for each in ticket_mixes.row_choices(dataset, "your data", None)] == ["P", "Q"]


def test_two_recipes_of_one_name_are_told_apart(tmp_path):
    dataset = dataset_of(tmp_path, METRIC | {"Mix": "P"}, METRIC | {"Mix": "P", "Cement (kg/m3)": 350})
    choices = ticket_mixes.row_choices(dataset, "your data", None)
    assert ticket_mixes.choice_named(choices, "P (your data, row 3)").row == 1


def test_an_ingredient_that_the_model_leaves_out_is_not_lost(tmp_path):
    dataset = dataset_of(tmp_path, METRIC, METRIC | {"Superplasticiser (%)": 1})
    columns = [column.spec for column in dataset.with_role("input")]
    whole = TicketMix.of_row(dataset, 0)
    mix = TicketMix.typed(TypedMix(name="Pier", values=METRIC), columns[:4], whole.X[:, :4]).beside(dataset)
    assert mix.borrowed == ("Stone (kg/m3)",)
    assert mix.unlisted == ("Superplasticiser (%)",)
