"""What an .xlsx file knows and the workbook library does not pass on, read from its XML before any sheet is built."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from modelling.errors import InputError
from modelling.tables import limits

_CELL = re.compile(
    rb"""<(?:\w+:)?c\s([^>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^>]*)(?<!/)>"""  # its attributes, column and row
    rb"""\s*(<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>))?"""  # its formula
    rb"""\s*(?:<(?:\w+:)?v>([^<]*))?"""  # its value
)
_STYLE = re.compile(rb"""\bs=["'](\d+)""")
_SPARSE = 1_000_000  # cells of a sheet, beyond which it may not be nearly all empty


@dataclass
class Survey:
    """Of one sheet."""

    name: str
    filled: int = 0
    rows: int = 0
    columns: int = 0
    farthest: str = ""  # the cell with most cells above it and to its left
    uncalculated: str = ""  # the first formula that has no result
    per_cents: set[tuple[int, int]] = field(default_factory=set)  # the cells shown with a % sign
    negatives: dict[tuple[int, int], float] = field(default_factory=dict)  # by row and column, from 0

    def refuse_stray_cell(self) -> None:
        """One cell in a far corner would have memory set aside for every cell before it."""
        if self.rows * self.columns > max(_SPARSE, 50 * self.filled):
            raise InputError(
                f"'{self.name}' has something in {self.farthest}, far from its other cells. "
                "Delete that row or column, and save the workbook again."
            )
        limits.check_shape(self.rows, self.columns, f"'{self.name}'")

    def refuse_uncalculated(self) -> None:
        if self.uncalculated:
            raise InputError(
                f"The formulas in '{self.name}', such as the one in {self.uncalculated}, have never been worked out. "
                "Open the file in Excel or LibreOffice and save it, then load it again."
            )


def survey(name: str, content: bytes) -> tuple[dict[str, Survey], bool]:
    """Each sheet's survey by its title, and whether days are counted from 1904. Other formats have no survey."""
    if not content.startswith(b"PK"):
        return {}, False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return {}, False

        def read(path: str) -> bytes:
            with archive.open(path) as member:
                return member.read(archive.getinfo(path).file_size + 1)

        try:
            book = ElementTree.fromstring(read("xl/workbook.xml"))
            links = ElementTree.fromstring(read("xl/_rels/workbook.xml.rels"))
            paths = {link.get("Id"): link.attrib["Target"].removeprefix("/").removeprefix("xl/") for link in links}
            styles = _per_cent_styles(read("xl/styles.xml")) if "xl/styles.xml" in archive.namelist() else set()
            surveys = {}
            for sheet in book.iterfind(".//{*}sheet"):
                link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
                title = sheet.attrib["name"]
                surveys[title] = _of_sheet(f"{name}, {title}", read(f"xl/{paths[link]}"), styles)
        except (ElementTree.ParseError, KeyError) as error:
            raise zipfile.BadZipFile from error
    return surveys, any(part.get("date1904") in ("1", "true") for part in book.iterfind("{*}workbookPr"))


def _per_cent_styles(xml: bytes) -> set[bytes]:
    """The numbers of the cell styles that show a value as a per cent."""
    styles = ElementTree.fromstring(xml)
    custom = {shown.get("numFmtId"): shown.get("formatCode", "") for shown in styles.iterfind("{*}numFmts/*")}
    formats = {"9", "10"} | {number for number, code in custom.items() if re.search(r"[0#] ?%", code)}
    return {b"%d" % i for i, style in enumerate(styles.iterfind("{*}cellXfs/*")) if style.get("numFmtId") in formats}


def _of_sheet(name: str, xml: bytes, per_cent_styles: set[bytes]) -> Survey:
    found, reach = Survey(name), 0
    numbers: dict[bytes, int] = {}
    for cell in _CELL.finditer(xml):
        attributes, letters, digits, formula, value = cell.groups()
        if letters not in numbers:
            numbers[letters] = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
        row, column = int(digits), numbers[letters]
        found.filled += 1
        found.rows, found.columns = max(found.rows, row), max(found.columns, column)
        if row * column > reach:
            reach, found.farthest = row * column, (letters + digits).decode()
        if formula and not value and not found.uncalculated and not re.search(rb"""t=["'](str|inline)""", attributes):
            found.uncalculated = (letters + digits).decode()
        if per_cent_styles and value and (style := _STYLE.search(attributes)) and style[1] in per_cent_styles:
            found.per_cents.add((row - 1, column - 1))
        if value and value.startswith(b"-") and b"s=" in attributes and b't="str"' not in attributes:
            found.negatives[row - 1, column - 1] = float(value)
    return found
