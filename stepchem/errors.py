"""Errors that are the user's to fix. Commands print them as one line, with no traceback."""


class StepchemError(Exception):
    """Ends the command. The message names the cause and, where there is one, the fix."""


class RecordError(StepchemError):
    """One reaction is unusable and the rest of its file can go on.

    The message is the reason alone. Whoever reads the file adds its name and line.
    """
