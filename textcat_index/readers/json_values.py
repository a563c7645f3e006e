"""The values of a JSON Lines file or a JSON array, one at a time and within the limits."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from textcat_index.errors import InputError, LimitError
from textcat_index.readers.limits import MAX_JSON_DEPTH, MAX_JSON_VALUES, MAX_RECORD_BYTES, PAST_RECORD_LIMIT
from textcat_index.readers.records import BadRecord
from textcat_index.readers.stream import Stream

# Where a value was read, and the value or a BadRecord.
Value = tuple[str, Any]

# People paste tabs into strings, which strict JSON forbids.
_DECODER = json.JSONDecoder(strict=False)
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NOT_STRUCTURE = re.compile(rf'(?:{_STRING}|"(?s:.*)|[^"\[\]{{}},]++)++', re.DOTALL)
_UP_TO_BRACKET = re.compile(rf'(?:{_STRING}|[^"\[\]{{}}]++)*+', re.DOTALL)
_SCALAR = re.compile(rf'{_STRING}|[^\s,"\[\]{{}}]++(?=[\s,"\[\]{{}}])', re.DOTALL)
_SPACE = re.compile(r"[\s,]*+")
_STEP = {"[": 1, "{": 1, "]": -1, "}": -1, ",": 0}
_TOO_DEEP = f"The JSON is nested past the limit of {MAX_JSON_DEPTH} levels."


def json_values(stream: Stream, lines: bool) -> Iterator[Value]:
    """`lines` is what the file's name says; the first lines can overrule it."""
    first, second, *_ = [*(line.rstrip() for line in stream.sample.lstrip().split("\n", 2)), ""]
    if first.startswith("["):
        by_line = lines and first.endswith("]") and second.startswith(("[", "{"))
    else:
        by_line = first.endswith("}") or (
            not first.endswith(("{", "[", ",")) and (lines or second.endswith("}"))
        )
        by_line = by_line or (first.endswith(",") and second.startswith("{") and second.endswith("}"))
    return _line_values(stream) if by_line else _streamed_values(stream)


def _line_values(stream: Stream) -> Iterator[Value]:
    name = stream.name
    for number, line in enumerate(stream.lines(), 1):
        if not line.isspace():
            origin = f"{name}, line {number}"
            # Files that were joined end to end keep their byte order marks.
            yield origin, _parsed(origin, line.lstrip("\ufeff"))


def _parsed(origin: str, text: str) -> Any:
    if len(text) > MAX_JSON_VALUES or text.count("[") + text.count("{") > MAX_JSON_DEPTH:
        structure = _NOT_STRUCTURE.sub("", text)
        if structure.count(",") > MAX_JSON_VALUES:
            return BadRecord(origin, f"The JSON is past the limit of {MAX_JSON_VALUES:,} values.", LimitError)
        if any(depth > MAX_JSON_DEPTH for depth in accumulate(map(_STEP.__getitem__, structure))):
            return BadRecord(origin, _TOO_DEEP, LimitError)
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        return BadRecord(
            origin, f"The JSON is broken at character {error.pos + 1} ({error.msg.removesuffix(' at')})."
        )
    except ValueError:
        return BadRecord(origin, "The JSON holds a number too long to read.")


def _streamed_values(stream: Stream) -> Iterator[Value]:
    """The items of arrays, or objects that follow each other, wherever the lines break."""
    text = _Window(stream)
    in_array = False
    number = 0
    while character := text.next_character():
        if character == ("]" if in_array else "["):
            in_array = not in_array
            text.take(1)
            continue
        number += 1
        origin = f"{stream.name}, line {text.line}, record {number}"
        yield origin, _parsed(origin, text.take(text.value_length(origin)))
    if in_array:
        raise InputError(
            f"{stream.name}, line {text.line}: The JSON array is never closed. Is the file cut off?"
        )


class _Window:
    """The unread part of a text, of which only the current value is held."""

    def __init__(self, stream: Stream) -> None:
        self._blocks = stream.blocks()
        self._text, self._at = "", 0
        self.line = 1

    def next_character(self) -> str:
        while True:
            self.take(self._length_of(_SPACE, 0))
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def take(self, length: int) -> str:
        taken = self._text[self._at : self._at + length]
        self._at += length
        self.line += taken.count("\n")
        return taken

    def value_length(self, origin: str) -> int:
        """Find where the value ends by its brackets, so that a broken one costs only itself."""
        length = depth = 0
        while True:
            if depth == 0 and self._text[self._at] not in "[{":
                if found := self._length_of(_SCALAR, 0) or int(self._text[self._at] in "]}"):
                    return found
            else:
                length += self._length_of(_UP_TO_BRACKET, length)
                if step := _STEP.get(self._text[self._at + length : self._at + length + 1]):
                    length, depth = length + 1, depth + step
                    if depth == 0:
                        return length
                    if depth > MAX_JSON_DEPTH:
                        raise LimitError(f"{origin}: {_TOO_DEEP}")
                    continue
            if len(self._text) - self._at > MAX_RECORD_BYTES:
                raise LimitError(f"{origin} {PAST_RECORD_LIMIT}.")
            if not self._extend():
                raise InputError(f"{origin}: The JSON is broken: a quote or bracket is never closed.")

    def _length_of(self, pattern: re.Pattern[str], offset: int) -> int:
        match = pattern.match(self._text, self._at + offset)
        return match.end() - match.start() if match else 0

    def _extend(self) -> bool:
        """Double what is held, so that a long value is scanned only a few times."""
        parts = [self._text[self._at :]]
        wanted, added = min(len(parts[0]), MAX_RECORD_BYTES - len(parts[0])), 0
        for block in self._blocks:
            parts.append(block)
            added += len(block)
            if added > wanted:
                break
        self._text, self._at = "".join(parts), 0
        return added > 0
