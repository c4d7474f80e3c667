"""A source from any form that factmend reads. The form is told by the content, not by a file's name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from factmend.readers.exports import read_export
from factmend.readers.files import read_text
from factmend.readers.messages import message_turns, read_messages
from factmend.readers.subtitles import read_subtitles
from factmend.readers.whatsapp import read_whatsapp
from factmend.text.language import english_case
from factmend.text.source import MAX_SOURCE_CHARACTERS, Case, Source, require_text

SourceLike = Source | str | Path | list[Any] | Mapping[str, Any]


def read_source(source: SourceLike) -> Source:
    """A `str` is always the text itself; only a `Path` is opened."""
    if isinstance(source, Source):
        return source
    if isinstance(source, list | Mapping):
        return Source.of_turns(message_turns(source))
    if isinstance(source, Path):
        is_export = source.is_dir() or source.suffix.lower() == ".zip"
        content = read_export(source) if is_export else read_text(source, MAX_SOURCE_CHARACTERS)
        return read_source(content) if isinstance(content, str) else Source.of_turns(content)
    text = require_text(source, "source", MAX_SOURCE_CHARACTERS).lstrip("\ufeff \t\r\n")
    for reader in (read_messages, read_subtitles, read_whatsapp):
        if (turns := reader(text)) is not None:
            return Source.of_turns(turns)
    return Source.of(text)


def read_case(source: Any, summary: Any) -> Case:
    """A summary with its source, or the reason why it cannot be checked."""
    return english_case(Case.of(read_source(source), summary))
