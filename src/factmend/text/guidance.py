"""The paper's two ways to write flagged spans as text, and how such text is mapped back to spans."""

import re
from collections.abc import Iterable
from dataclasses import replace

from factmend.text.diff import changed_runs
from factmend.text.spans import UNTYPED, Span, apply_edits, in_order
from factmend.text.words import split_words

TAG_LETTERS = {"entity": "e", "pronoun": "p", "verb": "v", "noun": "n", "number": "q"}
COMBINED_LETTER = "d"
_TYPES = {letter: kind for kind, letter in TAG_LETTERS.items()}
_TAGGED = re.compile(r"<([a-z])>([^<]+)</\1>")
_TAG = re.compile(r"</?[a-z]>")


def defuse(text: str) -> str:
    """Text of the same length in which nothing reads as a tag."""
    return text.replace("<", "‹")


def tag_guidance(summary: str, spans: Iterable[Span], typed: bool = True) -> str:
    """The summary with each span in its type's tag: `<e>Ana</e> will book it`."""
    summary = defuse(summary)

    def tagged(span: Span) -> Span:
        letter = TAG_LETTERS.get(span.type, COMBINED_LETTER) if typed else COMBINED_LETTER
        text = summary[span.start : span.end]
        # An identifier marks words, so the space that a deletion takes with it stays outside the tag.
        words = text.strip()
        return replace(span, replacement=text.replace(words, f"<{letter}>{words}</{letter}>", 1))

    return apply_edits(summary, map(tagged, spans))


def list_guidance(summary: str, spans: Iterable[Span]) -> str:
    """The spans' words in order: `Ana; she;`. No spans give a lone semicolon."""
    return " ".join(f"{defuse(summary[span.start : span.end]).strip()};" for span in in_order(spans)) or ";"


def read_tags(summary: str, tagged: str) -> list[tuple[Span, Span]]:
    """Each tagged span that is also in the summary, with its place in `tagged`. Broken tags are passed over."""
    ours = split_words(defuse(summary))
    theirs = split_words(_TAG.sub(lambda tag: " " * len(tag[0]), tagged))
    runs = changed_runs([word.text for word in ours], [word.text for word in theirs])
    gone, come = ({index for run in runs for index in run[side]} for side in (0, 1))
    kept = (word for index, word in enumerate(ours) if index not in gone)
    same = list(zip(kept, (word for index, word in enumerate(theirs) if index not in come), strict=True))
    found = []
    for match in _TAGGED.finditer(tagged):
        place = Span(*match.span())
        if words := [word for word, other in same if place.covers(other)]:
            start, end = words[0].start, words[-1].end
            found.append((Span(start, end, summary[start:end], _TYPES.get(match[1], UNTYPED)), place))
    return found


def read_list(summary: str, listed: str) -> list[tuple[Span, Span]]:
    """Each item at its next occurrence in the summary, with its place in `listed`. Other items are passed over."""
    words, position = split_words(defuse(summary)), 0
    found = []
    for item in re.finditer(r"[^;]+", listed):
        wanted = [word.text for word in split_words(item[0])]
        starts = range(position, len(words)) if wanted else ()
        first = next((at for at in starts if [word.text for word in words[at : at + len(wanted)]] == wanted), None)
        if first is not None:
            position = first + len(wanted)
            start, end = words[first].start, words[position - 1].end
            found.append((Span(start, end, summary[start:end]), Span(*item.span())))
    return found
