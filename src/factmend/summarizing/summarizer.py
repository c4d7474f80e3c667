"""`Summarizer`: writes a summary, and asks one question when unsure."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, partial
from threading import Lock
from typing import Any, Self

from factmend.errors import InputError
from factmend.mending.mender import Mender
from factmend.models.pretrained import Embedder, EntailmentModel, Writer
from factmend.models.runtime import pick_device
from factmend.readers.sources import SourceLike, read_source
from factmend.summarizing.drafting import Draft, write_draft
from factmend.summarizing.questions import Answer, Question, Reply, read_answer, write_question
from factmend.summarizing.repair import judge_repairs, propose
from factmend.summarizing.sampling import split_source
from factmend.summarizing.settings import SummarizerSettings, preset_settings
from factmend.summarizing.support import Support, claims_of
from factmend.text.rows import Result
from factmend.text.sentences import split_sentences
from factmend.text.source import MAX_SUMMARY_CHARACTERS, Source, require_text
from factmend.text.spans import apply_edits, spans_within


@dataclass(frozen=True)
class Trace:
    parts: list[Draft]
    share_of_source_read: float
    outcome: str  # not_asked, unanswered, confirmed, repaired, overruled or repair_rejected


@dataclass(frozen=True)
class Summary:
    text: str
    question: Question | None
    answer: Answer | None
    checks: list[Result]  # the mender's verdict on each part, if there is a mender
    trace: Trace

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


class Summarizer:
    """Each model loads when it is first needed. Calls from several threads take turns, except while one is asking."""

    def __init__(self, settings: SummarizerSettings, mender: Mender | None = None, device: str | None = None) -> None:
        self.settings, self.mender, self.device = settings, mender, pick_device(device)
        self._writer = cache(partial(Writer, device=self.device))
        self._turn = Lock()

    @classmethod
    def load(
        cls, mender: Mender | None = None, *, preset: str = "default", device: str | None = None, **settings: Any
    ) -> Self:
        """`settings` override the preset's; `SummarizerSettings` lists them."""
        return cls(preset_settings(preset).changed(**settings), mender, device)

    @cached_property
    def _judges(self) -> tuple[EntailmentModel, Embedder]:
        settings = self.settings
        return EntailmentModel(settings.entailment_model, self.device), Embedder(settings.embedding_model, self.device)

    def _support(self, source: Source) -> Support:
        return Support(source, *self._judges, self.settings.nearest_passages)

    def support(self, source: SourceLike, claims: Sequence[str]) -> list[float]:
        """From 0 to 1 for each claim. A claim of several sentences is as strong as its weakest."""
        if isinstance(claims, str):
            raise InputError("claims is a list of sentences, not one string")
        sentences = [claims_of(require_text(claim, "claim", MAX_SUMMARY_CHARACTERS)) for claim in claims]
        source = read_source(source)
        with self._turn:
            support = self._support(source)
            support.judge([sentence for claim in sentences for sentence in claim])
            return [min(support.of_claims(claim)) for claim in sentences]

    def summarize(self, source: SourceLike, ask: Callable[[Question], Reply] | None = None) -> Summary:
        """`ask` returns "yes", "no", a correction, or None. Without it, any question comes back unanswered."""
        source = read_source(source)
        with self._turn:
            support = self._support(source)
            drafts, share_read = self._drafts(support)
            doubtful = [(nth, d.hotspot) for nth, d in enumerate(drafts) if d.hotspot and d.decision == "ask"]
            asked, hotspot = max(doubtful, key=lambda part: part[1].risk, default=(0, None))
            question = self._question(hotspot.claim.text, support) if hotspot else None

        answer = read_answer(ask(question)) if ask and question else None

        with self._turn:
            texts = [draft.direct for draft in drafts]
            outcome = "unanswered" if question else "not_asked"
            if answer:
                texts[asked], outcome = self._resolve(drafts[asked], answer, support)
            checks = [self._check(self.mender, text, support) for text in texts] if self.mender else []
        text = "\n".join([check.corrected for check in checks] or texts)
        return Summary(text, question, answer, checks, Trace(drafts, share_read, outcome))

    def _drafts(self, support: Support) -> tuple[list[Draft], float]:
        settings, source = self.settings, support.source
        for_dialogue = settings.dialogue_writer if source.speakers else None
        writer = self._writer(for_dialogue or settings.writer)
        prompt = settings.dialogue_prompt if for_dialogue else "{source}"
        parts = split_source(source, writer, prompt) if settings.read_all else [source]
        share_read = 1.0 if settings.read_all else min(1.0, (writer.window - 2) / writer.count([source.text])[0])
        prompts = (prompt.replace("{source}", part.text) for part in parts)
        return [write_draft(text, writer, support, settings) for text in prompts], share_read

    def _question(self, claim: str, support: Support) -> Question:
        writer = self._writer(self.settings.instruction_model) if self.settings.model_writes_question else None
        return write_question(claim, support.evidence(claim), writer)

    def _resolve(self, draft: Draft, answer: Answer, support: Support) -> tuple[str, str]:
        """The part's summary in the light of the answer, and how it came about."""
        hotspot = draft.hotspot
        assert hotspot is not None
        claim, samples = hotspot.claim.text, [candidate.text for candidate in draft.candidates]
        if self.mender and not (answer.claim_is_right or answer.correction):
            samples.insert(0, self.mender.fix(support.source, hotspot.summary).corrected)
        sentences = propose(hotspot, answer, samples, support, partial(self._writer, self.settings.instruction_model))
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
            if edited != sentence.text:
                before, after = support.of_summaries([sentence.text, edited])
                if after < before + self.settings.min_gain:
                    spans = [span.unedited() if span.touches(sentence) else span for span in spans]
        return replace(result, spans=spans, corrected=apply_edits(text, spans))
