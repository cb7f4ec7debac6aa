"""The `.chlorcast` file, and opening any kind of file as work."""

from pathlib import Path
from typing import Any

from core.common.monitor import SILENT, Monitor
from core.data.reading import read_workbook
from core.export.archive import Format
from core.export.model_file import MODEL_FORMAT, load_model, try_out
from core.project.work import Results, Work

PROJECT_FORMAT = Format("project", ".chlorcast", 1)


def save_project(work: Work, path: Path) -> None:
    PROJECT_FORMAT.save(work, path)


def load_project(path: Path) -> Work:
    return PROJECT_FORMAT.load(path, _restore)


def is_project(path: Path) -> bool:
    return path.suffix.lower() == PROJECT_FORMAT.suffix


def open_work(path: Path, monitor: Monitor = SILENT) -> Work:
    """A project, a model or a spreadsheet, told apart by the file's name."""
    if is_project(path):
        return load_project(path)
    if path.suffix.lower() == MODEL_FORMAT.suffix:
        return Work(results=Results(models=(load_model(path),)))
    return Work(source=str(path.resolve()), workbook=read_workbook(path, monitor=monitor))


def _restore(content: Any) -> Work:
    work = Work.model_validate(content)
    work.choices.owners()
    for model in work.results.models if work.results else ():
        try_out(model)
    return work
