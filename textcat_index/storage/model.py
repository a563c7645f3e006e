"""The linear model's tables: its parameters, each feature's weights, and each document's alphas."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from textcat_index.rows import Array, Rows
from textcat_index.storage import features
from textcat_index.storage.packing import pack, records_of, unpack
from textcat_index.storage.snapshot import Snapshot, Transaction, as_json, new_token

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
    found, blobs = (
        features.read_all(snapshot) if keys is None else (keys, features.read(snapshot, keys.tolist()))
    )
    records, offsets = unpack(blobs, WEIGHT)
    held = (offsets[1:] > offsets[:-1]).nonzero()[0]
    offsets = np.append(offsets[held], len(records))
    labels, values = records["label"], records["value"].astype(np.float32)
    is_weight = labels != 0
    weights = Rows(offsets - np.arange(len(offsets)), labels[is_weight], values[is_weight])
    return FeatureRows(np.asarray(found, np.int64)[held], values[offsets[:-1]], weights)


def write_features(transaction: Transaction, rows: FeatureRows) -> None:
    """Store a new model's rows."""
    for start in range(0, len(rows.keys), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        blobs = _packed(rows.term_weights[part], rows.weights.slice(part.start, part.stop))
        features.insert(transaction, rows.keys[part].tolist(), blobs)


def update_features(transaction: Transaction, rows: FeatureRows, deleted: Array) -> None:
    blobs = _packed(rows.term_weights, rows.weights) + [b""] * len(deleted)
    features.update(transaction, rows.keys.tolist() + deleted.tolist(), blobs)


def delete_features(transaction: Transaction, keys: Array) -> None:
    features.update(transaction, keys.tolist(), [b""] * len(keys))


def _packed(term_weights: Array, weights: Rows) -> list[bytes]:
    offsets = weights.offsets + np.arange(len(weights.offsets))
    is_weight = np.ones(offsets[-1], bool)
    is_weight[offsets[:-1]] = False
    labels, values = np.zeros(offsets[-1], np.uint16), np.empty(offsets[-1], np.float32)
    labels[is_weight], values[is_weight], values[offsets[:-1]] = weights.columns, weights.values, term_weights
    return pack(records_of(WEIGHT, labels, values), offsets)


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
    for table in ("model", "features", "recent_features", "alphas"):
        transaction.run(f"DELETE FROM {table}")


def write_fit(transaction: Transaction, fit: Fit) -> None:
    transaction.insert(
        "model", [new_token()], [fit.documents], [fit.changed], [fit.features], [json.dumps(fit.parameters)]
    )
