"""The linear model's tables: its parameters, each feature's weights, and each document's alphas."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat_index.rows import Array, Rows
from textcat_index.storage.packing import pack, records_of, unpack
from textcat_index.storage.snapshot import Snapshot, Transaction, as_json

# A feature's row begins with its term weight, under the label number 0, which no class has.
WEIGHT = np.dtype([("label", "<u2"), ("value", "<f2")])
_ROWS_AT_ONCE = 100_000


@dataclass(frozen=True, slots=True)
class Fit:
    """The last fit: how many documents it saw, and how many have been edited since."""

    documents: int
    changed: int
    features: int
    parameters: dict[str, Any]

    def is_outgrown(self, more_edits: int = 0) -> bool:
        return (self.changed + more_edits) * 10 >= max(self.documents, 1)


@dataclass(frozen=True, slots=True)
class FeatureRows:
    """`keys` ascend, and the columns of `weights` are label numbers."""

    keys: Array
    term_weights: Array
    weights: Rows


def last_fit(snapshot: Snapshot) -> Fit | None:
    def read() -> Fit | None:
        row = snapshot.one("SELECT documents, changed, features, parameters FROM model")
        return row and Fit(row[0], row[1], row[2], json.loads(row[3]))

    return snapshot.cached("fit", read)


def count_changes(transaction: Transaction, documents: int) -> None:
    transaction.run("UPDATE model SET changed = changed + ?", documents)


def read_features(snapshot: Snapshot, keys: Array | None = None) -> FeatureRows:
    """The rows of those of the ascending `keys` that the model holds; or all its rows."""
    if keys is None:
        found, blobs = snapshot.columns("SELECT key, weights FROM features")
    else:
        sql = "SELECT value, weights FROM json_each(?) CROSS JOIN features ON features.key = value"
        found, blobs = snapshot.columns(sql, as_json(keys))
    records, offsets = unpack(blobs, WEIGHT)
    weights = records[records["label"] != 0]
    rows = Rows(offsets - np.arange(len(offsets)), weights["label"], weights["value"].astype(np.float32))
    return FeatureRows(np.array(found, np.int64), records["value"][offsets[:-1]].astype(np.float32), rows)


def write_features(transaction: Transaction, rows: FeatureRows) -> None:
    for start in range(0, len(rows.keys), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        weights = rows.weights.slice(part.start, part.stop)
        offsets = weights.offsets + np.arange(len(weights.offsets))
        records = np.zeros(offsets[-1], WEIGHT)
        records["value"][offsets[:-1]] = rows.term_weights[part]
        places = np.arange(len(weights.columns)) + weights.row_of_entries() + 1
        records["label"][places], records["value"][places] = weights.columns, weights.values
        transaction.insert("features", rows.keys[part].tolist(), pack(records, offsets), replace=True)


def delete_features(transaction: Transaction, keys: Array) -> None:
    transaction.run("DELETE FROM features WHERE key IN (SELECT value FROM json_each(?))", as_json(keys))


def read_alphas(snapshot: Snapshot, documents: Array) -> Rows:
    sql = "SELECT coalesce(alphas, x'') FROM json_each(?) LEFT JOIN alphas ON document = value"
    records, offsets = unpack(snapshot.columns(sql, as_json(documents))[0], WEIGHT)
    return Rows(offsets, records["label"], records["value"].astype(np.float32))


def write_alphas(transaction: Transaction, documents: Array, alphas: Rows) -> None:
    for start in range(0, len(documents), _ROWS_AT_ONCE):
        part = alphas.slice(start, start + _ROWS_AT_ONCE)
        blobs = pack(records_of(WEIGHT, part.columns, part.values), part.offsets)
        transaction.insert("alphas", documents[start : start + _ROWS_AT_ONCE].tolist(), blobs, replace=True)


def delete_alphas(transaction: Transaction, documents: Array) -> None:
    transaction.run(
        "DELETE FROM alphas WHERE document IN (SELECT value FROM json_each(?))", as_json(documents)
    )


def clear(transaction: Transaction) -> None:
    for table in ("model", "features", "alphas"):
        transaction.run(f"DELETE FROM {table}")


def write_fit(transaction: Transaction, fit: Fit) -> None:
    transaction.insert("model", [fit.documents], [fit.changed], [fit.features], [json.dumps(fit.parameters)])
