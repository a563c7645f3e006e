"""Running the `textcat` command, in this process or as a process of its own."""

import csv
import io
import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from textcat_index.cli.main import run

EXAMPLES = Path(__file__).parents[2] / "examples"
TICKETS = EXAMPLES / "tickets.csv"
NEW_TICKETS = EXAMPLES / "new-tickets.csv"
PROGRAM = [sys.executable, "-m", "textcat_index"]


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def rows(self):
        return [line.split("\t") for line in self.out.splitlines()]

    def table(self, delimiter=","):
        return list(csv.reader(io.StringIO(self.out.removeprefix("\ufeff"), newline=""), delimiter=delimiter))


class _Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def textcat(*arguments, stdin=b"", terminal=False, status=None):
    """Run a command in this process. With `status`, insist on that exit status."""
    kind = _Terminal if terminal else io.TextIOWrapper
    out, err = (kind(io.BytesIO(), "utf-8", newline="", write_through=True) for _ in range(2))
    given = io.TextIOWrapper(
        io.BufferedReader(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    )
    screen = {"COLUMNS": "120", "TERM": "xterm"}
    with mock.patch.multiple(sys, stdin=given, stdout=out, stderr=err), mock.patch.dict(os.environ, screen):
        code = run([str(argument) for argument in arguments])
    result = Result(code, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())
    assert "fault in textcat" not in result.err
    assert status in (None, code), result.err
    return result


def ok(*arguments, **options):
    return textcat(*arguments, status=0, **options)


def process(*arguments, env=None, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(
        [*PROGRAM, *arguments],
        env={**os.environ, "PYTHONUNBUFFERED": "", **(env or {})},
        timeout=120,
        **streams,
    )


def on_a_terminal(*arguments, env):
    """The bytes that a process sends to a real terminal, and its exit status."""
    ours, theirs = pty.openpty()
    shown = b""
    with subprocess.Popen(
        [*PROGRAM, *arguments], stdout=theirs, stderr=theirs, env={**os.environ, **env}
    ) as child:
        os.close(theirs)
        with suppress(OSError):  # how Linux says that the other end has closed
            while block := os.read(ours, 65536):
                shown += block
    os.close(ours)
    return shown, child.returncode


def write(name, text, encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def write_records(name, *records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))
