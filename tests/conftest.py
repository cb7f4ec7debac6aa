import os

import pytest

from core.common.errors import InputError
from gui.system import require_qt

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

try:
    require_qt(screen=False)
except InputError as error:
    raise pytest.UsageError(str(error)) from None
