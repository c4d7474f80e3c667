"""Exports that are a zip or a folder: WhatsApp's and Slack's."""

import re
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

from factmend.errors import InputError, one_line
from factmend.readers.messages import parse_json, slack_turns
from factmend.text.spans import Evidence

MAX_EXPORT_BYTES = 20_000_000  # of the files that are read; photos and other attachments are not
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
Files = Mapping[PurePosixPath, tuple[int, Callable[[], bytes]]]  # each file's size, and how to read it


def _read(files: Files, names: list[PurePosixPath], path: Path) -> list[str]:
    if sum(files[name][0] for name in names) > MAX_EXPORT_BYTES:
        raise InputError(f"the text in {path} is over the limit of {MAX_EXPORT_BYTES:,} bytes")
    return [files[name][1]().decode("utf-8-sig") for name in names]


def _conversation(files: Files, path: Path) -> str | list[Evidence]:
    names = sorted(name for name in files if not name.name.startswith("._"))  # macOS adds those to a zip
    if days := [name for name in names if _DAY.fullmatch(name.name)]:
        if len(channels := sorted({day.parent.name for day in days})) > 1:
            raise InputError(f"{path} holds several Slack channels ({', '.join(channels)}); give one channel's folder")
        users = [name for name in names if name.name == "users.json"][:1]
        texts = zip(days + users, _read(files, days + users, path), strict=True)
        lists = [parse_json(text, str(name)) for name, text in texts]
        if not all(isinstance(items, list) for items in lists):
            raise InputError(f"{path} has a file that is not a JSON list, so it is no Slack export")
        return slack_turns([message for day in lists[: len(days)] for message in day], *lists[len(days) :])
    texts_in_it = [name for name in names if name.suffix == ".txt"]
    chats = [name for name in texts_in_it if name.name == "_chat.txt" or "WhatsApp" in name.name] or texts_in_it
    if len(chats) != 1:
        raise InputError(f"{path} is neither a Slack export nor a WhatsApp export with one chat")
    return _read(files, chats, path)[0]


def read_export(path: Path) -> str | list[Evidence]:
    """A chat's text, or a channel's turns."""
    try:
        if path.is_dir():
            found = [*path.glob("*"), *path.glob("*/*.json"), path.resolve().parent / "users.json"]
            on_disk = {PurePosixPath(f.as_posix()): (f.stat().st_size, f.read_bytes) for f in found if f.is_file()}
            return _conversation(on_disk, path)
        with zipfile.ZipFile(path) as archive:
            members = {PurePosixPath(m.filename): (m.file_size, partial(archive.read, m)) for m in archive.infolist()}
            return _conversation(members, path)
    except (OSError, EOFError, RuntimeError, UnicodeDecodeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read {path}: {one_line(error)}") from error
