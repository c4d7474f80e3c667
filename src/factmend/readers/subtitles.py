"""WebVTT and SRT. Zoom writes `Name: text` in a cue, and Teams `<v Name>`."""

import html
import io
import re

from factmend.errors import InputError, one_line
from factmend.text.spans import Evidence
from factmend.text.turns import merge_turns, split_timed_lines

_OPENING = re.compile(r"WEBVTT\b|\d+\s+\d+:\d\d:\d\d[,.]\d+\s*-->")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>")
_MARKUP = re.compile(r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\an\d\}")


def _plain(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text))


def read_subtitles(text: str) -> list[Evidence] | None:
    if not _OPENING.match(text):
        return None
    import webvtt

    try:
        cues = webvtt.from_buffer(io.StringIO(text, newline=None), format="vtt" if text[0] == "W" else "srt").captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise InputError(f"the source begins like subtitles but cannot be read: {one_line(error)}") from error

    if not any(_VOICE.search(cue.raw_text) for cue in cues):
        lines = [(_plain(line).removeprefix("- "), cue.start[:-4]) for cue in cues for line in cue.lines]
        return merge_turns(split_timed_lines(lines))
    turns: list[Evidence] = []
    for cue in cues:
        unnamed, *named = _VOICE.split(cue.raw_text)
        speakers = [turns[-1].speaker if turns else None, *map(_plain, named[::2])]
        said = zip(speakers, map(_plain, [unnamed, *named[1::2]]), strict=True)
        turns += (Evidence(words, speaker, cue.start[:-4]) for speaker, words in said if words.strip())
    return merge_turns(turns)
