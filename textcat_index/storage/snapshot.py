"""One consistent view of the index: an open transaction, with the totals that it began with."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, TypeVar

from textcat_index.rows import Array

Value = TypeVar("Value")
Cache = dict[str, tuple[int, Any]]

# The lowest limit on bound variables that SQLite has shipped with.
_VARIABLES = 999


@dataclass(slots=True)
class State:
    """`revision` is drawn at random by each write: a counter would repeat after a restored backup."""

    revision: int
    next_document: int
    documents: int
    terms: int
    postings: int


class Snapshot:
    def __init__(self, connection: sqlite3.Connection, cache: Cache | None) -> None:
        self.connection = connection
        self._cache = cache
        row = self.one("SELECT revision, next_document, documents, terms, postings FROM state")
        if row is None:
            raise sqlite3.DatabaseError("the state table is empty")
        self.state = State(*row)

    def cached(self, name: str, compute: Callable[[], Value]) -> Value:
        """A value kept in memory, for all threads, until the next write."""
        if self._cache is None:
            return compute()
        held = self._cache.get(name)
        if held is None or held[0] != self.state.revision:
            held = self._cache[name] = (self.state.revision, compute())
        return held[1]

    def all(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def one(self, sql: str, *parameters: object) -> Any:
        rows = self.all(sql, *parameters)
        return rows[0] if rows else None

    def columns(self, sql: str, *parameters: object) -> list[Sequence[Any]]:
        """A query's result, column by column."""
        cursor = self.connection.execute(sql, parameters)
        width = len(cursor.description)
        cells = list(chain.from_iterable(cursor))
        return [cells[column::width] for column in range(width)]


class Transaction(Snapshot):
    """A snapshot that writes. It caches nothing, since what it sees may never be committed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        super().__init__(connection, None)
        # Work that a bulk write has put off, and that must be done before anything else looks.
        self.deferred: Callable[[], None] | None = None

    def settle(self) -> None:
        work, self.deferred = self.deferred, None
        if work:
            work()

    def save_state(self) -> None:
        state = self.state
        state.revision = int.from_bytes(os.urandom(7)) + 1
        self.run(
            "UPDATE state SET revision = ?, next_document = ?, documents = ?, terms = ?, postings = ?",
            *(state.revision, state.next_document, state.documents, state.terms, state.postings),
        )

    def run(self, sql: str, *parameters: object) -> int:
        return self.connection.execute(sql, parameters).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self.connection.executemany(sql, rows)

    def insert(self, table: str, *columns: Sequence[object], replace: bool = False) -> None:
        """Insert whole rows, many to a statement, which halves the cost of each."""
        width = len(columns)
        cells: list[object] = [None] * (width * len(columns[0]))
        for position, column in enumerate(columns):
            cells[position::width] = column
        # FAIL spares SQLite a journal for each statement; the transaction is rolled back anyway.
        head = f"INSERT OR {'REPLACE' if replace else 'FAIL'} INTO {table} VALUES "
        start = 0
        # Three sizes of statement, so that all stay prepared.
        for rows in (_VARIABLES // width, 16, 1):
            size = rows * width
            starts = range(start, len(cells) - size + 1, size)
            if starts:
                sql = head + ",".join([f"({','.join('?' * width)})"] * rows)
                self.run_many(sql, (cells[first : first + size] for first in starts))
                start = starts[-1] + size


def as_json(values: Sequence[object] | Array) -> str:
    """A list as one parameter for `json_each`, which no limit on variables applies to."""
    return json.dumps(values if isinstance(values, Sequence) else values.tolist(), ensure_ascii=False)
