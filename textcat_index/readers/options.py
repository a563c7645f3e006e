"""The options of a source, checked once for every reader."""

from collections.abc import Sequence
from dataclasses import dataclass

from textcat_index.errors import UsageError
from textcat_index.readers.decoding import is_encoding

# A column's name, or its number from 1.
Column = str | int
OneOrMoreColumns = Column | Sequence[Column] | None

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


@dataclass(frozen=True, kw_only=True)
class Options:
    format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    no_header: bool = False
    text_columns: tuple[Column, ...] = ()
    label_columns: tuple[Column, ...] = ()
    id_column: Column | None = None
    table: str | None = None
    query: str | None = None
    multi_label: bool = False
    # The records are to be classified: their cells are kept, and no label is read.
    for_queries: bool = False
    # The records must bring their own labels.
    needs_labels: bool = True

    @property
    def describes_table(self) -> bool:
        return bool(self.delimiter or self.no_header or self.named_columns)

    @property
    def named_columns(self) -> tuple[Column, ...]:
        ids = () if self.id_column in (None, "none") else (self.id_column,)
        return (*self.text_columns, *self.label_columns, *ids)


def checked_columns(columns: OneOrMoreColumns, option: str) -> tuple[Column, ...]:
    listed = () if columns is None else tuple(columns) if isinstance(columns, list | tuple) else (columns,)
    for column in listed:
        if isinstance(column, bool) or not isinstance(column, str | int):
            raise UsageError(f"{option} takes a column's name or its number from 1, not {column!r}.")
    return listed


def checked_delimiter(delimiter: str | None) -> str | None:
    if delimiter is None:
        return None
    character = _DELIMITER_NAMES.get(str(delimiter).lower(), str(delimiter))
    if len(character) != 1 or character in '"\r\n\0':
        raise UsageError(f"--delimiter takes one character, or tab, not {delimiter!r}.")
    return character


def checked_encoding(encoding: str | None) -> str | None:
    if encoding is not None and not is_encoding(encoding):
        raise UsageError(
            f"--encoding {encoding!r} is not a known encoding. Examples: utf-8, cp1251, shift_jis."
        )
    return encoding
