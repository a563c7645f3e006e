"""One self-contained HTML page from evaluations."""

import os
from collections.abc import Sequence
from pathlib import Path

from textcat_index.errors import MissingExtraError, TextcatError, UsageError
from textcat_index.evaluation import display, matrix
from textcat_index.evaluation.results import Evaluation
from textcat_index.notices import plural
from textcat_index.results import LabelDescription

try:
    import jinja2

    from textcat_index.evaluation import plots
except ImportError as error:
    raise MissingExtraError.naming("The HTML report", "report") from error

# Controls and overrides of the writing direction are spelled out, as \x1b.
_UNPRINTABLE = [*range(9), *range(11, 32), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SPELLED_OUT = {code: chr(code).encode("unicode_escape").decode() for code in _UNPRINTABLE}


def checked_report_path(path: str | os.PathLike[str]) -> Path:
    """Worth asking before the long work. The suffix keeps a slip from overwriting an index or a source."""
    path = Path(path if isinstance(path, os.PathLike) else str(path))
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report's name must end in .html, and {path} does not.")
    if not os.path.isdir(path.parent):
        raise TextcatError(f"Cannot write {path}: there is no folder {path.parent}.")
    return path


def write_report(
    path: str | os.PathLike[str],
    evaluations: Sequence[Evaluation],
    label_descriptions: Sequence[LabelDescription],
    *,
    title: str,
) -> None:
    path = checked_report_path(path)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("textcat_index.evaluation", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value.translate(_SPELLED_OUT) if isinstance(value, str) else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=display.percent, plural=plural, thousands="{:,}".format)
    environment.globals.update(display=display, matrix=matrix, plots=plots)
    page = environment.get_template("report.html").render(
        title=title,
        evaluations=evaluations,
        descriptions={description.label: description for description in label_descriptions},
    )
    try:
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise TextcatError(f"Cannot write {path}: {error.strerror or error}.") from error
