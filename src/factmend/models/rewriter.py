"""What the encoder-decoder models share: they read a source and a summary, and write text."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from pydantic import Field
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers import AutoModelForSeq2SeqLM, BatchEncoding, PreTrainedTokenizerFast

from factmend.models.base import IGNORED, Batch, FactModel, Finding, ModelSettings
from factmend.models.generation import Generated, generate, reset_decoding
from factmend.models.runtime import in_batches, padded
from factmend.models.verifying import can_verify, generate_from_drafts
from factmend.text.guidance import defuse
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.text.spans import Span, spans_within
from factmend.text.windows import Window

TOKENS_PER_BATCH = 8192
LENGTH_BUCKET = 128  # wide, since decoding is slow in small batches
SPARE_TOKENS = 48  # how much longer than the summary an output may be

Rewrite = tuple[Span, Generated]  # a part of the summary, and what the model wrote for it


class Seq2SeqSettings(ModelSettings):
    beams: int = Field(1, ge=1)
    label_smoothing: float = Field(0, ge=0, lt=1)


class RewriterSettings(Seq2SeqSettings):
    typed: bool = True  # false: one tag for every type of error


def finding_of(spans: list[Span], rewrites: Sequence[Rewrite]) -> Finding:
    """A generative model's verdict is whether it marked anything. The score only ranks within each half of 0 to 1."""
    cut = (part for part, written in rewrites if not written.finished)
    if spans := spans or [replace(part, confidence=0.0) for part in cut]:  # not read to its end is not clean
        return Finding((1 + max(span.confidence for span in spans)) / 2, spans)
    return Finding(min(0.499, (1 - min(written.probability for _, written in rewrites)) / 2), [])


class Seq2SeqModel(FactModel):
    auto_class = AutoModelForSeq2SeqLM
    settings: Seq2SeqSettings

    def __init__(self, settings: Seq2SeqSettings, backbone: Any, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__(settings, backbone, tokenizer)
        reset_decoding(backbone, tokenizer)

    def loss(self, batch: Batch) -> Tensor:
        labels = batch["labels"]
        previous = self.backbone.prepare_decoder_input_ids_from_labels(labels=labels)
        logits = self.backbone(**batch["inputs"], decoder_input_ids=previous, use_cache=False).logits
        return cross_entropy(logits.flatten(0, 1), labels.flatten(), label_smoothing=self.settings.label_smoothing)


class Rewriter(Seq2SeqModel):
    settings: RewriterSettings

    def prompt(self, summary: str, flagged: Sequence[Span]) -> str | None:
        """What the model reads after the source; None if there is nothing for it to do."""
        return defuse(summary)

    def training_prompt(self, summary: str, errors: Sequence[Span]) -> str | None:
        return self.prompt(summary, errors)

    @abstractmethod
    def target(self, summary: str, errors: Sequence[Span]) -> str: ...

    def _encode(self, window: Window, prompt: str) -> BatchEncoding:
        # Guidance comes on top of `max_tokens`, so only the model's own limit may shorten the source.
        limit = getattr(self.backbone.config, "max_position_embeddings", 2 * self.settings.max_tokens)
        return self.tokenizer(window.source.text, prompt, truncation="only_first", max_length=limit)

    def collate(self, rows: Sequence[LabelledRow]) -> Batch:
        encodings, targets = [], []
        for row in rows:
            for window in self.windows(Case.of(row.source, row.summary)):
                errors = spans_within(row.spans or (), window.part)
                if prompt := self.training_prompt(window.part.text, errors):
                    encodings.append(self._encode(window, prompt))
                    targets.append(self.target(window.part.text, errors))
        labels = padded(self.tokenizer(text_target=targets)["input_ids"], IGNORED, multiple=8)
        return {"inputs": self.pad(encodings), "labels": labels}

    def _write(self, jobs: list[tuple[Span, BatchEncoding]]) -> list[Generated]:
        encodings = [encoding for _, encoding in jobs]
        limit = max(encoding.sequence_ids().count(1) for encoding in encodings) + SPARE_TOKENS
        inputs = self.on_device(self.pad(encodings))
        if self.settings.beams == 1 and can_verify(self.backbone):
            unchanged = self.tokenizer(text_target=[self.target(part.text, ()) for part, _ in jobs])["input_ids"]
            return generate_from_drafts(self.backbone, self.tokenizer, inputs, unchanged, limit)
        return generate(self.backbone, self.tokenizer, inputs, num_beams=self.settings.beams, max_new_tokens=limit)

    def rewrite(self, cases: Sequence[Case], flagged: Sequence[Sequence[Span]]) -> list[list[Rewrite]]:
        jobs = [
            [
                (window.part, self._encode(window, prompt))
                for window in self.windows(case)
                if (prompt := self.prompt(window.part.text, spans_within(spans, window.part)))
            ]
            for case, spans in zip(cases, flagged, strict=True)
        ]
        flat, budget = [job for own in jobs for job in own], TOKENS_PER_BATCH // self.settings.beams
        written = iter(in_batches(flat, lambda job: len(job[1]["input_ids"]), self._write, budget, LENGTH_BUCKET))
        return [[(part, text) for (part, _), text in zip(own, islice(written, len(own)), strict=True)] for own in jobs]
