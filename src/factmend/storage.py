"""Where factmend's own files are, and how it writes files that are whole or absent."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic_core import to_json

from factmend.errors import InputError


def bundled(folder: str) -> Path:
    """A top-level folder of the project: inside the package in a wheel, beside `src` in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def code_version() -> str:
    from importlib.metadata import version

    return version("factmend")


def cache_folder() -> Path:
    return Path(os.environ.get("FACTMEND_CACHE") or "~/.cache/factmend").expanduser()


def fingerprint(*values: object) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:16]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once it is written in full."""
    if path.exists() and not path.is_file():  # a device or a pipe must be written to, not replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Refuse a second run that would write the same file or folder. A killed run's claim ends with it."""
    from filelock import FileLock, Timeout

    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise InputError(f"another run is writing {path}") from error
    try:
        yield
    finally:
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
