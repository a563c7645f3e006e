"""Fitting a model. The result depends on the set of documents alone: not on their order, nor on the cores."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from textcat_index.kernels import cores, in_threads
from textcat_index.linear.calibration import calibrate
from textcat_index.linear.features import Features
from textcat_index.linear.lanes import LANES
from textcat_index.linear.matrix import Matrix, compact
from textcat_index.linear.model import Model
from textcat_index.linear.solver import Problem, Solver, class_groups
from textcat_index.linear.vectors import Shape
from textcat_index.linear.weighting import term_weights
from textcat_index.notices import Progress, no_progress
from textcat_index.rows import Array, Rows, offsets_of, ranges

TRIAL_PASSES = 3
FINAL_PASSES = 3
SMALLEST_WEIGHT = 0.03
MOST_HELD_OUT = 3000


def fit(
    features: Features | Iterable[Features],
    memberships: Rows,
    classes: int,
    ids: Sequence[str],
    *,
    multi_label: bool,
    progress: Progress = no_progress,
) -> Model:
    """Fit on all the documents. Features given batch by batch, lazily, take half the memory."""
    matrix = compact([features] if isinstance(features, Features) else features, _fewest_documents(len(ids)))
    order = _hashed_order(ids)
    groups = class_groups(classes)
    training = _Training(matrix, memberships, classes, _shape(len(ids)), groups, progress)

    held_out = order[: min(len(order) // 10, MOST_HELD_OUT)]
    trial = training.run(order[len(held_out) :], held_out, TRIAL_PASSES, None)
    margins = np.hstack([np.zeros((len(held_out), 0)), *(part.margins for part in trial[1])])
    members = memberships.take(held_out).dense(classes) > 0
    unlabelled = bool((memberships.sizes == 0).any())
    calibration = calibrate(margins, members, multi_label=multi_label, unlabelled=unlabelled)

    weights, parts = training.run(order, held_out[:0], FINAL_PASSES, trial[1])
    return Model(
        keys=matrix.keys,
        term_weights=weights,
        weights=_side_by_side([part.weights for part in parts], groups, len(matrix.keys)),
        biases=np.concatenate([np.zeros(0), *(part.biases for part in parts)]),
        shape=training.shape,
        calibration=calibration,
        alphas=_side_by_side([part.alphas for part in parts], groups, len(ids)),
    )


@dataclass(frozen=True, slots=True)
class _Part:
    weights: Rows
    alphas: Rows
    biases: Array
    margins: Array


@dataclass(frozen=True, slots=True)
class _Training:
    matrix: Matrix
    memberships: Rows
    classes: int
    shape: Shape
    groups: list[range]
    progress: Progress

    def run(
        self, documents: Array, held_out: Array, passes: int, earlier: list[_Part] | None
    ) -> tuple[Array, list[_Part]]:
        matrix = self.matrix
        weights = term_weights(
            matrix, self.memberships, self.classes, documents, _fewest_documents(len(matrix))
        )
        problem = Problem(*matrix.vectors(weights, self.shape), len(matrix.keys), self.memberships)
        orders = [
            documents[np.random.RandomState(seed).permutation(len(documents))] for seed in range(passes)
        ]

        def solve(number: int) -> _Part:
            group = self.groups[number]
            solver = Solver(problem, group)
            if earlier:
                solver.resume(earlier[number].alphas, documents)
            for order in orders:
                solver.sweep(order)
            kept = _sparse(solver.weights if earlier else solver.weights[:0], SMALLEST_WEIGHT)
            kept = kept.with_values(kept.values.astype(np.float16).astype(np.float32))
            return _Part(
                kept, _sparse(solver.alphas, 0), solver.biases[: len(group)], solver.margins(held_out)
            )

        parts: list[_Part] = []
        for start in range(0, len(self.groups), 2 * cores()):
            parts += in_threads(solve, range(len(self.groups))[start : start + 2 * cores()])
            self.progress("Fitting", len(parts) + len(earlier or ()), 2 * len(self.groups))
        return weights, parts


def _fewest_documents(documents: int) -> int:
    return 1 if documents < 2000 else 2 if documents < 100_000 else 5


def _shape(documents: int) -> Shape:
    return Shape(coverage_power=0.5 * min(1, 1000 / max(documents, 1)))


def _hashed_order(ids: Sequence[str]) -> Array:
    digests = b"".join(blake2b(id.encode(), digest_size=8).digest() for id in ids)
    return np.frombuffer(digests, "<u8").argsort()


def _sparse(table: Array, smallest: float) -> Rows:
    cells = np.flatnonzero((table > smallest) | (table < -smallest))
    sizes = np.bincount(cells // LANES, minlength=len(table))
    return Rows.from_sizes(sizes, (cells % LANES).astype(np.uint8), table.ravel()[cells])


def _side_by_side(parts: list[Rows], groups: list[range], rows: int) -> Rows:
    offsets = offsets_of(sum((part.sizes for part in parts), np.zeros(rows, np.int64)))
    columns, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32)
    filled = offsets[:-1].copy()
    for part, group in zip(parts, groups, strict=True):
        places = ranges(filled, part.sizes)
        columns[places], values[places] = part.columns.astype(np.int32) + group.start, part.values
        filled += part.sizes
    return Rows(offsets, columns, values)
