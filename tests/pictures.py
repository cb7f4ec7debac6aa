"""Retakes the manual's pictures from the real window.

xvfb-run -s "-screen 0 1400x800x24" python -m tests.pictures
"""

import os
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

DOCS = Path(__file__).parents[1] / "docs"
FOLDER = DOCS / "pictures"
PIER_DECK = {"most": "1500", "age": "56"}, {"least": "30"}, {"most": "0.45"}, {"subject": "Slag", "most": "35"}
EXAMPLE_MIX = {
    "water_binder:": "0.42",
    "binder:": "380",
    "share_of_binder:Fly ash (kg/m3)": "15",
    "share_of_binder:Slag (kg/m3)": "25",
}
AGGREGATES = {
    ("Sand (kg/m3)", "moisture"): "6",
    ("Sand (kg/m3)", "absorption"): "2",
    ("Coarse aggregate (kg/m3)", "moisture"): "0.2",
    ("Coarse aggregate (kg/m3)", "absorption"): "1",
}


def next_month(path):
    """Saves the table of the tracking page's example."""
    lines = (DOCS / "tracking.md").read_text(encoding="utf-8").splitlines()
    rows = [line.strip("| ").replace(" | ", ",") for line in lines if line.startswith("|") and "---" not in line]
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


def walk_through(user):
    """Yields each picture's name with the window or dialog that shows it."""
    from tests.gui.scenes import shown_dialog

    yield "start", user.frame
    user.click(user.frame.start_screen.example_buttons["made-up-charge"])
    yield "data", user.frame
    user.tab("Model")
    yield "model", user.frame
    user.click(user.tab("Data").train_button)
    yield "results", user.frame
    user.tab("Training")
    yield "training", user.frame
    design = user.tab("Design")
    user.choose(design.form.specification.chooser, "CSA A23.1 C-1")
    user.click(design.find_button)
    yield "design", user.frame
    user.click(design.report_button)
    report = shown_dialog()
    user.fill(report.form, laboratory="Materials laboratory", client="Port authority", project="Pier 7", number="R-104")
    user.wait_until(lambda: report.preview.status.text().endswith("page."))
    yield "report", report
    report.close()


def worked_examples(user, folder):
    """Those of the task pages, which follow on from the walk-through."""
    from tests.gui.scenes import shown_dialog

    predict = user.tab("Predict")
    user.choose(predict.specification.chooser, "No specification")
    user.specify(predict.specification, *PIER_DECK, name="Pier deck")
    user.click(predict.specification.edit_button)
    yield "specification", shown_dialog()
    shown_dialog().close()
    fields = predict.one_mix.form.fields
    for key, text in EXAMPLE_MIX.items():
        user.type(fields[key], text)
    yield "predict", user.frame
    user.type(fields["water_binder:"], "0.40")
    user.click(predict.one_mix.ticket_button)
    ticket = shown_dialog()
    user.fill(ticket.form, volume="50")
    for key, text in AGGREGATES.items():
        user.type(ticket.materials.fields[key], text)
    yield "ticket", ticket
    ticket.close()
    track = user.tab("Track")
    user.will_pick_file(next_month(folder / "September.csv"))
    user.click(track.add_button)
    user.pick(track.figures.list, "Control chart")
    yield "track", user.frame
    user.will_answer("Don't save")
    user.menu("Close")
    user.menu("8 Service life")
    life = user.tab("Service life")
    user.fill(life.panel.structure, zone="Splash", temperature="10", surface="3", cover="55")
    user.fill(
        life.panel.concrete,
        name="Slag cement",
        test="Migration",
        coefficient="1.8 1.9 2.0",
        age="28",
        binder="III/B",
        water_binder="0.45",
    )
    yield "life", user.frame
    user.will_answer("Don't save")
    user.menu("One laboratory's diffusion tests")
    user.click(user.tab("Data").train_button)
    yield "summary", user.frame


def main():
    from tests.benchmarks.in_window import open_window

    FOLDER.mkdir(exist_ok=True)
    with TemporaryDirectory() as home:
        os.environ["CHLORCAST_HOME"] = home
        with open_window() as user:
            for name, widget in chain(walk_through(user), worked_examples(user, Path(home))):
                user.frame.statusBar().clearMessage()
                user.wait()
                widget.grab().save(str(FOLDER / f"{name}.png"))


if __name__ == "__main__":
    main()
