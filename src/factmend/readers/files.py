"""Text and JSON Lines files, plain or gzipped."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from factmend.errors import InputError, one_line
from factmend.storage import replacing
from factmend.text.rows import LabelledRow, NotChecked

STANDARD_STREAM = Path("-")
KEEP_BAD_BYTES = "surrogateescape"  # so that they spoil one row, and not the file
Numbered = tuple[int, dict[str, Any] | str]  # a row's number, and its values or why it has none
_LABELLED_ROW = TypeAdapter(LabelledRow)


def _open_bytes(path: Path) -> Any:
    if path == STANDARD_STREAM:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


@contextmanager
def reading(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    try:
        with _open_bytes(path) as raw:
            yield io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), errors, newline="")
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error


def read_text(path: Path, max_characters: int) -> str:
    with reading(path) as stream:
        text = stream.read(max_characters + 1)
    if len(text) > max_characters:
        raise InputError(f"{path} is longer than the limit of {max_characters:,} characters")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    return text


def json_lines(path: Path) -> Iterator[Numbered]:
    with reading(path, KEEP_BAD_BYTES) as lines:
        for number, line in enumerate(lines, 1):
            if not (line := line.strip("\ufeff \t\r\n")):
                continue
            if number == 1 and line.startswith("["):
                raise InputError(f"{path} is a JSON array; write one object on each line, as `jq -c '.[]'` does")
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield number, f"line {number} is not JSON: {getattr(error, 'msg', error)}"
            else:
                yield number, row if isinstance(row, dict) else f"line {number} is not one JSON object"


def read_rows(path: Path) -> Iterator[dict[str, Any] | NotChecked]:
    """Each line's object, or why it is none. A row without an `id` gets its line number."""
    for number, row in json_lines(path):
        yield NotChecked(number, row) if isinstance(row, str) else {"id": number} | row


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


as_json = partial(json.dumps, default=partial(to_jsonable_python, bytes_mode="base64", fallback=str))


def json_line(row: Mapping[str, Any]) -> str:
    """ASCII only, so that no control or direction character of a user's text reaches a terminal."""
    return as_json(row) + "\n"


@contextmanager
def writing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding=encoding, errors="replace", newline="") as stream:
        yield stream


def write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path) as scratch, writing(scratch) as stream:
        stream.writelines(map(json_line, rows))
