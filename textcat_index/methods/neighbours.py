"""Finding the documents most similar to queries, from the posting lists of their terms."""

import numpy as np

from textcat_index.methods.ranking import NOTHING, TOLERANCE
from textcat_index.methods.space import TRACE, Queries
from textcat_index.rows import Array, Rows

# Work, in postings visited, from which importing the compiled kernel pays.
_KERNEL_FROM = 50_000_000
_SCIPY_FROM = 30_000


def nearest(queries: Queries, k: int) -> tuple[Rows, Array]:
    """For each query, its k most similar documents and all that tie with the last; and that similarity."""
    k = min(k, queries.space.documents)
    vectors = queries.unit_vectors()
    vectors = vectors.with_values(np.maximum(vectors.values, TRACE).astype(np.float32))
    lists = queries.space.postings(queries.terms, unit=True)
    if len(queries) > 1 and queries.frequencies[vectors.columns].sum() >= _KERNEL_FROM:
        from textcat_index.methods.neighbours_kernel import nearest_in_bulk

        return nearest_in_bulk(vectors, lists, queries.space.span, k)
    found = []
    for query in range(len(queries)):
        terms, weights = vectors.row(query)
        own = lists if len(queries) == 1 else lists.take(terms)
        found.append(_best(*similarities(own, weights, queries.space.span), k))
    documents, values, cutoffs = zip(*found, strict=True)
    sizes = list(map(len, documents))
    return Rows.from_sizes(sizes, np.concatenate(documents), np.concatenate(values)), np.array(cutoffs)


def similarities(lists: Rows, weights: Array, span: int) -> tuple[Array | None, Array]:
    """Documents and their dot products with a query. None stands for every number below `span`."""
    if len(lists.columns) >= _SCIPY_FROM:
        from scipy.sparse import csc_array

        offsets = lists.offsets.astype(np.int32)
        return None, csc_array((lists.values, lists.columns, offsets), shape=(span, len(lists))) @ weights
    products = lists.values * weights.repeat(lists.sizes)
    if len(products) * 16 >= span:
        return None, np.bincount(lists.columns, products)
    documents, positions = np.unique(lists.columns, return_inverse=True)
    return documents, np.bincount(positions, products)


def _best(documents: Array | None, values: Array, k: int) -> tuple[Array, Array, float]:
    cutoff = float(np.partition(values, -k)[-k]) if len(values) >= k else 0.0
    floor = cutoff * (1 - TOLERANCE) - NOTHING
    kept = (values >= floor if floor > 0 else values > 0).nonzero()[0]
    return kept if documents is None else documents[kept], values[kept].astype(np.float64), cutoff
