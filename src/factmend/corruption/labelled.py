"""Rows whose errors are given and not made by rule: a summarizer's corrected drafts, or errors written in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from pydantic import Field

from factmend.corruption.styles import rewritten, spaced_out
from factmend.settings import Settings
from factmend.text.diff import edits_between
from factmend.text.rows import LabelledRow
from factmend.text.spans import UNTYPED, Span, apply_edits, clusters, in_order, invert_edits, spans_within
from factmend.text.words import PRONOUNS, split_words

_NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty)\b", re.IGNORECASE)
_BEFORE_A_NOUN = re.compile(r"(?:\b(?:an?|the|his|her|their|its|some|of|for|at|in|on|with)|['’]s) $", re.IGNORECASE)


class LabelledSettings(Settings):
    folder: Path  # of train.jsonl and validation.jsonl; a relative path starts from data_prep
    column: str | None = None  # of marked summaries; none: the files hold labelled rows
    corrected: float = Field(0, ge=0, le=1)  # the chance that a row's corrected summary is shown in its place
    single: float = Field(0, ge=0, le=1)  # the chance that only one of its errors is kept
    tokenized: float = Field(0, ge=0, le=1)
    lower_cased: float = Field(0, ge=0, le=1)


def _type_of(span: Span, summary: str) -> str:
    from lemminflect import getAllLemmas  # it loads spaCy

    wrong, right = span.text.strip(), (span.replacement or "").strip()
    words = [word.text for word in split_words(wrong) if word.text not in ("and", ",")]
    if bool(_NEGATION.search(wrong)) != bool(_NEGATION.search(right)) and len(words) <= 3:
        return "negation"
    if not words or len(words) > 3:
        return UNTYPED
    if wrong.lower() in PRONOUNS:
        return "pronoun"
    if _NUMBER.search(wrong):
        return "number"
    if all(word[0].isupper() or word[0] in "#'’" for word in words):
        return "entity"
    kinds = getAllLemmas(words[-1].lower())
    if "NOUN" in kinds and ("VERB" not in kinds or _BEFORE_A_NOUN.search(summary[: span.start])):
        return "noun"
    return "verb" if "VERB" in kinds or "AUX" in kinds else UNTYPED


def _on_words(edits: Sequence[Span], summary: str) -> Iterator[Span]:
    """Only words can be tagged, so an insertion takes in the word before it."""
    words = split_words(summary)

    def reach(edit: Span) -> Span:
        before = next((word for word in reversed(words) if word.end <= edit.start), words[0])
        return edit if edit.text.strip() else Span(min(before.start, edit.start), max(before.end, edit.end))

    for stretch in clusters(map(reach, edits)):
        text = summary[stretch.start : stretch.end]
        yield replace(stretch, text=text, replacement=apply_edits(text, spans_within(edits, stretch)))


def with_spans(row: LabelledRow) -> LabelledRow:
    """The row with typed spans: its own, unless only other edits give its corrected summary."""
    edits = in_order(row.spans or ())
    if row.corrected and apply_edits(row.summary, edits) != row.corrected:
        edits = [edit for edit, _ in edits_between(row.summary, row.corrected)]
    edits = [replace(edit, text=row.summary[edit.start : edit.end]) for edit in edits]
    if all(edit.replacement is not None and edit.type == UNTYPED for edit in edits):
        edits = [replace(edit, type=_type_of(edit, row.summary)) for edit in _on_words(edits, row.summary)]
    return replace(row, spans=tuple(edits))


def _keeping(row: LabelledRow, kept: Sequence[Span]) -> LabelledRow:
    """The row with its other errors corrected."""
    spans = row.spans or ()
    placed = invert_edits(row.summary, [span.unedited() if span in kept else span for span in spans])
    left = [replace(new, replacement=old.replacement) for old, new in zip(spans, placed, strict=True) if old in kept]
    summary = apply_edits(row.summary, [span for span in spans if span not in kept])
    return replace(row, summary=summary, consistent=not left, spans=tuple(left))


def vary(row: LabelledRow, settings: LabelledSettings, seed: int | str) -> LabelledRow:
    random = Random(f"{seed}/{row.id}")
    if not row.spans or all(span.replacement is not None for span in row.spans):
        if random.random() < settings.corrected:
            row = _keeping(row, [])
        elif row.spans and random.random() < settings.single:
            row = _keeping(row, [random.choice(row.spans)])
        for chance, rewrite in ((settings.tokenized, spaced_out), (settings.lower_cased, str.lower)):
            row = rewritten(row, rewrite) if random.random() < chance else row
    return row
