"""Greedy decoding for an output that is nearly known: a guess is verified several tokens at a time."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerFast

from factmend.models.generation import Generated, cache_argument, generated_from, opening_tokens
from factmend.models.runtime import padded

LOOKAHEAD = 5  # a longer guess is mostly wasted, since errors come every few words
MAX_DRIFT = 8  # tokens between where the output should be in the draft and where it is


@dataclass
class _Row:
    draft: Sequence[int]
    place: int = 0  # in the draft, of the token expected next
    tokens: list[int] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)

    def guess(self) -> Sequence[int]:
        return self.draft[self.place : self.place + LOOKAHEAD]

    def take(self, chosen: list[int], scores: list[float], end: int, limit: int) -> int:
        """Keep the model's choices up to its first departure from the guess, and say how many those are."""
        guess, before = self.guess(), len(self.tokens)
        for token, score, guessed in zip(chosen, scores, [*guess, None], strict=False):
            self.tokens.append(token)
            self.scores.append(score)
            if token != guessed or token == end or len(self.tokens) == limit:
                break
        self.place = self._realigned(self.place + len(self.tokens) - before)
        return len(self.tokens) - before

    def _realigned(self, expected: int) -> int:
        near = range(max(expected - MAX_DRIFT, 1), expected + MAX_DRIFT)
        for size in (3, 2, 1):
            places = [at for at in near if list(self.draft[max(at - size, 0) : at]) == self.tokens[-size:]]
            if places:
                return min(places, key=lambda at: abs(at - expected))
        return expected


def can_verify(model: Any) -> bool:
    """Rows advance unevenly, which takes BART's kind of learned positions."""
    return hasattr(getattr(model.get_decoder(), "embed_positions", None), "offset")


@contextmanager
def _at_positions(model: Any, positions: Tensor) -> Iterator[None]:
    table = model.get_decoder().embed_positions
    with table.register_forward_hook(lambda *_: table.weight[positions + table.offset]):
        yield


@torch.inference_mode()
def generate_from_drafts(
    model: Any, tokenizer: PreTrainedTokenizerFast, inputs: dict[str, Tensor], drafts: Sequence[list[int]], limit: int
) -> list[Generated]:
    """What plain greedy decoding writes. A rejected guess stays in the cache, masked out."""
    opening, end, device = opening_tokens(model), tokenizer.eos_token_id, model.device
    rows = active = [_Row([token for token in draft if token not in opening[1:]]) for draft in drafts]
    states, source_mask = model.get_encoder()(**inputs).last_hidden_state, inputs["attention_mask"]
    cache, cache_name, kept = None, cache_argument(model), source_mask[:, :0]
    while active:
        known = len(opening) if cache is None else 1
        fed = padded([[*(row.tokens[-1:] or opening), *row.guess()] for row in active], end, multiple=1).to(device)
        steps = torch.arange(fed.shape[1], device=device)
        with _at_positions(model, kept.sum(1, keepdim=True) + steps):
            output = model(
                encoder_outputs=(states,),
                attention_mask=source_mask,
                decoder_input_ids=fed,
                decoder_attention_mask=torch.cat([kept, torch.ones_like(fed)], 1),
                use_cache=True,
                **{cache_name: cache},
            )
        scores = output.logits[:, known - 1 :].log_softmax(-1, dtype=torch.float32)
        if cache is None:
            scores[:, 0, opening[1:]] = -torch.inf  # BART may repeat its first token
        best = scores.max(-1)
        choices = zip(active, best.indices.tolist(), best.values.tolist(), strict=True)
        taken = torch.tensor([row.take(tokens, own, end, limit) for row, tokens, own in choices], device=device)
        cache, kept = output[cache_name], torch.cat([kept, (steps < taken[:, None] + known - 1).long()], 1)
        going = [nth for nth, row in enumerate(active) if row.tokens[-1] != end and len(row.tokens) < limit]
        if len(going) < len(active):
            active, index = [active[nth] for nth in going], torch.tensor(going, dtype=torch.long, device=device)
            states, source_mask, kept = states[index], source_mask[index], kept[index]
            cache.batch_select_indices(index)
    return [generated_from(tokenizer, row.tokens, row.scores) for row in rows]
