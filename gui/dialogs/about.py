"""The version, the licence, and whose work the program draws on."""

from PySide6.QtWidgets import QDialog, QWidget

from core import __version__
from core.project.examples import examples
from gui.widgets.basics import STRETCH, button, card, column, label, row
from gui.workspace import Workspace

METHODS = (
    "Whale-optimised ELM, random forest and Elman: Polymers 2023, 15, 308.\n"
    "Firefly-optimised ANFIS: doi:10.1007/s11709-022-0801-9."
)


class AboutDialog(QDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About Chlorcast")
        self.setMinimumWidth(540)
        credits = "\n".join(example.credit for example in examples().values() if example.reference)
        self.setLayout(
            column(
                label(f"Chlorcast {__version__}", "title"),
                label(
                    "Free under the MIT licence. It gives predictions, not test results, and never uses the network.",
                    wrap=True,
                ),
                card("Methods", label(METHODS, wrap=True), spacing=4),
                card("Example and reference data", label(credits, wrap=True), spacing=4),
                label(
                    "Built with Qt and PySide6 (LGPL 3), pyqtgraph, NumPy, SciPy and scikit-learn.", "muted", wrap=True
                ),
                row(STRETCH, button("Close", self.accept, "primary")),
                margin=20,
            )
        )
