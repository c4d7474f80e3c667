"""DeBERTa's attention with less wasted work; a test holds it equal to the library's."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import DebertaV2Encoder, DisentangledSelfAttention


class LeanAttention(DisentangledSelfAttention):
    """Scores only the relative positions that occur, and does not copy them for each row of the batch."""

    kept: tuple[Tensor, Tensor] | None = None  # every position's key and query, once the weights are final

    def by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.num_attention_heads, -1)).movedim(-2, 0).contiguous()

    def project(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        scale = (3 * self.attention_head_size) ** -0.5
        return self.by_head(self.key_proj(positions)) * scale, self.by_head(self.query_proj(positions)) * scale

    def forward(  # type: ignore[override]
        self,
        hidden_states: Tensor,
        attention_mask: Tensor,
        *_: Any,
        relative_pos: Tensor,
        rel_embeddings: Tensor,
        **__: Any,
    ) -> tuple[Tensor, None]:
        rows, length, _width = hidden_states.shape
        heads, size, centre = self.num_attention_heads, self.attention_head_size, self.pos_ebd_size
        scale = (3 * size) ** -0.5

        query = self.by_head(self.query_proj(hidden_states))
        key = self.by_head(self.key_proj(hidden_states))
        value = self.by_head(self.value_proj(hidden_states))

        first, last = max(centre - length, 0), min(centre + length, 2 * centre)
        if self.kept:
            keys, queries = (kept[:, first:last] for kept in self.kept)
        else:
            keys, queries = self.project(self.pos_dropout(rel_embeddings[first:last]))

        def position_scores(content: Tensor, positions: Tensor, offsets: Tensor) -> Tensor:
            scores = content.flatten(1, 2) @ positions.mT
            index = (offsets + centre).clamp(first, last - 1) - first
            return scores.unflatten(1, (rows, length)).gather(-1, index.expand(heads, rows, -1, -1))

        bias = position_scores(query, keys, relative_pos)
        bias = bias + position_scores(key, queries, -relative_pos).mT
        bias += torch.where(attention_mask[:, 0, :1].bool(), 0.0, -1e4).to(bias.dtype)

        if torch.is_grad_enabled():  # the fused kernel has no gradient for a bias on the CPU
            scores = torch.baddbmm(bias.flatten(0, 1), query.flatten(0, 1), key.flatten(0, 1).mT, alpha=scale)
            context = (self.dropout(scores.softmax(-1)) @ value.flatten(0, 1)).view_as(value)
        else:
            context = functional.scaled_dot_product_attention(query, key, value, attn_mask=bias, scale=scale)
        return context.movedim(0, -2).flatten(2), None


@torch.no_grad()
def keep_positions(model: nn.Module) -> None:
    """Project the positions once, and not for each batch, where they would be a quarter of a single row's work."""
    for encoder in (module for module in model.modules() if isinstance(module, DebertaV2Encoder)):
        for attention in (module for module in encoder.modules() if isinstance(module, LeanAttention)):
            attention.kept = attention.project(encoder.get_rel_embedding())


def use_lean_attention(model: nn.Module) -> None:
    """Switch every DeBERTa-v3 attention layer in place; other models are left as they are."""
    for module in model.modules():
        if (
            type(module) is DisentangledSelfAttention
            and module.relative_attention
            and module.share_att_key
            and set(module.pos_att_type) == {"c2p", "p2c"}
        ):
            module.__class__ = LeanAttention
