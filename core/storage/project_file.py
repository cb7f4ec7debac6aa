"""The `.chlorcast` file. Its content is a `ProjectState`, which `core.project.opening` restores."""

from core.storage.archive import Format

PROJECT_FORMAT = Format("project", ".chlorcast", 2)
