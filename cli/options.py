"""The arguments and options that several commands share.

A command takes a whole group by naming it as a parameter's type: `def add(source: SourceOptions)`.
"""

import inspect
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from textcat_index.cli.messages import hide_notices

if TYPE_CHECKING:
    from textcat_index.readers import QuerySource, Source

Method = Literal["linear", "centroid", "knn", "knnfp", "bayes"]


def decoded(value: Any) -> Any:
    """Refuse an argument whose bytes were not text, which would be stored or looked up as another."""
    for text in value if isinstance(value, list | tuple) else [value or ""]:
        try:
            text.encode()
        except UnicodeEncodeError:
            raise BadParameter(
                f"it is not valid {sys.getfilesystemencoding()}, the encoding of this locale. "
                "Convert it, or set LC_ALL to a locale that matches."
            ) from None
    return value


def _lasting(path: str) -> str:
    # An unset shell variable gives the first, and SQLite would keep nothing under either name.
    if path in ("", ":memory:"):
        raise BadParameter("it must be the path of a file.")
    return path


Database = Annotated[str, Argument(metavar="DB", callback=_lasting, help="The index file.")]
DocumentId = Annotated[str, Argument(metavar="ID", callback=decoded, help="The document's id.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Raw = Annotated[
    bool, Option("--raw", help="With --csv: no byte order mark, and no apostrophe before a formula.")
]
NoFit = Annotated[
    bool, Option("--no-fit", help="Leave a refit of the linear model, if one is due, for later.")
]
OutputFile = Annotated[
    str | None,
    Option(
        "--output", "-o", metavar="FILE", help="Write to this file. .csv implies --csv, and .jsonl --json."
    ),
]
Weighting = Annotated[
    Literal["log", "tfidf", "tf"] | None,
    Option(help="How terms are weighted in centroid, knn, knnfp and search. Default: log."),
]
Quiet = Annotated[
    bool, Option("--quiet", "-q", callback=hide_notices, help="Hide notices and progress bars.")
]


@dataclass(frozen=True)
class OptionGroup:
    """Options that are declared once, as fields, and passed on to the library as keywords."""

    def keywords(self) -> dict[str, Any]:
        """The options that the user gave."""
        return {
            name: value for name, value in asdict(self).items() if value is not None and value is not False
        }

    def flags(self) -> str:
        """Those options as they are typed, for a message."""
        return ", ".join(
            ("-" if len(name) == 1 else "--") + name.replace("_", "-") for name in self.keywords()
        )


@dataclass(frozen=True)
class SourceOptions(OptionGroup):
    format: Annotated[
        str | None,
        Option(
            metavar="F",
            help="csv, tsv, jsonl, json, xlsx, sqlite, fasttext, lines, text, html, eml, mbox, svmlight, "
            "cluto, arff or folder. Default: told from the source.",
        ),
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="E", help="The source's encoding, if not UTF-8, UTF-16 or Windows-1252.")
    ] = None
    delimiter: Annotated[
        str | None, Option(metavar="D", help="The character between columns, if not comma, semicolon or tab.")
    ] = None
    no_header: Annotated[bool, Option("--no-header", help="The first row is a record, not column names.")] = (
        False
    )
    text_column: Annotated[
        list[str] | None,
        Option(metavar="C", help="The text's column: a name, or a number from 1. Repeat to join several."),
    ] = None
    label_column: Annotated[
        list[str] | None,
        Option(metavar="C", help="The label's column. Repeat to take the first that is filled."),
    ] = None
    id_column: Annotated[
        str | None, Option(metavar="C", help="The id's column, or none to ignore the ids.")
    ] = None
    table: Annotated[
        str | None,
        Option(metavar="NAME", callback=decoded, help="The SQLite table, or the workbook's sheet, to read."),
    ] = None
    query: Annotated[
        str | None, Option(metavar="SQL", callback=decoded, help="The SELECT to read from an SQLite source.")
    ] = None
    skip_bad: Annotated[bool, Option("--skip-bad", help="Skip and count records that cannot be read.")] = (
        False
    )
    skip_unlabelled: Annotated[
        bool, Option("--skip-unlabelled", help="Skip and count records that have no label.")
    ] = False

    def documents(self, path: str, *, label: list[str] | None = None, multi_label: bool) -> "Source":
        from textcat_index.readers import read_documents

        return read_documents(path, label=label, multi_label=multi_label, **self.keywords())

    def queries(self, path: str) -> "QuerySource":
        from textcat_index.readers import read_queries

        return read_queries(path, **self.keywords())


@dataclass(frozen=True)
class MethodOptions(OptionGroup):
    """All but `--method` itself, of which `classify` takes one and `evaluate` several."""

    k: Annotated[
        int | None,
        Option("-k", metavar="N", min=1, help="How many neighbours vote in knn and knnfp. Default: 10."),
    ] = None
    vote: Annotated[
        Literal["sum", "majority"] | None,
        Option(help="Add up similarities (knn's default) or count neighbours (knnfp's)."),
    ] = None
    rule: Annotated[
        Literal["product", "nearest"] | None,
        Option(help="How knnfp picks each term's neighbours. Default: product."),
    ] = None
    weighting: Weighting = None


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer must see it: each option group spelled out, and `--quiet` added."""
    groups: dict[str, type] = {}
    parameters: list[inspect.Parameter] = []
    for parameter in inspect.signature(command, eval_str=True).parameters.values():
        if isinstance(parameter.annotation, type) and issubclass(parameter.annotation, OptionGroup):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters.append(inspect.Parameter("quiet", keyword, default=False, annotation=Quiet))

    @wraps(command)
    def spelled_out(*, quiet: bool, **given: Any) -> None:
        gathered = {
            name: group(**{field: given.pop(field) for field in inspect.signature(group).parameters})
            for name, group in groups.items()
        }
        command(**given, **gathered)

    spelled_out.__signature__ = inspect.Signature([p.replace(kind=keyword) for p in parameters])  # type: ignore[attr-defined]
    spelled_out.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spelled_out
