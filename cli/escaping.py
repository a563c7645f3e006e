"""Keeping users' text from acting on a terminal, or from splitting a line or a column."""

import re
from collections.abc import Mapping

from textcat_index.document import Content

# Controls, line separators, overrides of the writing direction, and bytes that were never text.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""The text on one line, with whatever would not print written as `\t`, `\n` or `\x1b`."""
    return UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def printable_lines(text: str) -> str:
    """As `printable`, but keeping the line breaks."""
    return "\n".join(printable(line.expandtabs()) for line in re.split("\r?\n", text))


def as_text(content: Content) -> str:
    if isinstance(content, Mapping):
        return " ".join(f"{term}:{count}" for term, count in content.items())
    return content


def excerpt(content: Content, length: int = 200) -> str:
    """The start of a text, its white space folded."""
    text = " ".join(as_text(content).split(maxsplit=length)[:length])
    return text if len(text) <= length else text[: length - 3] + "..."
