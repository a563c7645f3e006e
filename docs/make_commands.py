"""Rewrite the reference in commands.md from the real help output: `python docs/make_commands.py`."""

from pathlib import Path

import typer

from textcat_index.cli.app import app

PAGE = Path(__file__).with_name("commands.md")
MARK = "<!-- The rest of this page is written by make_commands.py. -->\n"
WIDTH = 100


def current_page() -> str:
    program = typer.main.get_command(app)
    assert isinstance(program, typer.core.TyperGroup)
    root = typer.Context(program, info_name="textcat", terminal_width=WIDTH, **program.context_settings)
    sections = [f"\n## textcat\n\n```text\n{root.get_help()}\n```\n"]
    for name, command in program.commands.items():
        help = typer.Context(command, info_name=name, parent=root).get_help()
        sections.append(f"\n## {name}\n\n```text\n{help}\n```\n")
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "".join(sections)


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
