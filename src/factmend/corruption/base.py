"""What every kind of error has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random
from typing import ClassVar, Generic, TypeVar

from factmend.corruption.parsing import Mention, ParsedPair, Token
from factmend.text.spans import Span

Site = TypeVar("Site")


@dataclass
class Corruption(ABC, Generic[Site]):
    """One kind of error, for one summary. With `fluent`, a replacement keeps the grammar and case right."""

    type: ClassVar[str]
    parsed: ParsedPair
    random: Random
    fluent: bool
    stranger: ParsedPair  # an unrelated pair, to take invented words from

    @abstractmethod
    def sites(self) -> list[Site]:
        """The places in the summary where this error could be made."""

    @abstractmethod
    def edits(self, site: Site) -> list[Span]:
        """The edits that make the error there; none if there is no usable replacement."""

    def edit(self, start: int, end: int, replacement: str) -> Span:
        return Span(start, end, self.parsed.pair.summary[start:end], self.type, replacement=replacement)

    def swap(self, site: Token | Mention, choices: Iterable[str]) -> list[Span]:
        others = sorted({choice for choice in choices if choice.casefold() != site.text.casefold()})
        return [self.edit(site.start, site.end, self.random.choice(others))] if others else []

    def is_absent(self, text: str) -> bool:
        """Whether neither source nor summary has any longer word of this text, in any form."""
        known = f"{self.parsed.pair.source} {self.parsed.pair.summary}".casefold()
        words = re.findall(r"\w{4,}|\d+", text) or [text]
        return not any(word[:5].casefold() in known for word in words)


def inflect(lemma: str, tag: str) -> str:
    from lemminflect import getInflection  # it loads spaCy

    return next(iter(getInflection(lemma, tag)), lemma)


def cased_like(word: str, model: str) -> str:
    return word[0].upper() + word[1:].lower() if model[0].isupper() else word.lower()
