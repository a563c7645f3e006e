"""Opening a source: the two entry points, and the checks on their options."""

import os

from textcat_index.document import Labels, checked_labels
from textcat_index.errors import UsageError
from textcat_index.readers import formats
from textcat_index.readers.options import (
    Column,
    Columns,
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
    text_column: Columns = None,
    label_column: Columns = None,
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
    label_columns = checked_columns(label_column, "--label-column")
    if label is not None and label_columns:
        raise UsageError(f"Give either --label or --label-column {shown(label_columns[0])}, not both.")
    options = Options(
        format=formats.checked_format(format),
        encoding=checked_encoding(encoding),
        delimiter=checked_delimiter(delimiter),
        no_header=no_header,
        text_columns=checked_columns(text_column, "--text-column"),
        label_columns=label_columns,
        id_column=id_column,
        table=table,
        query=query,
        multi_label=multi_label,
        needs_labels=label is None,
    )
    labels = None if label is None else checked_labels(label)
    return Source(source, options, labels, skip_bad, skip_unlabelled)


def read_queries(
    source: str | os.PathLike[str],
    *,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    no_header: bool = False,
    skip_bad: bool = False,
    skip_unlabelled: bool = False,
    text_column: Columns = None,
    label_column: Columns = None,
    id_column: Column | None = None,
    table: str | None = None,
    query: str | None = None,
    multi_label: bool = False,
) -> QuerySource:
    """Open a source as texts to classify. It takes the options of `read_documents`, and needs no labels."""
    options = Options(
        format=formats.checked_format(format),
        encoding=checked_encoding(encoding),
        delimiter=checked_delimiter(delimiter),
        no_header=no_header,
        text_columns=checked_columns(text_column, "--text-column"),
        label_columns=checked_columns(label_column, "--label-column"),
        id_column=id_column,
        table=table,
        query=query,
        for_queries=True,
        needs_labels=False,
    )
    return QuerySource(source, options, skip_bad)
