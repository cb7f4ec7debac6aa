"""Saves a report from the window without holding it up.

Every step is in the lane for writing, so closing the window waits for the file.
"""

from collections.abc import Callable, Collection
from pathlib import Path

from core.common.files import write_whole
from core.common.monitor import Monitor
from core.export.report.document import Report
from core.export.report.settings import Audience
from core.export.report.workbook import workbook_bytes
from core.figures.figure import Chart
from core.project.issuing import issues_of
from core.project.reported_mixes import MixKey
from core.project.reporting import client_report, technical_report
from core.tracking.issues import Issue
from gui.charts.pictures import Drawing
from gui.report.charts import drawings
from gui.report.pdf import pdf_bytes
from gui.workspace import WRITING, Workspace

Drawn = dict[Chart, Drawing]


def draw_charts(
    report: Report, later: Callable[[Callable[[], None]], object], done: Callable[[Report, Drawn], None]
) -> None:
    """One chart at a time on the window's thread. `later` runs the next step after a turn of the event loop."""
    drawn: Drawn = {}
    charts = drawings(report)

    def step() -> None:
        if found := next(charts, None):
            drawn[found[0]] = found[1]
            later(step)
        else:
            done(report, drawn)

    step()


def save_report(workspace: Workspace, path: Path, audience: Audience, chosen: Collection[MixKey]) -> None:
    """`chosen` are the mixes of a client report."""
    state = workspace.project.state
    prepared = workspace.project.prepared

    def build(monitor: Monitor) -> Report:
        if audience == "technical":
            return technical_report(state, prepared, monitor)
        return client_report(state, prepared, monitor, chosen)

    def later(step: Callable[[], None]) -> None:
        workspace.jobs.queue(WRITING, lambda _: None, lambda _: step())

    def write(report: Report, content: Callable[[Monitor], bytes]) -> None:
        def task(monitor: Monitor) -> list[Issue]:
            write_whole(path, content(monitor))
            return issues_of(state, report.issued, f"Client report {report.settings.reference}".strip())

        workspace.write_and_issue(path, task)

    def write_pdf(report: Report, drawn: Drawn) -> None:
        write(report, lambda monitor: pdf_bytes(report, drawn, monitor))

    def save(report: Report) -> None:
        if path.suffix.lower() == ".xlsx":
            write(report, lambda _: workbook_bytes(report))
        else:
            draw_charts(report, later, write_pdf)

    workspace.status.emit(f"Saving {path.name}…")
    workspace.jobs.queue(WRITING, build, save)
