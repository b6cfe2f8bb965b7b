"""Tables as people save them, and tables that are safe for them to open."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from schemas.errors import UnreadableFile
from schemas.speaker import speaker_id

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")

_SIGNS = "=+-@\t\r"  # with which a spreadsheet's formula starts
_FORMULA = re.compile(f"'*[{re.escape(_SIGNS)}]")
_STARTS_A_FORMULA = {"'", *_SIGNS}  # which spares most cells the search
_MOST_UNPACKED_MB, _MOST_CELLS = 200, 20_000_000  # of a spreadsheet
_HEADER_WITHIN = 30  # rows
_NOTHING = {"", "-", "–", "—", "?", "n/a", "na", "#n/a", "null", "none", "nan", "unknown"}

Row = tuple[int, dict[str, str]]  # its number as a spreadsheet shows it, and its cells that are not empty


def read_table(path: Path, headings: Mapping[str, str], *, needed: Sequence[set[str]]) -> list[Row]:
    """The rows under the first line that has one column from each set in `needed`.

    `headings` gives the spellings of each column, as slugs with spaces between. Numbered columns (`link 1`, `link 2`)
    are joined with line ends. Other columns are ignored.
    """
    column_of = {spelling: column for column, spellings in headings.items() for spelling in spellings.split()}

    def column(heading: str) -> str | None:
        return column_of.get(speaker_id(heading.partition("(")[0]).rstrip("-0123456789"))

    for grid in _readings(path):
        for top, header in enumerate(grid[:_HEADER_WITHIN]):
            columns = [column(cell) for cell in header]
            if all(choice & set(columns) for choice in needed):
                rows = (
                    _row(path, number, cells, columns)
                    for number, cells in enumerate(grid[top + 1 :], top + 2)
                    if cells != header
                )
                return [row for row in rows if row[1]]
    wanted = " and ".join(" or ".join(sorted(choice)) for choice in needed)
    raise UnreadableFile(f"{path} has no row of headings with the columns {wanted}")


def to_csv(rows: Iterable[Mapping[str, object]], columns: Sequence[str]) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        cells = map(row.__getitem__, columns)
        writer.writerow([guarded(c) if isinstance(c, str) and c[:1] in _STARTS_A_FORMULA else c for c in cells])
    return output.getvalue()


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """A cell of `to_csv` as it was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _row(path: Path, number: int, cells: list[str], columns: list[str | None]) -> Row:
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise UnreadableFile(
            f"{path}, row {number}: there are more cells than headings; put quotes around a cell with a comma"
        )
    found: dict[str, str] = {}
    for column, cell in zip(columns, cells, strict=False):
        text = unguarded(cell.strip())
        if column and text and (text.lower() not in _NOTHING or column.startswith("text")):  # "None" can be said
            found[column] = f"{found[column]}\n{text}" if column in found else text
    return number, found


def _check_extent(path: Path) -> None:
    """A few kilobytes can unpack to gigabytes, or fill a far corner, up to which calamine would hold every cell."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_MB * 10**6:
            raise ValueError(f"it unpacks to over {_MOST_UNPACKED_MB} MB; save it as CSV")
        for sheet in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            filled = re.findall(rb'c r="([A-Z]{1,7})(\d{1,9})"[^<>]*(?<!/)>', archive.read(sheet))
            last = max((letters for letters, _ in filled), key=lambda letters: (len(letters), letters), default=b"")
            columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last)))
            if columns * max((int(row) for _, row in filled), default=0) > _MOST_CELLS:
                raise ValueError(f"a sheet spans over {_MOST_CELLS:,} cells; delete its stray cells, or save it as CSV")


def _readings(path: Path) -> Iterator[list[list[str]]]:
    """Each sheet of a spreadsheet, or a text file split at each likely separator."""
    if path.suffix.lower() in SPREADSHEETS:
        import pandas

        try:
            _check_extent(path)
            sheets = pandas.read_excel(
                path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="calamine"
            )
        except Exception as error:  # calamine's own, or the system's
            raise UnreadableFile(f"{path} cannot be opened as a spreadsheet: {error}") from None
        yield from (sheet.to_numpy().tolist() for sheet in sheets.values())
        return
    from annotations.textfile import read_text

    text = read_text(path)
    for separator in ",;\t|":
        try:
            yield list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise UnreadableFile(f"{path} is not a table: {error}") from None
