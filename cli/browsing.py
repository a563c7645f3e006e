"""The commands that show what an index holds: `search`, `show`, `postings` and `export`."""

from collections.abc import Iterable
from typing import Annotated

from typer import Argument, Option

from textcat_index import Document
from textcat_index.cli.csv_output import print_csv
from textcat_index.cli.destination import output_form, printing_to
from textcat_index.cli.escaping import printable_lines
from textcat_index.cli.opening import reading
from textcat_index.cli.options import Database, DocumentId, Json, OutputFile, Raw, Weighting
from textcat_index.cli.output import Column, labels_text, print_fields, print_json, print_records
from textcat_index.cli.progress import ProgressBar
from textcat_index.errors import UsageError
from textcat_index.excerpts import as_text, excerpt


def search(
    database: Database,
    text: Annotated[str, Argument(metavar="TEXT", help="The text to find documents like.")],
    k: Annotated[int, Option("-k", metavar="N", min=1, help="How many documents to list.")] = 10,
    weighting: Weighting = None,
    as_json: Json = False,
) -> None:
    """List the documents nearest to a text."""
    with reading(database) as index:
        hits = index.search(text, k=k, weighting=weighting)
    print_records(
        hits,
        [
            Column("id"),
            Column("label", style="bold"),
            Column("score", numeric=True),
            Column("text", prose=True),
        ],
        lambda hit: [hit.id, labels_text(hit.labels), f"{hit.score:.3f}", excerpt(hit.text)],
        as_json=as_json,
        if_none="No document shares a term with this text.",
    )


def show(database: Database, id: DocumentId, as_json: Json = False) -> None:
    """Show one document, with its labels and terms."""
    with reading(database) as index:
        document, counts = index.get(id), index.term_counts(id)
    terms = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
    if as_json:
        print_json(
            {
                "id": id,
                "labels": document.labels,
                "text": document.text,
                "added_at": document.added_at,
                "terms": terms,
            }
        )
        return
    print_fields(
        [
            ("id", id),
            ("label", labels_text(document.labels)),
            ("added", document.added_at or ""),
            ("terms", as_text(terms)),
        ]
    )
    if isinstance(document.text, str):
        print(f"\n{printable_lines(document.text)}")


def postings(
    database: Database,
    word: Annotated[str, Argument(metavar="WORD", help="A word, analysed as the documents were.")],
    as_json: Json = False,
) -> None:
    """List the documents that hold a word, with counts and weights."""
    with reading(database) as index:
        print_records(
            index.postings(word),
            [
                Column("term"),
                Column("id"),
                Column("label", style="bold"),
                Column("count", numeric=True),
                Column("weight", numeric=True),
            ],
            lambda one: [one.term, one.id, labels_text(one.labels), str(one.count), f"{one.weight:.4f}"],
            as_json=as_json,
            if_none="No document holds this word.",
        )


def export(
    database: Database,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines, which is the default.")] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    raw: Raw = False,
    output: OutputFile = None,
) -> None:
    """Print every document, in a form that add reads back."""
    form = output_form(as_csv=as_csv, as_json=as_json, raw=raw, output=output)
    if form is None and (output or "").lower().endswith(".tsv"):
        raise UsageError(f"{output}: export writes no .tsv files. Name a .csv or a .jsonl file.")
    with (
        reading(database) as index,
        printing_to(output, database=database),
        ProgressBar(beside_results=True) as bar,
    ):
        documents = bar.counting("Exporting", index.documents(), len(index))
        key = "labels" if index.multi_label else "label"
        if form == "csv":
            _export_csv(documents, key, raw)
            return
        for one in documents:
            print_json({"id": one.id, "text": one.text, key: getattr(one, key), "added_at": one.added_at})


def _export_csv(documents: Iterable[Document], key: str, raw: bool) -> None:
    from textcat_index.readers import labels_cell, text_cell

    def row(document: Document) -> list[str]:
        labels = labels_cell(document.labels) if key == "labels" else document.labels[0]
        return [document.id or "", text_cell(document.text), labels, document.added_at or ""]

    print_csv(["id", "text", key, "added_at"], map(row, documents), raw=raw)
