"""What happened to a table on its way in from its files. It is saved with the table."""

from dataclasses import dataclass, field


@dataclass
class FileRead:
    """How one file, or one sheet of a workbook, was read."""

    name: str
    rows: int = 0  # below its header
    header_row: int | None = None  # from 1; None where the format itself names the columns
    encoding: str | None = None  # of a text file
    accented: list[str] = field(default_factory=list)  # a few of the cells that depend on the encoding

    def spelt_in(self, encoding: str) -> str:
        """Those cells as another encoding would give them."""
        written = ", ".join(self.accented).encode(self.encoding or "utf-8", errors="replace")
        return written.decode(encoding, errors="replace")


@dataclass
class Log:
    files: list[FileRead] = field(default_factory=list)
    sheets: dict[str, list[str]] = field(default_factory=dict)  # workbook: every sheet that holds something
    sheets_read: list[tuple[str, str]] = field(default_factory=list)
    left_out: dict[str, int] = field(default_factory=dict)  # reason: rows
    merged: list[tuple[str, str, str, int]] = field(default_factory=list)  # column, spelling, label, rows
    kinds: dict[str, str] = field(default_factory=dict)  # of the files' own columns
    warnings: list[str] = field(default_factory=list)  # could change a result
    notes: list[str] = field(default_factory=list)

    def leave_out(self, reason: str, rows: int) -> None:
        if rows:
            self.left_out[reason] = self.left_out.get(reason, 0) + int(rows)

    def add(self, other: "Log") -> None:
        self.files += other.files
        self.sheets |= other.sheets
        self.sheets_read += other.sheets_read
        self.merged += other.merged
        self.kinds |= other.kinds
        self.warnings += other.warnings
        self.notes += other.notes
        for reason, rows in other.left_out.items():
            self.leave_out(reason, rows)
