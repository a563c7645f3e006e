"""Rows of cells, from any kind of table, as records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from textcat_index.errors import InputError, LimitError
from textcat_index.notices import notices, plural
from textcat_index.readers import names as known
from textcat_index.readers.cells import is_list, labels_in_cell, text_in_cell, unescape_cell
from textcat_index.readers.columns import Columns, ticked
from textcat_index.readers.decoding import text_of
from textcat_index.readers.header import (
    TITLE_ROWS,
    check_is_header,
    header_position,
    numbered,
    subheader_rows,
)
from textcat_index.readers.limits import MAX_COLUMNS
from textcat_index.readers.options import Options
from textcat_index.readers.records import BadRecord, Ignored, Item, Reading, Record, shown
from textcat_index.readers.spill import Spill

# Where a row was read, and its cells or what is wrong with it.
Row = tuple[str, list[str] | BadRecord]

# Doccano joins labels with #, which also ends the name c#.
_OTHER_SEPARATOR = re.compile(r"[,;]|\w#\w")
_SAMPLE_ROWS = 1000
_SAMPLE_CHARACTERS = 4 << 20


def read_table(
    source: str,
    rows: Iterable[Row],
    options: Options,
    *,
    names: Sequence[str] | None = None,
    delimiter: str | None = None,
) -> Reading:
    """`names` is for a source that keeps its column names apart from its rows."""
    rows = iter(rows)
    start = _first_rows(rows)
    filled = [
        (at, cells) for at, (_, cells) in enumerate(start) if isinstance(cells, list) and _is_filled(cells)
    ]
    sample = [cells for _, cells in filled]
    if names is None and not sample:
        # With no row to learn the columns from, there is nothing to skip to.
        _raise_first_fault(start)
        return Reading([], delimiter=delimiter)
    if max(map(len, sample), default=0) > MAX_COLUMNS:
        raise LimitError(f"{source} is past the limit of {MAX_COLUMNS:,} columns.")
    sure = True
    if names is None and options.no_header:
        widths = [len(row) for row in sample]
        names = numbered(max(sorted(set(widths)), key=widths.count))
    elif names is None:
        position = header_position(sample, options)
        names, sample, above = sample[position], sample[position + 1 :], start[: filled[position][0]]
        try:
            sure = check_is_header(source, names, sample, options)
        except InputError:
            _raise_first_fault(above)
            raise
        if position:
            notices.info(f"{source}: passed over {plural(position, 'title row')} above the header.")
        if extra := subheader_rows(sample):
            notices.info(f"{source}: passed over {plural(extra, 'row')} of column descriptions.")
        start, sample = start[filled[position + extra][0] + 1 :], sample[extra:]
    columns = Columns(source, names, sample, options)
    table = _Table(columns, delimiter)
    if not sure:
        notices.warning(
            f"{source}: the first row ({shown(', '.join(names), 60)}) was taken for the header. "
            "If it is a record, pass --no-header."
        )
    choice = table.choice
    columns.announce(choice)
    return Reading(
        table.records(chain(start, rows)),
        columns=names,
        text_columns=[names[position] for position in choice.text],
        label_columns=[names[position] for position in choice.labels],
        id_column=None if choice.id is None else names[choice.id],
        delimiter=delimiter,
    )


def cell_of(value: object) -> str:
    """A typed value as its table shows it: the number 1 is `1`, though it arrives as 1.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    if isinstance(value, bytes):
        return text_of(value, "utf_8")
    return "" if value is None else str(value)


class _Table:
    def __init__(self, columns: Columns, delimiter: str | None) -> None:
        self.source, self.names, self.options = columns.source, list(columns.names), columns.options
        self.choice = columns.choose()
        self.spill = Spill(columns, self.choice, delimiter)
        self.is_export = known.is_export(self.names)
        # Only what textcat wrote is unescaped: in any other table an apostrophe is the user's own.
        self.is_escaped = self.is_export or any(map(known.is_predicted, self.names))
        self.splits_labels = self.names[2] == "labels" if self.is_export else self.options.multi_label
        self._labels_of_cell: dict[str, list[str]] = {}
        self._warned = False

    def records(self, rows: Iterable[Row]) -> Iterator[Item]:
        names, choice, spill, for_queries = self.names, self.choice, self.spill, self.options.for_queries
        width, later_names, last_text = len(names), names[1:], max(choice.text)
        blank_lines = 0
        for origin, cells in rows:
            if not isinstance(cells, list):
                yield cells
                continue
            if for_queries and width == 1:
                # In a table of one column, a blank line with records after it is an empty text.
                if not cells:
                    blank_lines += 1
                    continue
                yield from repeat(Record(origin, "", cells=[""]), blank_lines)
                blank_lines = 0
            elif not _is_filled(cells):
                continue
            if width > 1 and cells[1:] == later_names and cells[0].lstrip("\ufeff") == names[0]:
                yield Ignored(origin, "repeated header")
                continue
            if len(cells) < width:
                if len(cells) <= last_text and not for_queries:
                    yield BadRecord(origin, f"The row ends before the text, which is column {last_text + 1}.")
                    continue
                cells = cells + [""] * (width - len(cells))
            row = cells
            if len(cells) > spill.start and spill.happened_in(cells):
                mended = spill.mended(origin, cells)
                if isinstance(mended, BadRecord):
                    yield mended
                    continue
                row = mended
            if for_queries and len(cells) > width:
                cells = row if row is not cells else spill.folded(cells)
            try:
                yield self._record(origin, row, cells)
            except InputError as error:
                yield BadRecord(origin, str(error))
        spill.announce()

    def _record(self, origin: str, row: list[str], cells: list[str]) -> Record:
        choice = self.choice
        if self.is_escaped:
            row, cells = list(map(unescape_cell, row)), list(map(unescape_cell, cells))
        if len(choice.text) == 1:
            cell = row[choice.text[0]]
            text = text_in_cell(cell) if self.is_escaped else cell
        else:
            text = "\n".join(row[position] for position in choice.text if row[position])
        id = (
            None
            if choice.id is None
            else (row[choice.id] if self.is_export else row[choice.id].strip()) or None
        )
        if self.options.for_queries:
            return Record(origin, text, None, id, None, cells[: len(self.names)])
        labels: list[str] = []
        for position in choice.labels:
            cell = row[position]
            labels = labels + (ticked(self.names[position], cell) if choice.ticks else self._labels(cell))
            if labels and not choice.all_labels:
                break
        return Record(origin, text, labels, id, row[3] or None if self.is_export else None)

    def _labels(self, cell: str) -> list[str]:
        labels = self._labels_of_cell.get(cell)
        if labels is None:
            label = cell if self.is_export else cell.strip()
            labels = labels_in_cell(cell) if self.splits_labels else [label] if label else []
            if len(self._labels_of_cell) < 10_000 and len(cell) < 1000:
                self._labels_of_cell[cell] = labels
                self.spill.known_labels.add(label)
            if not self._warned and not self.is_escaped and len(labels) == 1:
                self._warn_of_doubtful(labels[0])
        return labels

    def _warn_of_doubtful(self, label: str) -> None:
        if self.splits_labels and _OTHER_SEPARATOR.search(label):
            doubt = "was read as one label. Several labels in a cell are separated by |."
        elif not self.splits_labels and is_list(label):
            doubt = "was read as one label. An index made with --multi-label reads it as a list."
        elif unescape_cell(label) != label:
            doubt = "keeps its apostrophe, which is dropped only in a table that has a predicted_ column."
        else:
            return
        self._warned = True
        notices.warning(f"{self.source}: {shown(label)} {doubt}")


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    """Enough rows to find the header and judge the columns by, from the first that is not empty."""
    start: list[Row] = []
    characters = faults = 0
    for row in rows:
        cells = row[1]
        if isinstance(cells, BadRecord):
            faults += 1
        elif start or _is_filled(cells):
            characters += sum(map(len, cells))
        else:
            continue
        start.append(row)
        if len(start) >= _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS or faults > TITLE_ROWS:
            break
    return start


def _raise_first_fault(rows: Iterable[Row]) -> None:
    for origin, cells in rows:
        if isinstance(cells, BadRecord):
            raise cells.error(f"{origin}: {cells.problem}")
