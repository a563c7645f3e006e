"""The compiled search for large batches. A test holds it equal to the plain one in `neighbours`."""

import numpy as np

from textcat_index.kernels import in_threads, kernel
from textcat_index.methods.ranking import NOTHING, TOLERANCE
from textcat_index.rows import Array, Rows

_QUERIES_A_TASK = 256
# The offsets, columns and values of `Rows`, as a kernel can take them.
_Sparse = tuple[Array, Array, Array]


def nearest_in_bulk(
    common: Rows, dense: list[Array], rare: Rows, lists: Rows, span: int, k: int
) -> tuple[Rows, Array]:
    matrix = np.array(dense, np.float32).reshape(len(dense), span)
    # Unsigned numbers spare the kernel a check for negative ones on every posting.
    index = (lists.offsets, lists.columns.astype(np.int32, copy=False).view(np.uint32), lists.values)

    def search(start: int) -> tuple[Rows, Array]:
        parts = (rows.slice(start, start + _QUERIES_A_TASK) for rows in (common, rare))
        own_common, own_rare = ((part.offsets, part.columns, part.values) for part in parts)
        sizes, found, values, cutoffs = _search(own_common, matrix, own_rare, index, k)
        return Rows.from_sizes(sizes, found, values), cutoffs

    results = in_threads(search, range(0, len(rare), _QUERIES_A_TASK))
    return Rows.stack([rows for rows, _ in results]), np.concatenate([cutoffs for _, cutoffs in results])


@kernel
def _search(
    common: _Sparse, dense: Array, rare: _Sparse, lists: _Sparse, k: int
) -> tuple[Array, Array, Array, Array]:
    common_offsets, common_terms, common_weights = common
    rare_offsets, rare_terms, rare_weights = rare
    list_offsets, documents, document_weights = lists
    queries, span = len(rare_offsets) - 1, dense.shape[1]
    sizes, cutoffs = np.zeros(queries, np.int64), np.zeros(queries)
    found, values = [0][:0], [0.0][:0]
    sums, best = np.zeros(span, np.float32), np.zeros(k, np.float32)
    for query in range(queries):
        sums[:] = 0
        for entry in range(rare_offsets[query], rare_offsets[query + 1]):
            start, stop = list_offsets[rare_terms[entry]], list_offsets[rare_terms[entry] + 1]
            held, held_weights, weight = (
                documents[start:stop],
                document_weights[start:stop],
                rare_weights[entry],
            )
            for posting in range(len(held)):
                sums[held[posting]] += weight * held_weights[posting]
        for entry in range(common_offsets[query], common_offsets[query + 1]):
            row, weight = dense[common_terms[entry]], common_weights[entry]
            for document in range(span):
                sums[document] += weight * row[document]
        # The k highest so far, ascending.
        best[:] = 0
        for value in sums:
            if value > best[0]:
                place = 0
                while place + 1 < k and best[place + 1] < value:
                    best[place] = best[place + 1]
                    place += 1
                best[place] = value
        cutoffs[query] = best[0]
        floor = cutoffs[query] * (1 - TOLERANCE) - NOTHING
        for document in range(span):
            if sums[document] >= floor and sums[document] > 0:
                found.append(document)
                values.append(np.float64(sums[document]))
                sizes[query] += 1
    return sizes, np.array(found), np.array(values), cutoffs
