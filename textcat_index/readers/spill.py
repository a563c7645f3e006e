"""Rows with more cells than the header names, because a delimiter in the text was not quoted."""

from collections.abc import Sequence

from textcat_index.notices import notices, plural
from textcat_index.readers import names as known
from textcat_index.readers.columns import Choice, Columns
from textcat_index.readers.limits import MAX_COLUMNS
from textcat_index.readers.records import BadRecord

_ROWS_THAT_MAKE_A_COLUMN = 5


class Spill:
    """The unnamed end of a table, from `start` up to any predictions that were appended to it."""

    def __init__(self, columns: Columns, choice: Choice, delimiter: str | None) -> None:
        names = columns.names
        self._source, self._width, self._for_queries = columns.source, len(names), columns.options.for_queries
        self._joint = delimiter or ","
        self._text = max(choice.text)
        chosen = {*choice.text, *choice.labels, choice.id}
        full = max(_ROWS_THAT_MAKE_A_COLUMN, len(columns.rows))
        own = [p for p, name in enumerate(names) if not known.is_predicted(name)]
        named = [p for p in own if names[p].strip() or p in chosen or len(columns.values(p)) >= full]
        self.start = max(named, default=0) + 1
        self._predictions = len(names) - max(own, default=0) - 1
        # A label that is out of place shows that the cells after the text have moved.
        labels = choice.labels or known.usual(names, known.LABEL_NAMES)
        self._label = next((p for p in labels if self._text < p < self.start), None)
        self.known_labels: set[str] = set()
        if self._label is not None:
            whole = [row for row in columns.rows if len(row) > self._label and not self.happened_in(row)]
            self.known_labels.update(row[self._label].strip() for row in whole)
        self._rows: dict[bool, tuple[str, int]] = {}

    def happened_in(self, cells: Sequence[str]) -> bool:
        return any(map(str.strip, cells[self.start : len(cells) - self._predictions]))

    def mended(self, origin: str, cells: list[str]) -> list[str] | BadRecord:
        """The row with its text in one cell again; or itself, if the extra cells are not text."""
        if len(cells) > MAX_COLUMNS:
            return BadRecord(origin, f"The row is past the limit of {MAX_COLUMNS:,} columns.")
        end = len(cells) - self._predictions
        extra = max(p for p in range(self.start, end) if cells[p].strip()) + 1 - self.start
        if self._label is not None:
            if cells[self._label].strip() in self.known_labels:
                self._count(origin, joined=False)
                return cells
            if cells[self._label + extra].strip() not in self.known_labels and not self._for_queries:
                return BadRecord(
                    origin,
                    f"The row has {self.start + extra} cells for {plural(self.start, 'column')}, so its "
                    f"label is in doubt: a text that holds {self._joint!r} needs quotes.",
                )
        self._count(origin, joined=True)
        after = self._text + extra + 1
        row = [
            *cells[: self._text],
            self._joint.join(cells[self._text : after]),
            *cells[after : self.start + extra],
        ]
        return row + [""] * (self._width - self._predictions - len(row)) + cells[end:]

    def folded(self, cells: list[str]) -> list[str]:
        """A row as wide as the header, which keeps the extra cells in its last."""
        last = self._width - 1
        return [*cells[:last], self._joint.join(filter(None, cells[last:]))]

    def announce(self) -> None:
        for joined, (first, count) in self._rows.items():
            outcome = "were joined to the text" if joined else "were not read as text"
            notices.warning(
                f"{self._source}: {plural(count, 'row')} spilled into unnamed columns "
                f"(the first is {first}); the extra cells {outcome}."
            )

    def _count(self, origin: str, joined: bool) -> None:
        first, count = self._rows.get(joined, (origin.removeprefix(f"{self._source}, "), 0))
        self._rows[joined] = first, count + 1
