"""The training documents in the compact form that the solver reads: seven bytes for each entry."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from textcat_index.kernels import in_threads, kernel
from textcat_index.linear.features import Features
from textcat_index.linear.keys import BLOCKS, HASH_BITS, TERMS, block_of
from textcat_index.linear.numbering import Numbering
from textcat_index.linear.vectors import LOG_COUNTS, Shape, block_factors
from textcat_index.rows import Array, Rows, offsets_of

# Values are under 2, and kept as 16-bit multiples of this.
UNIT = 2.0**-15
_DOCUMENTS_AT_ONCE = 1024


@dataclass(frozen=True, slots=True)
class Matrix:
    """Columns are positions in `keys`, which ascend. `block_offsets` delimit each block of each document."""

    keys: Array
    block_offsets: Array
    columns: Array
    counts: Array
    coverage: Array

    def __len__(self) -> int:
        return len(self.coverage)

    @property
    def offsets(self) -> Array:
        return np.ascontiguousarray(self.block_offsets[::BLOCKS])

    def vectors(self, term_weights: Array, shape: Shape) -> tuple[Rows, Array]:
        """What `vector_values` gives, in multiples of `UNIT`, and each document's squared length."""
        values, lengths = np.empty(len(self.columns), np.uint16), np.empty(len(self))

        def fill_from(start: int) -> None:
            stop = start + _DOCUMENTS_AT_ONCE
            offsets = self.block_offsets[start * BLOCKS : stop * BLOCKS + 1]
            span = slice(offsets[0], offsets[-1])
            offsets = offsets - offsets[0]
            raw, squares = _weigh(offsets, self.columns[span], self.counts[span], LOG_COUNTS, term_weights)
            squares = squares.reshape(-1, BLOCKS)
            factors = block_factors(squares, self.coverage[start:stop], shape)
            lengths[start:stop] = (squares * factors * factors).sum(axis=1)
            _scale(offsets, raw, factors.ravel() / np.float32(UNIT), values[span])

        in_threads(fill_from, range(0, len(self), _DOCUMENTS_AT_ONCE))
        return Rows(self.offsets, self.columns, values), lengths


def compact(batches: Iterable[Features], fewest_documents: int) -> Matrix:
    """Keep every term, and the other features that at least `fewest_documents` documents hold."""
    numbering = Numbering()
    parts, coverage = [], [np.zeros((0, BLOCKS), np.float32)]
    for batch in batches:
        parts.append(batch.counts.with_columns(numbering.add(batch.counts.columns)))
        coverage.append(batch.coverage)
    keys = numbering.keys
    del numbering
    frequencies = np.zeros(len(keys), np.int32)
    for part in parts:
        _tally(part.columns, frequencies)
    kept = ((frequencies >= fewest_documents) | (block_of(keys) == TERMS)).nonzero()[0]
    kept = kept[keys[kept].argsort()]
    column_of = np.full(len(keys), -1, np.int32)
    column_of[kept] = np.arange(len(kept))
    keys = keys[kept]
    block_ends = keys.searchsorted(np.arange(1, BLOCKS + 1) << HASH_BITS)

    # These take up memory only as they are filled, while the parts give theirs back.
    entries = int(frequencies[kept].sum())
    columns, counts = np.empty(entries, np.uint32), np.empty(entries, np.uint8)
    sizes, filled = [np.zeros(0, np.int64)], 0
    while parts:
        part = parts.pop(0)
        targets = columns[filled:], counts[filled:]
        sizes.append(_renumber(part.offsets, part.columns, part.values, column_of, block_ends, *targets))
        filled += int(sizes[-1].sum())
    return Matrix(keys, offsets_of(np.concatenate(sizes)), columns, counts, np.concatenate(coverage))


@kernel
def _tally(numbers: Array, frequencies: Array) -> None:
    for number in numbers:
        frequencies[number] += 1


@kernel
def _renumber(
    offsets: Array,
    numbers: Array,
    counts: Array,
    column_of: Array,
    block_ends: Array,
    kept_columns: Array,
    kept_counts: Array,
) -> Array:
    """Copy the entries that have a column; give the size of each block of each document."""
    sizes = np.zeros((len(offsets) - 1) * BLOCKS, np.int64)
    filled = 0
    for document in range(len(offsets) - 1):
        block = 0
        for entry in range(offsets[document], offsets[document + 1]):
            column = column_of[numbers[entry]]
            if column >= 0:
                while column >= block_ends[block]:
                    block += 1
                kept_columns[filled] = column
                kept_counts[filled] = counts[entry]
                sizes[document * BLOCKS + block] += 1
                filled += 1
    return sizes


@kernel
def _weigh(
    offsets: Array, columns: Array, counts: Array, log_counts: Array, term_weights: Array
) -> tuple[Array, Array]:
    raw, squares = np.empty(len(columns), np.float32), np.empty(len(offsets) - 1, np.float64)
    for segment in range(len(squares)):
        total = 0.0
        for entry in range(np.uint64(offsets[segment]), np.uint64(offsets[segment + 1])):
            value = log_counts[counts[entry]] * term_weights[columns[entry]]
            raw[entry] = value
            total += value * value
        squares[segment] = total
    return raw, squares


@kernel
def _scale(offsets: Array, raw: Array, factors: Array, values: Array) -> None:
    for segment in range(len(factors)):
        factor = factors[segment]
        for entry in range(np.uint64(offsets[segment]), np.uint64(offsets[segment + 1])):
            values[entry] = np.int32(raw[entry] * factor + np.float32(0.5))
