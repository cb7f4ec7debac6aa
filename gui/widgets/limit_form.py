"""The fields of the project's limit, and the button that opens them on the Predict tab."""

from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QLabel, QLineEdit, QPushButton

from core.common.errors import InputError
from core.common.formatting import given
from core.concrete.classes import higher_is_better
from core.figures.axes import with_unit
from core.importing.numbers import parse_typed
from core.prediction.limits import Limit, check_size, limit_in_words
from core.training.trained import TrainedModel
from gui.widgets.basics import STRETCH, button, column, label, literal, row, tooltip
from gui.widgets.settings_form import SettingsForm
from gui.workspace import Workspace

CAPTION_WIDTH = 175
LIMIT_HELP = "The chance of meeting a limit is one-sided, and includes test scatter. Only a measured result can pass."


class CaptionedForm(SettingsForm):
    """Its captions are of one width, so that forms line up, and can take the units of the user's own columns."""

    def set_captions(self, captions: dict[str, str]) -> None:
        for name, field in self.fields.items():
            caption = self._form.labelForField(field)
            assert isinstance(caption, QLabel)
            caption.setText(captions.get(name, caption.text()))
            caption.setFixedWidth(CAPTION_WIDTH)
            field.setAccessibleName(caption.text())


class LimitForm(CaptionedForm):
    """It writes each sound limit to the project, and keeps a faulty one to itself."""

    def __init__(self, workspace: Workspace) -> None:
        self._project = workspace.project
        self._typical = 1.0
        super().__init__(Limit)
        self._model: TrainedModel | None = None
        self._limit: Limit | None = None
        self._wanted: set[str] = set(self.fields)
        self.changed.connect(self.read)

    def refresh(self, usual_age: float | None = None, wanted: set[str] | None = None) -> None:
        """`usual_age` is what a blank age stands for; with none, it is each mix's own."""
        model = self._project.model
        limit = self._project.state.limit
        assert model is not None
        table = model.table
        time = model.table.time_column
        if model is not self._model or limit is not self._limit:
            self._model = model
            self._limit = limit
            self._typical = model.typical_result
            if higher_is_better(table.target.meaning):
                side = "at least"
            else:
                side = "at most"
            captions = {"value": with_unit(f"Limit, {side}", table.target)}
            if time is not None:
                spec = table.inputs[time]
                captions["age"] = with_unit("At an age of" if spec.meaning == "age" else "After an exposure of", spec)
            self.set_captions(captions)
            self.show_values(limit.of(model))
            self.mark(None)
        self._wanted = (set(self.fields) if wanted is None else wanted) - ({"age"} if time is None else set())
        age = "each mix's own" if usual_age is None else given(usual_age)
        self.show_defaults({"age": age, "specimens": "1", "scatter": "from the data"})
        self._show_fields(limit.of(model))

    def given(self) -> dict[str, Any]:
        """The size of the results tells whether 2,000 is two thousand."""
        values = super().given()
        if isinstance(text := values.get("value"), str):
            values["value"] = parse_typed(text, near=self._typical) or text
        return values

    def read(self) -> bool:
        """Whether the fields are sound."""
        if self._model is None or (limit := self.parse(test=Limit().of(self._model).test)) is None:
            return False
        try:
            check_size(self._model, limit)
        except InputError as error:
            self.mark(error)
            return False
        if limit != self._project.state.limit.of(self._model):
            self._limit = limit
            self._project.update(limit=limit)
        self._show_fields(limit)
        return True

    def _show_fields(self, limit: Limit) -> None:
        faulty = {name for name, field in self.fields.items() if field.property("fault")}
        self.show_only(self._wanted - (set() if limit.specimens > 1 else {"scatter"}) | faulty)


class LimitButton(QPushButton):
    """It says what the limit is. Its fields drop down from it, so that they take no room from the predictions."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setToolTip(tooltip(LIMIT_HELP))
        self._project = workspace.project
        self.form = LimitForm(workspace)
        self.panel = QFrame(self, Qt.WindowType.Popup)
        self.panel.setProperty("role", "card")
        self.done_button = button("Done", self._close, "primary")
        self.remove_button = button("No limit", self._remove)
        actions = row(self.remove_button, STRETCH, self.done_button)
        layout = column(self.form, label(LIMIT_HELP, "muted", wrap=True), actions, margin=12)
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)
        self.form.setFixedWidth(326)
        self.panel.setLayout(layout)
        for field in self.form.findChildren(QLineEdit):
            field.returnPressed.connect(self._close)
        self.clicked.connect(self._open)

    def refresh(self) -> None:
        model = self._project.model
        assert model is not None
        self.form.refresh()
        limit = self._project.state.limit.of(model)
        if limit.value:
            words = limit_in_words(model.table.target, model.table.time_input, limit.replace(specimens=1))
            self.setText(f"&Limit: {literal(words)}")
        else:
            self.setText("Set a &limit…")

    def _open(self) -> None:
        self.panel.move(self.mapToGlobal(QPoint(0, self.height() + 2)))
        self.panel.show()
        self.form.fields["value"].setFocus()

    def _close(self) -> None:
        if self.form.read():
            self.panel.hide()

    def _remove(self) -> None:
        self._project.update(limit=Limit())
        self.panel.hide()
