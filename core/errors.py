"""Errors that are the user's to fix, shown as a message and never as a traceback."""


class UserError(Exception):
    """Its text is a full explanation, fit for a page or a terminal."""


class NotFoundError(UserError):
    """An id or a name that stands for nothing."""


class VideoError(UserError):
    """This file cannot be read as a video; other files may still be fine."""
