"""How a delimited file is written: its delimiter, and whether its quote marks quote."""

import io
import re
from collections import Counter
from dataclasses import dataclass
from importlib.util import find_spec, module_from_spec
from itertools import islice
from typing import Any

from textcat_index.limits import MAX_DOCUMENT_BYTES
from textcat_index.readers.header import TITLE_ROWS, recognised
from textcat_index.readers.options import Options

_DELIMITERS = "\t,;|"
_ROWS_JUDGED = 200
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)


def _private_csv() -> Any:
    """A copy of the csv module's parser with its own field limit, which is otherwise one for the process."""
    spec: Any = find_spec("_csv")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    # Room for the marks that `escape_cell` and `text_cell` put before a document of the largest size.
    module.field_size_limit(MAX_DOCUMENT_BYTES + 16)
    return module


csv = _private_csv()


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    has_sep_line: bool
    # Quote marks are ordinary characters, and a line is a record.
    bare_quotes: bool
    # People who type a table put a space after each delimiter.
    spaced: bool
    width: int


def dialect_of(sample: str, is_whole: bool, options: Options, usual: str) -> Dialect:
    sep_line = _SEP_LINE.match(sample)
    sample = sample[sep_line.end() :] if sep_line else sample
    if not is_whole:
        sample = sample[: sample.rfind("\n") + 1] or sample
    delimiter = options.delimiter or (sep_line and sep_line[1]) or _likeliest(sample, options, usual)
    rows = _rows(sample, delimiter)
    header = max(rows[:TITLE_ROWS], key=lambda row: min(2, recognised(row, options)), default=[])
    return Dialect(
        delimiter,
        has_sep_line=bool(sep_line),
        bare_quotes=delimiter == "\t" and options.format != "csv" and _has_bare_quotes(sample, is_whole),
        spaced=len(header) > 1 and not options.no_header and all(c.startswith(" ") for c in header[1:]),
        width=len(header) if recognised(header, options) > 1 else _usual_width(rows)[0],
    )


def table_delimiter(sample: str, options: Options) -> str | None:
    """The delimiter of a file whose name does not say that it is a table, or None if it is plain lines."""
    if sep_line := _SEP_LINE.match(sample):
        return options.delimiter or sep_line[1]
    delimiter = options.delimiter or _likeliest(sample, options, ",")
    if options.describes_table:
        return delimiter
    rows = _rows(sample, delimiter)
    named = any(len(row) > 1 and recognised(row, options) >= 2 for row in rows[:TITLE_ROWS])
    width, share = _usual_width(rows)
    if named or width < 2 or share <= 0.9:
        return delimiter if named else None
    # A space after the comma makes "Question, if I may" a sentence.
    has_header = recognised(rows[0], options) and not any(cell.startswith(" ") for cell in rows[0])
    # Plain lines could not be added without a label, so the refusal of a table will help more.
    return delimiter if has_header or delimiter == "\t" or options.needs_labels else None


def _likeliest(sample: str, options: Options, usual: str) -> str:
    def merit(delimiter: str) -> tuple[int, float, bool, bool]:
        rows = _rows(sample, delimiter)
        named = max((recognised(row, options) for row in rows[:TITLE_ROWS] if len(row) > 1), default=0)
        if named < 2:
            named = bool(rows) and recognised(rows[0], options) > 0
            if named and len(rows[0]) == 1:
                return 1, 0, delimiter == usual, False
        width, share = _usual_width(rows)
        # Prose has commas and semicolons, but seldom tabs.
        is_table = width > 1 and share > 0.5
        return named, share if is_table else 0, is_table and delimiter == "\t", delimiter == usual

    return max(_DELIMITERS, key=merit)


def _rows(sample: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    return list(islice((row for row in rows if any(row)), _ROWS_JUDGED))


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    if not rows:
        return 0, 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return width, count / len(rows)


def _has_bare_quotes(sample: str, is_whole: bool) -> bool:
    """Whether every line is a whole record, and the quote marks are not those of a CSV writer."""
    lines = [line.split("\t") for line in re.split(r"[\r\n]+", sample) if line]
    if '"' not in sample or len(set(map(len, lines))) > 1 or len(lines[0]) < 2:
        return False
    field = r'(?:"(?:[^"]++|"")*+' + ('"' if is_whole else r'(?:"|\Z)') + r'|[^"\t\r\n]*+)'
    if not re.fullmatch(rf"{field}(?:[\t\r\n]{field})*+", sample):
        return True
    # One stray quote may close another. Its lines then hold labels that other lines have too.
    unpaired = [line for line in lines if "".join(line).count('"') % 2]
    for position in range(len(lines[0]) if unpaired else 0):
        counts = Counter(line[position] for line in lines)
        cells = [line[position] for line in unpaired]
        if all(cell.strip() and '"' not in cell and counts[cell] > 1 for cell in cells):
            return True
    return False
