"""The two ways in which work ends early without being a fault of the program."""


class InputError(ValueError):
    """A fault in what the user gave. The message is a plain sentence for them that names the cause.

    `field` names the setting at fault, if there is one, so that a form can mark it.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Stopped(Exception):
    """The user pressed Stop."""
