"""Decoding with every setting stated, since pretrained checkpoints bring their own beams, bans and lengths."""

import math
from dataclasses import dataclass
from inspect import signature
from typing import Any

import torch
from transformers import GenerationConfig, PreTrainedTokenizerFast

from factmend.text.spans import Span


@dataclass(frozen=True)
class Generated:
    text: str
    tokens: list[int]
    log_probabilities: list[float]
    finished: bool  # false when the length limit cut it

    @property
    def mean_log_probability(self) -> float:
        return sum(self.log_probabilities) / max(len(self.log_probabilities), 1)

    @property
    def probability(self) -> float:
        return math.exp(sum(self.log_probabilities))

    def probability_of(self, place: Span, tokenizer: PreTrainedTokenizerFast) -> float:
        """The probability of the tokens that wrote `place`; where it is empty, of the token that follows it."""
        ends = [len(text) for text in _decode(tokenizer, [self.tokens[: n + 1] for n in range(len(self.tokens))])]
        ends[-1] += 1  # the end token writes nothing
        stretches = zip([0, *ends], ends, self.log_probabilities, strict=False)
        stop = max(place.end, place.start + 1)
        return math.exp(sum(score for start, end, score in stretches if start < stop and end > place.start))


def _decode(tokenizer: PreTrainedTokenizerFast, rows: list[list[int]]) -> list[str]:
    return tokenizer.batch_decode(rows, skip_special_tokens=True, clean_up_tokenization_spaces=False)


def generated_from(tokenizer: PreTrainedTokenizerFast, tokens: list[int], scores: list[float]) -> Generated:
    finished = tokenizer.eos_token_id in tokens
    kept = tokens[: tokens.index(tokenizer.eos_token_id) + 1] if finished else tokens
    return Generated(_decode(tokenizer, [kept])[0], kept, scores[: len(kept)], finished)


def opening_tokens(model: Any) -> list[int]:
    """What the decoder is given before it chooses anything."""
    config = model.generation_config
    return [token for token in (config.decoder_start_token_id, config.forced_bos_token_id) if token is not None]


def cache_argument(model: Any) -> str:
    """Releases of transformers differ in its name."""
    return "cache" if "cache" in signature(model.forward).parameters else "past_key_values"


def reset_decoding(model: Any, tokenizer: PreTrainedTokenizerFast) -> None:
    """Keep only the special tokens of a model's generation config."""
    opens_with_bos = tokenizer("a")["input_ids"][0] == tokenizer.bos_token_id
    model.generation_config = GenerationConfig(
        decoder_start_token_id=model.config.decoder_start_token_id,
        forced_bos_token_id=tokenizer.bos_token_id if opens_with_bos else None,
        begin_suppress_tokens=[tokenizer.bos_token_id] if opens_with_bos else None,  # BART may repeat it
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )


@torch.inference_mode()
def generate(model: Any, tokenizer: PreTrainedTokenizerFast, inputs: dict[str, Any], **options: Any) -> list[Generated]:
    """Decode, and score each token under the model's own distribution, before any sampling filter or ban."""
    output = model.generate(**inputs, **options, return_dict_in_generate=True, output_logits=True)
    sequences = output.sequences[:, 1:]
    rows = torch.arange(len(sequences), device=sequences.device)[:, None].expand_as(sequences)
    beams = output.get("beam_indices", rows).clamp(min=0)
    scores = torch.stack(
        [
            logits.log_softmax(-1)[beams[:, step], sequences[:, step]]
            for step, logits in enumerate(output.logits[: sequences.shape[1]])
        ],
        dim=1,
    )
    forced = len(opening_tokens(model)) - 1
    written = zip(sequences[:, forced:].tolist(), scores[:, forced:].tolist(), strict=True)
    return [generated_from(tokenizer, *row) for row in written]
