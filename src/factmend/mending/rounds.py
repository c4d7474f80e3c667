"""One summary on its way through the rounds of correction."""

from collections.abc import Sequence
from dataclasses import replace

from factmend.text.layout import keep_layout
from factmend.text.rows import Result, RowId
from factmend.text.sentences import split_sentences
from factmend.text.source import Case
from factmend.text.spans import Span, apply_edits, compose_edits, spans_within


class Revision:
    """The verdict is that of the first round, and spans always count from the summary as given."""

    def __init__(self, case: Case) -> None:
        self.case = self.current = case
        self.score: float | None = None
        self.consistent = True
        self.spans: list[Span] = []
        self._versions: dict[str, list[Span]] = {}

    def decide(self, score: float, threshold: float) -> bool:
        flagged = score >= threshold
        if self.score is None:
            self.score, self.consistent = score, not flagged
        return flagged

    def apply(self, proposed: Sequence[Span], threshold: float) -> bool:
        """Make the edits that are sure enough, and say whether another round could change anything."""
        spans = [span if (span.edit_confidence or 0) >= threshold else span.unedited() for span in proposed]
        spans = keep_layout(spans, self.current.summary)
        text = apply_edits(self.current.summary, spans)
        if not any(character.isalnum() for character in text):  # deleting the whole summary is no fix
            spans, text = [span.unedited() for span in spans], self.current.summary
        changed = text != self.current.summary
        self._versions.setdefault(self.current.summary, self.spans)
        cycling = changed and text in self._versions
        if cycling:
            # The models undo their own edits, so go back to before the first of them, and keep the flags.
            before = self._versions[text]
            flags = [span.unedited() for span in self.spans if not any(map(span.touches, before))]
            self.spans = [*before, *flags]
        else:
            self.spans = compose_edits(self.case.summary, self.spans, spans)
        self.current = replace(self.case, summary=text)
        return changed and not cycling

    def _with_evidence(self, span: Span, sentences: Sequence[Span]) -> Span:
        touched = [sentence for sentence in sentences if sentence.touches(span)] or sentences
        around = Span(min(touched[0].start, span.start), max(touched[-1].end, span.end))
        claim = apply_edits(self.case.summary[around.start : around.end], spans_within(self.spans, around))
        focus = "" if span.type in ("pronoun", "negation") else span.replacement or span.text  # those stand everywhere
        return replace(span, evidence=self.case.source.evidence_for(claim, focus))

    def result(self, row_id: RowId) -> Result:
        assert self.score is not None
        sentences = split_sentences(self.case.summary) if self.spans else []
        spans = sorted((self._with_evidence(span, sentences) for span in self.spans), key=lambda span: span.start)
        return Result(row_id, self.consistent, self.score, apply_edits(self.case.summary, spans), spans)
