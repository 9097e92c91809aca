"""The error that users see as one line, without a traceback."""


class StudyError(Exception):
    """Something that the user can put right. The message says what, and how."""
