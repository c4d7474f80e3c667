"""DeBERTa's attention with less wasted work; a test holds it equal to the library's."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


class LeanAttention(DisentangledSelfAttention):
    """Scores only the relative positions that occur, and does not copy them for each row of the batch."""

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

        def by_head(states: Tensor) -> Tensor:
            return states.unflatten(-1, (heads, size)).movedim(-2, 0).contiguous()

        query = by_head(self.query_proj(hidden_states))
        key = by_head(self.key_proj(hidden_states))
        value = by_head(self.value_proj(hidden_states))

        first, last = max(centre - length, 0), min(centre + length, 2 * centre)
        positions = self.pos_dropout(rel_embeddings[first:last])

        def position_scores(content: Tensor, projection: nn.Module, offsets: Tensor) -> Tensor:
            scores = content.flatten(1, 2) @ (by_head(projection(positions)) * scale).mT
            index = (offsets + centre).clamp(first, last - 1) - first
            return scores.unflatten(1, (rows, length)).gather(-1, index.expand(heads, rows, -1, -1))

        bias = position_scores(query, self.key_proj, relative_pos)
        bias = bias + position_scores(key, self.query_proj, -relative_pos).mT
        bias += torch.where(attention_mask[:, 0, :1].bool(), 0.0, -1e4).to(bias.dtype)

        if torch.is_grad_enabled():  # the fused kernel has no gradient for a bias on the CPU
            scores = torch.baddbmm(bias.flatten(0, 1), query.flatten(0, 1), key.flatten(0, 1).mT, alpha=scale)
            context = (self.dropout(scores.softmax(-1)) @ value.flatten(0, 1)).view_as(value)
        else:
            context = functional.scaled_dot_product_attention(query, key, value, attn_mask=bias, scale=scale)
        return context.movedim(0, -2).flatten(2), None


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
