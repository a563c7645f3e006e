"""How the library tells its caller things short of an error: notices and progress."""

import logging
from collections.abc import Callable

# A choice made for the user is logged at INFO, anything they may want to act on at WARNING.
notices = logging.getLogger("textcat_index")

# Called with a stage's name, how much of it is done, and its total where that is known.
Progress = Callable[[str, int, int | None], None]


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The `Progress` that shows nothing."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
