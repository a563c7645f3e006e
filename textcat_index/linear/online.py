"""Moving the stored model by one document. Its weights are a sum of documents' vectors times alphas."""

from dataclasses import replace

import numpy as np

from textcat_index.analysis.analyzer import Analyzer
from textcat_index.document import Content
from textcat_index.linear.features import Features, extract
from textcat_index.linear.keys import term_keys
from textcat_index.linear.model import Model, dual_step
from textcat_index.linear.stored import fitted_biases, model_for
from textcat_index.linear.vectors import new_term_weights
from textcat_index.methods.stored import nearest_by_rare_terms
from textcat_index.rows import Array, Rows, offsets_of, product, run_starts, stable_order
from textcat_index.storage import documents, labels, terms
from textcat_index.storage import model as tables
from textcat_index.storage.snapshot import Transaction

NEIGHBOURS = 10
# Steps take milliseconds each. Past this many, those that a due fit will replace are left out.
STEPS_BEFORE_A_FIT = 500
# A longer neighbour would make the edit cost what it costs, not what the document costs.
_LONGEST_NEIGHBOUR = 20_000
_YOUNG_CLASS = 100
_NEGLIGIBLE = 1e-5
# Weights are stored in 16 bits, so this share of one is left when it should have cancelled.
_ROUNDING = 4e-3


def learn(transaction: Transaction, analyzer: Analyzer, number: int, content: Content) -> None:
    """Take a step of the solver on a stored document.

    A lone step on a mistake, or for a class that has met few counter-examples, overshoots and spoils similar
    texts. So there the nearest documents get a step each to push back, and then the document its own again.
    """
    if not len(labels.classes(transaction)):
        return
    own = extract(analyzer, [content])
    group = _Group(transaction, np.array([number]), own, bring_features=True)
    if group.is_mistaken() or group.has_young_class():
        similar = documents.by_numbers(transaction, nearest_by_rare_terms(transaction, number, NEIGHBOURS))
        similar = [other for other in similar if len(other.text) <= _LONGEST_NEIGHBOUR]
        features = Features.stack([own, extract(analyzer, [other.text for other in similar])])
        numbers = np.append(number, documents.numbers_of(similar))
        group = _Group(transaction, numbers, features, bring_features=True)
    group.solve()


def forget(transaction: Transaction, analyzer: Analyzer, number: int, content: Content) -> None:
    """Take a document's share out of the weights, and drop the terms that have left the index with it."""
    analysed = analyzer.analyse([content])
    frequencies = terms.look_up(transaction, analysed.terms)[1].tolist()
    gone = term_keys([term for term, df in zip(analysed.terms, frequencies, strict=True) if not df])
    _Group(
        transaction, np.array([number]), extract(analyzer, [content], analysed), bring_features=False
    ).withdraw()
    if len(gone):
        tables.delete_features(transaction, gone)
    tables.delete_alphas(transaction, np.array([number]))


class _Group:
    """A document, first, and any neighbours, with the part of the model that they touch."""

    def __init__(
        self, transaction: Transaction, numbers: Array, features: Features, *, bring_features: bool
    ) -> None:
        self._transaction, self._numbers = transaction, numbers
        self._classes = classes = labels.classes(transaction)
        self._model = model_for(transaction, features)
        if bring_features:
            self._model = _holding(self._model, features.counts.row(0)[0], transaction.state.documents)
        self._vectors = self._model.vectors(features)
        self._alphas = classes.by_position(tables.read_alphas(transaction, numbers)).dense(len(classes))
        self._members = (
            classes.by_position(documents.memberships(transaction, numbers)).dense(len(classes)) > 0
        )
        self._margins = product(self._vectors, self._model.weights, len(classes)) + self._model.biases

    def is_mistaken(self) -> bool:
        return bool((self._model.calibration.chosen(self._margins[:1]) != self._members[:1]).any())

    def has_young_class(self) -> bool:
        own = self._members[0]
        if (self._classes.sizes[own] < _YOUNG_CLASS).any():
            return True
        return not fitted_biases(self._transaction).keys() >= set(self._classes.numbers[own].tolist())

    def solve(self) -> None:
        """A step on each document in turn, and on the first again. Overlaps stand in for the weights."""
        dense = self._vectors.dense(len(self._model.keys))
        overlaps, changes = dense @ dense.T, np.zeros(self._alphas.shape)
        for row in [*range(len(dense)), 0]:
            margins = self._margins[row] + overlaps[row] @ changes
            alphas = self._alphas[row] + changes[row]
            changes[row] += dual_step(margins, self._members[row], alphas, overlaps[row, row])
        if changes.any():
            self._move_weights(changes, new_weights=True)
            alphas = _sparse(self._alphas + changes)
            tables.write_alphas(self._transaction, self._numbers, self._by_number(alphas))

    def withdraw(self) -> None:
        if self._alphas.any():
            # A weight that the fit dropped as too small no longer holds this document's share.
            self._move_weights(-self._alphas, new_weights=False)

    def _move_weights(self, changes: Array, *, new_weights: bool) -> None:
        model, vectors, width = self._model, self._vectors, len(self._classes)
        added = _sparse(changes).take(vectors.row_of_entries())
        moved_features = vectors.columns.repeat(added.sizes)
        touched = np.bincount(moved_features).nonzero()[0]
        held = model.weights.take(touched)
        cells = np.append(
            touched.repeat(held.sizes) * width + held.columns, moved_features * width + added.columns
        )
        order = stable_order(cells)
        starts = run_starts(cells[order])
        values = np.append(held.values, added.values * vectors.values.repeat(added.sizes))
        sums = np.add.reduceat(values[order], starts)
        keep = np.abs(sums) > _NEGLIGIBLE + _ROUNDING * np.abs(values[order[starts]])
        if not new_weights:
            keep &= order[starts] < len(held.columns)
        features, columns = np.divmod(cells[order[starts[keep]]], width)
        weights = Rows(np.append(features.searchsorted(touched), len(features)), columns, sums[keep])

        emptied = (weights.sizes == 0) & (held.sizes > 0)
        filled = weights.sizes.nonzero()[0]
        weights = Rows(np.append(weights.offsets[filled], len(features)), columns, weights.values)
        rows = touched[filled]
        tables.update_features(
            self._transaction,
            tables.FeatureRows(model.keys[rows], model.term_weights[rows], self._by_number(weights)),
            deleted=model.keys[touched[emptied]],
        )

    def _by_number(self, rows: Rows) -> Rows:
        return rows.with_columns(self._classes.numbers[rows.columns])


def _holding(model: Model, keys: Array, documents: int) -> Model:
    """The model with an empty row for each of the keys that it lacks."""
    new = np.setdiff1d(keys, model.keys, assume_unique=True)
    order = np.append(model.keys, new).argsort(kind="stable")
    sizes = np.append(model.weights.sizes, np.zeros(len(new), np.int64))[order]
    return replace(
        model,
        keys=np.append(model.keys, new)[order],
        term_weights=np.append(model.term_weights, new_term_weights(new, documents))[order],
        weights=Rows(offsets_of(sizes), model.weights.columns, model.weights.values),
    )


def _sparse(matrix: Array) -> Rows:
    rows, columns = (np.abs(matrix) > _NEGLIGIBLE).nonzero()
    return Rows(rows.searchsorted(np.arange(len(matrix) + 1)), columns, matrix[rows, columns])
