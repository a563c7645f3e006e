"""The ways in which programs arrange records in JSON, all brought to one object a record."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from textcat_index.errors import InputError, LimitError
from textcat_index.readers import names as known
from textcat_index.readers.annotations import plain_record
from textcat_index.readers.header import numbered, recognised
from textcat_index.readers.json_values import Value
from textcat_index.readers.limits import MAX_COLUMNS
from textcat_index.readers.options import Options
from textcat_index.readers.records import BadRecord, shown


def objects(values: Iterator[Value], options: Options) -> Iterator[Value]:
    """Every record as an object or a BadRecord."""
    start = list(islice(values, 2))
    if len(start) == 1 and isinstance(whole := start[0][1], dict) and plain_record(whole) is whole:
        records = (
            _from_split(whole)
            or _from_keys(whole)
            or _from_columns(whole)
            or _from_wrapper(start[0][0], whole, options)
        )
        if records:
            start = [(f"{start[0][0]}, item {number}", item) for number, item in enumerate(records, 1)]
    names = start.pop(0)[1] if start and _is_header(start[0][1], options) else []
    for origin, value in chain(start, values):
        yield origin, _object(origin, value, names)


def _is_header(value: Any, options: Options) -> bool:
    is_names = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return is_names and not options.no_header and recognised(value, options) >= 2


def _object(origin: str, value: Any, names: list[str]) -> Any:
    if isinstance(value, dict):
        return plain_record(value)
    if isinstance(value, BadRecord):
        return value
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, list):
        # spaCy's examples are pairs of a text and its annotations.
        if len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], dict) and not names:
            return {**value[1], "text": value[0]}
        if len(value) > MAX_COLUMNS:
            return BadRecord(origin, f"The row is past the limit of {MAX_COLUMNS:,} columns.", LimitError)
        return dict(zip(names or numbered(len(value)), value, strict=False))
    return BadRecord(origin, f"The record is {json.dumps(value)[:40]}, not an object.")


def _from_split(whole: dict[str, Any]) -> list[Any]:
    """{"columns": ["text", "label"], "data": [[...], [...]]}"""
    names, rows = whole.get("columns"), whole.get("data", whole.get("rows"))
    if not (
        isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    ):
        return []
    return [dict(zip(map(str, names), row, strict=False)) for row in rows]


def _from_keys(whole: dict[str, Any]) -> list[Any]:
    """{"an id": {"text": ...}, ...}, or {"a label": ["a text", ...], ...}"""
    items = list(whole.values())
    if known.usual(list(whole), known.TEXT_NAMES[:1]):
        return []
    if all(isinstance(item, dict) and known.usual(list(item), known.TEXT_NAMES) for item in items):
        return [{"id": key, **item} for key, item in whole.items()]
    are_texts = all(isinstance(item, list) and all(isinstance(text, str) for text in item) for item in items)
    # Lists of one length may be columns instead.
    if are_texts and len(set(map(len, items))) > 1 and not known.usual(list(whole), known.LABEL_NAMES):
        return [{"text": text, "label": label} for label, texts in whole.items() for text in texts]
    return []


def _from_columns(whole: dict[str, Any]) -> list[Any]:
    """{"text": [...], "label": [...]}, or with each column keyed by row, as pandas writes by default."""
    columns = list(whole.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        columns = [[column[row] for row in columns[0]] for column in columns]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return []
    if len(columns) == 1 and not all(isinstance(cell, str) for cell in columns[0]):
        return []
    if all(isinstance(cell, dict) for column in columns for cell in column):
        return []
    return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]


def _from_wrapper(origin: str, whole: dict[str, Any], options: Options) -> list[Any]:
    """{"count": 2, "results": [{...}, {...}]}"""
    asked = {str(column).partition(".")[0] for column in options.text_columns}
    own = [key for key, item in whole.items() if not isinstance(item, list)]
    if known.usual(own, known.TEXT_NAMES[:1]) or asked & set(whole):
        return []
    lists = {
        key: item
        for key, item in whole.items()
        if isinstance(item, list) and item and isinstance(item[0], dict)
    }
    # A helpdesk sends the users and groups that its tickets mention along with them.
    keys = [key for key, item in lists.items() if known.usual(list(item[0]), known.TEXT_NAMES)] or list(lists)
    if len(keys) > 1:
        raise InputError(
            f"{origin}: there are records under both {shown(keys[0])} and {shown(keys[1])}. "
            "Save the list that you want as a file of its own."
        )
    return lists[keys[0]] if keys else []
