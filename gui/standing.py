"""Says, beside the tabs, that the model in use is not to be relied on as it is. It takes no room from any tab."""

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
        self.setFixedWidth(WIDTH)
        layout = self.layout()
        assert layout is not None
        layout.setContentsMargins(10, 2, 4, 2)
        workspace.changed.connect(self._follow)

    def _follow(self) -> None:
        workspace = self._workspace
        out_of_date = workspace.project.out_of_date
        if out_of_date == self.reason:
            return
        self.reason = out_of_date
        self.setToolTip(tooltip(self.reason))
        self.say(
            out_of_date and "The model is out of date.", "warning", ("Train again", workspace.training_wanted.emit)
        )
