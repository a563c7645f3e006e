import re

import pytest
from support.cli import TICKETS, ok, textcat, write, write_records

ESCAPES = "\x1b]0;title\x07\x9b2J\u202e"
ODD_LABELS = [
    "007",
    "7",
    "1.10",
    "NA",
    "null",
    "tax return",
    "a,b",
    "a|b",
    "[red]x[/]",
    ":smile:",
    "'; --",
    "a\\b",
]


@pytest.fixture
def hostile_db():
    record = {"id": f"id{ESCAPES}", "text": f"apple [/bold] {ESCAPES}", "label": f"[red]x[/]{ESCAPES}!"}
    ok("add", "odd.db", write_records("odd.jsonl", record, {"id": "2", "text": "apple leek", "label": "veg"}))
    return "odd.db"


@pytest.mark.parametrize("terminal", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        ["labels"],
        ["labels", "--json"],
        ["search", "apple"],
        ["postings", "apple"],
        ["show", f"id{ESCAPES}"],
        ["classify", f"apple bold title {ESCAPES}"],
        ["classify", f"apple bold title {ESCAPES}", "--explain"],
        ["add", "odd.jsonl", "--dry-run"],
        ["export"],
        ["relabel", "2", f"[red]x[/]{ESCAPES}"],
    ],
)
def test_escapes_and_markup_stay_text(hostile_db, command, terminal):
    result = ok(command[0], hostile_db, *command[1:], terminal=terminal)
    assert "[red]x[/]" in result.out
    assert not re.search("\x1b]|[\x07\x9b\u202e]", result.out + result.err)


def test_escapes_stay_text_in_csv_on_a_terminal_and_in_errors(hostile_db):
    assert "\x1b" not in ok("export", hostile_db, "--csv", terminal=True).out
    assert "\x1b" not in textcat("info", f"missing{ESCAPES}.db", status=1).err
    assert "\x1b" not in textcat("info", hostile_db, ESCAPES, status=2).err


def test_json_is_lossless(hostile_db):
    assert ok("show", hostile_db, f"id{ESCAPES}", "--json").json[0]["text"] == f"apple [/bold] {ESCAPES}"


def test_odd_labels_come_back_as_given():
    records = [
        {"text": f"word{letter}", "label": x} for letter, x in zip("abcdefghijkl", ODD_LABELS, strict=True)
    ]
    ok("add", "odd.db", write_records("odd.jsonl", *records))
    asked = ("classify", "odd.db", "--input", "odd.jsonl", "--method", "centroid")
    assert [row[0] for row in ok(*asked).rows] == ODD_LABELS
    assert [answer["label"] for answer in ok(*asked, "--json").json] == ODD_LABELS
    assert [row[2] for row in ok(*asked, "--csv").table()[1:]] == ODD_LABELS
    screen = ok("labels", "odd.db", terminal=True).out
    assert all(label in screen for label in ODD_LABELS)


def test_tabs_and_line_breaks_in_a_label_do_not_split_a_piped_line():
    ok("add", "odd.db", "--text", "apple", "--label", "a\tb\nc\u2028d")
    assert ok("classify", "odd.db", "apple").rows == [[r"a\tb\nc\u2028d", ""]]


def test_an_argument_that_is_not_text_is_classified_but_never_stored(db):
    latin_1 = b"invoice caf\xe9".decode(errors="surrogateescape")
    assert ok("classify", db, latin_1).rows[0][0] == "billing"
    for command in (
        ["add", db, "--label", "x", "--text"],
        ["relabel", db, "t-001"],
        ["show", db],
        ["remove", db],
    ):
        assert "locale" in textcat(*command, latin_1, status=2).err


def test_file_names_need_not_be_text():
    name = b"caf\xe9".decode(errors="surrogateescape")
    ok("add", f"{name}.db", write(f"{name}.csv", "text,label\napple,fruit\n"))
    assert ok("classify", f"{name}.db", "apple").rows[0][0] == "fruit"


@pytest.mark.parametrize("line", [["--quiet", "add", "new.db", TICKETS], ["add", "new.db", TICKETS, "-q"]])
def test_quiet_hides_notices_and_bars_but_not_results(line):
    result = ok(*line, terminal=True)
    assert (result.out, result.err) == ("Added 80 documents.\n", "")


def test_quiet_does_not_hide_errors():
    assert "missing.db" in textcat("info", "missing.db", "--quiet", status=1).err


@pytest.mark.parametrize("terminal", [True, False])
def test_a_progress_bar_is_drawn_only_on_a_terminal(terminal):
    result = ok("add", "new.db", TICKETS, terminal=terminal)
    assert ("Fitting" in result.err) == ("\x1b" in result.err) == terminal
    assert result.out == "Added 80 documents.\n"


def test_a_long_table_loses_no_row(db):
    lines = "".join(f"invoice number-{number}.\n" for number in range(520))
    screen = ok("classify", db, "--input", "-", "--format", "lines", stdin=lines, terminal=True).out
    assert re.findall(r"number-(\d+)\.", screen) == [str(number) for number in range(520)]


def test_a_table_too_wide_for_the_screen_cuts_the_text_and_wraps_the_id():
    ok("add", "odd.db", "--text", "apple " * 100, "--label", "fruit", "--id", "%" * 300)
    screen = ok("search", "odd.db", "apple", terminal=True).out
    assert screen.count("%") == 300 and "fruit" in screen and "1.000" in screen and "…" in screen
