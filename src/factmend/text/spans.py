"""Character spans, and edits as spans that carry a replacement."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

PAPER_TYPES = ("entity", "pronoun", "verb", "noun", "number")
UNTYPED = "other"


@dataclass(frozen=True)
class Evidence:
    """A passage of the source."""

    text: str
    speaker: str | None = None
    time: str | None = None

    def __str__(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True)
class Span:
    """Characters `start` to `end` of a text. It is an edit when it has a `replacement`."""

    start: int
    end: int
    text: str = ""
    type: str = UNTYPED
    confidence: float = 1.0
    replacement: str | None = None
    edit_confidence: float | None = None
    evidence: tuple[Evidence, ...] = ()

    def shifted(self, offset: int) -> Self:
        return replace(self, start=self.start + offset, end=self.end + offset)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def touches(self, other: "Span") -> bool:
        return self.start <= other.end and other.start <= self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def unedited(self) -> Self:
        return replace(self, replacement=None, edit_confidence=None)


def in_order(spans: Iterable[Span]) -> list[Span]:
    return sorted(spans, key=lambda span: (span.start, span.end))


def spans_within(spans: Iterable[Span], part: Span) -> list[Span]:
    """The spans that reach into `part`, clipped to it and counted from its start."""
    inside = (span for span in spans if part.overlaps(span) or part.covers(span))
    clipped = (replace(span, start=max(span.start, part.start), end=min(span.end, part.end)) for span in inside)
    return [span.shifted(-part.start) for span in clipped]


def apply_edits(text: str, spans: Iterable[Span]) -> str:
    """Splice in each replacement. Everything else comes back as it was."""
    pieces: list[str] = []
    position = 0
    for span in in_order(spans):
        if span.replacement is None:
            continue
        if not position <= span.start <= span.end <= len(text):
            raise ValueError(f"the edit at {span.start}-{span.end} overlaps another or lies outside the text")
        pieces += text[position : span.start], span.replacement
        position = span.end
    return "".join(pieces) + text[position:]


def invert_edits(text: str, spans: Iterable[Span]) -> list[Span]:
    """The same spans placed in the edited text, each with the replacement that undoes it."""
    inverted = []
    growth = 0
    for span in in_order(spans):
        old = text[span.start : span.end]
        new = old if span.replacement is None else span.replacement
        start = span.start + growth
        inverted.append(replace(span, start=start, end=start + len(new), text=new, replacement=old))
        growth += len(new) - len(old)
    return inverted


def clusters(spans: Iterable[Span]) -> list[Span]:
    """The stretches that the spans cover, with those that touch joined."""
    joined: list[Span] = []
    for span in in_order(spans):
        if joined and span.touches(joined[-1]):
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(Span(span.start, span.end))
    return joined


def compose_edits(text: str, first: Sequence[Span], second: Sequence[Span]) -> list[Span]:
    """One set of spans on `text` that does what `first` does, and then `second` on its result."""
    between = apply_edits(text, first)
    placed = invert_edits(text, first)
    composed = []
    growth = 0
    for stretch in clusters([*placed, *second]):
        earlier, later = ([span for span in spans if stretch.covers(span)] for spans in (placed, second))
        middle = between[stretch.start : stretch.end]
        old, new = (apply_edits(middle, spans_within(spans, stretch)) for spans in (earlier, later))
        start = stretch.start - growth
        growth += len(middle) - len(old)
        sureness = [span.edit_confidence for span in earlier + later if span.edit_confidence is not None]
        span = replace((earlier + later)[0], start=start, end=start + len(old), text=old)
        edit = replace(span, replacement=new, edit_confidence=min(sureness, default=None))
        composed.append(span.unedited() if new == old else edit)
    return composed
