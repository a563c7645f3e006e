"""The ways in which programs arrange records in JSON, all brought to one object a record."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from textcat_index.readers import names as known
from textcat_index.readers.annotations import plain_record
from textcat_index.readers.json_values import Value
from textcat_index.readers.options import Options
from textcat_index.readers.records import BadRecord


def objects(values: Iterator[Value], options: Options) -> Iterator[Value]:
    """Every record as an object or a BadRecord."""
    start = list(islice(values, 2))
    if len(start) == 1 and isinstance(whole := start[0][1], dict) and plain_record(whole) is whole:
        records = _from_split(whole) or _from_columns(whole) or _from_wrapper(whole, options)
        if records:
            start = [(f"{start[0][0]}, item {number}", item) for number, item in enumerate(records, 1)]
    for origin, value in chain(start, values):
        yield origin, _object(origin, value)


def _object(origin: str, value: Any) -> Any:
    if isinstance(value, dict):
        return plain_record(value)
    if isinstance(value, BadRecord):
        return value
    if isinstance(value, str):
        return {"text": value}
    if isinstance(value, list):
        return {f"column_{number}": item for number, item in enumerate(value, 1)}
    return BadRecord(origin, f"The record is {json.dumps(value)[:40]}, not an object.")


def _from_split(whole: dict[str, Any]) -> list[Any]:
    """{"columns": ["text", "label"], "data": [[...], [...]]}"""
    names, rows = whole.get("columns"), whole.get("data", whole.get("rows"))
    if not (
        isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    ):
        return []
    return [dict(zip(map(str, names), row, strict=False)) for row in rows]


def _from_columns(whole: dict[str, Any]) -> list[Any]:
    """{"text": [...], "label": [...]}, or with each column keyed by row, as pandas writes by default."""
    columns = list(whole.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        columns = [[column[row] for row in columns[0]] for column in columns]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return []
    if len(columns) == 1 and not all(isinstance(cell, str) for cell in columns[0]):
        return []
    return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]


def _from_wrapper(whole: dict[str, Any], options: Options) -> list[Any]:
    """{"count": 2, "results": [{...}, {...}]}"""
    asked = {str(column).partition(".")[0] for column in options.text_columns}
    own = [key for key, item in whole.items() if not isinstance(item, list)]
    if known.usual(own, known.TEXT_NAMES[:1]) or asked & set(whole):
        return []
    lists = [item for item in whole.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    return lists[0] if len(lists) == 1 else []
