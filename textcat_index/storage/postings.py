"""Posting lists. A term's newest postings sit in its own row, and spill from there into blocks.

A block's key is the term's number above the number of its first document, so a list is one range of keys.
"""

import numpy as np

from textcat_index.rows import Array
from textcat_index.storage import terms
from textcat_index.storage.packing import pack, records_of, unpack
from textcat_index.storage.snapshot import Snapshot, Transaction, as_json

POSTING = np.dtype([("document", "<i4"), ("weight", "<f4"), ("count", "u1")])
# Stands for this count or more; the document's own row has the exact one.
HIGH_COUNT = 255

_RECENT_BYTES = 48 * POSTING.itemsize
# A spill joins the term's last block while that is smaller than this, so no spill rewrites much.
_OPEN_BLOCK_BYTES = 1024 * POSTING.itemsize
# Bounds what a removal rewrites for each term.
_BLOCK_BYTES = 4096 * POSTING.itemsize


def records(documents: Array, weights: Array, counts: Array) -> Array:
    return records_of(POSTING, documents, weights, np.minimum(counts, HIGH_COUNT))


def read(snapshot: Snapshot, numbers: Array) -> list[bytes]:
    """Each term's whole list, packed, in ascending order of document."""
    lists = list(terms.column(snapshot, "recent_postings", numbers))
    blocks: dict[int, list[bytes]] = {}
    sql = """SELECT term.key, block FROM json_each(?) AS term
        CROSS JOIN postings ON postings.key >= value << 32 AND postings.key < (value + 1) << 32"""
    for position, block in snapshot.all(sql, as_json(numbers)):
        blocks.setdefault(position, []).append(block)
    for position, pieces in blocks.items():
        lists[position] = b"".join([*pieces, lists[position]])
    return lists


def append(transaction: Transaction, rows: terms.TermRows, added: Array, offsets: Array) -> None:
    """Add postings of documents newer than any in these terms' lists."""
    recent = rows.recent_postings = list(map(bytes.__add__, rows.recent_postings, pack(added, offsets)))
    full = [position for position, packed in enumerate(recent) if len(packed) > _RECENT_BYTES]
    if not full:
        return
    sql = f"""SELECT term.key, postings.key, block FROM json_each(?) AS term CROSS JOIN postings
        ON postings.key = (SELECT max(key) FROM postings WHERE key >= value << 32 AND key < (value + 1) << 32)
        WHERE length(block) < {_OPEN_BLOCK_BYTES}"""
    numbers = rows.numbers[full].tolist()
    open_blocks = {place: (key, block) for place, key, block in transaction.all(sql, as_json(numbers))}
    keys, blocks = [], []
    for place, position in enumerate(full):
        key, packed = open_blocks.get(place, (None, b""))
        packed += recent[position]
        recent[position] = b""
        for start in range(0, len(packed), _BLOCK_BYTES):
            first_document = int.from_bytes(packed[start : start + 4], "little")
            keys.append(key if key and not start else numbers[place] << 32 | first_document)
            blocks.append(packed[start : start + _BLOCK_BYTES])
    transaction.insert("postings", keys, blocks, replace=True)


def remove(transaction: Transaction, rows: terms.TermRows, removed: Array, offsets: Array) -> None:
    """Take postings out of these terms' lists."""
    documents = removed["document"]
    recent, recent_offsets = unpack(rows.recent_postings, POSTING)
    kept = np.isin(recent["document"], documents, invert=True).nonzero()[0]
    kept_offsets = kept.searchsorted(recent_offsets)
    rows.recent_postings = pack(recent[kept], kept_offsets)
    in_blocks = np.diff(offsets) - np.diff(recent_offsets - kept_offsets)
    for position in in_blocks.nonzero()[0].tolist():
        start = offsets[position]
        _remove_from_blocks(
            transaction, int(rows.numbers[position]), documents[start : start + in_blocks[position]]
        )


def _remove_from_blocks(transaction: Transaction, term: int, documents: Array) -> None:
    sql = """SELECT key, block FROM postings
        WHERE key BETWEEN (SELECT max(key) FROM postings WHERE key BETWEEN ? AND ?) AND ?"""
    base = term << 32
    for key, block in transaction.all(sql, base, base | int(documents[0]), base | int(documents[-1])):
        held = np.frombuffer(block, POSTING)
        nearest = documents.take(documents.searchsorted(held["document"]), mode="clip")
        kept = held.view(f"V{POSTING.itemsize}")[nearest != held["document"]]
        if not len(kept):
            transaction.run("DELETE FROM postings WHERE key = ?", key)
        elif len(kept) < len(held):
            transaction.run("UPDATE postings SET block = ? WHERE key = ?", kept.tobytes(), key)


def count_in_blocks(snapshot: Snapshot) -> int:
    return snapshot.one("SELECT coalesce(sum(length(block)), 0) FROM postings")[0] // POSTING.itemsize


def clear(transaction: Transaction) -> None:
    transaction.run("DELETE FROM postings")
    transaction.state.postings = 0
