"""Class centroids, as cells packed in each term's row: the class, its summed weight and its count."""

import numpy as np

from textcat_index.rows import Array, Rows, run_starts, stable_order
from textcat_index.storage import terms
from textcat_index.storage.packing import pack, records_of, unpack
from textcat_index.storage.snapshot import Snapshot

CELL = np.dtype([("label", "<u2"), ("sum", "<i8"), ("count", "<i8")])
# Sums are fixed-point integers, so that removing a document cancels its addition exactly.
UNIT = 2.0**32


def read(snapshot: Snapshot, numbers: Array) -> tuple[Rows, Rows]:
    """For each term, over label numbers: its summed weights, and its counts."""
    cells, offsets = unpack(terms.column(snapshot, "centroids", numbers), CELL)
    labels = cells["label"].astype(np.intp)
    return Rows(offsets, labels, cells["sum"] / UNIT), Rows(offsets, labels, cells["count"])


def moments(sums: Rows, frequencies: Array, width: int) -> Array:
    """What these terms add to each class's ΣS², ΣS²g and ΣS²g², with g = ln df."""
    g = np.log(np.maximum(frequencies, 1)).repeat(sums.sizes)
    squares = sums.values**2
    return np.array(
        [np.bincount(sums.columns, part, width) for part in (squares, squares * g, squares * g * g)]
    )


def move(
    rows: terms.TermRows, weights: Rows, counts: Array, memberships: Rows, frequencies: Array, width: int
) -> Array:
    """Count postings into or out of cells, and give the change in every class's moments.

    `weights` has a row for each term, whose columns are rows of the signed `memberships`.
    `frequencies` are the terms' df afterwards, and `width` exceeds every label number.
    """
    held, offsets = unpack(rows.centroids, CELL)
    before = Rows(offsets, held["label"], held["sum"] / UNIT)

    moved = memberships.take(weights.columns)
    signs, labels_each = moved.values.astype(np.int64), moved.sizes
    keys = np.concatenate(
        [
            before.row_of_entries() * width + before.columns,
            weights.row_of_entries().repeat(labels_each) * width + moved.columns,
        ]
    )
    order = stable_order(keys)
    keys = keys[order]
    starts = run_starts(keys)

    def totals(old: Array, change: Array) -> Array:
        return np.add.reduceat(np.concatenate([old, change.repeat(labels_each) * signs])[order], starts)

    sums = totals(held["sum"], np.rint(weights.values * UNIT).astype(np.int64))
    cell_counts = totals(held["count"], counts)
    live = cell_counts.nonzero()[0]
    term_of_cell, labels = np.divmod(keys[starts[live]], width)
    after = Rows(term_of_cell.searchsorted(np.arange(len(weights) + 1)), labels, sums[live] / UNIT)
    rows.centroids = pack(records_of(CELL, labels, sums[live], cell_counts[live]), after.offsets)
    return moments(after, frequencies, width) - moments(before, rows.frequencies, width)
