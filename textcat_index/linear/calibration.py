"""Turning margins into probabilities, and into the labels of a multi-label answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from textcat_index.rows import Array

# Beyond these, margins are too rare for the held-out documents to say anything about them.
_TOP_RANGE = (-1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Calibration:
    """A few numbers that hold for any number of classes. The defaults serve when nothing can be held out.

    With one label, probabilities are the softmax of the margins times `exp(sharpness + lift * top)`,
    where `top` is the best margin: a text that no class claims gets a flatter answer. With several, each
    label's is the logistic function of `exp(sharpness) * (margin - lift * top) + offset`.
    """

    multi_label: bool = False
    sharpness: float = 1.4
    lift: float = 0.0
    offset: float = 0.0
    # The probability that a label needs to be chosen, and the lower one that the best label needs.
    threshold: float = 0.4
    best_threshold: float = 0.0

    def probabilities(self, margins: Array) -> Array:
        if not margins.size:
            return np.zeros(margins.shape)
        top = margins.max(axis=1, keepdims=True)
        level = np.minimum(np.maximum(top, _TOP_RANGE[0]), _TOP_RANGE[1])
        if self.multi_label:
            return 0.5 + 0.5 * np.tanh(
                (np.exp(self.sharpness) * (margins - self.lift * level) + self.offset) / 2
            )
        odds = np.exp((margins - top) * np.exp(self.sharpness + self.lift * level))
        return odds / odds.sum(axis=1, keepdims=True)

    def chosen(self, margins: Array) -> Array:
        """Which labels to answer with."""
        probabilities = self.probabilities(margins)
        chosen = probabilities >= self.threshold if self.multi_label else np.zeros(margins.shape, bool)
        if margins.size:
            best = np.arange(len(margins)), margins.argmax(axis=1)
            chosen[best] |= probabilities[best] >= self.best_threshold
        return chosen


def calibrate(margins: Array, members: Array, *, multi_label: bool, unlabelled: bool) -> Calibration:
    """Learn from held-out documents. `unlabelled` says that an answer may have no label."""
    if multi_label:
        return Calibration(True, best_threshold=0.4 if unlabelled else 0.0)
    if not margins.size:
        return Calibration()

    def loss(sharpness: float, lift: float) -> float:
        probabilities = Calibration(False, sharpness, lift).probabilities(margins)
        return float(-np.log(probabilities[members] + 1e-6).sum() + 2 * (sharpness - 1.4) ** 2 + 2 * lift**2)

    return Calibration(False, *_minimise(loss, [1.4, 0.0]))


def _minimise(loss: Callable[..., float], start: list[float]) -> list[float]:
    """A pattern search: ample for two or three parameters of about unit size."""
    point, least = start, loss(*start)
    for step in (0.4, 0.2, 0.1, 0.05, 0.025):
        moved = True
        while moved:
            moved = False
            for axis in range(len(point)):
                for change in (step, -step):
                    trial = [round(value + change * (place == axis), 3) for place, value in enumerate(point)]
                    if (value := loss(*trial)) < least:
                        point, least, moved = trial, value, True
                        break
    return point
