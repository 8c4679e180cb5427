"""The one exception that inkcalc raises for a cause the user can act on."""


class InkcalcError(Exception):
    """Its message is written for the user; commands print it in place of a traceback."""


def explain(error: Exception) -> str:
    """One plain line for an error of ours or of the operating system."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return str(error)
