"""Reading the manual's pages, and running their examples. tests/docs/test_examples.py has the convention."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

from textcat_index import Index

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHELL_ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, mark):
    """The language, first line number and content of each block that has this mark."""
    text = page.read_text("utf-8")
    return [
        (match[1].split()[0], text.count("\n", 0, match.start(2)), match[2])
        for match in FENCED.finditer(text)
        if match[1].split()[1:] == [mark]
    ]


def run_examples(page, mark, folder):
    shutil.copytree(ROOT / "examples", folder / "examples")
    names = {"__name__": "__main__"}
    with chdir(folder):
        try:
            for language, line, source in blocks(page, mark):
                _RUNNERS[language](source, names, page, line)
        finally:
            for value in names.values():
                if isinstance(value, Index):
                    value.close()


def _python(source, names, page, line):
    exec(compile("\n" * line + source, str(page), "exec"), names)


def _pycon(source, names, page, line):
    test = doctest.DocTestParser().get_doctest(source, names, page.name, str(page), line)
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=_FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    names.update(test.globs)
    assert result.attempted and not result.failed, "".join(report)


def _sh(source, names, page, line):
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", source],
        env=SHELL_ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, f"{page.name}, block at line {line}: {source}\n{done.stderr}"
    return done.stdout


def _console(source, names, page, line):
    before, *steps = re.split(r"^\$ ", source, flags=re.MULTILINE)
    assert steps and not before, f"{page.name}, line {line}: a console block starts with '$ '"
    for step in steps:
        command, expected = re.split(r"(?<!\\)\n", step, maxsplit=1)
        printed = _sh(command, names, page, line)
        assert not expected.strip() or doctest.OutputChecker().check_output(expected, printed, _FLAGS), (
            f"{page.name}, block at line {line}: {command}\nshows\n{expected}but prints\n{printed}"
        )


_RUNNERS = {"python": _python, "pycon": _pycon, "sh": _sh, "bash": _sh, "console": _console}
