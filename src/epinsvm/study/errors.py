"""The error that users see as one line, without a traceback."""

import traceback


class StudyError(Exception):
    """Something that the user can put right. The message says what, and how."""

    @classmethod
    def unexpected(cls, where: str, error: BaseException) -> StudyError:
        """For any other error. Its traceback goes to the log."""
        traceback.print_exception(error)
        return cls(f"{where}: {type(error).__name__}: {' '.join(str(error).split())}")
