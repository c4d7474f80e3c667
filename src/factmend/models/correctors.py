"""The paper's correctors. Each writes a whole summary, of which only the changed words are used."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from pydantic import Field

from factmend.models.base import Finding
from factmend.models.rewriter import Rewrite, Rewriter, RewriterSettings, finding_of
from factmend.text.diff import attach_edits, edits_between
from factmend.text.guidance import defuse, list_guidance, tag_guidance
from factmend.text.source import Case
from factmend.text.spans import PAPER_TYPES, Span, apply_edits
from factmend.text.words import split_words


class CorrectorSettings(RewriterSettings):
    edit_threshold: float = Field(0.5, ge=0, le=1)
    edits_anywhere: bool = False  # also take the changes that are at no flagged span
    false_flags: float = Field(0, ge=0, le=1)  # the chance that a right word of a training row is flagged too


class RewritingCorrector(Rewriter):
    settings_class = CorrectorSettings
    settings: CorrectorSettings

    @property
    def edit_threshold(self) -> float:
        return self.settings.edit_threshold

    def training_prompt(self, summary: str, errors: Sequence[Span]) -> str | None:
        random = Random(summary)
        right = [word for word in split_words(summary) if len(word.text) > 1 and not any(map(word.touches, errors))]
        if not right or random.random() >= self.settings.false_flags:
            return self.prompt(summary, errors)
        word = random.choice(right)
        false_flag = replace(word, type=random.choice(PAPER_TYPES) if word.text.islower() else "entity")
        return self.prompt(summary, [*errors, false_flag])

    def target(self, summary: str, errors: Sequence[Span]) -> str:
        return defuse(apply_edits(summary, errors))

    def with_edits(self, summary: str, flagged: Sequence[Span], rewrites: Sequence[Rewrite]) -> list[Span]:
        edits = [
            replace(edit, edit_confidence=written.probability_of(place, self.tokenizer)).shifted(part.start)
            for part, written in rewrites
            if written.finished
            for edit, place in edits_between(defuse(part.text), written.text)
            if not set(edit.replacement or "") & set("<>‹\ufffd")  # scraps of tags or bytes are no correction
        ]
        unflagged = [edit for edit in edits if self.settings.edits_anywhere and not any(map(edit.touches, flagged))]
        own_flags = (replace(edit, confidence=edit.edit_confidence or 0) for edit in unflagged)
        return attach_edits(summary, [*flagged, *own_flags], edits)

    def correct(self, cases: Sequence[Case], flagged: Sequence[Sequence[Span]]) -> list[list[Span]]:
        jobs = zip(cases, flagged, self.rewrite(cases, flagged), strict=True)
        return [self.with_edits(case.summary, spans, rewrites) for case, spans, rewrites in jobs]


class TagCorrector(RewritingCorrector):
    trains_on_clean_rows = False

    def prompt(self, summary: str, flagged: Sequence[Span]) -> str | None:
        return tag_guidance(summary, flagged, self.settings.typed) if flagged else None


class ListCorrector(RewritingCorrector):
    trains_on_clean_rows = False

    def prompt(self, summary: str, flagged: Sequence[Span]) -> str | None:
        return f"Word List: {list_guidance(summary, flagged)} Draft Summary: {defuse(summary)}" if flagged else None


class FecCorrector(RewritingCorrector):
    """The unguided baseline. It is an identifier too: a summary is flagged if it would be changed."""

    flag_threshold = 0.5

    def identify(self, cases: Sequence[Case]) -> list[Finding]:
        jobs = zip(cases, self.rewrite(cases, [()] * len(cases)), strict=True)
        return [finding_of(self.with_edits(case.summary, [], rewrites), rewrites) for case, rewrites in jobs]
