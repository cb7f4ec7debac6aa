import os

import pytest

from core.common.errors import InputError
from core.figures.display_units import use_units
from gui.system import require_qt

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

try:
    require_qt(screen=False)
except InputError as error:
    raise pytest.UsageError(str(error)) from None


@pytest.fixture(autouse=True, scope="session")
def _scratch_home(tmp_path_factory):
    """No test writes into the home folder of whoever runs it."""
    os.environ["CHLORCAST_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(autouse=True)
def units_as_in_the_data():
    """A window chooses the units for the whole program."""
    yield
    use_units(None)
