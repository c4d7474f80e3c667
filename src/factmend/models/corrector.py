"""The paper's tag corrector: it rewrites a summary in which the wrong spans are tagged."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from pydantic import Field
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSeq2SeqLM, BatchEncoding, PreTrainedTokenizerFast

from factmend.models.base import IGNORED, Batch, FactModel, ModelSettings
from factmend.models.generation import Generated, generate, reset_decoding
from factmend.models.runtime import in_batches, padded
from factmend.text.diff import attach_edits, edits_between
from factmend.text.guidance import defuse, tag_guidance
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.text.spans import PAPER_TYPES, Span, apply_edits, spans_within
from factmend.text.windows import Window
from factmend.text.words import split_words

TOKENS_PER_BATCH = 8192
LENGTH_BUCKET = 128  # wide, since decoding is slow in small batches
SPARE_TOKENS = 32  # how much longer than its input a corrected summary may be


class CorrectorSettings(ModelSettings):
    edit_threshold: float = Field(0.5, ge=0, le=1)
    beams: int = Field(1, ge=1)
    label_smoothing: float = Field(0, ge=0, lt=1)
    false_flags: float = Field(0, ge=0, le=1)  # the chance that a right word of a training row is tagged too


class TagCorrector(FactModel):
    auto_class = AutoModelForSeq2SeqLM
    settings_class = CorrectorSettings
    settings: CorrectorSettings
    trains_on_clean_rows = False

    def __init__(self, settings: CorrectorSettings, backbone: Any, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__(settings, backbone, tokenizer)
        reset_decoding(backbone, tokenizer)

    @property
    def edit_threshold(self) -> float:
        return self.settings.edit_threshold

    def _flagged_windows(self, case: Case, spans: Sequence[Span]) -> list[tuple[Window, list[Span]]]:
        return [(window, own) for window in self.windows(case) if (own := spans_within(spans, window.part))]

    def _encode(self, window: Window, spans: Sequence[Span]) -> BatchEncoding:
        # Tags come on top of `max_tokens`, so only the model's own limit may shorten the source.
        limit = getattr(self.backbone.config, "max_position_embeddings", 2 * self.settings.max_tokens)
        guided = tag_guidance(window.part.text, spans)
        return self.tokenizer(window.source.text, guided, truncation="only_first", max_length=limit)

    def _with_false_flag(self, text: str, spans: list[Span]) -> list[Span]:
        random = Random(text)
        right = [word for word in split_words(text) if len(word.text) > 1 and not any(map(word.touches, spans))]
        if not right or random.random() >= self.settings.false_flags:
            return spans
        word = random.choice(right)
        return [*spans, replace(word, type=random.choice(PAPER_TYPES) if word.text.islower() else "entity")]

    def collate(self, rows: Sequence[LabelledRow]) -> Batch:
        encodings, targets = [], []
        for row in rows:
            for window, spans in self._flagged_windows(Case.of(row.source, row.summary), row.spans or ()):
                encodings.append(self._encode(window, self._with_false_flag(window.part.text, spans)))
                targets.append(defuse(apply_edits(window.part.text, spans)))
        labels = padded(self.tokenizer(text_target=targets)["input_ids"], IGNORED, multiple=8)
        return {"inputs": self.pad(encodings), "labels": labels}

    def loss(self, batch: Batch) -> Tensor:
        labels = batch["labels"]
        previous = self.backbone.prepare_decoder_input_ids_from_labels(labels=labels)
        logits = self.backbone(**batch["inputs"], decoder_input_ids=previous, use_cache=False).logits
        return cross_entropy(logits.flatten(0, 1), labels.flatten(), label_smoothing=self.settings.label_smoothing)

    def _rewrite(self, jobs: list[tuple[Window, BatchEncoding]]) -> list[Generated]:
        longest = max(encoding.sequence_ids().count(1) for _, encoding in jobs)
        inputs = self.on_device(self.pad([encoding for _, encoding in jobs]))
        return generate(
            self.backbone, self.tokenizer, inputs, num_beams=self.settings.beams, max_new_tokens=longest + SPARE_TOKENS
        )

    def _edits(self, part: Span, rewritten: Generated) -> list[Span]:
        if not rewritten.finished:
            return []
        return [
            replace(edit, edit_confidence=rewritten.probability_of(place, self.tokenizer)).shifted(part.start)
            for edit, place in edits_between(defuse(part.text), rewritten.text)
            if not set(edit.replacement or "") & set("<>‹\ufffd")  # scraps of tags or bytes are no correction
        ]

    def correct(self, cases: Sequence[Case], flagged: Sequence[Sequence[Span]]) -> list[list[Span]]:
        owners, jobs = [], []
        for owner, (case, spans) in enumerate(zip(cases, flagged, strict=True)):
            for window, own in self._flagged_windows(case, spans):
                owners.append(owner)
                jobs.append((window, self._encode(window, own)))
        budget = TOKENS_PER_BATCH // self.settings.beams
        rewrites = in_batches(jobs, lambda job: len(job[1]["input_ids"]), self._rewrite, budget, LENGTH_BUCKET)

        edits: list[list[Span]] = [[] for _ in cases]
        for owner, (window, _), rewritten in zip(owners, jobs, rewrites, strict=True):
            edits[owner] += self._edits(window.part, rewritten)
        return [attach_edits(case.summary, *found) for case, *found in zip(cases, flagged, edits, strict=True)]
