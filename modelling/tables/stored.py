"""A named table as it was read, and its Parquet form, which is what a saved analysis holds."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelling.tables import limits
from modelling.tables.attrs import units_of, with_units
from modelling.tables.log import Log
from modelling.tables.options import SourceFile


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame = field(repr=False)
    log: Log = field(default_factory=Log, repr=False)
    saved: bytes | None = field(default=None, repr=False)  # the Parquet file that it was opened from

    @cached_property
    def parquet(self) -> bytes:
        if self.saved is not None:
            return self.saved
        from pyarrow.parquet import write_table

        columns = pa.Table.from_pandas(self.frame, preserve_index=False).replace_schema_metadata()
        file = pa.BufferOutputStream()
        write_table(columns, file, compression="snappy", write_statistics=False)
        return file.getvalue().to_pybytes()

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.parquet).hexdigest()

    @cached_property
    def log_file(self) -> SourceFile:
        return SourceFile(f"{self.name}.json", msgspec.json.encode(self.log))

    @property
    def units(self) -> dict[str, str]:
        return units_of(self.frame)

    @classmethod
    def from_parquet(cls, name: str, content: bytes, units: dict[str, str], log: Log) -> "Table":
        frame = parquet_columns(name, content).replace_schema_metadata().to_pandas()
        return cls(name=name, frame=with_units(frame, units), log=log, saved=content)


def parquet_columns(name: str, content: bytes) -> pa.Table:
    """A Parquet file's columns. Its size is checked before it is unpacked."""
    from pyarrow.parquet import ParquetFile

    about = ParquetFile(pa.BufferReader(content)).metadata
    limits.check_shape(about.num_rows, about.num_columns, f"'{name}'")
    size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
    limits.check("bytes", size, f"'{name}' once unpacked")
    table = ParquetFile(pa.BufferReader(content), read_dictionary=about.schema.names).read()
    for i, column in enumerate(table.columns):
        if pa.types.is_dictionary(column.type):  # one long label, repeated, is small only while it is packed
            for chunk in column.chunks:
                lengths = pc.binary_length(chunk.dictionary.cast(pa.string()))
                size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
            limits.check("bytes", size, f"'{name}' once unpacked")
            table = table.set_column(i, table.column_names[i], column.cast(column.type.value_type))
    return table
