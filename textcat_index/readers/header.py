"""Where a table's header is, and whether it has one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from textcat_index.errors import InputError
from textcat_index.readers import names as known
from textcat_index.readers.columns import Columns
from textcat_index.readers.options import Options

Rows = Sequence[Sequence[str]]
TITLE_ROWS = 30


def recognised(row: Sequence[str], options: Options) -> int:
    """How many kinds of column the row names: text, label, id, and those that the user named."""
    row = row[:1000]
    # No column has the number 0, so that can only be a name.
    names = (c for c in options.named_columns if isinstance(c, str) and (c == "0" or not c.isdecimal()))
    asked = set(map(known.folded, names)) - {""}
    usual = sum(
        bool(known.usual(row, tiers)) for tiers in (known.TEXT_NAMES, known.LABEL_NAMES, known.ID_NAMES)
    )
    return usual + 2 * (len(asked & set(map(known.folded, row))) + ("predicted_label" in row))


def header_position(rows: Rows, options: Options) -> int:
    """The header among rows that are not empty. Those above it are titles."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    scores = [recognised(row, options) for row in rows[:TITLE_ROWS]]
    if scores[0] >= 2 and filled[0] >= 2:
        return 0
    usual_width = Counter(filled).most_common(1)[0][0]
    for position, score in enumerate(scores):
        if score >= 2 and filled[position] >= 2:
            return position
    for position, score in enumerate(scores):
        if (
            score
            and filled[position] >= min(2, usual_width)
            and max(filled[:position], default=0) < filled[position]
        ):
            return position
    # The one column of a list of texts, whose commas nobody quoted.
    if filled[0] == 1 and known.usual(rows[0], known.TEXT_NAMES[:1]):
        return 0
    return next((p for p in range(len(scores)) if filled[p] >= min(2, usual_width)), 0)


def check_is_header(source: str, first: Sequence[str], rows: Rows, options: Options) -> bool:
    """Refuse a first row that is a record. Returns whether it is sure to be a header."""
    score = recognised(first, options)
    if score >= 2 or _is_numbered_by_pandas(first):
        return True
    is_record = _looks_like_record(first, rows, named=score > 0)
    if not is_record and (score or options.named_columns):
        return score > 0
    unnamed = Columns(source, numbered(len(first)), [first, *rows], replace(options, no_header=True))
    if is_record:
        suggestion = "" if options.text_columns else f" {unnamed.likely_options()}"
        raise unnamed.refusal(
            "the first row looks like a record, not a header.",
            f"Pass --no-header{suggestion}. If it is a header, choose the columns by name.",
        )
    raise _not_obvious(Columns(source, first, rows, options), unnamed)


def subheader_rows(rows: Rows) -> int:
    """How many rows under the header still describe the columns: Qualtrics adds questions, then ids."""
    for count, row in enumerate(rows[:2], 1):
        if all(cell.startswith('{"ImportId":') for cell in row):
            return count
    return 0


def numbered(width: int) -> list[str]:
    return [f"column_{number}" for number in range(1, width + 1)]


def _not_obvious(named: Columns, unnamed: Columns) -> InputError:
    return named.refusal(
        "no column has a usual name such as text or label.",
        f"Pass {named.likely_options()}; "
        f"or, if the first row is a record, --no-header {unnamed.likely_options()}.",
    )


def _is_numbered_by_pandas(row: Sequence[str]) -> bool:
    """A dataframe with no column names is saved under `,0,1`."""
    return len(row) > 1 and list(row) == ["", *map(str, range(len(row) - 1))]


def _looks_like_record(first: Sequence[str], rows: Rows, named: bool) -> bool:
    for position, cell in enumerate(map(str.strip, first)):
        below = (row[position].strip() for row in rows if position < len(row) and row != first)
        if cell and len(first) > 1 and cell in below:
            return True
        # A survey's header may ask a question, but it then names some column in the usual way too.
        if not named and (len(cell.split()) > 3 or cell.lstrip("-").replace(".", "", 1).isdecimal()):
            return True
    return False
