"""A user's own sources and summaries, split for training."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from factmend.errors import InputError, one_line
from factmend.readers.sources import read_case
from factmend.readers.tables import Table, find_column
from factmend.settings import Settings
from factmend.storage import fingerprint
from factmend.text.rows import LabelledRow

MIN_SOURCES = 5
HELD_OUT_SHARE = 0.1  # for validation, and again for test
_SPLITS = {"train": "train", "validation": "validation", "dev": "validation", "test": "test"}
_ROW_FILES = (".jsonl", ".csv", ".tsv", ".parquet")
_ROW = TypeAdapter(LabelledRow)


class OwnColumns(Settings):
    source_column: str | None = None  # none: source, dialogue or transcript
    summary_column: str = "summary"
    corrected_column: str = "corrected"


def own_files(path: Path) -> list[Path]:
    """The file itself, or the files of rows that lie directly in a folder."""
    if not path.is_dir():
        return [path] if path.is_file() else []
    visible = (file for file in sorted(path.iterdir()) if not file.name.startswith("."))
    return [file for file in visible if file.name.lower().removesuffix(".gz").endswith(_ROW_FILES)]


def _labelled(name: str, row: dict[str, Any], columns: OwnColumns) -> LabelledRow:
    def cell(*names: str) -> Any:
        values = (row[found] for wanted in names if (found := find_column(row, wanted)))
        return next((value for value in values if value is not None and str(value).strip()), None)

    source = cell(columns.source_column) if columns.source_column else cell("source", "dialogue", "transcript")
    if source is None:
        raise InputError("the source is missing; name its column with data.own.source_column=NAME")
    case, corrected = read_case(source, cell(columns.summary_column)), cell(columns.corrected_column)
    spans, consistent = cell("spans"), cell("consistent")
    is_changed = isinstance(corrected, str) and corrected.split() != case.summary.split()
    values = {"id": name, "source": case.source.text, "summary": case.summary, "corrected": corrected}
    values["spans"] = json.loads(spans) if isinstance(spans, str) else spans
    labelled = _ROW.validate_python(values | {"consistent": True if consistent is None else consistent})
    if not all(0 <= span.start <= span.end <= len(case.summary) for span in labelled.spans or ()):
        raise InputError("a span lies outside the summary")
    split = _SPLITS.get(str(cell("split")).lower())
    if labelled.consistent and not is_changed and not labelled.spans:
        return replace(labelled, spans=(), corrected=case.summary, split=split)
    return replace(labelled, consistent=False, corrected=corrected if is_changed else None, split=split)


def _rows(file: Path, columns: OwnColumns) -> Iterator[LabelledRow]:
    for number, row in Table(file, [columns.summary_column]).rows():
        try:
            if isinstance(row, str):
                raise InputError(row)
            labelled = _labelled(f"{file.name}:{number}", row, columns)
        except (ValueError, ValidationError) as error:
            raise InputError(f"{file}, row {number}: {one_line(error)}") from error
        yield replace(labelled, split=labelled.split or _SPLITS.get(file.name.partition(".")[0]))


def read_own(path: Path | None, columns: OwnColumns) -> list[LabelledRow]:
    """Every row with its split. Unless all have one, whole sources are dealt out, the same way each time."""
    if not (files := own_files(path) if path else []):
        raise InputError(f"data.dir={path} is neither a file of rows nor a folder that holds one")
    rows = [row for file in files for row in _rows(file, columns)]
    if {row.split for row in rows} == {"train", "validation", "test"}:
        return rows
    fixed = {row.source: row.split for row in rows if row.split in ("validation", "test")}
    sources = sorted({row.source for row in rows} - fixed.keys(), key=fingerprint)
    if len(sources) < MIN_SOURCES:
        raise InputError(f"{path} has {len(sources)} different sources to train on; it needs {MIN_SOURCES} or more")
    share = max(1, round(HELD_OUT_SHARE * len(sources)))
    for split in sorted({"validation", "test"} - set(fixed.values())):
        fixed |= {sources.pop(): split for _ in range(share)}
    return [replace(row, split=fixed.get(row.source, "train")) for row in rows]
