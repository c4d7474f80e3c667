"""Finds the smallest edits between two versions of a text."""

from collections.abc import Sequence
from dataclasses import replace

from factmend.text.spans import Span, apply_edits, clusters, spans_within
from factmend.text.words import split_words

SWAP_COST, GAP_COST = 2, 3  # a swap is cheaper than a gap, so that a replaced word stays one edit
MAX_SPILL_WORDS = 2  # room beside a flagged span for agreement: "Ana is" to "They are"


def changed_runs(old: Sequence[str], new: Sequence[str]) -> list[tuple[range, range]]:
    """Each stretch where the cheapest alignment differs, as its indices in `old` and in `new`."""
    if old == new:
        return []
    table = [[GAP_COST * column for column in range(len(new) + 1)]]
    for word in old:
        above, line = table[-1], [table[-1][0] + GAP_COST]
        for other, diagonal, up in zip(new, above, above[1:], strict=False):
            line.append(min(diagonal + (SWAP_COST if word != other else 0), min(up, line[-1]) + GAP_COST))
        table.append(line)

    runs = []
    row, column = row_end, column_end = len(old), len(new)
    while row and column:
        same = old[row - 1] == new[column - 1]
        if table[row][column] == table[row - 1][column - 1] + (0 if same else SWAP_COST):
            if same:
                runs.append((range(row, row_end), range(column, column_end)))
                row_end, column_end = row - 1, column - 1
            row, column = row - 1, column - 1
        elif table[row][column] == table[row - 1][column] + GAP_COST:
            row -= 1
        else:
            column -= 1
    runs.append((range(row_end), range(column_end)))
    return [(gone, come) for gone, come in reversed(runs) if gone or come]


def _stretch(text: str, words: Sequence[Span], run: range, with_gaps: bool) -> tuple[int, int]:
    if not with_gaps:
        return words[run[0]].start, words[run[-1]].end
    start = words[run.start - 1].end if run.start else len(text) - len(text.lstrip())
    return start, words[run.stop].start if run.stop < len(words) else max(start, len(text.rstrip()))


def edits_between(before: str, after: str) -> list[tuple[Span, Span]]:
    """Edits that give `before` the words of `after`, each with its place in `after`. Spacing alone is no edit."""
    old, new = split_words(before), split_words(after)
    edits = []
    for gone, come in changed_runs([word.text for word in old], [word.text for word in new]):
        is_swap = bool(gone and come)
        start, end = _stretch(before, old, gone, not is_swap)
        new_start, new_end = _stretch(after, new, come, not is_swap)
        if not is_swap and new_start < new_end and start < end:
            # Leave the author's own spacing on one side of an insertion or a deletion.
            old_text, new_text = before[start:end], after[new_start:new_end]
            if old_text[-1].isspace() and new_text[-1].isspace():
                end, new_end = start + len(old_text.rstrip()), new_start + len(new_text.rstrip())
        edit = Span(start, end, before[start:end], replacement=after[new_start:new_end])
        edits.append((edit, Span(new_start, new_end)))
    return edits


def attach_edits(text: str, flagged: Sequence[Span], edits: Sequence[Span]) -> list[Span]:
    """Give the flagged spans the edits made at them. Edits elsewhere, or reaching far past a span, are dropped."""

    def is_near(edit: Span) -> bool:
        words = (word.shifted(edit.start) for word in split_words(text[edit.start : edit.end]))
        spill = sum(not any(word.overlaps(span) for span in flagged) for word in words)
        return spill <= MAX_SPILL_WORDS and any(edit.touches(span) for span in flagged)

    near = [edit for edit in edits if is_near(edit)]
    attached = []
    for stretch in clusters([*flagged, *near]):
        old = text[stretch.start : stretch.end]
        surest = max((span for span in flagged if stretch.covers(span)), key=lambda span: span.confidence)
        span = replace(surest.unedited(), start=stretch.start, end=stretch.end, text=old)
        if own := spans_within(near, stretch):
            sureness = min(1.0 if edit.edit_confidence is None else edit.edit_confidence for edit in own)
            span = replace(span, replacement=apply_edits(old, own), edit_confidence=sureness)
        attached.append(span)
    return attached
