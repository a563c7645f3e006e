"""Files, folders and standard input, read as documents to learn or as texts to classify."""

from textcat_index.readers.cells import escape_cell, labels_cell, text_cell, unescape_cell
from textcat_index.readers.formats import FORMATS
from textcat_index.readers.opening import read_documents, read_queries
from textcat_index.readers.sources import Query, QuerySource, Source

__all__ = [
    "FORMATS",
    "Query",
    "QuerySource",
    "Source",
    "escape_cell",
    "labels_cell",
    "read_documents",
    "read_queries",
    "text_cell",
    "unescape_cell",
]
