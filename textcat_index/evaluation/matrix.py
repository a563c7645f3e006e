"""Laying out a confusion matrix: only its filled cells, so that hundreds of classes stay light."""

from collections.abc import Sequence
from dataclasses import dataclass

from textcat_index.evaluation.results import Evaluation

# As many as fit on a page with their names and counts legible.
CLASSES_AT_A_GLANCE = 24


@dataclass(frozen=True, slots=True)
class Cell:
    """`share` is of the documents of the row's class."""

    row: int
    column: int
    count: int
    share: float


@dataclass(frozen=True, slots=True)
class Matrix:
    labels: Sequence[str]
    cells: list[Cell]


def whole_matrix(evaluation: Evaluation) -> Matrix:
    return _matrix(evaluation, [figures.label for figures in evaluation.classes])


def glance_matrix(evaluation: Evaluation) -> Matrix:
    """The whole matrix if it is small, or else the classes of the most confused pairs, partners together."""
    if len(evaluation.classes) <= CLASSES_AT_A_GLANCE:
        return whole_matrix(evaluation)
    labels: list[str] = []
    for confusion in evaluation.confusions:
        pair = (confusion.label, confusion.predicted)
        new = [label for label in pair if label not in labels]
        if len(labels) + len(new) > CLASSES_AT_A_GLANCE:
            break
        place = max((labels.index(label) + 1 for label in pair if label in labels), default=len(labels))
        labels[place:place] = new
    return _matrix(evaluation, labels)


def _matrix(evaluation: Evaluation, labels: list[str]) -> Matrix:
    place = {label: number for number, label in enumerate(labels)}
    documents = {figures.label: figures.documents for figures in evaluation.classes}
    counts = [(figures.label, figures.label, figures.correct) for figures in evaluation.classes]
    counts += [(confusion.label, confusion.predicted, confusion.count) for confusion in evaluation.confusions]
    cells = [
        Cell(place[label], place[predicted], count, count / documents[label])
        for label, predicted, count in counts
        if count and label in place and predicted in place
    ]
    return Matrix(labels, cells)
