"""Wording that the terminal and the report share."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from textcat_index.evaluation.results import ClassFigures, Evaluation, TTest
from textcat_index.evaluation.significance import verdict


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def options_text(evaluation: Evaluation) -> str:
    return ", ".join(f"{name}={value}" for name, value in evaluation.options.items())


def weakest_first(evaluation: Evaluation) -> list[ClassFigures]:
    return sorted(evaluation.classes, key=lambda figures: (figures.f1, -figures.documents))


def comparison_rows(evaluations: Sequence[Evaluation]) -> Iterator[tuple[str, str, str, str, str, str]]:
    """For each pair of methods: the two, their difference in points, t, p and the verdict on the first."""
    for one, other in combinations(evaluations, 2):
        if test := one.comparisons.get(other.method):
            yield one.method, other.method, f"{test.difference * 100:+.1f}", *_statistics(test), verdict(test)


def _statistics(test: TTest) -> tuple[str, str]:
    if test.t is None or test.p is None:
        return "-", "-"
    return f"{test.t:.2f}", "<0.001" if test.p < 0.001 else f"{test.p:.3f}"
