"""What fix, check and summarize read, and where their results go."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn

from factmend.cli.terminal import errors
from factmend.errors import InputError
from factmend.readers.files import STANDARD_STREAM, json_line, read_rows, write_rows
from factmend.text.rows import NotChecked


def require_one_input(source: Path | None, input_rows: Path | None, output_rows: Path | None) -> None:
    if (source is None) == (input_rows is None):
        raise InputError("give either a SOURCE file or --input")
    if output_rows is None:
        return
    if input_rows is None:
        raise InputError("--output goes with --input; for one SOURCE, use --json")
    if output_rows.is_dir():
        raise InputError(f"--output {output_rows} is a folder; name a file")
    if output_rows.exists() and input_rows.exists() and output_rows.samefile(input_rows):
        raise InputError(f"--output would overwrite the input {input_rows}")


def open_rows(path: Path) -> Iterator[dict[str, Any] | NotChecked]:
    """Read the first row at once, so that a missing file is refused before any model loads."""
    rows = read_rows(path)
    return chain(list(islice(rows, 1)), rows)


def write_results(rows: Iterable[Mapping[str, Any]], path: Path | None) -> None:
    if path is None or path == STANDARD_STREAM:
        sys.stdout.writelines(map(json_line, rows))
        return
    columns = SpinnerColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        write_rows(path, progress.track(rows))


def finish_rows(tally: Mapping[str, int], as_json: bool) -> int:
    """Report the counts, and return the exit status. The output names each failed row, so only all failing is fatal."""
    if as_json:
        sys.stdout.write(json_line(tally))
    errors.print(", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in tally.items()))
    return 2 if tally["failed"] == tally["rows"] > 0 else 0
