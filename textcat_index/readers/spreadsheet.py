"""A sheet of an xlsx workbook."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from textcat_index.errors import InputError, LimitError, TextcatError
from textcat_index.notices import notices
from textcat_index.readers.limits import MAX_WORKBOOK_BYTES
from textcat_index.readers.options import Options
from textcat_index.readers.records import Reading, shown
from textcat_index.readers.stream import Stream
from textcat_index.readers.table import Row, cell_of, read_table
from textcat_index.readers.workbook_size import check_workbook, too_large


def read_spreadsheet(stream: Stream, options: Options) -> Reading:
    """The sheet that `table` names, or else the first whose columns can be told."""
    stream.bound_lines = False
    packed = io.BytesIO()
    source = stream.binary()
    while block := source.read(1 << 20):
        packed.write(block)
        if packed.tell() > MAX_WORKBOOK_BYTES:
            raise too_large(stream.name)
    stream.size = None
    with _failures(stream.name):
        check_workbook(stream.name, packed)
        packed.seek(0)
        workbook = CalamineWorkbook.from_filelike(packed)
    names = _candidates(stream.name, workbook, options.table)
    refusals = []
    for name in names:
        where = f"{stream.name}, sheet {shown(name)}" if len(workbook.sheet_names) > 1 else stream.name
        with _failures(stream.name):
            sheet = workbook.get_sheet_by_name(name)
        if sheet.start is None:
            continue
        others = ", ".join(shown(other) for other in names if other != name)
        try:
            reading = read_table(where, _rows(where, sheet), options)
        except LimitError:
            raise
        except InputError as refusal:
            refusals.append(
                f"{refusal}\nFor another sheet, pass --table: {others}." if others else str(refusal)
            )
            continue
        if others:
            notices.warning(
                f"{stream.name}: read only the sheet {shown(name)}. --table chooses another: {others}."
            )
        return reading
    if refusals:
        raise InputError(refusals[0])
    return Reading([])


def _candidates(source: str, workbook: CalamineWorkbook, wanted: str | None) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    found = [sheet.name for sheet in sheets if sheet.name.strip().lower() == wanted.strip().lower()]
    if not found:
        listed = ", ".join(shown(sheet.name) for sheet in sheets)
        raise InputError(f"{source} has no sheet {shown(wanted)}. Give --table one of {listed}.")
    return found


def _rows(source: str, sheet: CalamineSheet) -> Iterator[Row]:
    with _failures(source):
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield f"{source}, row {number}", list(map(cell_of, values))


@contextmanager
def _failures(source: str) -> Iterator[None]:
    try:
        yield
    except (TextcatError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    # A damaged zip fails in a dozen ways, and a panic in the Rust parser is not even an Exception.
    except BaseException as error:
        raise InputError(
            f"Cannot read {source} as an xlsx workbook ({shown(error, 100)}). Save it again as xlsx or CSV."
        ) from None
