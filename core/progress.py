"""How long library calls report their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much is done, and how much there is in all."""


def silent(task: str, done: int, total: int) -> None:
    """The default: report nothing."""
