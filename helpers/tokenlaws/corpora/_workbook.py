"""The cells of an Excel sheet."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from tokenlaws.corpora._columns import as_label
from tokenlaws.corpora._lines import too_long
from tokenlaws.corpora._options import Options
from tokenlaws.support.errors import InputError, check_choice


def _rows(packed: bytes, options: Options, results: bool) -> Iterator[tuple[Any, ...]]:
    """The cells, with their formulas or else with the formulas' stored results."""
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles and other looks
        book = openpyxl.load_workbook(io.BytesIO(packed), read_only=True, data_only=results)
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    name = next(iter(sheets)) if options.sheet is None else str(options.sheet)
    check_choice("sheet", name, sheets)
    if len(sheets) > 1 and options.sheet is None:
        others = ", ".join(map(repr, list(sheets)[1:9]))
        options.note(f"the sheet {name!r} read; sheet=... chooses another: {others}")
    sheets[name].reset_dimensions()  # some programs state too few rows
    yield from sheets[name].iter_rows()


def _text(cell: Any, is_formula: bool, options: Options) -> str:
    from openpyxl.utils.escape import unescape

    if cell.data_type == "e":
        options.tally("cell(s) with an error, such as #N/A, read as empty")
        return ""
    if is_formula and cell.value is None and cell.data_type != "str":
        options.tally("formula(s) with no stored result read as empty; save the file in Excel")
    if isinstance(cell.value, str):
        return options.mended(unescape(cell.value))
    return as_label(cell.value)


def cells(file: IO[bytes], options: Options) -> Iterator[list[str]]:
    """One sheet of a workbook, as strings. A formula gives the value that it last showed."""
    try:
        packed = file.read(options.most + 1)
        parts = zipfile.ZipFile(io.BytesIO(packed)).infolist()
        if sum(part.file_size for part in parts) > options.most:
            raise too_long(options)
        results = enumerate(_rows(packed, options, results=True))  # opened at the first formula
        for number, row in enumerate(_rows(packed, options, results=False)):
            formulas = [cell.data_type == "f" for cell in row]
            shown = next(found for n, found in results if n == number) if any(formulas) else row
            yield [_text(*pair, options) for pair in zip(shown, formulas, strict=True)]
    except InputError:
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl share no base class
        raise OSError(f"it is not an Excel workbook ({error})") from None
