"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from factmend.errors import InputError, one_line
from factmend.readers.files import Numbered
from factmend.readers.spreadsheets import as_cell
from factmend.text.spans import Span

ROWS_PER_BATCH = 256
_EVIDENCE = pa.struct(dict.fromkeys(("text", "speaker", "time"), pa.string()))
_SPAN = pa.struct(
    {"start": pa.int64(), "end": pa.int64(), "text": pa.string(), "type": pa.string(), "confidence": pa.float64()}
    | {"replacement": pa.string(), "edit_confidence": pa.float64(), "evidence": pa.list_(_EVIDENCE)}
)
_TYPES = {bool: pa.bool_(), int: pa.int64(), float: pa.float64(), Span: pa.list_(_SPAN)}


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path} as Parquet: {one_line(error)}") from error


def parquet_shape(path: Path) -> tuple[dict[str, Any], int]:
    """Each column's type, and the number of rows."""
    with _opened(path) as file:
        return {field.name: field.type for field in file.schema_arrow}, file.metadata.num_rows


def parquet_rows(path: Path) -> Iterator[Numbered]:
    with _opened(path) as file:
        yield from enumerate((row for batch in file.iter_batches(ROWS_PER_BATCH) for row in batch.to_pylist()), 1)


def write_parquet(path: Path, columns: Mapping[str, Any], rows: Iterable[Mapping[str, Any]]) -> None:
    """A column's type is Arrow's or Python's. Any that Arrow has no match for is written as text."""
    types = {name: kind if isinstance(kind, pa.DataType) else _TYPES.get(kind) for name, kind in columns.items()}
    schema = pa.schema({name: kind or pa.string() for name, kind in types.items()})

    def stored(name: str, value: object) -> object:
        return value if types[name] or value is None else as_cell(value).encode(errors="replace")

    rows = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while batch := [{name: stored(name, row.get(name)) for name in types} for row in islice(rows, ROWS_PER_BATCH)]:
            writer.write_table(pa.Table.from_pylist(batch, schema))
