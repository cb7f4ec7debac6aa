from core.common.formatting import number
from core.training.choices import Choices
from gui.steps import Step
from tests import made_up


def test_two_clicks_lead_from_the_start_screen_to_the_figures(user, tmp_path):
    user.will_pick_file(made_up.write_csv(tmp_path / "mixes.csv", mixes=8))
    user.click(user.frame.start_screen.open_button)
    user.click(user.window.tabs[Step.DATA].train_button)
    summary = user.window.tabs[Step.RESULTS].summary
    assert summary.parity.isVisible()
    assert summary.error.value.text() == f"±{number(user.project.model.main_trial.held_out.scores.mae)}"


def test_the_verdict_follows_a_change_of_settings(user):
    user.open_made_up()
    user.train()
    user.tick(["auto"])
    assert "Out of date" in user.tab("Results").summary.verdict.value.text()


def test_a_warning_reaches_the_verdict(user, monkeypatch):
    monkeypatch.setattr("gui.tabs.results.tab.shift_warning", lambda _: "Results have shifted.")
    user.open_made_up()
    user.train()
    assert "Results have shifted." in user.tab("Results").summary.words


def test_the_model_tab_opens_on_the_recommended_choice_with_the_seed_folded_away(user):
    user.open_made_up()
    tab = user.tab("Model")
    assert tab.choices.buttons["recommended"].isChecked()
    assert not tab.validation.fields["seed"].isVisible()


def test_recommended_undoes_a_study(user):
    user.open_made_up()
    tab = user.tab("Model")
    user.click(tab.choices.buttons["whale"])
    user.click(tab.choices.buttons["recommended"])
    assert user.project.state.choices == Choices()


def test_a_choice_of_ones_own_is_marked_as_changed(user):
    user.open_made_up()
    tab = user.tick(["linear"])
    assert not any(each.isChecked() for each in tab.choices.buttons.values())
    assert "changed" in tab.advanced.toggle.text()
