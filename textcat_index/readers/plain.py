"""Text with little or no structure: fastText lines, plain lines, one text, one page."""

import re
from collections.abc import Iterator

from textcat_index.errors import LimitError
from textcat_index.limits import MAX_DOCUMENT_BYTES
from textcat_index.notices import notices
from textcat_index.readers.limits import MAX_RECORD_BYTES, PAST_RECORD_LIMIT
from textcat_index.readers.options import Options
from textcat_index.readers.records import Reading, Record
from textcat_index.readers.stream import Stream

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)\s*")


def read_fasttext(stream: Stream, options: Options) -> Reading:
    def records() -> Iterator[Record]:
        for origin, line in numbered_lines(stream):
            if line.strip() or options.for_queries:
                labels = _FASTTEXT_LABEL.findall(line)
                yield Record(origin, _FASTTEXT_LABEL.sub("", line).strip(), labels)

    return Reading(records())


def read_lines(stream: Stream, options: Options) -> Reading:
    if not options.format:
        notices.info(f"{stream.name}: each line is a text. To read the whole as one, pass --format text.")
    # An empty line gets its answer too, so that the output lines up with the input.
    return Reading(
        Record(origin, line) for origin, line in numbered_lines(stream) if options.for_queries or line.strip()
    )


def read_text(stream: Stream, options: Options) -> Reading:
    return Reading([Record(stream.name, whole_text(stream))])


def read_html(stream: Stream, options: Options) -> Reading:
    return Reading([Record(stream.name, page_text(stream))])


def numbered_lines(stream: Stream) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(stream.lines(), 1):
        yield f"{stream.name}, line {number}", line.rstrip("\r\n")


def whole_text(stream: Stream, *, quiet: bool = False) -> str:
    limit = f"is past the limit of {MAX_DOCUMENT_BYTES >> 20} MB for one document"
    return _joined(stream, MAX_DOCUMENT_BYTES, limit, quiet)


def page_text(stream: Stream, *, quiet: bool = False) -> str:
    from textcat_index.readers.markup import html_text

    return html_text(_joined(stream, MAX_RECORD_BYTES, PAST_RECORD_LIMIT, quiet))


def _joined(stream: Stream, limit: int, past_limit: str, quiet: bool) -> str:
    blocks = []
    size = 0
    for block in stream.blocks(quiet=quiet):
        blocks.append(block)
        size += len(block.encode(errors="replace"))
        if size > limit:
            raise LimitError(f"{stream.name} {past_limit}.")
    return "".join(blocks).replace("\r\n", "\n")
