"""The results of a bulk run so far, kept beside its output so that the same command can resume it."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from factmend.readers.files import as_json, json_line
from factmend.storage import claimed


class Journal:
    """Each line holds a digest of the run's settings and one row's input, and that row's result."""

    def __init__(self, file: BinaryIO, settings: object) -> None:
        self.file, self.settings = file, as_json(settings)

    def _digest(self, row: object) -> str:
        return hashlib.sha256((self.settings + as_json(row)).encode()).hexdigest()[:24]

    def recall(self, row: object) -> dict[str, Any] | None:
        """The next result, if it is whole and is this row's. If not, the journal ends here."""
        position, line = self.file.tell(), self.file.readline()
        try:
            entry = json.loads(line)
            if line.endswith(b"\n") and entry["digest"] == self._digest(row):
                return entry["result"]
        except (ValueError, KeyError, TypeError):
            pass  # the line that a kill cut short
        self.file.truncate(self.file.seek(position))
        return None

    def record(self, row: object, result: dict[str, Any]) -> None:
        self.file.write(json_line({"digest": self._digest(row), "result": result}).encode())
        self.file.flush()


@contextmanager
def resumable(output: Path, settings: object) -> Iterator[tuple[Path, Journal]]:
    """Yield a scratch file and a journal. The scratch file becomes the output once the run is complete."""
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    progress, scratch = output.with_name(f"{output.name}.progress"), output.with_name(f".partial.{output.name}")
    with claimed(output):
        try:
            progress.touch()
            with progress.open("r+b") as file:
                yield scratch, Journal(file, settings)
            scratch.replace(output)
            progress.unlink()
        finally:
            scratch.unlink(missing_ok=True)
            if progress.exists() and not progress.stat().st_size:
                progress.unlink()
