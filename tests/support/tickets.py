"""The example tickets, and a comparison of two indexes by what they answer."""

import csv
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
METHODS = ("linear", "centroid", "knn", "knnfp", "bayes")


def _column(name, column):
    with (EXAMPLES / name).open(encoding="utf-8", newline="") as file:
        return [row[column] for row in csv.DictReader(file)]


IDS, TEXTS, LABELS = (_column("tickets.csv", column) for column in ("id", "text", "label"))
NEW_TEXTS = _column("new-tickets.csv", "text")
NEW_LABELS = ["billing", "bug", "shipping", "account", "returns", "billing"]


def assert_same_index(ours, whole):
    assert {one.id: one for one in ours.documents()} == {one.id: one for one in whole.documents()}
    for method in METHODS:
        for text in NEW_TEXTS:
            expected = whole.classify(text, method=method).scores
            assert expected
            assert ours.classify(text, method=method).scores == pytest.approx(expected, abs=1e-5)
    ours.check()
