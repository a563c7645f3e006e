"""Opening a source: the two entry points, and the checks on their options."""

import os
from dataclasses import replace
from typing import Any

from textcat_index.document import Labels, checked_labels
from textcat_index.errors import UsageError
from textcat_index.readers import formats
from textcat_index.readers.options import (
    Column,
    OneOrMoreColumns,
    Options,
    checked_columns,
    checked_delimiter,
    checked_encoding,
)
from textcat_index.readers.records import shown
from textcat_index.readers.sources import QuerySource, Source


def read_documents(
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    no_header: bool = False,
    skip_bad: bool = False,
    skip_unlabelled: bool = False,
    text_column: OneOrMoreColumns = None,
    label_column: OneOrMoreColumns = None,
    id_column: Column | None = None,
    label: Labels | None = None,
    table: str | None = None,
    query: str | None = None,
    multi_label: bool = False,
) -> Source:
    """Open a file, a folder or standard input ("-") as labelled documents.

    The format and columns are settled by this call, and the records are read as they are asked for.
    A column is a name or a number from 1. `label` gives every record that label. `multi_label` says that
    a document may have several labels or none. `table` picks an SQLite table or a workbook's sheet.
    """
    options = _checked_options(
        format=format,
        encoding=encoding,
        delimiter=delimiter,
        no_header=no_header,
        text_column=text_column,
        label_column=label_column,
        id_column=id_column,
        table=table,
        query=query,
        multi_label=multi_label,
        needs_labels=label is None,
    )
    if label is not None and options.label_columns:
        raise UsageError(
            f"Give either --label or --label-column {shown(options.label_columns[0])}, not both."
        )
    labels = None if label is None else checked_labels(label)
    return Source(source, options, labels, skip_bad, skip_unlabelled)


def read_queries(
    source: str | os.PathLike[str], *, skip_bad: bool = False, skip_unlabelled: bool = False, **layout: Any
) -> QuerySource:
    """Open a source as texts to classify. It takes the options of `read_documents`, and needs no labels."""
    return QuerySource(source, _checked_options(for_queries=True, needs_labels=False, **layout), skip_bad)


def _checked_options(
    *, text_column: OneOrMoreColumns = None, label_column: OneOrMoreColumns = None, **others: Any
) -> Options:
    given = Options(**others)
    for option, value in (("--table", given.table), ("--query", given.query)):
        if not isinstance(value, str | None):
            raise UsageError(f"{option} takes a string, not {value!r}.")
    return replace(
        given,
        format=formats.checked_format(given.format),
        encoding=checked_encoding(given.encoding),
        delimiter=checked_delimiter(given.delimiter),
        text_columns=checked_columns(text_column, "--text-column"),
        label_columns=checked_columns(label_column, "--label-column"),
    )
