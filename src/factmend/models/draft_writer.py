"""`model=summarizer`: a plain encoder-decoder that writes drafts."""

from collections.abc import Sequence

from pydantic import Field
from transformers import BatchEncoding

from factmend.models.base import IGNORED, Batch
from factmend.models.generation import generate
from factmend.models.rewriter import LENGTH_BUCKET, TOKENS_PER_BATCH, Seq2SeqModel, Seq2SeqSettings
from factmend.models.runtime import in_batches, padded
from factmend.text.rows import LabelledRow
from factmend.text.source import Source


class DraftWriterSettings(Seq2SeqSettings):
    prompt: str = Field("{source}", pattern=r"\{source\}")


class DraftWriter(Seq2SeqModel):
    settings_class = DraftWriterSettings
    settings: DraftWriterSettings

    def _encode(self, source: Source) -> BatchEncoding:
        prompt = self.settings.prompt.replace("{source}", source.text)
        return self.tokenizer(prompt, truncation=True, max_length=self.settings.max_tokens)

    def collate(self, rows: Sequence[LabelledRow]) -> Batch:
        references = [row.corrected or row.summary for row in rows]
        targets = self.tokenizer(text_target=references, truncation=True, max_length=self.settings.max_summary_tokens)
        inputs = self.pad([self._encode(Source.of(row.source)) for row in rows])
        return {"inputs": inputs, "labels": padded(targets["input_ids"], IGNORED, multiple=8)}

    def _write(self, encodings: list[BatchEncoding]) -> list[str]:
        options = {"num_beams": self.settings.beams, "max_new_tokens": self.settings.max_summary_tokens}
        written = generate(self.backbone, self.tokenizer, self.on_device(self.pad(encodings)), **options)
        return [one.text.strip() for one in written]

    def draft(self, sources: Sequence[Source]) -> list[str]:
        """As in the correction paper, from the start of a source that is past the window. `Summarizer` reads it all."""
        encodings, budget = list(map(self._encode, sources)), TOKENS_PER_BATCH // self.settings.beams
        return in_batches(encodings, lambda row: len(row["input_ids"]), self._write, budget, LENGTH_BUCKET)
