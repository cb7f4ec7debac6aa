"""Colours for the light and dark themes, and the style that uses them."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from resources import RESOURCES


@dataclass(frozen=True)
class Theme:
    """`series` begins with the colours of Okabe and Ito, which colour-blind readers can tell apart."""

    window: str
    card: str
    stripe: str
    border: str
    ink: str
    muted: str
    accent: str
    on_accent: str
    tint: str
    good: str
    warning: str
    bad: str
    good_tint: str
    warning_tint: str
    bad_tint: str
    series: tuple[str, ...]

    def colour(self, name: int | str) -> QColor:
        return QColor(self.series[name % len(self.series)] if isinstance(name, int) else getattr(self, name))


LIGHT = Theme(
    window="#f2f4f7",
    card="#ffffff",
    stripe="#f7f9fb",
    border="#d3d9e0",
    ink="#1c2530",
    muted="#5d6976",
    accent="#0b6aa8",
    on_accent="#ffffff",
    tint="#e1eef8",
    good="#007554",
    warning="#946000",
    bad="#bf2a1d",
    good_tint="#e0f3ec",
    warning_tint="#fdf1d6",
    bad_tint="#fce4e0",
    series=(
        "#0072b2",
        "#e69f00",
        "#009e73",
        "#cc79a7",
        "#d55e00",
        "#56b4e9",
        "#332288",
        "#999933",
        "#882255",
        "#555555",
        "#8c5a2b",
        "#a6a6a6",
        "#117733",
        "#c9a9e0",
        "#e0407b",
        "#44aa99",
    ),
)
DARK = Theme(
    window="#191d23",
    card="#232930",
    stripe="#283038",
    border="#3d4652",
    ink="#e7ebf0",
    muted="#a2adba",
    accent="#5ab0ec",
    on_accent="#0d1b26",
    tint="#24405a",
    good="#45c9a0",
    warning="#f2c14e",
    bad="#ff8a7d",
    good_tint="#1d3a32",
    warning_tint="#45391b",
    bad_tint="#4a2724",
    series=(
        "#56b4e9",
        "#e69f00",
        "#2fc79c",
        "#e08fbd",
        "#f07a36",
        "#f0e442",
        "#9d92f0",
        "#b5b560",
        "#d0607f",
        "#bbbbbb",
        "#c08a5a",
        "#7f8790",
        "#6fcf6f",
        "#d9c2ee",
        "#ff6b9d",
        "#5fd3c0",
    ),
)

_current = LIGHT


def theme() -> Theme:
    return _current


def apply_theme(application: QApplication, choice: str = "system") -> None:
    """`choice` is "system", "light" or "dark"."""
    global _current
    system_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    if choice == "dark" or (choice == "system" and system_dark):
        _current = DARK
    else:
        _current = LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(_current.card), QColor(_current.window))
    colours = {
        "window": [role.Window],
        "card": [role.Base, role.Button, role.ToolTipBase],
        "stripe": [role.AlternateBase],
        "ink": [role.WindowText, role.Text, role.ButtonText, role.ToolTipText],
        "muted": [role.PlaceholderText],
        "accent": [role.Highlight, role.Link, role.Accent],
        "on_accent": [role.HighlightedText],
    }
    for name, roles in colours.items():
        for each in roles:
            palette.setColor(each, _current.colour(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, _current.colour("muted"))
    application.setPalette(palette)
    style = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(style.substitute(asdict(_current), icons=(RESOURCES / "icons").as_posix()))
