"""The model in the file: reading the part that some documents need, and publishing a fit."""

from dataclasses import asdict

import numpy as np

from textcat_index.errors import NotFittedError
from textcat_index.linear.calibration import Calibration
from textcat_index.linear.features import Features
from textcat_index.linear.model import BIAS, Model
from textcat_index.linear.vectors import Shape
from textcat_index.rows import Array, Rows
from textcat_index.storage import labels
from textcat_index.storage import model as tables
from textcat_index.storage.snapshot import Snapshot, Transaction


def fit_due(snapshot: Snapshot) -> bool:
    """True once a tenth of the documents have changed since the last fit, or if there was none."""
    fit = tables.last_fit(snapshot)
    return snapshot.state.documents > 0 if fit is None else fit.is_outgrown()


def required_fit(snapshot: Snapshot) -> tables.Fit:
    fit = tables.last_fit(snapshot)
    if fit is None:
        raise NotFittedError("The linear model was never fitted. Run fit, or use another method.")
    return fit


def model_for(snapshot: Snapshot, features: Features) -> Model:
    """A model that holds at least the rows of these features, with its classes in the usual order."""
    # A batch with several entries for each row of the table needs most of the rows.
    if len(features) > 1 and len(features.counts.columns) > 2 * required_fit(snapshot).features:
        return snapshot.cached("whole model", lambda: _read(snapshot, None))
    return _read(snapshot, features.distinct_keys())


def _read(snapshot: Snapshot, keys: Array | None) -> Model:
    constants = snapshot.cached("model constants", lambda: _constants(snapshot))
    rows = tables.read_features(snapshot, keys)
    return Model(rows.keys, rows.term_weights, labels.classes(snapshot).by_position(rows.weights), *constants)


def fitted_biases(snapshot: Snapshot) -> dict[int, float]:
    """By label number, for the classes that the last fit saw."""
    return dict(required_fit(snapshot).parameters["biases"])


def _constants(snapshot: Snapshot) -> tuple[Array, Shape, Calibration]:
    parameters, biases = required_fit(snapshot).parameters, fitted_biases(snapshot)
    return (
        np.array([biases.get(number, BIAS) for number in labels.classes(snapshot).numbers.tolist()]),
        Shape(**parameters["shape"]),
        Calibration(**parameters["calibration"]),
    )


def publish(transaction: Transaction, model: Model, label_numbers: Array, document_numbers: Array) -> None:
    """Replace the stored model with a whole one, fitted on these labels and documents."""

    def by_number(rows: Rows) -> Rows:
        return rows.with_columns(label_numbers.astype(np.int32)[rows.columns])

    parameters = {
        "shape": asdict(model.shape),
        "calibration": asdict(model.calibration),
        "biases": list(zip(label_numbers.tolist(), model.biases.tolist(), strict=True)),
    }
    tables.clear(transaction)
    tables.write_fit(transaction, tables.Fit(len(document_numbers), 0, len(model.keys), parameters))
    tables.write_features(
        transaction, tables.FeatureRows(model.keys, model.term_weights, by_number(model.weights))
    )
    if model.alphas is not None:
        tables.write_alphas(transaction, document_numbers, by_number(model.alphas))
