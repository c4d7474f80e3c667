"""Writes a one-word replacement that cannot be copied, such as another form of a verb."""

from itertools import islice
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from transformers import PreTrainedTokenizerFast

FIRST_BIAS = -8.0  # so that an untrained writer leaves the pointer's choices as they are
POINTED_SCALE = 8.0


def common_words(tokenizer: PreTrainedTokenizerFast, count: int) -> dict[str, int]:
    """The first lower-case words that are one token each. Vocabularies list frequent tokens first."""
    tokens = range(min(len(tokenizer), 3 * count))
    texts = [text.strip() for text in tokenizer.batch_decode([[token] for token in tokens])]
    alone = tokenizer([f" {text}" for text in texts], add_special_tokens=False)["input_ids"]
    words = (
        (text, token)
        for text, token, again in zip(texts, tokens, alone, strict=True)
        if again == [token] and text.isalpha() and text.islower() and len(text) > 1
    )
    return dict(islice(words, count))


class WordWriter(nn.Module):
    """Scores words by the backbone's own embeddings, favouring those near the word that is pointed to."""

    centre: Tensor
    embeddings: Tensor

    def __init__(self, backbone: Any, tokenizer: PreTrainedTokenizerFast, count: int) -> None:
        super().__init__()
        words = common_words(tokenizer, count)
        self.words = list(words)
        embeddings = backbone.get_input_embeddings().weight.detach()[list(words.values())].float()
        self.register_buffer("centre", embeddings.mean(0), persistent=False)
        self.register_buffer("embeddings", normalize(embeddings - self.centre), persistent=False)
        self.query = nn.Linear(backbone.config.hidden_size, embeddings.shape[1])
        self.gates = nn.Linear(backbone.config.hidden_size, 2)
        for weight in self.parameters():
            nn.init.zeros_(weight)

    def forward(self, states: Tensor, pointing: Tensor, choice_embeddings: Tensor) -> Tensor:
        pointed = pointing.softmax(-1) @ normalize(choice_embeddings.float() - self.centre, dim=-1)
        closeness, readiness = self.gates(states).float().chunk(2, -1)
        query = self.query(states) + (POINTED_SCALE + closeness) * pointed
        # Measured from the pointer's own scores, whose level is arbitrary.
        return (query @ self.embeddings.T).float() + readiness + FIRST_BIAS + torch.logsumexp(pointing, -1, True)
