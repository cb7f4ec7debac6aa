"""Adding another file to the open workbook, to be joined on the mix name."""

from dataclasses import dataclass
from pathlib import Path

from core.common.errors import InputError
from core.common.files import is_same_file
from core.common.formatting import count
from core.common.monitor import SILENT, Monitor
from core.importing.carrying import carry_over, lost_edits
from core.importing.joining.files import require_joined, with_file
from core.importing.joining.sheets import read_table
from core.importing.options import ReadOptions
from core.importing.reading import read_workbook
from core.importing.workbook import Workbook
from core.project.state import ProjectState


@dataclass(frozen=True)
class JoinedFile:
    """`sources` are for `ProjectState.joined_sources`."""

    workbook: Workbook
    options: ReadOptions
    sources: tuple[str, ...]
    lost_edits: int

    @property
    def words(self) -> str:
        words = f"Joined {Path(self.sources[-1]).name} on the mix name."
        if self.lost_edits:
            edits = count(self.lost_edits, "correction or left-out row", "corrections or left-out rows")
            words += f" {edits} no longer applied. Undo goes back."
        return words


def join_file(state: ProjectState, path: Path, monitor: Monitor = SILENT) -> JoinedFile:
    assert state.workbook is not None
    if any(source and is_same_file(path, Path(source)) for source in (state.source, *state.joined_sources)):
        raise InputError(f"{path.name} is being read already.")
    workbook = with_file(state.workbook, read_workbook(path, monitor=monitor))
    options = carry_over(state.options.replace(joined=None), state.workbook, workbook)
    read = [sheet.name for sheet in read_table(workbook, options, monitor).source_sheets]
    earlier = [name for name in read if name in state.workbook.sheet_names]
    require_joined(read, max(len(earlier), 1))
    sources = (*state.joined_sources, str(path.resolve()))
    return JoinedFile(workbook, options, sources, lost_edits(state.options, options))
