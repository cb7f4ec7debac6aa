"""A form of settings that lines up with the others on its page."""

from PySide6.QtWidgets import QLabel

from gui.widgets.settings_form import SettingsForm

CAPTION_WIDTH = 140


class CaptionedForm(SettingsForm):
    def line_up(self) -> None:
        for field in self.fields.values():
            caption = self._form.labelForField(field)
            assert isinstance(caption, QLabel)
            caption.setFixedWidth(CAPTION_WIDTH)
