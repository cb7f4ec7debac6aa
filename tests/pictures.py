"""Retakes the manual's pictures from the real window.

xvfb-run -s "-screen 0 1400x800x24" python -m tests.pictures
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"


def walk_through(user):
    """Yields each picture's name when the window shows it."""
    yield "start"
    user.click(user.frame.start_screen.example_buttons["one-laboratory"])
    user.tab("Data")
    yield "data"
    model = user.tab("Model")
    yield "model"
    user.click(model.train_button)
    yield "results"
    user.tab("Training")
    yield "training"
    user.choose(user.tab("Predict").specification.chooser, "CSA A23.1 C-1")
    yield "predict"
    design = user.tab("Design")
    user.specify(design.form.specification, {"most": "2.5"})
    user.click(design.find_button)
    yield "design"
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
    yield "life"


def main():
    from tests.benchmarks.in_window import open_window

    FOLDER.mkdir(exist_ok=True)
    with TemporaryDirectory() as home:
        os.environ["CHLORCAST_HOME"] = home
        with open_window() as user:
            for name in walk_through(user):
                user.frame.statusBar().clearMessage()
                user.wait()
                user.frame.grab().save(str(FOLDER / f"{name}.png"))


if __name__ == "__main__":
    main()
