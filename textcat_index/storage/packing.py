"""Arrays as blobs: fixed-size records, and variable-length integers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from textcat_index.errors import IndexFileError
from textcat_index.rows import Array, Rows, offsets_of


def unpack(blobs: Sequence[bytes], record: np.dtype) -> tuple[Array, Array]:
    """The records of all the blobs, and the offset at which each blob's begin."""
    try:
        records = np.frombuffer(b"".join(blobs), record)
    except (TypeError, ValueError):
        raise IndexFileError("A packed row of the index is damaged. Run optimize to rebuild it.") from None
    return records, offsets_of(list(map(len, blobs))) // record.itemsize


def pack(records: Array, offsets: Array) -> list[bytes]:
    data = records.tobytes()
    return [data[start:stop] for start, stop in pairwise((offsets * records.itemsize).tolist())]


def records_of(record: np.dtype, *fields: Array) -> Array:
    records = np.empty(len(fields[0]), record)
    for name, values in zip(record.names or (), fields, strict=True):
        records[name] = values
    return records


def pack_counts(counts: Rows) -> list[bytes]:
    """Each row as term, count, term, count..., seven bits to a byte, the high bit meaning "more"."""
    values = np.empty(2 * len(counts.columns), np.uint32)
    values[0::2], values[1::2] = counts.columns, counts.values
    width = max(1, -(-int(values.max(initial=0)).bit_length() // 7))
    septets = np.empty((len(values), width), np.uint8)
    used = np.ones((len(values), width), bool)
    for place in range(width):
        more = values > 127
        septets[:, place] = values.astype(np.uint8) | (more.view(np.uint8) << 7)
        if place + 1 < width:
            used[:, place + 1] = more
            values >>= 7
    data = np.compress(used.ravel(), septets.ravel())
    ends = np.concatenate([[0], (data < 128).nonzero()[0][1::2] + 1])
    return pack(data, ends[counts.offsets])


def unpack_counts(blobs: Sequence[bytes]) -> Rows:
    data, byte_offsets = unpack(blobs, np.dtype(np.uint8))
    ends = (data < 128).nonzero()[0]
    values = data[ends].astype(np.int32)
    # Walk back from each number's last byte, which holds its highest bits.
    longer = np.arange(len(ends))
    for back in range(1, 5):
        longer = longer[(ends[longer] >= back) & (data[(ends[longer] - back).clip(0)] > 127)]
        values[longer] = values[longer] << 7 | (data[ends[longer] - back] & 127)
    return Rows(ends.searchsorted(byte_offsets) // 2, values[0::2].copy(), values[1::2].copy())
