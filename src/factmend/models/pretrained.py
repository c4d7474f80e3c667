"""Pretrained models that are used as they come: for entailment, similarity and writing."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification

from factmend.errors import ModelError
from factmend.models.checkpoint import MANIFEST, find_checkpoint, load_checkpoint
from factmend.models.deberta import keep_positions
from factmend.models.draft_writer import DraftWriter
from factmend.models.generation import Generated, reset_decoding
from factmend.models.hub import from_hub
from factmend.models.runtime import count_tokens, in_batches, inference_dtype, load_pretrained, loading
from factmend.models.sampling import Sampling, greedy_and_samples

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
        keep_positions(self.model)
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
            self.model = from_hub(
                name, None, lambda local: SentenceTransformer(name, device=str(device), local_files_only=local)
            )

    def __call__(self, texts: Sequence[str]) -> torch.Tensor:
        """Unit vectors, so that a product of two is their cosine."""
        return self.model.encode(list(texts), normalize_embeddings=True, convert_to_tensor=True).cpu()


class Writer:
    """Any pretrained encoder-decoder, or a checkpoint of `model=summarizer`, which brings its own prompt."""

    def __init__(self, name: str, device: torch.device) -> None:
        self.prompt: str | None = None
        if (Path(name) / MANIFEST).is_file() or (Path(name) / "checkpoint" / MANIFEST).is_file():
            tuned = load_checkpoint(find_checkpoint(name), device)
            if not isinstance(tuned, DraftWriter):
                raise ModelError(f"{name} holds a {tuned.settings.kind}, which cannot write summaries")
            model, self.tokenizer, self.prompt = tuned.backbone, tuned.tokenizer, tuned.settings.prompt
        else:
            model, self.tokenizer = load_pretrained(AutoModelForSeq2SeqLM, name, dtype=inference_dtype(device))
        self.model = model.to(device)
        self.window = _window(model)
        self._read = lru_cache(1)(self._encode)  # the greedy summary and the samples share it
        # Read before the reset: a tuned summarizer may depend on its ban to keep from looping.
        self.no_repeat_ngram_size = model.generation_config.no_repeat_ngram_size or 0
        self._published = model.generation_config
        reset_decoding(model, self.tokenizer)

    def count(self, texts: list[str]) -> list[int]:
        return count_tokens(self.tokenizer, texts)

    def _tokens(self, text: str) -> torch.Tensor:
        tokens = self.tokenizer(text, truncation=True, max_length=self.window, return_tensors="pt")["input_ids"]
        return tokens.to(self.model.device)

    @torch.inference_mode()
    def _encode(self, prompt: str) -> torch.Tensor:
        return self.model.get_encoder()(input_ids=self._tokens(prompt)).last_hidden_state

    def sample(self, prompt: str, sampling: Sampling) -> list[Generated]:
        """The greedy output, then the samples."""
        return greedy_and_samples(self.model, self.tokenizer, self._read(prompt), sampling, self.no_repeat_ngram_size)

    def answer(self, prompt: str, max_tokens: int = 96) -> str | None:
        """The greedy reply to an instruction, unless it was cut."""
        (reply,) = self.sample(prompt, Sampling(0, 1.0, 1e-9, 0, max_tokens, 0))
        return reply.text.strip() if reply.finished else None

    def as_published(self, prompt: str, max_tokens: int = 142) -> str:
        """By beam search with the checkpoint's own lengths and bans; four beams where it sets none."""
        options = {"num_beams": self._published.num_beams or 4, "max_new_tokens": max_tokens, "max_length": None}
        (tokens,) = self.model.generate(self._tokens(prompt), generation_config=self._published, **options)
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True)).strip()

    @torch.inference_mode()
    def likelihood(self, prompt: str, text: str) -> float:
        """The mean log-probability of the text's tokens."""
        labels = self._tokens(text)
        logits = self.model(encoder_outputs=(self._read(prompt),), labels=labels).logits
        return -float(torch.nn.functional.cross_entropy(logits[0].float(), labels[0]))
