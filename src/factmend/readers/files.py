"""Text and JSON Lines files, plain or gzipped."""

import gzip
import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError

from factmend.errors import InputError, one_line
from factmend.storage import replacing
from factmend.text.rows import LabelledRow, NotChecked

STANDARD_STREAM = Path("-")
_LABELLED_ROW = TypeAdapter(LabelledRow)


@contextmanager
def _reading(path: Path) -> Iterator[TextIO]:
    try:
        if path == STANDARD_STREAM:
            with open(sys.stdin.fileno(), encoding="utf-8-sig", newline="", closefd=False) as stream:
                yield stream
        else:
            with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as stream:
                yield stream
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_text(path: Path, max_characters: int) -> str:
    with _reading(path) as stream:
        text = stream.read(max_characters + 1)
    if len(text) > max_characters:
        raise InputError(f"{path} is longer than the limit of {max_characters:,} characters")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text


def read_rows(path: Path) -> Iterator[dict[str, Any] | NotChecked]:
    """Each line's object, or why it is none. A row without an `id` gets its line number."""
    with _reading(path) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield NotChecked(number, f"line {number} is not JSON: {getattr(error, 'msg', error)}")
            else:
                yield (
                    {"id": number} | row if isinstance(row, dict) else NotChecked(number, f"line {number} is no object")
                )


def read_labelled(path: Path) -> list[LabelledRow]:
    rows = []
    for row in read_rows(path):
        if isinstance(row, NotChecked):
            raise InputError(f"{path}: {row.error}")
        try:
            labelled = _LABELLED_ROW.validate_python(row)
        except ValidationError as error:
            raise InputError(f"{path}, row {row['id']}: {one_line(error)}") from error
        if not all(0 <= span.start <= span.end <= len(labelled.summary) for span in labelled.spans or ()):
            raise InputError(f"{path}, row {labelled.id}: a span lies outside the summary")
        rows.append(labelled)
    return rows


def json_line(row: Mapping[str, Any]) -> str:
    """ASCII only, so that no control or direction character of a user's text reaches a terminal."""
    return json.dumps(row) + "\n"


def write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    opener = gzip.open if path.suffix == ".gz" else open
    with replacing(path) as scratch, opener(scratch, "wt", encoding="utf-8") as stream:
        stream.writelines(map(json_line, rows))
