import datetime
import zipfile

import openpyxl
import pytest
from support.sources import TICKETS, pairs

from textcat_index.errors import InputError, LimitError
from textcat_index.readers import read_documents, workbook_size

CLEAN = [("text", "label"), *TICKETS]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


def with_parts(path, parts):
    """The workbook with some of its XML replaced."""
    changed = path.with_name("changed.xlsx")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, content)
    return changed


def test_titles_and_margins(workbook):
    path = workbook(a=[[], [None, "Tickets"], [], *([None, *row] for row in CLEAN)])
    documents = list(read_documents(path))
    assert [(d.text, d.label) for d in documents] == TICKETS
    assert documents[0].origin.endswith("t.xlsx, row 5")


def test_typed_cells_are_read_as_shown(workbook):
    labels = [1, 1.0, 1.5, "007", True, datetime.date(2024, 5, 1)]
    path = workbook(a=[("text", "label"), *((42, label) for label in labels)])
    assert pairs(path) == [("42", label) for label in ["1", "1", "1.5", "007", "TRUE", "2024-05-01"]]


def test_the_sheet_with_the_data_is_found_and_the_others_are_named(workbook, said):
    path = workbook(empty=[], notes=[["Read me first"]], data=CLEAN, more=[("text", "label"), ("x", "y")])
    assert pairs(path) == TICKETS
    assert "read only the sheet 'data'" in said()
    assert pairs(path, table="More") == [("x", "y")]
    with pytest.raises(InputError, match="--table one of 'empty', 'notes'"):
        pairs(path, table="nope")


def test_a_workbook_under_another_name_or_on_standard_input(workbook, file, stdin):
    data = workbook(a=CLEAN).read_bytes()
    stdin(data)
    assert pairs(file("t.csv", data)) == pairs("-") == TICKETS


def test_what_is_not_a_workbook(workbook, file, tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("t.csv", "text,label\n")
    cases = {
        tmp_path / "t.zip": "unpack it",
        file("cut.xlsx", workbook(a=CLEAN).read_bytes()[:900]): "Save it again",
        file("old.xls", b"\xd0\xcf\x11\xe0" + bytes(600)): "Save it as xlsx",
    }
    for path, message in cases.items():
        with pytest.raises(InputError, match=message):
            pairs(path)


def test_a_stray_cell_far_away_is_refused_before_the_parser_makes_room_for_it(workbook):
    path = workbook(a=CLEAN)
    book = openpyxl.load_workbook(path)
    book.active["XFD1048576"].number_format = "0.00"
    book.save(path)
    assert pairs(path) == TICKETS
    book.active["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(LimitError, match="20,000,000 cells"):
        pairs(path)


@pytest.mark.parametrize("how", ["declared", "understated", "shared"])
def test_a_workbook_that_unpacks_too_far(workbook, monkeypatch, how):
    monkeypatch.setattr(workbook_size, "MAX_WORKBOOK_BYTES", 1 << 20)
    sheet, strings = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
    parts = {sheet: " " * (2 << 20)}
    if how == "shared":
        cells = "".join(f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 100))
        parts = {
            sheet: f"<sheetData>{cells}</sheetData>",
            strings: f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
        }
    path = with_parts(workbook(a=CLEAN), parts)
    if how == "understated":
        path.write_bytes(
            path.read_bytes().replace((2 << 20).to_bytes(4, "little"), (99).to_bytes(4, "little"))
        )
    with pytest.raises(LimitError, match="limit of 1 MB for a workbook"):
        pairs(path)
