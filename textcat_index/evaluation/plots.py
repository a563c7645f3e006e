"""The report's plots, as addresses of SVG images. They hold no text of the user's, so none can break them."""

import base64
import io
from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from textcat_index.evaluation.results import Evaluation

BLUE, ORANGE, GREY, PALE = "#2563a8", "#d1600f", "#5b6673", "#e4e8ed"
_SIZE = (5.6, 2.9)


def calibration_plot(evaluation: Evaluation) -> str:
    axes = _axes("Confidence", "Best label right")
    bins = evaluation.calibration
    confidence, accuracy = [b.confidence for b in bins], [b.accuracy for b in bins]
    largest = max(b.documents for b in bins)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    axes.plot(confidence, accuracy, color=BLUE, linewidth=1.2)
    areas = [12 + 200 * b.documents / largest for b in bins]
    axes.scatter(confidence, accuracy, areas, color=BLUE, clip_on=False, zorder=3)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    return _address(axes)


def coverage_plot(evaluation: Evaluation) -> str:
    axes = _axes("Minimum confidence", "")
    steps = evaluation.thresholds
    answered = [step for step in steps if step.accuracy is not None]
    for shown, field, colour, name in (
        (answered, "accuracy", BLUE, "answers that are right"),
        (steps, "coverage", ORANGE, "documents answered"),
    ):
        points = [(step.min_confidence, getattr(step, field)) for step in shown]
        axes.plot(
            *zip(*points, strict=True), color=colour, label=name, marker="o", markersize=3.5, clip_on=False
        )
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.legend(frameon=False, fontsize=9, labelcolor=GREY)
    return _address(axes)


def methods_plot(evaluations: Sequence[Evaluation]) -> str:
    axes = _axes("Accuracy", "", height=0.9 + 0.3 * len(evaluations))
    for row, evaluation in enumerate(evaluations):
        splits = evaluation.split_accuracies
        axes.scatter(splits, [row] * len(splits), 22, color=BLUE, alpha=0.4, linewidths=0, zorder=3)
        axes.scatter([evaluation.accuracy], [row], 170, color=BLUE, marker="|", linewidths=2, zorder=3)
    axes.set_yticks(range(len(evaluations)), [evaluation.method for evaluation in evaluations])
    axes.set_ylim(len(evaluations) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _address(axes)


def _axes(x_title: str, y_title: str, height: float = _SIZE[1]) -> Axes:
    axes = Figure(figsize=(_SIZE[0], height), layout="constrained").add_subplot()
    axes.set_xlabel(x_title, color=GREY, fontsize=9)
    axes.set_ylabel(y_title, color=GREY, fontsize=9)
    axes.tick_params(length=0, labelcolor=GREY, labelsize=9, pad=6)
    axes.spines[:].set_visible(False)
    axes.grid(color=PALE)
    axes.set_axisbelow(True)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes


def _address(axes: Axes) -> str:
    figure, image = axes.get_figure(), io.BytesIO()
    assert isinstance(figure, Figure)
    # With a fixed salt and no date, the same figures give the same bytes.
    with rc_context({"svg.hashsalt": "textcat"}):
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
