from tests import made_up


def open_example(user):
    user.click(user.frame.start_screen.example_buttons["made-up-charge"])
    user.train("auto")


def test_the_made_up_example_shows_every_test_and_takes_a_resistivity(user):
    open_example(user)
    results = user.results()
    user.pick(results.list, "Every test")
    assert len(results.view.figure.rows) == 3
    user.pick(results.list, "Resistivity check")
    assert "Give the specification a limit" in results.view.figure.caption
    assert "invented example" in user.tab("Results").error_words.text()
    design = user.tab("Design")
    user.specify(design.form.specification, {"most": "2000"})
    user.tab("Results")
    user.wait()
    assert "or more means" in results.view.figure.caption

    page = user.tab("Predict").one_mix
    user.page(page.pages, "Every test")
    user.wait()
    name, _, expected, *_ = page.every_test.figure.rows[3]
    before = page.answer.text()
    user.type(list(page.strip.measured.values())[1], f"{0.9 * expected:.1f}")
    assert name == "Surface resistivity at 28 d"
    assert page.answer.text() != before
    assert "Sharpened by the “Surface resistivity”" in page.view.note


def test_one_tested_mix_trains_with_the_defaults_and_every_tab_opens(user, tmp_path):
    user.open(made_up.write_csv(tmp_path / "one.csv", mixes=1, ages=(28,)))
    tab = user.tab("Model")
    assert "Auto alone" in tab.summary.text()
    user.click(tab.train_button)
    results = user.tab("Results")
    assert "other laboratories" in results.error_words.text()
    user.results()
    for row in range(results.of_model.list.count()):
        user.pick(results.of_model.list, results.of_model.list.item(row).text())
    page = user.tab("Predict").one_mix
    assert "90% interval:" in page.detail.text()
    for title in ("Every test", "Why this value", "Nearest mixes"):
        user.page(page.pages, title)
        user.wait()
    design = user.tab("Design")
    user.specify(design.form.specification, {"most": "3000"})
    user.click(design.find_button)
    user.tab("Training")


def test_a_charge_model_reaches_life_365_through_a_mixs_proportions(user):
    open_example(user)
    user.click(user.tab("Predict").one_mix.keep_button)
    life = user.tab("Service life")
    assert not life.panel.source.isVisible()
    user.choose(life.method, "Life-365")
    user.fill(life.panel.structure, zone="tidal", temperature="10", cover="60")
    user.choose(life.panel.source, "Proportions of Mix 1")
    (result,) = life.assessment.results
    assert "estimated from the proportions" in result[2].coefficient.basis
    assert life.assessment.candidates[0].facts["slag"] > 0
