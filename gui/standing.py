"""Says, beside the tabs, that the model in use is not to be relied on as it is. It takes no room from any tab."""

from functools import partial

from core.project.tracking import is_shift_taken_up, shift_warning
from gui.steps import Step
from gui.widgets.basics import tooltip
from gui.widgets.notice import Notice
from gui.workspace import Workspace

WIDTH = 290


class Standing(Notice):
    """`reason` is the whole sentence, which its tooltip has too."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.reason = ""
        self._is_for_track = False
        self.setFixedWidth(WIDTH)
        layout = self.layout()
        assert layout is not None
        layout.setContentsMargins(10, 2, 4, 2)
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        workspace = self._workspace
        out_of_date = workspace.project.out_of_date
        shift = shift_warning(workspace.project.state)
        reason = f"{shift} {out_of_date}".strip()
        is_for_track = bool(shift) and not is_shift_taken_up(workspace.project.state)
        if (reason, is_for_track) == (self.reason, self._is_for_track):
            return
        self.reason = reason
        self._is_for_track = is_for_track
        self.setToolTip(tooltip(reason))
        if is_for_track or (shift and not out_of_date):
            self.say("Results have shifted.", "error", ("See Track", partial(workspace.tab_wanted.emit, Step.TRACK)))
        else:
            self.say(reason and "The model is out of date.", "warning", ("Train again", workspace.training_wanted.emit))
