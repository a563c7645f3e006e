"""Weka's ARFF, sparse or dense: term counts, or a table of texts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from textcat_index.errors import InputError, UsageError
from textcat_index.notices import notices
from textcat_index.readers.counts import check_length, counted
from textcat_index.readers.names import is_column_number
from textcat_index.readers.options import Options
from textcat_index.readers.plain import numbered_lines
from textcat_index.readers.records import BadRecord, Item, Reading, Record, shown
from textcat_index.readers.stream import Stream
from textcat_index.readers.table import Row, read_table

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|[{{}}%]|[^\s,{{}}%]++""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

Lines = Iterator[tuple[str, str]]


class _Attribute(NamedTuple):
    name: str
    kind: str
    # What a sparse row means by leaving the attribute out: 0, or the first of its listed values.
    default: str


def read_arff(stream: Stream, options: Options) -> Reading:
    lines = numbered_lines(stream)
    attributes = _attributes(stream.name, lines)
    if any(attribute.kind == "string" for attribute in attributes):
        names = [attribute.name for attribute in attributes]
        return read_table(stream.name, _table_rows(lines, attributes), options, names=names)
    if options.text_columns or options.id_column not in (None, "none"):
        raise UsageError(f"{stream.name} holds term counts, so only --label-column applies.")
    label = _class_position(stream.name, attributes, options)
    if label is not None and options.needs_labels:
        notices.info(f"{stream.name}: term counts, label from {shown(attributes[label].name)}.")
    label_columns = [] if label is None else [attributes[label].name]
    return Reading(_count_records(lines, attributes, label), label_columns=label_columns)


def _attributes(source: str, lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for origin, line in lines:
        try:
            tokens = _tokens(line)
        except InputError as error:
            raise type(error)(f"{origin}: {error}") from None
        keyword = tokens[0].lower() if tokens else "@relation"
        if keyword == "@data" and attributes:
            return attributes
        if keyword == "@attribute" and len(tokens) >= 3:
            kind = "nominal" if tokens[2] == "{" and len(tokens) > 3 else tokens[2].lower()
            default = _unquoted(tokens[3]) if kind == "nominal" else "" if kind == "string" else "0"
            attributes.append(_Attribute(_unquoted(tokens[1]), kind, default))
        elif keyword != "@relation":
            raise InputError(
                f"{origin}: an ARFF header has @attribute lines and then @data, not {shown(line)}."
            )
    raise InputError(f"{source} has no @data line, so it is not a whole ARFF file.")


def _class_position(source: str, attributes: list[_Attribute], options: Options) -> int | None:
    names = [attribute.name for attribute in attributes]
    if options.label_columns:
        wanted = str(options.label_columns[0])
        is_number = is_column_number(wanted, 1, len(names))
        if len(options.label_columns) > 1 or not (wanted in names or is_number):
            raise UsageError(f"Give --label-column the name or number of one attribute of {source}.")
        return names.index(wanted) if wanted in names else int(wanted) - 1
    nominal = [position for position, attribute in enumerate(attributes) if attribute.kind == "nominal"]
    named = [position for position in nominal if "class" in names[position].lower()]
    if len(nominal) == 1 or len(named) == 1 or (nominal and nominal[-1] == len(names) - 1):
        return named[0] if len(named) == 1 else nominal[-1]
    if options.needs_labels:
        raise InputError(f"{source}: no attribute is clearly the class. Name one with --label-column.")
    return None


def _count_records(lines: Lines, attributes: list[_Attribute], label: int | None) -> Iterator[Item]:
    for origin, line in lines:
        try:
            if (values := _values(line, len(attributes))) is None:
                continue
            name = "" if label is None else values.pop(label, attributes[label].default)
            counts = counted((attributes[position].name, value or "?") for position, value in values.items())
            yield Record(origin, counts, [name] if name else None)
        except InputError as error:
            yield BadRecord(origin, str(error), type(error))


def _table_rows(lines: Lines, attributes: list[_Attribute]) -> Iterator[Row]:
    for origin, line in lines:
        try:
            if (values := _values(line, len(attributes))) is not None:
                yield origin, [values.get(p, attribute.default) for p, attribute in enumerate(attributes)]
        except InputError as error:
            yield origin, BadRecord(origin, str(error), type(error))


def _values(line: str, width: int) -> dict[int, str] | None:
    """A row's values by position, with a missing one as "". A weight after the row is passed over."""
    tokens = _tokens(line)
    if not tokens:
        return None
    if tokens[0] != "{":
        tokens = tokens[: tokens.index("{")] if "{" in tokens else tokens
        if len(tokens) != width:
            raise InputError(f"The row has {len(tokens):,} values for {width:,} attributes.")
        return dict(enumerate(map(_value, tokens)))
    if "}" not in tokens or tokens.index("}") % 2 == 0:
        raise InputError("A sparse row is pairs of attribute number and value between { and }.")
    pairs = tokens[1 : tokens.index("}")]
    for number in pairs[::2]:
        if not is_column_number(number, 0, width - 1):
            raise InputError(f"{shown(number)} is not an attribute number from 0 to {width - 1}.")
    return dict(zip(map(int, pairs[::2]), map(_value, pairs[1::2]), strict=True))


def _tokens(line: str) -> list[str]:
    check_length(line)
    tokens = _TOKEN.findall(line)
    return tokens[: tokens.index("%")] if "%" in tokens else tokens


def _value(token: str) -> str:
    return "" if token == "?" else _unquoted(token)


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
