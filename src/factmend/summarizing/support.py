"""How well a source supports a claim."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from statistics import fmean
from typing import Self

import torch

from factmend.mending.mender import Mender
from factmend.models.pretrained import Embedder, EntailmentModel, Verdict
from factmend.text.sentences import split_sentences
from factmend.text.source import Case, Source
from factmend.text.spans import Evidence

DIALOGUE_CONTEXT = 2  # passages on each side: what a turn means depends on those around it


def claims_of(summary: str) -> list[str]:
    return [sentence.text for sentence in split_sentences(summary)]


class Support:
    """Judges claims against one source, each claim once: by entailment, or by a mender's chance of an error."""

    def __init__(
        self,
        source: Source,
        entail: EntailmentModel,
        embed: Embedder,
        nearest: int | None,
        mender: Mender | None = None,
    ) -> None:
        self.source, self.entail, self.embed, self.nearest, self.mender = source, entail, embed, nearest, mender
        self._verdicts: dict[str, Verdict] = {}
        self._stated: dict[str, Verdict] = {}

    def unanswered(self) -> Self:
        """A copy that shares what is known from the source, and has none of the user's answers."""
        other = copy(self)
        other._stated = {}
        return other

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

    def _by_entailment(self, claims: Sequence[str]) -> Iterator[Verdict]:
        premises = [self._premises(ranking) for ranking in self._rankings(claims)]
        verdicts = iter(
            self.entail([(text, claim) for claim, own in zip(claims, premises, strict=True) for text in own])
        )
        for own in premises:
            found = [next(verdicts) for _ in own]
            # Unrelated sentences often read as contradictions, so only the nearest premise may contradict.
            yield Verdict(max(verdict.entailment for verdict in found), found[0].contradiction)

    def _by_mender(self, claims: Sequence[str], mender: Mender) -> Iterator[Verdict]:
        for finding in mender.find([Case(self.source, claim) for claim in claims]):
            yield Verdict(1 - finding.score, finding.score)

    def judge(self, claims: Sequence[str]) -> list[Verdict]:
        if new := [claim for claim in dict.fromkeys(claims) if claim not in self._verdicts]:
            found = self._by_mender(new, self.mender) if self.mender else self._by_entailment(new)
            self._verdicts.update(zip(new, found, strict=True))
        return [self._stated.get(claim, self._verdicts[claim]) for claim in claims]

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
        self._stated.update(dict.fromkeys(claims_of(statement), Verdict(1.0, 0.0)))

    def deny(self, claim: str) -> None:
        self._stated[claim] = Verdict(0.0, 1.0)

    def is_settled(self, claim: str) -> bool:
        return claim in self._stated and self._stated[claim].entailment == 1
