"""Lexical search over a source's passages (BM25)."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence, Sized

SATURATION, LENGTH_WEIGHT = 1.2, 0.5
STEM_LETTERS = 5
_TERM = re.compile(r"[^\W\d]+\d*|\d+")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|s)$")


def _terms(text: str) -> list[str]:
    words = _TERM.findall(text.casefold())
    return [_ENDING.sub("", word)[:STEM_LETTERS] if word.isalpha() else word for word in words]


class PassageIndex:
    def __init__(self, passages: Sequence[str]) -> None:
        counts = [Counter(_terms(passage)) for passage in passages]
        mean_length = sum(count.total() for count in counts) / max(len(counts), 1) or 1
        self._size = len(counts)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, count in enumerate(counts):
            damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * count.total() / mean_length)
            for term, times in count.items():
                self._postings[term].append((index, times / (times + damping)))

    def coverage(self, query: str) -> dict[int, float]:
        """For each passage that has any of the query's terms, the share that it has, weighted by rarity."""
        postings = [self._postings.get(term, []) for term in dict.fromkeys(_terms(query))]
        total = sum(map(self._rarity, postings))
        shares: dict[int, float] = defaultdict(float)
        for own in postings:
            for index, _ in own:
                shares[index] += self._rarity(own) / total
        return shares

    def _rarity(self, postings: Sized) -> float:
        return math.log(1 + (self._size - len(postings) + 0.5) / (len(postings) + 0.5))

    def scores(self, query: str) -> dict[int, float]:
        """A score for each passage that shares a term with the query."""
        scores: dict[int, float] = defaultdict(float)
        for term in dict.fromkeys(_terms(query)):
            postings = self._postings.get(term, [])
            rarity = self._rarity(postings)
            for index, weight in postings:
                scores[index] += rarity * weight
        return scores
