from PySide6.QtCore import QSize

from tests.gallery import SCREENS
from tests.gui.scenes import DIALOGS, every_scene

LAPTOP = QSize(*SCREENS[125])


def test_every_tab_and_dialog_fits_a_laptop_at_125_percent(user, tmp_path):
    user.frame.resize(LAPTOP)
    sizes = {name: widget.size().expandedTo(widget.minimumSizeHint()) for name, widget in every_scene(user, tmp_path)}
    assert {name for name, _ in DIALOGS} <= set(sizes)
    assert {name: size for name, size in sizes.items() if size.boundedTo(LAPTOP) != size} == {}
