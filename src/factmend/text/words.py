"""Words with their places, and BIO tags over them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from factmend.text.spans import Span

_LETTERS = r"[\w\u0300-\u036f]+"  # an accent may be a character of its own
WORD = re.compile(
    rf"""
      \#\w+\#                               # a DialogSum speaker
    | \d+(?:[.,:]\d+)+\w*                   # 10:30, 4.56
    | \b\w{{2,6}}n['’]t\b
    | (?<=[\w\#])['’](?:s|ll|d|re|ve|m)\b
    | {_LETTERS}
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)
OUTSIDE = "O"
PRONOUNS = ("he", "she", "it", "they", "him", "her", "them", "his", "its", "their", "hers", "theirs")
NEGATED = {"will": "won't", "can": "can't"} | {
    verb: f"{verb}n't" for verb in ("is", "are", "was", "were", "has", "have", "does", "do", "did", "should", "could")
}


def split_words(text: str) -> list[Span]:
    """Words and punctuation marks. Every character but white space is in exactly one."""
    return [Span(match.start(), match.end(), match.group()) for match in WORD.finditer(text)]


def tag_names(types: Iterable[str]) -> list[str]:
    return [OUTSIDE, *(f"{position}-{kind}" for kind in types for position in "BI")]


def bio_tags(words: Sequence[Span], spans: Iterable[Span]) -> list[str]:
    tags = [OUTSIDE] * len(words)
    for span in spans:
        inside = (index for index, word in enumerate(words) if word.overlaps(span))
        for nth, index in enumerate(inside):
            tags[index] = f"{'I' if nth else 'B'}-{span.type}"
    return tags


def tagged_spans(text: str, words: Sequence[Span], tags: Sequence[str], confidences: Sequence[float]) -> list[Span]:
    """Spans from BIO tags. A stray `I-` opens one. Each has its first word's type and its surest word's score."""
    runs: list[list[int]] = []
    for index, tag in enumerate(tags):
        if tag.startswith("I-") and runs and runs[-1][-1] == index - 1:
            runs[-1].append(index)
        elif tag != OUTSIDE:
            runs.append([index])
    spans = []
    for run in runs:
        start, end = words[run[0]].start, words[run[-1]].end
        spans.append(Span(start, end, text[start:end], tags[run[0]][2:], max(confidences[index] for index in run)))
    return spans


def widened(flag: Span, room: Span, text: str, words: Sequence[Span], doubts: Sequence[float], least: float) -> Span:
    """The flag with the words on each side that are at least so doubtful, within its room and its line."""

    def reach(beside: Iterable[tuple[Span, float]]) -> list[Span]:
        run = takewhile(lambda pair: pair[1] >= least and room.covers(pair[0]), beside)
        return [word for word, _ in run if any(map(str.isalnum, word.text))]

    line = Span(text.rfind("\n", 0, flag.start) + 1, f"{text}\n".index("\n", flag.end))
    room = Span(max(room.start, line.start), min(room.end, line.end))
    pairs = list(zip(words, doubts, strict=True))
    before = reach(pair for pair in reversed(pairs) if pair[0].end <= flag.start)
    after = reach(pair for pair in pairs if pair[0].start >= flag.end)
    start, end = before[-1].start if before else flag.start, after[-1].end if after else flag.end
    return replace(flag, start=start, end=end, text=text[start:end])
