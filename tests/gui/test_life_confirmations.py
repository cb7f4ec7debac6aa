from core.storage.model_file import save_model
from tests.gui.test_life import faults, open_tab
from tests.lives import model_of, write_coefficients


def predicted_concrete(user, header):
    save_model(model_of(write_coefficients(user.folder / "tests.csv", header)), user.folder / "m.chlormodel")
    user.open(user.folder / "m.chlormodel")
    user.click(user.tab("Predict").one_mix.keep_button)
    tab = open_tab(user)
    user.click(tab.panel.mixes_button)
    user.fill(tab.panel.concrete, test="Migration")
    return tab


def test_an_assumed_unit_gives_no_years_until_it_is_confirmed(user):
    tab = predicted_concrete(user, "Dnssm")
    assert not tab.answer.isVisible()
    assert "was assumed to be ×10⁻¹² m²/s" in faults(tab)[0]
    user.click(tab.panel.confirm_button)
    assert tab.answer.isVisible()
    assert not tab.panel.confirm_button.isVisible()


def test_a_steady_state_model_is_refused(user):
    tab = predicted_concrete(user, "Steady-state migration coefficient (1e-12 m2/s)")
    assert not tab.answer.isVisible()
    assert "non-steady-state" in faults(tab)[0]


def test_a_binder_has_its_exponent_only_within_its_water_ratio(user):
    tab = open_tab(user)
    user.fill(tab.panel.concrete, test="Migration", coefficient="1.9", age="28", binder="III/B")
    exponents = [tab.table.table.rows[0][2]]
    for ratio in ("0.45", "0.35"):
        user.fill(tab.panel.concrete, water_binder=ratio)
        exponents.append(tab.table.table.rows[0][2])
    assert exponents == [0.30, 0.45, 0.30]
