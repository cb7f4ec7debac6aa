"""Times the Service life tab from a keystroke to the repainted chart, at 100,000 samples.

python -m tests.benchmarks.service_life
"""

import os
import statistics
import tempfile
import time

from PySide6.QtTest import QTest

from core.service_life.inputs import Case, Entry, LifeInputs
from core.training.workers import Workers
from gui.app import make_application
from gui.frame import Frame
from gui.steps import Step
from gui.window import Window
from tests.lives import CONCRETE, MONTHS, SITE

BULK = {"test": "bulk", "coefficient": "3", "age": 28, "exposure": 35}


def cases():
    for count in (1, 4):
        concretes = tuple(Entry(values=CONCRETE | {"coefficient": str(2 + n)}) for n in range(count))
        yield f"fib, {count} (each also at 0.30)", LifeInputs(fib=Case(structure=SITE, concretes=concretes))
        case = Case(
            structure={"zone": "spray", "cover": 60, "temperature": MONTHS}, concretes=(Entry(values=BULK),) * count
        )
        yield f"Life-365, {count}", LifeInputs(method="life365", life365=case)


def main():
    application, frame = make_application(), Frame()
    window = Window(frame, Workers(0))
    frame.show()
    window.show_tab(Step.SERVICE_LIFE)
    tab = window.tabs[Step.SERVICE_LIFE]
    print(f"{'method, concretes':28}  wall s  CPU s  (medians of 9 edits)")
    for name, inputs in cases():
        window.project.update(life=inputs)
        times = []
        for cover in range(60, 70):
            field, old = tab.panel.structure.fields["cover"], tab.figures.view.figure
            application.processEvents()
            start = time.perf_counter(), time.process_time()
            field.selectAll()
            QTest.keyClicks(field, str(cover + 1))
            while tab.figures.view.figure is old or not window.workspace.jobs.is_idle:
                application.processEvents()
                time.sleep(0.001)
            frame.repaint()
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
        wall, cpu = (statistics.median(each) for each in zip(*times[1:], strict=True))
        print(f"{name:28}  {wall:6.2f}  {cpu:5.2f}")
    frame.may_close = lambda: True
    frame.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["CHLORCAST_HOME"] = home
        main()
