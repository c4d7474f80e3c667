"""Pretrained models that are used as they come: for entailment, similarity and writing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification
from transformers.modeling_outputs import BaseModelOutput

from factmend.errors import ModelError
from factmend.models.generation import Generated, generate, reset_decoding
from factmend.models.runtime import count_tokens, in_batches, inference_dtype, load_pretrained, loading

ENTAILMENT_TOKENS_PER_BATCH = 1536
USUAL_WINDOW = 512


def _window(model: Any) -> int:
    return getattr(model.config, "max_position_embeddings", USUAL_WINDOW)


class Verdict(NamedTuple):
    entailment: float
    contradiction: float


class EntailmentModel:
    def __init__(self, name: str, device: torch.device) -> None:
        model, self.tokenizer = load_pretrained(AutoModelForSequenceClassification, name, dtype=inference_dtype(device))
        self.model = model.to(device)
        labels = {label.lower(): index for index, label in model.config.id2label.items()}
        if not labels.keys() >= set(Verdict._fields):
            raise ModelError(f"{name} has the labels {', '.join(labels)}, not entailment and contradiction")
        self.columns = [labels[label] for label in Verdict._fields]

    @torch.inference_mode()
    def _judge(self, rows: list[dict[str, list[int]]]) -> list[Verdict]:
        batch = self.tokenizer.pad(rows, pad_to_multiple_of=16, return_tensors="pt").to(self.model.device)
        return [Verdict(*row) for row in self.model(**batch).logits.float().softmax(-1)[:, self.columns].tolist()]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """A verdict for each (premise, hypothesis)."""
        limit = min(_window(self.model), USUAL_WINDOW)
        rows = [dict(self.tokenizer(*pair, truncation="longest_first", max_length=limit)) for pair in pairs]
        return in_batches(rows, lambda row: len(row["input_ids"]), self._judge, ENTAILMENT_TOKENS_PER_BATCH)


class Embedder:
    def __init__(self, name: str, device: torch.device) -> None:
        from sentence_transformers import SentenceTransformer

        with loading(name):
            self.model = SentenceTransformer(name, device=str(device))

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        """Unit vectors, so that a product of two is their cosine."""
        return self.model.encode(list(texts), normalize_embeddings=True, convert_to_tensor=True).cpu()


class Writer:
    def __init__(self, name: str, device: torch.device) -> None:
        model, self.tokenizer = load_pretrained(AutoModelForSeq2SeqLM, name, dtype=inference_dtype(device))
        self.model = model.to(device)
        self.window = _window(model)
        # Read before the reset: a tuned summarizer may depend on its ban to keep from looping.
        self.no_repeat_ngram_size = model.generation_config.no_repeat_ngram_size or 0
        reset_decoding(model, self.tokenizer)

    def count(self, texts: list[str]) -> list[int]:
        return count_tokens(self.tokenizer, texts)

    @torch.inference_mode()
    def read(self, prompt: str) -> torch.Tensor:
        """Encode a prompt once, for any number of calls to `write`."""
        tokens = self.tokenizer(prompt, truncation=True, max_length=self.window, return_tensors="pt")["input_ids"]
        return self.model.get_encoder()(input_ids=tokens.to(self.model.device)).last_hidden_state

    def write(self, states: torch.Tensor, **options: Any) -> list[Generated]:
        inputs = {
            "encoder_outputs": BaseModelOutput(last_hidden_state=states),
            "attention_mask": states.new_ones(states.shape[:2], dtype=torch.long),
        }
        return generate(self.model, self.tokenizer, inputs, no_repeat_ngram_size=self.no_repeat_ngram_size, **options)

    def answer(self, prompt: str, max_tokens: int = 96) -> str | None:
        """The greedy reply to an instruction, unless it was cut."""
        reply = self.write(self.read(prompt), max_new_tokens=max_tokens)[0]
        return reply.text.strip() if reply.finished else None
