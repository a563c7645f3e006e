"""The compiled search for large batches. A test holds it equal to the plain one in `neighbours`."""

import numpy as np

from textcat_index.kernels import in_threads, kernel
from textcat_index.methods.ranking import NOTHING, TOLERANCE
from textcat_index.rows import Array, Rows

_QUERIES_A_TASK = 256
# A term in more than one document in this many is added as a dense row, with vector instructions.
_DENSE_SHARE = 10


def nearest_in_bulk(vectors: Rows, lists: Rows, span: int, k: int) -> tuple[Rows, Array]:
    common = (lists.sizes * _DENSE_SHARE > span).nonzero()[0]
    dense_row = np.full(len(lists), -1)
    dense_row[common] = np.arange(len(common))
    dense = lists.take(common).dense(span)
    documents, columns = lists.columns.astype(np.int32, copy=False), vectors.columns.astype(np.int32)
    index = (lists.offsets, documents.view(np.uint32), lists.values, dense_row, dense)

    def search(start: int) -> tuple[Rows, Array]:
        offsets = vectors.offsets[start : start + _QUERIES_A_TASK + 1]
        sizes, found, values, cutoffs = _search(offsets, columns, vectors.values, *index, k)
        return Rows.from_sizes(sizes, found, values), cutoffs

    parts = in_threads(search, range(0, len(vectors), _QUERIES_A_TASK))
    return Rows.stack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


@kernel
def _search(
    offsets: Array,
    terms: Array,
    weights: Array,
    list_offsets: Array,
    documents: Array,
    document_weights: Array,
    dense_row: Array,
    dense: Array,
    k: int,
) -> tuple[Array, Array, Array, Array]:
    queries, span = len(offsets) - 1, dense.shape[1]
    sizes, cutoffs = np.zeros(queries, np.int64), np.zeros(queries)
    found, values = [0][:0], [0.0][:0]
    sums, best = np.zeros(span, np.float32), np.zeros(k, np.float32)
    for query in range(queries):
        sums[:] = 0
        for entry in range(offsets[query], offsets[query + 1]):
            term, weight = terms[entry], weights[entry]
            if dense_row[term] >= 0:
                row = dense[dense_row[term]]
                for document in range(span):
                    sums[document] += weight * row[document]
            else:
                held = documents[list_offsets[term] : list_offsets[term + 1]]
                held_weights = document_weights[list_offsets[term] : list_offsets[term + 1]]
                for posting in range(len(held)):
                    sums[held[posting]] += weight * held_weights[posting]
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
