"""Two search engines to compare `search` with. Both stem, as we do, and give the ten best hits."""

import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import bm25s
import Stemmer


class Fts5:
    def __init__(self, path: Path, texts: Sequence[str]) -> None:
        self._connection = sqlite3.connect(path)
        self._connection.execute("PRAGMA cache_size = -65536")
        self._connection.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = 'porter unicode61')")
        with self._connection:
            self._connection.executemany("INSERT INTO texts VALUES (?)", ((text,) for text in texts))

    def optimize(self) -> None:
        with self._connection:
            self._connection.execute("INSERT INTO texts (texts) VALUES ('optimize')")

    def search(self, text: str) -> list[tuple[int, str]]:
        words = dict.fromkeys(re.findall(r"[^\W_]+", text.lower()))
        query = " OR ".join(f'"{word}"' for word in words) or '""'
        sql = "SELECT rowid, text FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT 10"
        return self._connection.execute(sql, [query]).fetchall()


class Bm25s:
    """In memory, with its numba backend and its usual stop list."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._stemmer = Stemmer.Stemmer("english")
        self._retriever = bm25s.BM25(backend="numba")
        tokens = bm25s.tokenize(list(texts), stemmer=self._stemmer, show_progress=False)
        self._retriever.index(tokens, show_progress=False)

    def search(self, text: str) -> object:
        tokens = bm25s.tokenize([text], stemmer=self._stemmer, return_ids=False, show_progress=False)
        return self._retriever.retrieve(tokens, k=10, show_progress=False)
