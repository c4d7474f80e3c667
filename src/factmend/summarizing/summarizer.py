"""`Summarizer`: writes a summary, and asks one question when unsure."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any, Self

from factmend.errors import InputError
from factmend.mending.mender import Mender
from factmend.models.pretrained import Embedder, EntailmentModel, Writer
from factmend.models.runtime import pick_device
from factmend.readers.sources import SourceLike, read_source
from factmend.summarizing.drafting import Draft, write_draft
from factmend.summarizing.gate import Hotspot
from factmend.summarizing.questions import (
    Answer,
    Question,
    Reply,
    is_choice,
    read_answer,
    rival_wordings,
    write_choice,
    write_question,
)
from factmend.summarizing.repair import judge_repairs, propose
from factmend.summarizing.results import Pending, Summary, Trace, read_saved
from factmend.summarizing.sampling import split_source
from factmend.summarizing.settings import SummarizerSettings, preset_settings, read_calibration
from factmend.summarizing.support import Support, claims_of
from factmend.text.language import english_source
from factmend.text.rows import Result
from factmend.text.sentences import split_sentences
from factmend.text.source import MAX_SUMMARY_CHARACTERS, Source, require_text
from factmend.text.spans import Span, apply_edits, spans_within

MIN_RIVAL = 0.3  # the support that a second option needs


class Summarizer:
    """Each model loads when it is first needed. Calls from several threads take turns, except while one is asking."""

    def __init__(self, settings: SummarizerSettings, mender: Mender | None = None, device: str | None = None) -> None:
        self.settings, self.mender, self.device = settings, mender, pick_device(device)
        self._writer = cache(partial(Writer, device=self.device))
        self._turn = Lock()

    @classmethod
    def load(
        cls,
        mender: Mender | None = None,
        *,
        preset: str = "default",
        calibration: Path | str | None = None,
        device: str | None = None,
        **settings: Any,
    ) -> Self:
        """`settings` override those of the preset or the calibration; `SummarizerSettings` lists them."""
        chosen = (read_calibration(Path(calibration)) if calibration else preset_settings(preset)).changed(**settings)
        return cls(chosen, mender or (Mender.load(device=device) if chosen.check else None), device)

    @cached_property
    def _judges(self) -> tuple[EntailmentModel, Embedder]:
        settings = self.settings
        return EntailmentModel(settings.entailment_model, self.device), Embedder(settings.embedding_model, self.device)

    def support_of(self, source: Source) -> Support:
        mender = self.mender if source.speakers and self.settings.mender_judges_dialogue else None
        return Support(source, *self._judges, self.settings.nearest_passages, mender)

    def support(self, source: SourceLike, claims: Sequence[str]) -> list[float]:
        """From 0 to 1 for each claim. A claim of several sentences is as strong as its weakest."""
        if isinstance(claims, str):
            raise InputError("claims is a list of sentences, not one string")
        sentences = [claims_of(require_text(claim, "claim", MAX_SUMMARY_CHARACTERS)) for claim in claims]
        source = english_source(read_source(source))
        with self._turn:
            support = self.support_of(source)
            support.judge([sentence for claim in sentences for sentence in claim])
            return [min(support.of_claims(claim)) for claim in sentences]

    def summarize(self, source: SourceLike, ask: Callable[[Question], Reply] | None = None) -> Summary:
        """`ask` returns an option, a correction, or None. A question that is not answered comes back open."""
        source = english_source(read_source(source))
        with self._turn:
            support = self.support_of(source)
            trace = self.draft(support)
        return self.conclude(trace, support, ask)

    def conclude(self, trace: Trace, support: Support, ask: Callable[[Question], Reply] | None) -> Summary:
        """The second half of `summarize`: ask about the riskiest part whose gate opened, repair it, and check."""
        doubtful = [(nth, d.hotspot) for nth, d in enumerate(trace.parts) if d.hotspot and d.decision == "ask"]
        asked, hotspot = max(doubtful, key=lambda part: part[1].risk, default=(0, None))
        with self._turn:
            question = self._question(trace.parts[asked], hotspot, support) if hotspot else None
        trace = replace(trace, outcome="unanswered" if question else "not_asked")
        unfinished = Summary("", question, None, [], trace, Pending(support.source.turns, asked) if question else None)
        return self._finish(unfinished, ask(question) if ask and question else None, support)

    def answer(self, saved: Summary | Mapping[str, Any], reply: Reply) -> Summary:
        """Answer the open question of a summary, or of its `to_dict()`, which may come from another process."""
        summary = read_saved(saved)
        assert summary.pending
        with self._turn:
            support = self.support_of(Source.of_turns(summary.pending.source))
        return self._finish(summary, reply, support)

    def _finish(self, summary: Summary, reply: Reply, support: Support) -> Summary:
        drafts, question, pending = summary.trace.parts, summary.question, summary.pending
        texts = [draft.direct for draft in drafts]
        with self._turn:
            if question and pending and (answer := read_answer(reply, question)):
                texts[pending.part], outcome = self._resolve(drafts[pending.part], question, answer, support)
                summary = replace(summary, answer=answer, pending=None, trace=replace(summary.trace, outcome=outcome))
            checks = [self._check(self.mender, text, support) for text in texts] if self.mender else []
        return replace(summary, text="\n".join([check.corrected for check in checks] or texts), checks=checks)

    def writer_for(self, source: Source) -> tuple[Writer, str]:
        """The writer for this kind of source, and its prompt."""
        for_dialogue = self.settings.dialogue_writer if source.speakers else None
        writer = self._writer(for_dialogue or self.settings.writer)
        return writer, writer.prompt or (self.settings.dialogue_prompt if for_dialogue else "{source}")

    def draft(self, support: Support) -> Trace:
        """The first half of `summarize`: sample, rank and gate each part of the source."""
        settings, source = self.settings, support.source
        writer, prompt = self.writer_for(source)
        parts = split_source(source, writer, prompt) if settings.read_all else [source]
        share_read = 1.0 if settings.read_all else min(1.0, (writer.window - 2) / writer.count([source.text])[0])
        prompts = (prompt.replace("{source}", part.text) for part in parts)
        return Trace([write_draft(text, writer, support, settings) for text in prompts], share_read, "not_asked")

    def _rival(self, draft: Draft, hotspot: Hotspot, support: Support) -> Span | None:
        """The other wording, from the mender or from another sample, that the source supports best."""
        claim = hotspot.claim
        suggested = self.mender.suggest(support.source, hotspot.summary) if self.mender else []
        edits = [edit.shifted(-claim.start) for edit in suggested if claim.covers(edit)]
        edits += rival_wordings(claim.text, (text for sample in draft.candidates for text in claims_of(sample.text)))
        edits = list(filter(is_choice, edits))
        scores = support.of_claims([apply_edits(claim.text, [edit]) for edit in edits])
        return edits[scores.index(max(scores))] if max(scores, default=0) > max(hotspot.support, MIN_RIVAL) else None

    def _question(self, draft: Draft, hotspot: Hotspot, support: Support) -> Question:
        claim = hotspot.claim.text
        if self.settings.offer_choice and (rival := self._rival(draft, hotspot, support)):
            evidence = support.source.evidence_for(claim, rival.replacement or "")
            return write_choice(claim, rival, evidence, support.source.speakers)
        writer = self._writer(self.settings.instruction_model) if self.settings.model_writes_question else None
        return write_question(claim, support.evidence(claim), writer)

    def _resolve(self, draft: Draft, question: Question, answer: Answer, support: Support) -> tuple[str, str]:
        """The part's summary in the light of the answer, and how it came about."""
        hotspot, settings = draft.hotspot, self.settings
        assert hotspot is not None
        claim, samples = hotspot.claim.text, [candidate.text for candidate in draft.candidates]
        if self.mender and not (answer.claim_is_right or answer.correction):
            samples.insert(0, apply_edits(hotspot.summary, self.mender.suggest(support.source, hotspot.summary)))
        writer = partial(self._writer, settings.instruction_model) if settings.model_writes_repair else None
        sentences = propose(hotspot, question, answer, samples, support, writer)
        if sentences == [claim] and hotspot.summary == draft.direct:
            return draft.direct, "confirmed"
        draft.repairs = judge_repairs(hotspot, sentences, draft.direct, support, self.settings)
        if kept := next((repair for repair in draft.repairs if not repair.rejected_for), None):
            return kept.text, "repaired"
        if sentences == [claim]:
            return draft.direct, "confirmed"
        if not self.settings.drop_denied_claim:
            return draft.direct, "repair_rejected"
        # With nothing left of the summary, the source's own words are the only safe thing to say.
        return draft.repairs[0].text if draft.repairs else str(support.evidence(claim)[0]), "overruled"

    def _check(self, mender: Mender, text: str, support: Support) -> Result:
        """The mender's result, with only those edits made that leave their sentence better supported."""
        result = mender.fix(support.source, text)
        spans = result.spans
        for sentence in split_sentences(text):
            edited = apply_edits(sentence.text, spans_within(spans, sentence))
            if support.is_settled(sentence.text):  # the user's word is not doubted
                spans = [span for span in spans if not span.overlaps(sentence)]
            elif edited != sentence.text:
                before, after = support.of_summaries([sentence.text, edited])
                if after < before + self.settings.min_gain:
                    spans = [span.unedited() if span.touches(sentence) else span for span in spans]
        return replace(result, consistent=not spans, spans=spans, corrected=apply_edits(text, spans))
