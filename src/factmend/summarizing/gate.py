"""Stages 1 and 2: whether the samples disagree enough to ask, and about which sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import torch

from factmend.models.pretrained import EntailmentModel
from factmend.summarizing.sampling import Candidate
from factmend.summarizing.support import Support
from factmend.text.sentences import split_sentences
from factmend.text.spans import Span

MIN_CLAIM_WORDS = 4


@dataclass(frozen=True)
class Hotspot:
    summary: str
    claim: Span
    support: float
    risk: float


def weights_of(pool: Sequence[Candidate]) -> torch.Tensor:
    return torch.tensor([candidate.log_probability for candidate in pool], dtype=torch.float64).softmax(0)


def agreement_graph(pool: Sequence[Candidate], entail: EntailmentModel) -> torch.Tensor:
    """For each two candidates, the mean of entailment in both directions. Each agrees fully with itself."""
    edges = list(permutations(range(len(pool)), 2))
    graph = torch.eye(len(pool), dtype=torch.float64)
    for edge, verdict in zip(edges, entail([(pool[i].text, pool[j].text) for i, j in edges]), strict=True):
        graph[edge] = verdict.entailment
    return (graph + graph.T) / 2


def uncertainty(pool: Sequence[Candidate], graph: torch.Tensor, normalise: bool) -> float:
    """Negative weighted agreement. Normalised, it runs from -1 to 0 whatever the pool's size, and copies count."""
    weights = weights_of(pool)
    if not normalise:
        return -float((weights.outer(weights) * graph).triu(1).sum())
    copies = torch.tensor([candidate.copies for candidate in pool], dtype=torch.float64)
    pairs = weights.outer(weights) * (copies.outer(copies) - copies.diag())
    return -float((pairs * graph).sum() / pairs.sum()) if len(pool) > 1 else -1.0


def find_hotspot(summaries: Sequence[str], weights: Sequence[float], support: Support) -> Hotspot | None:
    """The sentence with the highest weighted lack of support. A tie goes to the earlier one."""
    claims = [
        (summary, weight, sentence)
        for summary, weight in zip(summaries, weights, strict=True)
        for sentence in split_sentences(summary)
        if len(sentence.text.split()) >= MIN_CLAIM_WORDS
    ]
    supports = support.of_claims([sentence.text for _, _, sentence in claims])
    hotspots = (
        Hotspot(summary, sentence, score, weight * (1 - score))
        for (summary, weight, sentence), score in zip(claims, supports, strict=True)
    )
    return max(hotspots, key=lambda hotspot: hotspot.risk, default=None)
