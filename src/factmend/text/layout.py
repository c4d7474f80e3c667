"""Keeps edits from damaging a summary's lines, lists and Markdown."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factmend.text.spans import Span

_MARKER = re.compile(r"[ \t]*(?:(?:[-*+•>]|\d{1,3}[.)]|#{1,6})[ \t]+)*(?:\[[ xX]\][ \t]+)?")
_MARKUP = re.compile(r"[\r\n*`|\[\]]|~~|(?<!\w)_|_(?!\w)")


def _line_at(position: int, summary: str) -> Span:
    start, end = summary.rfind("\n", 0, position) + 1, summary.find("\n", position)
    return Span(start, len(summary) if end < 0 else end)


def _kept_in_place(span: Span, others: Sequence[Span], summary: str) -> Span:
    line = _line_at(span.end - len(span.text.lstrip()), summary)
    marker = _MARKER.match(summary, line.start, line.end)
    assert marker is not None
    rest = summary[marker.end() : max(span.start, marker.end())] + summary[span.end : line.end]
    if span.replacement == "" and line.covers(span) and not any(map(str.isalnum, rest)):
        # Nothing is left of the line, so its bullet and its line break go too.
        is_last = line.end == len(summary)
        start = len(summary[: line.start].rstrip("\r\n")) if is_last else line.start
        whole = replace(span, start=start, end=line.end if is_last else line.end + 1)
        if not any(map(whole.touches, others)):
            return replace(whole, text=summary[whole.start : whole.end])
        return span.unedited()
    in_marker = marker[0].strip() and span.start < marker.end()
    return (
        span.unedited() if in_marker or _MARKUP.findall(span.text) != _MARKUP.findall(span.replacement or "") else span
    )


def keep_layout(spans: Sequence[Span], summary: str) -> list[Span]:
    """An edit that would change a mark or a line break is left as a flag, unless it deletes a whole line."""
    kept = list(spans)
    for nth, span in enumerate(spans):
        if span.replacement is not None:
            kept[nth] = _kept_in_place(span, kept[:nth] + kept[nth + 1 :], summary)
    return kept
