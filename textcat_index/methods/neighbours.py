"""Finding the documents most similar to queries, from the posting lists of their terms."""

import numpy as np

from textcat_index.methods.ranking import NOTHING, TOLERANCE
from textcat_index.methods.space import TRACE, Queries
from textcat_index.rows import Array, Rows

# Work, in postings visited, from which importing the compiled kernel pays.
_KERNEL_FROM = 50_000_000
# A term in more than one document in this many is added as a dense row, with vector instructions.
_DENSE_SHARE = 10
_DENSE_FROM_DF = 500


def nearest(queries: Queries, k: int) -> tuple[Rows, Array]:
    """For each query, its k most similar documents and all that tie with the last; and that similarity."""
    space = queries.space
    k = min(k, space.documents)
    vectors = queries.unit_vectors()
    vectors = vectors.with_values(np.maximum(vectors.values, TRACE).astype(np.float32))
    is_common = queries.frequencies > max(space.span // _DENSE_SHARE, _DENSE_FROM_DF)
    dense = space.dense_postings(queries.terms[is_common])
    lists = space.postings(queries.terms[~is_common], unit=True)
    # The queries' common terms as positions in `dense`, and their other terms as positions in `lists`.
    places = np.where(is_common, is_common.cumsum(), (~is_common).cumsum()) - 1
    common_entries = is_common[vectors.columns]
    vectors = vectors.with_columns(places[vectors.columns])
    common, rare = vectors.where(common_entries), vectors.where(~common_entries)
    if len(queries) > 1 and queries.frequencies[queries.counts.columns].sum() >= _KERNEL_FROM:
        from textcat_index.methods.neighbours_kernel import nearest_in_bulk

        return nearest_in_bulk(common, dense, rare, lists, space.span, k)
    found = []
    for query in range(len(queries)):
        terms, weights = rare.row(query)
        own = lists if len(queries) == 1 else lists.take(terms)
        own = own.with_values(own.values * weights.repeat(own.sizes))
        found.append(_best(*_similarities(own, dense, *common.row(query), space.span), k))
    documents, values, cutoffs = zip(*found, strict=True)
    sizes = list(map(len, documents))
    return Rows.from_sizes(sizes, np.concatenate(documents), np.concatenate(values)), np.array(cutoffs)


def _similarities(
    products: Rows, dense: list[Array], terms: Array, weights: Array, span: int
) -> tuple[Array | None, Array]:
    """Documents and their dot products with a query. None stands for every number below `span`."""
    if not len(terms) and len(products.columns) * 16 < span:
        documents, positions = np.unique(products.columns, return_inverse=True)
        return documents, np.bincount(positions, products.values)
    sums = np.bincount(products.columns, products.values, span).astype(np.float32)
    scaled = np.empty_like(sums)
    for term, weight in zip(terms.tolist(), weights, strict=True):
        sums += np.multiply(dense[term], weight, scaled)
    return None, sums


def _best(documents: Array | None, values: Array, k: int) -> tuple[Array, Array, float]:
    cutoff = float(np.partition(values, -k)[-k]) if len(values) >= k else 0.0
    floor = cutoff * (1 - TOLERANCE) - NOTHING
    kept = (values >= floor if floor > 0 else values > 0).nonzero()[0]
    return kept if documents is None else documents[kept], values[kept].astype(np.float64), cutoff
