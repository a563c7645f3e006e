"""The `textcat` program: its commands, and how each failure becomes a message and an exit status."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from textcat_index.cli import adding, browsing, classifying, editing, evaluation, upkeep
from textcat_index.cli.messages import showing_notices, tell
from textcat_index.cli.options import Quiet, with_shared_options
from textcat_index.errors import TextcatError, UsageError
from textcat_index.version import __version__

COMMANDS: list[Callable[..., None]] = [
    adding.add,
    classifying.classify,
    editing.relabel,
    editing.remove,
    editing.labels,
    evaluation.evaluate,
    evaluation.audit,
    browsing.search,
    browsing.show,
    browsing.postings,
    browsing.export,
    upkeep.init,
    adding.merge,
    upkeep.fit,
    upkeep.optimize,
    upkeep.check,
    upkeep.info,
]
FAILURE, WRONG_USAGE, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    name="textcat",
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    app.command()(with_shared_options(command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"textcat {__version__}")
        raise typer.Exit


@app.callback()
def textcat(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
    quiet: Quiet = False,
) -> None:
    """A text classifier that is a database: labelled documents go into one file, labels come out.

    \b
      textcat add tickets.db tickets.csv
      textcat classify tickets.db "I was charged twice"
    """


def main() -> None:
    _prepare_streams()
    status = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python flushes again as it exits, and would report the same failure in its own words.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        with showing_notices():
            status = typer.main.get_command(app).main(arguments, "textcat", standalone_mode=False)
            sys.stdout.flush()
        return status or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except (BrokenPipeError, SystemExit) as stop:
        # A reader such as `head` has all it wants. Typer reports that by exiting.
        if isinstance(stop, SystemExit) and not isinstance(stop.__context__, BrokenPipeError):
            raise
        return 0
    except Exception as error:
        if os.environ.get("TEXTCAT_TRACEBACK"):
            raise
        return _report(error)


def _report(error: Exception) -> int:
    with suppress(OSError):
        sys.stdout.flush()
    if isinstance(error, typer.TyperException):
        message, context = error.format_message(), getattr(error, "ctx", None)
        if message.startswith("Usage:"):  # the help, for a bare `textcat`
            tell(message)
        else:
            tell(f"Error: {message}" + (f"\nSee '{context.command_path} --help'." if context else ""))
        return error.exit_code
    tell(f"Error: {_describe(error)}")
    return WRONG_USAGE if isinstance(error, UsageError) else FAILURE


def _describe(error: Exception) -> str:
    if isinstance(error, TextcatError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        # The library reports its own files as TextcatErrors, which leaves standard output.
        return f"{error.filename or 'Cannot write the output'}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory to finish."
    return f"This is a fault in textcat: {error!r}. Set TEXTCAT_TRACEBACK=1 to see where it arose."


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started the program
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal gets its locale's encoding; data for other programs is UTF-8 everywhere.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
