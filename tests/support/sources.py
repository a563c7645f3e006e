"""Writing small source files, and reading them back as plain pairs."""

import gzip

from textcat_index.readers import read_documents

TICKETS = [
    ("I was charged twice, please refund €20", "billing"),
    ("The app won’t start on my phone", "bug"),
    ("Where is the parcel for Müller; it is late", "shipping"),
    ("The invoice shows the wrong amount", "billing"),
]


def write(path, content, encoding="utf-8"):
    data = content if isinstance(content, bytes) else content.encode(encoding)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.name.endswith(".gz") else data)
    return path


def pairs(source, **options):
    """Each document's text, then its labels."""
    return [(document.text, *document.labels) for document in read_documents(source, **options)]


def table(rows=TICKETS, header=("text", "label"), delimiter=",", ending="\n"):
    def cell(value):
        needs_quotes = any(character in value for character in delimiter + '"\r\n')
        return '"{}"'.format(value.replace('"', '""')) if needs_quotes else value

    return "".join(
        delimiter.join(map(cell, row)) + ending for row in ([header] if header else []) + list(rows)
    )
