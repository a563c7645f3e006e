"""From a document's raw counts to the vector that the model multiplies."""

from dataclasses import dataclass

import numpy as np

from textcat_index.linear.features import MAX_COUNT, Features
from textcat_index.linear.keys import BLOCKS, GRAMS, block_of
from textcat_index.rows import Array, segment_sums

LOG_COUNTS = np.append(0, 1 + np.log(np.arange(1, MAX_COUNT + 1))).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Shape:
    """How a fit weighs the blocks: each one's length, and the power of its coverage that shrinks it."""

    terms: float = 0.7
    pairs: float = 0.6
    grams: float = 0.7
    coverage_power: float = 0.5


def vector_values(features: Features, term_weights: Array, shape: Shape) -> Array:
    """A value for each entry of `features.counts`, given each entry's term weight (0 if it is not held)."""
    values = LOG_COUNTS[features.counts.values] * term_weights.astype(np.float32, copy=False)
    offsets = features.block_offsets()
    squares = segment_sums(values * values, offsets).reshape(-1, BLOCKS)
    values *= block_factors(squares, features.coverage, shape).ravel().repeat(offsets[1:] - offsets[:-1])
    return values


def block_factors(squares: Array, coverage: Array, shape: Shape) -> Array:
    """What to multiply each block of each document by, given the block's squared length."""
    scales = np.array([shape.terms, shape.pairs, shape.grams])
    lengths = scales * coverage**shape.coverage_power * (squares > 0)
    total = (lengths * lengths).sum(axis=1, keepdims=True)
    return (lengths * np.sqrt(scales @ scales / np.maximum(squares * total, 1e-30))).astype(np.float32)


def term_weights_of(keys: Array, idf: Array, concentration: Array | float) -> Array:
    return np.where(block_of(keys) == GRAMS, idf, np.sqrt(idf * concentration)).astype(np.float32)


def new_term_weights(keys: Array, documents: int) -> Array:
    """The term weights of features that one of `documents` documents has brought since the fit."""
    return term_weights_of(keys, np.log(np.full(len(keys), max(documents, 1) + 1.0)), 1.0)
