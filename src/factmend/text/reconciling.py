"""Edits are proposed one span at a time. These rules keep them from breaking a sentence together."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factmend.text.spans import Span

_CONNECTORS = ("and", ",")
_NEARBY_CHARACTERS = 80


def _with_joined_deletions(spans: Sequence[Span], summary: str) -> list[Span]:
    """A deleted "and" takes the flagged words after it along: "Ana and Hugo" must not become "Ana Ben"."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        is_dangling = last and last.replacement == "" and last.text.strip() in _CONNECTORS
        if last and is_dangling and not summary[last.end : span.start].strip():
            sureness = min(last.edit_confidence or 0.0, span.confidence)
            joined[-1] = replace(last, end=span.end, text=summary[last.start : span.end], edit_confidence=sureness)
        else:
            joined.append(span)
    return joined


def _repeats_a_neighbour(span: Span, spans: Sequence[Span], summary: str) -> bool:
    """Whether the new name already stands at most one word away, and is staying there."""
    name = rf"(?<!\w)({re.escape(span.replacement or '')})(?![\w'’])"
    before = re.compile(rf"{name} (?:\w+ )?$").search(summary, max(span.start - _NEARBY_CHARACTERS, 0), span.start)
    after = re.compile(rf" (?:\w+ )?{name}").match(summary, span.end)
    twins = (Span(*match.span(1)) for match in (before, after) if match)
    is_possessive = summary.startswith(("'", "’"), span.end)
    return not is_possessive and any(not any(map(twin.overlaps, spans)) for twin in twins)


def _as_sure_as_its_partners(span: Span, spans: Sequence[Span], summary: str) -> Span:
    """An edit that takes another flagged span's words is made only if that one is."""
    partners = (
        other.edit_confidence or 0.0
        for other in spans
        if other.text.lower() == (span.replacement or "").lower()
        and "." not in summary[min(span.end, other.end) : max(span.start, other.start)]
    )
    return replace(span, edit_confidence=min(span.edit_confidence or 0.0, min(partners, default=1.0)))


def reconcile(spans: Sequence[Span], summary: str) -> list[Span]:
    """Half of a swap of roles would give "Ana told Ana", so it is made whole or not at all."""
    spans = _with_joined_deletions(spans, summary)

    def settled(span: Span) -> Span:
        if not span.replacement:
            return span
        if span.type == "entity" and _repeats_a_neighbour(span, spans, summary):
            return span.unedited()
        return _as_sure_as_its_partners(span, spans, summary)

    return list(map(settled, spans))
