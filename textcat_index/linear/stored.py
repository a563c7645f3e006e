"""The model in the file: a fit's weights, and the steps that have been logged since."""

import json
from dataclasses import asdict, dataclass
from functools import lru_cache

import numpy as np

from textcat_index.linear.calibration import Calibration
from textcat_index.linear.features import Features
from textcat_index.linear.folding import stepped
from textcat_index.linear.keys import TERMS, block_of
from textcat_index.linear.model import BIAS, Model
from textcat_index.linear.vectors import Shape, vector_values
from textcat_index.rows import Array, Rows, ranges, segment_sums, weighted_sums
from textcat_index.storage import features as feature_table
from textcat_index.storage import labels, steps
from textcat_index.storage import model as tables
from textcat_index.storage.features import FeatureRows
from textcat_index.storage.packing import damaged
from textcat_index.storage.snapshot import Snapshot, Transaction, new_token

# Larger batches are scored by a model that has the logged steps added in.
_FEW_DOCUMENTS = 16


def fit_due(snapshot: Snapshot) -> bool:
    """True once a tenth of the documents have changed since the last fit, or if there was none."""
    fit = tables.last_fit(snapshot)
    return snapshot.state.documents > 0 if fit is None else fit.is_outgrown()


@dataclass(frozen=True, slots=True)
class Weighed:
    """Documents' vectors, by key. For each entry: its term weight, class weights and part in each step."""

    vectors: Rows
    term_weights: Array
    weights: Rows
    in_steps: Rows | None


class StoredModel:
    """Classes are in the usual order of the snapshot's labels."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._steps = snapshot, steps.pending(snapshot)
        self.fit, self.classes = tables.required_fit(snapshot), labels.classes(snapshot)
        self.shape, self.calibration, self.fitted_biases = _parsed(self.fit.parameters)
        self.biases = np.array(
            [self.fitted_biases.get(number, BIAS) for number in self.classes.numbers.tolist()]
        )

    def margins(self, features: Features) -> tuple[Array, Array]:
        """Each document's margin for each class, and whether the model holds any of its terms."""
        if len(features) > _FEW_DOCUMENTS:
            return self._model_for(features).margins(features)
        weighed = self.weigh(features)
        vectors = weighed.vectors
        is_term = block_of(vectors.columns) == TERMS
        return self.products(weighed, vectors) + self.biases, segment_sums(is_term, vectors.offsets) > 0

    def weigh(self, features: Features, new_weights: Array | None = None) -> Weighed:
        """Features that the model lacks are left out, but for those to which `new_weights` gives a weight."""
        keys, log = features.counts.columns, self._steps
        rows = feature_table.read(self._snapshot, self.fit, features.distinct_keys())
        starts = rows.keys.searchsorted(keys)
        is_stored = rows.keys.take(starts, mode="clip") == keys if len(rows.keys) else keys < 0
        term_weights = np.zeros(len(keys), np.float32) if new_weights is None else new_weights.copy()
        if log:
            log_starts = log.keys.searchsorted(keys)
            log_sizes = log.keys.searchsorted(keys, "right") - log_starts
            term_weights[log_sizes > 0] = log.term_weights[log_starts[log_sizes > 0]]
        term_weights[is_stored] = rows.term_weights[starts[is_stored]]
        held = term_weights > 0
        vectors = Rows(
            features.counts.offsets, keys, vector_values(features, term_weights, self.shape)
        ).where(held)
        weights = _spans(rows.weights, starts[held], is_stored[held])
        in_steps = None
        if log:
            entries = ranges(log_starts[held], log_sizes[held])
            in_steps = Rows.from_sizes(log_sizes[held], log.step[entries], log.values[entries])
        return Weighed(vectors, term_weights[held], self.classes.by_position(weights), in_steps)

    def products(self, weighed: Weighed, vectors: Rows) -> Array:
        """Each row's product with each class's weights. `vectors` groups the weighed entries anyhow."""
        products = weighted_sums(vectors, weighed.weights, len(self.classes))
        if self._steps and weighed.in_steps is not None:
            changes = self.classes.by_position(self._steps.changes)
            products += weighted_sums(vectors, weighed.in_steps, len(changes)) @ changes.dense(
                len(self.classes)
            )
        return products

    def _model_for(self, features: Features) -> Model:
        # With this many entries, finding the distinct ones would take longer than reading every row.
        if len(features.counts.columns) * 10 > self.fit.bytes:
            return self._snapshot.cached(
                "whole model", lambda: self._model(feature_table.read_all(self._snapshot))
            )
        keys = features.distinct_keys()
        rows = feature_table.read(self._snapshot, self.fit, keys)
        return self._model(
            rows.take(np.intersect1d(rows.keys, keys, assume_unique=True, return_indices=True)[1])
        )

    def _model(self, rows: FeatureRows) -> Model:
        rows = stepped(rows, self._steps) if self._steps else rows
        weights = self.classes.by_position(rows.weights.with_values(rows.weights.values.astype(np.float32)))
        return Model(
            rows.keys,
            rows.term_weights.astype(np.float32),
            weights,
            self.biases,
            self.shape,
            self.calibration,
        )


@lru_cache(maxsize=8)
def _parsed(parameters: str) -> tuple[Shape, Calibration, dict[int, float]]:
    try:
        values = json.loads(parameters)
        return Shape(**values["shape"]), Calibration(**values["calibration"]), dict(values["biases"])
    except (ValueError, TypeError, KeyError):
        raise damaged() from None


def _spans(rows: Rows, positions: Array, present: Array) -> Rows:
    """The rows at `positions`, and an empty one wherever `present` is false."""
    starts = rows.offsets[positions]
    sizes = rows.offsets[positions + present] - starts
    entries = ranges(starts, sizes)
    return Rows.from_sizes(sizes, rows.columns[entries], rows.values[entries].astype(np.float32))


def publish(transaction: Transaction, model: Model, label_numbers: Array, document_numbers: Array) -> None:
    """Replace the stored model with a whole one, fitted on these labels and documents."""

    def by_number(rows: Rows) -> Rows:
        return rows.with_columns(label_numbers.astype(np.uint16)[rows.columns])

    parameters = {
        "shape": asdict(model.shape),
        "calibration": asdict(model.calibration),
        "biases": list(zip(label_numbers.tolist(), model.biases.tolist(), strict=True)),
    }
    rows = FeatureRows(model.keys, model.term_weights, by_number(model.weights))
    bits = feature_table.bucket_bits(rows)
    fit = tables.Fit(new_token(), len(document_numbers), 0, rows.packed_bytes(), bits, json.dumps(parameters))
    tables.replace_fit(transaction, fit)
    feature_table.write(transaction, fit, rows)
    if model.alphas is not None:
        tables.write_alphas(transaction, document_numbers, by_number(model.alphas))
