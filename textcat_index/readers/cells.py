"""How values are spelt in the cells of a table that textcat writes, and how they are read back.

A writer passes each cell through `escape_cell`, after `text_cell` or `labels_cell` where they apply.
"""

import json
import re
from collections.abc import Sequence

from textcat_index.document import Content

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?")
_COUNTS_MARK = "term-counts:"
_MARKED = re.compile(rf"\\*{_COUNTS_MARK}")
_NAME = r"""(?:"(?:[^"\\]|\\.)*+"|'[^'\\]*+')"""
_LIST = re.compile(rf"\[\s*+(?:{_NAME}\s*+(?:,\s*+{_NAME}\s*+)*+)?\]")


def escape_cell(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula.

    A cell that only looks escaped gets one too, so that `unescape_cell` is an exact inverse.

    >>> [escape_cell(cell) for cell in ("=1+1", "'=1+1", "-1", "it's")]
    ["'=1+1", "''=1+1", '-1', "it's"]
    """
    return "'" + cell if _FORMULA.match(cell) and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def unescape_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def labels_cell(labels: Sequence[str]) -> str:
    """The labels of a multi-label document in one cell: joined by `|`, or as JSON where that would blur them.

    >>> labels_cell(["a,b", "c"]), labels_cell(["a|b"])
    ('a,b|c', '["a|b"]')
    """
    if any("|" in label or label != label.strip() or label.startswith("[") for label in labels):
        return json.dumps(list(labels), ensure_ascii=False)
    return "|".join(labels)


def is_list(cell: str) -> bool:
    return bool(_LIST.fullmatch(cell.strip()))


def labels_in_cell(cell: str) -> list[str]:
    """The inverse of `labels_cell`. It also reads `['a', 'b']`, which is how pandas writes a list."""
    if is_list(cell):
        try:
            names = re.findall(_NAME, cell)
            return [json.loads(name, strict=False) if name[0] == '"' else name[1:-1] for name in names]
        except ValueError:
            pass
    return [label for part in cell.split("|") if (label := part.strip())]


def text_cell(content: Content) -> str:
    """A text as it is, and term counts as `term-counts:{...}`."""
    if not isinstance(content, str):
        return _COUNTS_MARK + json.dumps(dict(content), ensure_ascii=False)
    return "\\" + content if _MARKED.match(content) else content


def text_in_cell(cell: str) -> Content:
    """The inverse of `text_cell`."""
    if not _MARKED.match(cell):
        return cell
    if cell.startswith("\\"):
        return cell[1:]
    try:
        counts = json.loads(cell.removeprefix(_COUNTS_MARK))
    except (ValueError, RecursionError):
        return cell
    return counts if isinstance(counts, dict) else cell
