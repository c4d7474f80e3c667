"""Reads `Name: text` lines as turns, and any other text as paragraphs."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress, groupby, pairwise

from factmend.text.spans import Evidence

_TIME = r"\d{1,2}:\d{2}(?::\d{2})?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?)?"
_DATE = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4},?[\sT]"
_TURN = re.compile(
    rf"""
    (?:[\[(](?P<bracketed>[^\[\]()]{{0,24}}?{_TIME})[\])]\s?(?:-\s)?|(?P<bare>(?:{_DATE})?{_TIME})\s(?:-\s)?)?
    (?P<speaker>[#@]?[^\W\d][^:\[\]()!?"“]{{0,40}}?(?:\s\([^\d:()]{{1,30}}\))?)
    (?:\s[\[(]?(?P<after>{_TIME})[\])]?)?
    \s?:(?!//)(?!(?<=\d:)\d\d)\s?(?P<text>.*)
    """,
    re.VERBOSE,
)
_BOLD_NAME = re.compile(r"\*\*([^*]{1,60})\*\*(?=:)|\*\*([^*]{1,60}:)\*\*")
# Teams, Otter and a paste from Slack put the name and the time on a line above the words.
_NAME_LINE = re.compile(rf"\[?([^\W\d][^:\[\]()!?]{{0,40}}?)\]?\s[\[(]?({_TIME})[\])]?")
_HEADINGS = {"agenda", "attendees", "date", "meeting", "note", "participants", "subject", "title", "topic"}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u202a\u202c\u2068\u2069"))
MIN_SHARE_OF_TURN_LINES = 0.25
MAX_LONE_TURN_CHARACTERS = 300  # a longer single line is an article with a dateline


def tidy(text: str) -> str:
    """One line, with one spelling for each accent and no invisible marks."""
    return " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())


def merge_turns(turns: Iterable[Evidence]) -> list[Evidence]:
    """One turn for all that a speaker says in a row, at the time that it began. With no speaker, one a minute."""
    runs = (list(run) for _, run in groupby(turns, key=lambda turn: turn.speaker or (turn.time or "")[:-3]))
    return [replace(run[0], text=" ".join(turn.text for turn in run)) for run in runs]


def _is_speaker(label: str, lines_with_label: int) -> bool:
    words = label.split()
    looks_like_name = len(words) <= 2 or (len(words) <= 4 and not any(word[0].islower() for word in words))
    return label.lower() not in _HEADINGS and (looks_like_name or lines_with_label > 1)


def _turn_at(line: str, time: str | None) -> Evidence | None:
    if not (match := _TURN.fullmatch(_BOLD_NAME.sub(r"\1\2", line, count=1))):
        return None
    return Evidence(
        match["text"], match["speaker"].strip(), match["bracketed"] or match["bare"] or match["after"] or time
    )


def _name_line_at(line: str) -> Evidence | None:
    match = _NAME_LINE.fullmatch(line)
    return Evidence("", match[1], match[2]) if match and _is_speaker(match[1], 1) else None


def _openings(lines: Sequence[str], times: Sequence[str | None]) -> list[Evidence | None]:
    """The turn that each line may open, in whichever of the two layouts more lines have."""
    inline, above = list(map(_turn_at, lines, times)), list(map(_name_line_at, lines))
    names = [turn.speaker for turn in above if turn]
    is_timetable = len(set(names)) == len(names) or any(map(all, pairwise(compress(above, lines))))
    return above if len(names) > sum(map(bool, inline)) and not is_timetable else inline


def split_turns(text: str) -> list[Evidence]:
    """Turns of a conversation, with wrapped lines joined; for prose, paragraphs that have no speaker."""
    return split_timed_lines([(line, None) for line in text.splitlines()])


def split_timed_lines(timed_lines: Sequence[tuple[str, str | None]]) -> list[Evidence]:
    lines, times = [tidy(line) for line, _ in timed_lines], [time for _, time in timed_lines]
    found = _openings(lines, times)
    labels = Counter(turn.speaker for turn in found if turn and turn.speaker)
    speakers = {label for label, count in labels.items() if _is_speaker(label, count)}
    turn_lines, all_lines = sum(labels[speaker] for speaker in speakers), sum(map(bool, lines))
    takes_turns = len(speakers) > 1 and turn_lines >= 2 * len(speakers)
    least = 1 if all_lines == 1 and sum(map(len, lines)) <= MAX_LONE_TURN_CHARACTERS else 2
    if not takes_turns and turn_lines < max(least, MIN_SHARE_OF_TURN_LINES * all_lines):
        speakers = set()

    blocks: list[tuple[Evidence, list[str]]] = []
    for line, time, previous, turn in zip(lines, times, ["", *lines], found, strict=False):
        if turn and turn.speaker in speakers:
            blocks.append((turn, [turn.text]))
        elif line and blocks and ((previous and not time) or blocks[-1][0].speaker):
            blocks[-1][1].append(line)
        elif line:
            blocks.append((Evidence(line, time=time), [line]))
    return [Evidence(" ".join(parts).strip(), turn.speaker, turn.time) for turn, parts in blocks if any(parts)]
