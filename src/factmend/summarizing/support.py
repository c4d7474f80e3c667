"""How well a source supports a claim."""

from collections.abc import Sequence
from functools import cached_property
from statistics import fmean

import torch

from factmend.models.pretrained import Embedder, EntailmentModel, Verdict
from factmend.text.sentences import split_sentences
from factmend.text.source import Source
from factmend.text.spans import Evidence

DIALOGUE_CONTEXT = 2  # passages on each side: what a turn means depends on those around it


def claims_of(summary: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(summary)]


class Support:
    """Judges claims against one source, each claim once."""

    def __init__(self, source: Source, entail: EntailmentModel, embed: Embedder, nearest: int | None) -> None:
        self.source, self.entail, self.embed, self.nearest = source, entail, embed, nearest
        self._verdicts: dict[str, Verdict] = {}
        self._stated: set[str] = set()

    @cached_property
    def _passage_vectors(self) -> torch.Tensor:
        return self.embed([str(passage) for passage in self.source.passages])

    def _rankings(self, claims: Sequence[str]) -> list[list[int]]:
        return (self.embed(claims) @ self._passage_vectors.T).argsort(descending=True, stable=True).tolist()

    def evidence(self, claim: str, count: int = 2) -> tuple[Evidence, ...]:
        return tuple(self.source.passages[index] for index in self._rankings([claim])[0][:count])

    def _premises(self, ranking: list[int]) -> list[str]:
        """What a claim is judged against, nearest first."""
        if self.nearest is None:
            return [str(self.source.passages[index]) for index in ranking]
        reach = DIALOGUE_CONTEXT if self.source.speakers else 0
        around = {index + step for index in ranking[: self.nearest] for step in range(-reach, reach + 1)}
        return [self.source.excerpt(index for index in around if 0 <= index < len(ranking)).text]

    def judge(self, claims: Sequence[str]) -> list[Verdict]:
        if new := [claim for claim in dict.fromkeys(claims) if claim not in self._verdicts]:
            premises = [self._premises(ranking) for ranking in self._rankings(new)]
            pairs = [(premise, claim) for claim, own in zip(new, premises, strict=True) for premise in own]
            verdicts = iter(self.entail(pairs))
            for claim, own in zip(new, premises, strict=True):
                found = [next(verdicts) for _ in own]
                # Unrelated sentences often read as contradictions, so only the nearest premise may contradict.
                self._verdicts[claim] = Verdict(max(verdict.entailment for verdict in found), found[0].contradiction)
        return [self._verdicts[claim] for claim in claims]

    def of_claims(self, claims: Sequence[str]) -> list[float]:
        return [verdict.entailment for verdict in self.judge(claims)]

    def of_summaries(self, summaries: Sequence[str], contradiction_weight: float = 0.0) -> list[float]:
        """Mean support of each summary's sentences, less the weighted worst contradiction. An empty one scores 0."""
        self.judge([claim for summary in summaries for claim in claims_of(summary)])  # one large batch
        judged = (self.judge(claims_of(summary)) or [Verdict(0, 0)] for summary in summaries)
        return [
            fmean(v.entailment for v in verdicts) - contradiction_weight * max(v.contradiction for v in verdicts)
            for verdicts in judged
        ]

    def accept(self, statement: str) -> None:
        """Take the user's word as evidence."""
        self._verdicts.update(dict.fromkeys(claims_of(statement), Verdict(1.0, 0.0)))
        self._stated.update(claims_of(statement))

    def is_settled(self, claim: str) -> bool:
        return claim in self._stated

    def deny(self, claim: str) -> None:
        self._verdicts[claim] = Verdict(0.0, 1.0)
