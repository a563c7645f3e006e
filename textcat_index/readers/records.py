"""What every reader hands over, whatever its format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from textcat_index.errors import InputError


class Record(NamedTuple):
    origin: str
    text: Any  # checked when it becomes a document or a query
    # None is a record that nobody labelled; an empty list says that no label applies.
    labels: Sequence[str] | None = None
    id: str | None = None
    added_at: str | None = None
    cells: Sequence[str] | None = None


class BadRecord(NamedTuple):
    """A record that cannot be read, in a source that can go on after it."""

    origin: str
    problem: str
    error: type[InputError] = InputError


class Ignored(NamedTuple):
    """Something that is no record at all, such as an image in a folder. It is counted, and never an error."""

    origin: str
    reason: str


Item = Record | BadRecord | Ignored


@dataclass
class Reading:
    """A source that has been opened: its records, and how they are laid out."""

    items: Iterable[Item]
    columns: Sequence[str] = ()
    text_columns: Sequence[str] = ()
    label_columns: Sequence[str] = ()
    id_column: str | None = None
    delimiter: str | None = None


def shown(value: object, width: int = 40) -> str:
    """A user's value for a message: short, quoted, and with control characters spelt out."""
    text = str(value)
    return repr(text if len(text) <= width else text[: width - 3] + "...")
