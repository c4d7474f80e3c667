"""CSV as spreadsheets save it and open it."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import Any

from factmend.errors import InputError
from factmend.readers.files import KEEP_BAD_BYTES, Numbered, as_json, reading, writing

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 20
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?%?")


def column_key(name: str) -> str:
    """Equal for the ways of typing one column's name."""
    return re.sub(r"[\s_\ufeff-]+", "", name).casefold()


def _guarded(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _guarded(cell[1:]) == cell else cell


def _find_header(path: Path, needed: Collection[str]) -> tuple[int, str, list[str]]:
    """The header's line, its delimiter and its cells. It is the first line that names every needed column."""
    with reading(path, KEEP_BAD_BYTES) as stream:
        lines = [stream.readline(csv.field_size_limit()) for _ in range(MAX_TITLE_LINES)]
    readings = [
        (nth, delimiter, next(csv.reader([line.rstrip("\r\n")], delimiter=delimiter, skipinitialspace=True), []))
        for nth, line in enumerate(lines)
        for delimiter in DELIMITERS
    ]

    def missing(cells: list[str]) -> list[str]:
        return [name for name in needed if column_key(name) not in map(column_key, cells)]

    best = min(readings, key=lambda found: (len(missing(found[2])), not any(found[2]), found[0], -len(found[2])))
    if absent := missing(best[2]):
        found = ", ".join(cell[:30] for cell in best[2][:12]) or "nothing"
        raise InputError(f"{path} has no column {absent[0]!r}; its header has {found}")
    return best


def _distinct(header: Sequence[str]) -> list[str]:
    names: list[str] = []
    for nth, cell in enumerate(header, 1):
        name = _unguarded(cell).strip()
        names.append(name if name and name not in names else f"{name or 'column'} {nth}")
    return names


def csv_rows(path: Path, needed: Collection[str]) -> Iterator[Numbered]:
    """Rows numbered from 1 below the header."""
    csv.field_size_limit(2**31 - 1)
    skipped, delimiter, header = _find_header(path, needed)
    if twice := [name for name in needed if [*map(column_key, header)].count(column_key(name)) > 1]:
        raise InputError(f"{path} has two columns called {twice[0]!r}")
    names, numbers = _distinct(header), count(1)
    with reading(path, KEEP_BAD_BYTES) as stream:
        lines = islice(stream, skipped + 1, None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        with suppress(StopIteration):
            while True:
                place = f"the row at line {skipped + reader.line_num + 2}"
                try:
                    cells = next(reader)
                except csv.Error:
                    yield next(numbers), f"{place} has a quotation mark that is not closed or not doubled"
                    continue
                if any(map(str.strip, cells[len(names) :])):
                    yield next(numbers), f"{place} has more cells than the header; quote text that has a {delimiter!r}"
                elif any(map(str.strip, cells)) and cells != header:
                    yield next(numbers), dict(zip(names, map(_unguarded, cells), strict=False))


def as_cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return as_json(value, ensure_ascii=False) if isinstance(value, bool | dict | list | tuple | bytes) else str(value)


def write_csv(path: Path, columns: Collection[str], rows: Iterable[Mapping[str, Any]], delimiter: str = ",") -> None:
    """With a byte order mark, without which Excel garbles accents. Every cell is quoted, whatever its delimiter."""
    with writing(path, "utf-8-sig") as stream:
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        csv.writer(stream, delimiter=delimiter).writerow(map(_guarded, columns))
        writer.writerows([_guarded(as_cell(row.get(column))) for column in columns] for row in rows)
