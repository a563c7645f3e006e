"""The very large inputs of benchmarks/limits.py, written without being held in memory."""

import csv
import gzip
import json
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

UNPACKED_MEGABYTES = 5 * 1024
LARGE_CSV_BYTES = 500 << 20


def write_gzipped_line(start: bytes, path: Path) -> None:
    megabyte = gzip.compress(b"word " * ((1 << 20) // 5 + 1))
    with path.open("wb") as file:
        file.write(gzip.compress(start))
        file.writelines(megabyte for _ in range(UNPACKED_MEGABYTES))


def write_workbook(path: Path) -> None:
    row = b'<row><c t="inlineStr"><is><t>' + b"word " * 6000 + b"</t></is></c></row>"
    megabyte = row * ((1 << 20) // len(row) + 1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            "xl/workbook.xml", '<workbook><sheets><sheet name="a" r:id="a"/></sheets></workbook>'
        )
        archive.writestr(
            "xl/_rels/workbook.xml.rels",
            '<Relationships><Relationship Id="a" Target="worksheets/sheet1.xml"/></Relationships>',
        )
        with archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=True) as sheet:
            sheet.write(b"<worksheet><sheetData>")
            sheet.writelines(megabyte for _ in range(UNPACKED_MEGABYTES))
            sheet.write(b"</sheetData></worksheet>")


def write_deep_json(path: Path) -> None:
    path.write_text('{"text": ' + "[" * 100_000 + "]" * 100_000 + "}\n")


# Each input's file name, its writer, and the limit that its refusal must name.
CASES: dict[str, tuple[str, Callable[[Path], None], str]] = {
    "gzipped line of 5 GB, JSON Lines": ("a.jsonl.gz", partial(write_gzipped_line, b'{"text": "'), "100 MB"),
    "gzipped line of 5 GB, JSON array": ("a.json.gz", partial(write_gzipped_line, b'[{"text": "'), "100 MB"),
    "gzipped line of 5 GB, CSV": ("a.csv.gz", partial(write_gzipped_line, b"text\n"), "100 MB"),
    "gzipped line of 5 GB, plain": ("a.txt.gz", partial(write_gzipped_line, b""), "100 MB"),
    "workbook that unpacks to 5 GB": ("a.xlsx", write_workbook, "512 MB"),
    "JSON nested 100,000 deep": ("deep.jsonl", write_deep_json, "100 levels"),
}


def write_large_csv(path: Path, corpus: Path) -> int:
    """The corpus over and over, each row with a new id and one word of its own. Returns the row count."""
    numbers = count(1)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        while True:
            with gzip.open(corpus, "rt", encoding="utf-8") as lines:
                for record, number in zip(map(json.loads, lines), numbers, strict=False):
                    writer.writerow([number, f"{record['text']} ref{number}", record["label"]])
                    if number % 1000 == 0 and file.tell() >= LARGE_CSV_BYTES:
                        return number
