"""JSON Lines and JSON arrays, as records."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from textcat_index.errors import InputError, LimitError
from textcat_index.readers import names as known
from textcat_index.readers.annotations import Annotated, plain_labels
from textcat_index.readers.cells import labels_cell, text_cell
from textcat_index.readers.columns import Choice, Columns, ticked
from textcat_index.readers.formats import extension_of
from textcat_index.readers.json_shapes import objects
from textcat_index.readers.json_values import Value, json_values
from textcat_index.readers.limits import MAX_COLUMNS
from textcat_index.readers.options import Options
from textcat_index.readers.records import BadRecord, Item, Reading, Record, shown
from textcat_index.readers.stream import Stream

_SAMPLE_RECORDS = 1000
_SAMPLE_BYTES = 4 << 20


def read_json(stream: Stream, options: Options) -> Reading:
    lines = (options.format or extension_of(stream.path)) != "json"
    values = objects(json_values(stream, lines), options)
    start: list[Value] = []
    for value in values:
        start.append(value)
        if len(start) >= _SAMPLE_RECORDS or stream.consumed > _SAMPLE_BYTES:
            break
    sample = [record for _, record in start if isinstance(record, dict)]
    if not sample:
        return Reading(_faults_only(chain(start, values)))
    if options.needs_labels and not options.label_columns and isinstance(sample[0], Annotated):
        options = replace(options, label_columns=("label",))
    names = _column_names(sample)
    if len(names) > MAX_COLUMNS:
        raise LimitError(f"{stream.name} is past the limit of {MAX_COLUMNS:,} columns.")
    # A key that the user names may first appear after the sample, unless the sample is all there is.
    following = list(islice(values, 1))
    start += following
    asked = [c for c in options.named_columns if isinstance(c, str) and not c.isdecimal()]
    folded_names = set(map(known.folded, names))
    names += [c for c in asked if known.folded(c) not in folded_names and (following or _is_path(c, sample))]
    rows = [[_cell(_at(record, name))[:200] for name in names] for record in sample]
    columns = Columns(stream.name, names, rows, replace(options, no_header=False))
    choice = columns.choose()
    columns.announce(choice)
    keys = _Keys(names, choice, options)
    return Reading(
        keys.records(chain(start, values)),
        columns=names,
        text_columns=keys.text,
        label_columns=keys.labels,
        id_column=keys.id,
    )


def _column_names(sample: list[dict[str, Any]]) -> list[str]:
    """The records' keys. If none is a text's, it may lie deeper, so nested objects are listed by path."""
    names = list(dict.fromkeys(key for record in sample for key in record))
    if known.usual(names, known.TEXT_NAMES):
        return names
    return list(dict.fromkeys(path for record in sample for path in _paths(record)))


def _paths(record: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in record.items():
        # A mapping of numbers is term counts or scores, and is one value.
        is_nested = isinstance(value, dict) and any(isinstance(item, str | dict) for item in value.values())
        if is_nested and not any(known.usual([key], tiers) for tiers in (known.LABEL_NAMES, known.ID_NAMES)):
            yield from _paths(value, f"{prefix}{key}.")
        else:
            yield prefix + key


class _Keys:
    def __init__(self, names: list[str], choice: Choice, options: Options) -> None:
        self.names, self.all_labels, self.for_queries = names, choice.all_labels, options.for_queries
        self.ticks = choice.ticks
        self.text = [names[position] for position in choice.text]
        self.labels = [names[position] for position in choice.labels]
        self.id = None if choice.id is None else names[choice.id]
        # An export holds exactly what an index held, so nothing in it is trimmed.
        self.is_export = any(set(names) == set(keys) for keys in known.EXPORTS)

    def records(self, values: Iterable[Value]) -> Iterator[Item]:
        for origin, record in values:
            if isinstance(record, BadRecord):
                yield record
                continue
            try:
                yield self._record(origin, record)
            except InputError as error:
                yield BadRecord(origin, str(error))

    def _record(self, origin: str, record: dict[str, Any]) -> Record:
        text = self._text(record)
        id = None if self.id is None else self._name(_at(record, self.id), "id") or None
        if self.for_queries:
            cells = [self._query_cell(name, _at(record, name)) for name in self.names]
            return Record(origin, text, None, id, None, cells)
        labels = None
        for key in self.labels:
            value = _at(record, key)
            found = ticked(key, _cell(value)) if self.ticks else self._labels(value)
            if found is not None:
                labels = found if labels is None else labels + found
            if labels and not self.all_labels:
                break
        return Record(origin, text, labels, id, record.get("added_at") if self.is_export else None)

    def _text(self, record: dict[str, Any]) -> Any:
        if len(self.text) == 1 and isinstance(text := record.get(self.text[0]), str | dict):
            return text
        parts = [_at(record, key) for key in self.text]
        if (
            all(part is None for part in parts)
            and not self.for_queries
            and not any(k in record for k in self.text)
        ):
            raise InputError(f"The record has no {shown(self.text[0])}.")
        return "\n".join(filter(None, map(_words, parts)))

    def _labels(self, value: Any) -> list[str] | None:
        value = plain_labels(value)
        if isinstance(value, list):
            return [label for item in value if (label := self._name(item, "label"))]
        label = self._name(value, "label")
        return [label] if label else None

    def _name(self, value: Any, kind: str) -> str:
        if isinstance(value, str):
            return value if self.is_export else value.strip()
        if isinstance(value, dict) and list(value) == ["$oid"]:
            return _cell(value["$oid"])
        if isinstance(value, list | dict):
            raise InputError(f"The {kind} {shown(_cell(value))} is not a string or a number.")
        return _cell(value)

    def _query_cell(self, name: str, value: Any) -> str:
        """A value as a table's cell, from which `add` will read the same text or labels."""
        if [name] == self.text:
            return text_cell(value if isinstance(value, dict) else _words(value))
        if isinstance(value, list | dict) and (name in self.labels or known.usual([name], known.LABEL_NAMES)):
            with suppress(InputError):
                return labels_cell(self._labels(value) or [])
        return _cell(value)


def _faults_only(values: Iterable[Value]) -> Iterator[Item]:
    for origin, value in values:
        if not isinstance(value, BadRecord):
            raise InputError(
                f"{origin} is the first sound record, too late to find the columns. Mend those above."
            )
        yield value


def _at(record: dict[str, Any], name: str) -> Any:
    """The value of a key, or of a path such as `fields.body`."""
    if name in record:
        return record[name]
    value: Any = record
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _is_path(name: str, sample: list[dict[str, Any]]) -> bool:
    return any(_at(record, name) is not None for record in sample)


def _words(value: Any) -> str:
    """A list of tokens or of sentences is a text too."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return " ".join(value)
    if isinstance(value, list | dict):
        raise InputError(f"The text {shown(_cell(value))} is not a string.")
    return _cell(value)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)
