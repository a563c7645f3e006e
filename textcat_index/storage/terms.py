"""The terms table. A term's row holds its df, its newest postings and its cell of each centroid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from textcat_index.errors import IndexFileError
from textcat_index.rows import Array
from textcat_index.storage.packing import Blob
from textcat_index.storage.snapshot import Snapshot, Transaction, as_json

Packed = Literal["recent_postings", "centroids"]


@dataclass(slots=True)
class TermRows:
    numbers: Array
    frequencies: Array
    recent_postings: list[Blob]
    centroids: list[Blob]


def look_up(snapshot: Snapshot, terms: Sequence[str]) -> tuple[Array, Array]:
    """Each term's number and df, both 0 for one that no document holds."""
    sql = "SELECT key, number, df FROM json_each(?) CROSS JOIN terms ON term = value"
    positions, *found = snapshot.columns(sql, as_json(terms))
    result = np.zeros((2, len(terms)), np.int64)
    result[:, positions] = found
    return result[0], result[1]


def column(snapshot: Snapshot, name: Packed | Literal["term", "df"], numbers: Array) -> Sequence[Any]:
    sql = f"SELECT {name} FROM json_each(?) CROSS JOIN terms ON number = value"
    return snapshot.columns(sql, as_json(numbers))[0]


def all_numbers(snapshot: Snapshot) -> Array:
    return np.sort(np.array(snapshot.columns("SELECT number FROM terms")[0], np.int64))


def highest_number(snapshot: Snapshot) -> int:
    return snapshot.one("SELECT coalesce(max(number), 0) FROM terms")[0]


def read(snapshot: Snapshot, numbers: Array, *, new: int = 0) -> TermRows:
    """The rows of these terms. The last `new` of them are not stored yet, and come blank."""
    sql = "SELECT df, recent_postings, centroids FROM json_each(?) CROSS JOIN terms ON number = value"
    frequencies, recent, centroids = snapshot.columns(sql, as_json(numbers[: len(numbers) - new]))
    if len(frequencies) + new != len(numbers):
        raise IndexFileError("A term of a stored document is missing. Run optimize to rebuild the index.")
    blank = [b""] * new
    return TermRows(numbers, np.array([*frequencies, *[0] * new]), [*recent, *blank], [*centroids, *blank])


def write(transaction: Transaction, rows: TermRows, new_terms: Sequence[str]) -> None:
    """Store rows from `read`, naming the new ones. A term that no document holds is deleted."""
    held = len(rows.numbers) - len(new_terms)
    numbers, frequencies = rows.numbers.tolist(), rows.frequencies.tolist()
    changed = zip(frequencies[:held], rows.recent_postings, rows.centroids, numbers, strict=False)
    transaction.run_many(
        "UPDATE terms SET df = ?, recent_postings = ?, centroids = ? WHERE number = ?",
        (row for row in changed if row[0]),
    )
    gone = rows.numbers[rows.frequencies == 0]
    if len(gone):
        transaction.run("DELETE FROM terms WHERE number IN (SELECT value FROM json_each(?))", as_json(gone))
    transaction.insert(
        "terms",
        *(numbers[held:], new_terms, frequencies[held:], rows.recent_postings[held:], rows.centroids[held:]),
    )
    transaction.state.terms += len(new_terms) - len(gone)


def clear(transaction: Transaction) -> None:
    transaction.run("DELETE FROM terms")
    transaction.state.terms = 0
