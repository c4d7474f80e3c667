"""Draws the greedy output and many samples from one encoded source, in one batch that shares it."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import NoRepeatNGramLogitsProcessor, PreTrainedTokenizerFast

from factmend.models.generation import Generated, cache_argument, generated_from, opening_tokens

USUAL_NUCLEUS = 256  # sorting the whole vocabulary costs as much as a decoder step


@dataclass(frozen=True)
class Sampling:
    count: int
    temperature: float
    top_p: float
    min_tokens: int
    max_tokens: int
    seed: int


def _nucleus_draw(scores: Tensor, sampling: Sampling, random: torch.Generator) -> Tensor:
    chances = (scores / sampling.temperature).softmax(-1)
    top, tokens = chances.topk(min(USUAL_NUCLEUS, chances.shape[1]))
    if top.sum(-1).min() < sampling.top_p:
        top, tokens = chances.sort(descending=True)
    nucleus = top.masked_fill(top.cumsum(-1) - top >= sampling.top_p, 0)
    return tokens.gather(1, nucleus.multinomial(1, generator=random))[:, 0]


@torch.inference_mode()
def greedy_and_samples(
    model: Any, tokenizer: PreTrainedTokenizerFast, states: Tensor, sampling: Sampling, banned_ngram: int = 0
) -> list[Generated]:
    """Tokens are scored under the model's own distribution, before any filter or ban."""
    opening, end, device = opening_tokens(model), tokenizer.eos_token_id, states.device
    random, size = torch.Generator(device).manual_seed(sampling.seed), sampling.count + 1
    written, cache_name = torch.tensor([opening], device=device), cache_argument(model)
    output = model(encoder_outputs=(states,), decoder_input_ids=written, use_cache=True)
    cache, logits, written = output[cache_name], output.logits[:, -1].expand(size, -1), written.expand(size, -1)
    cache.self_attention_cache.batch_repeat_interleave(size)
    active, tokens, scores = list(range(size)), [list[int]() for _ in range(size)], [list[float]() for _ in range(size)]
    for step in range(sampling.max_tokens):
        own = logits.log_softmax(-1, dtype=torch.float32)
        allowed = NoRepeatNGramLogitsProcessor(banned_ngram)(written, own) if banned_ngram else own.clone()
        allowed[:, [*opening[1:] * (step == 0), *[end] * (step < sampling.min_tokens)]] = -torch.inf
        chosen = _nucleus_draw(allowed, sampling, random)
        if active[0] == 0:
            chosen[0] = allowed[0].argmax()
        for row, token, score in zip(active, chosen.tolist(), own.gather(1, chosen[:, None]).tolist(), strict=True):
            tokens[row].append(token)
            scores[row] += score
        going = [nth for nth, row in enumerate(active) if tokens[row][-1] != end]
        if not going or step + 1 == sampling.max_tokens:
            break
        if len(going) < len(active):
            cache.self_attention_cache.batch_select_indices(torch.tensor(going, device=device))
        active, written = [active[nth] for nth in going], torch.cat([written, chosen[:, None]], 1)[going]
        for layer in cache.cross_attention_cache.layers:  # views, so that the source is held and read once
            layer.keys, layer.values = (held[:1].expand(len(active), -1, -1, -1) for held in (layer.keys, layer.values))
        shared = (states.expand(len(active), -1, -1),)
        logits = model(encoder_outputs=shared, decoder_input_ids=written[:, -1:], **{cache_name: cache}).logits[:, -1]
    return [generated_from(tokenizer, *row) for row in zip(tokens, scores, strict=True)]
