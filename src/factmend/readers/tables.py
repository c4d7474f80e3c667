"""Files of rows: JSON Lines, CSV and Parquet, told by their names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factmend.errors import InputError
from factmend.readers.files import STANDARD_STREAM, Numbered, json_line, json_lines, writing
from factmend.readers.spreadsheets import column_key, csv_rows, write_csv

_FORMS = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".pq": "parquet"}


def form_of(path: Path) -> str:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError(f"{path} is a workbook; use CSV, JSON Lines or Parquet")
    return _FORMS.get(suffix, "jsonl")


def find_column(names: Collection[str], wanted: str) -> str | None:
    return wanted if wanted in names else next((name for name in names if column_key(name) == column_key(wanted)), None)


def _type_of(value: object) -> type:
    return str if isinstance(value, int) and abs(value) >= 2**63 else type(value)


def _shared_type(types: set[type]) -> type:
    types = types - {type(None)}
    return types.pop() if len(types) == 1 else str


@dataclass(frozen=True)
class Table:
    path: Path
    needed: Collection[str]  # the columns without which it cannot be used

    def rows(self) -> Iterator[Numbered]:
        if form_of(self.path) == "parquet":
            from factmend.readers.parquet import parquet_rows

            return parquet_rows(self.path)
        return json_lines(self.path) if form_of(self.path) == "jsonl" else csv_rows(self.path, self.needed)

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return self.path == STANDARD_STREAM or self.path.is_fifo() or self.path.is_char_device()

    def shape(self) -> tuple[dict[str, Any], int]:
        """Each column's type, and the number of rows."""
        if form_of(self.path) == "parquet":
            from factmend.readers.parquet import parquet_shape

            columns, count = parquet_shape(self.path)
            if absent := [name for name in self.needed if not find_column(columns, name)]:
                raise InputError(f"{self.path} has no column {absent[0]!r}; it has {', '.join(columns)}")
            return columns, count
        seen, count = defaultdict(set), 0
        for _, row in self.rows():
            count += 1
            for name, value in row.items() if isinstance(row, dict) else ():
                seen[name].add(_type_of(value))
        return {name: _shared_type(types) for name, types in seen.items()}, count


def write_table(path: Path, columns: Mapping[str, Any], rows: Iterable[Mapping[str, Any]]) -> None:
    match form_of(path):
        case "parquet":
            from factmend.readers.parquet import write_parquet

            write_parquet(path, columns, rows)
        case "csv" | "tsv" as form:
            write_csv(path, columns, rows, "," if form == "csv" else "\t")
        case _:
            with writing(path) as stream:
                stream.writelines(map(json_line, rows))
