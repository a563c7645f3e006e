"""The linear model's packed rows, by key.

An edit changes hundreds of rows all over `features`, each on a page of its own. So it appends them to
`recent_features` as one blob, and the blobs are folded into the table when a few have gathered.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from textcat_index.rows import offsets_of
from textcat_index.storage.packing import split
from textcat_index.storage.snapshot import Snapshot, Transaction, as_json, new_token

_FOLD_FROM_BYTES = 600_000
# Rows stay in memory for as long as `features` is unchanged, until they take about this much.
_CACHED_BYTES = 64_000_000
_BYTES_A_CACHED_KEY = 120


@dataclass(frozen=True, slots=True)
class _Recent:
    tokens: Sequence[int]
    rows: dict[int, bytes]


@dataclass(slots=True)
class _Stored:
    token: int
    rows: dict[int, bytes] = field(default_factory=dict)
    size: int = 0


def read(snapshot: Snapshot, keys: list[int]) -> list[bytes]:
    """Each key's row; b"" where the model has none."""
    stored, recent = snapshot.cached("feature rows", lambda: (_stored(snapshot), _recent(snapshot)))
    rows = stored.rows
    if stored.size > _CACHED_BYTES:
        # Replaced, not cleared: other threads may be reading it.
        rows = stored.rows = {}
        stored.size = 0
    missing = [key for key in keys if key not in rows]
    if missing:
        sql = "SELECT value, weights FROM json_each(?) CROSS JOIN features ON features.key = value"
        found = dict.fromkeys(missing, b"")
        found.update(snapshot.all(sql, as_json(missing)))
        rows.update(found)
        stored.size += sum(map(len, found.values())) + _BYTES_A_CACHED_KEY * len(found)
    blobs = map(rows.__getitem__, keys)
    return list(map(recent.get, keys, blobs) if recent else blobs)


def read_all(snapshot: Snapshot) -> tuple[Sequence[int], Sequence[bytes]]:
    """Every key, ascending, and its row, which may be b""."""
    keys, blobs = snapshot.columns("SELECT key, weights FROM features")
    if recent := _recent(snapshot):
        rows = dict(zip(keys, blobs, strict=True)) | recent
        keys = sorted(rows)
        blobs = list(map(rows.__getitem__, keys))
    return keys, blobs


def update(transaction: Transaction, keys: list[int], blobs: list[bytes]) -> None:
    """Replace rows; b"" deletes one."""
    sizes = np.array(list(map(len, blobs)), "<u4")
    transaction.run(
        "INSERT INTO recent_features (token, keys, sizes, weights) VALUES (?, ?, ?, ?)",
        *(new_token(), np.array(keys, "<i8").tobytes(), sizes.tobytes(), b"".join(blobs)),
    )
    sql = "SELECT sum(length(keys) + length(sizes) + length(weights)) FROM recent_features"
    if transaction.one(sql)[0] >= _FOLD_FROM_BYTES:
        _fold(transaction)


def _fold(transaction: Transaction) -> None:
    stored, recent = _stored(transaction), _recent(transaction)
    kept = sorted(key for key, blob in recent.items() if blob)
    insert(transaction, kept, list(map(recent.__getitem__, kept)))
    deleted = [key for key, blob in recent.items() if not blob]
    transaction.run("DELETE FROM features WHERE key IN (SELECT value FROM json_each(?))", as_json(deleted))
    transaction.run("DELETE FROM recent_features")
    token = new_token()
    transaction.run("UPDATE model SET token = ?", token)
    size = stored.size + sum(map(len, recent.values())) + _BYTES_A_CACHED_KEY * len(recent)
    transaction.shared["stored features"] = _Stored(token, stored.rows | recent, size)


def insert(transaction: Transaction, keys: list[int], blobs: list[bytes]) -> None:
    transaction.insert("features", keys, blobs, replace=True)


def _stored(snapshot: Snapshot) -> _Stored:
    token = (snapshot.one("SELECT token FROM model") or [0])[0]
    held = snapshot.shared.get("stored features")
    if held is None or held.token != token:
        held = snapshot.shared["stored features"] = _Stored(token)
    return held


def _recent(snapshot: Snapshot) -> dict[int, bytes]:
    """The newest row of each recent key. Only blobs that this process has not seen yet are unpacked."""
    tokens = snapshot.columns("SELECT token FROM recent_features ORDER BY number")[0]
    held = snapshot.shared.get("recent features")
    if held is None or held.tokens != tokens[: len(held.tokens)]:
        held = _Recent([], {})
    if len(held.tokens) < len(tokens):
        rows = held.rows.copy()
        sql = "SELECT keys, sizes, weights FROM recent_features ORDER BY number LIMIT -1 OFFSET ?"
        for keys, sizes, weights in snapshot.all(sql, len(held.tokens)):
            blobs = split(weights, offsets_of(np.frombuffer(sizes, "<u4")))
            rows.update(zip(np.frombuffer(keys, "<i8").tolist(), blobs, strict=True))
        held = snapshot.shared["recent features"] = _Recent(tokens, rows)
    return held.rows
