"""The ways in which work ends early."""


class UserError(Exception):
    """Something that the user can put right. The message says what is wrong, where, and what to do."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class NotYet(UserError):
    """Nothing is wrong, but the user has still to supply something. The window says so without alarm."""


class Stopped(Exception):
    """The user pressed Stop. A model that catches this returns the best that it has so far."""


class Cancelled(BaseException):
    """The user pressed Cancel. Like KeyboardInterrupt, it passes through `except Exception`."""
