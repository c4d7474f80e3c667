"""Errors in single words: the paper's pronoun, verb, noun and number corruptions."""

import re
from typing import ClassVar

from factmend.corruption.base import Corruption, cased_like, inflect
from factmend.corruption.parsing import Token
from factmend.text.spans import Span

SUBJECTS = ("he", "she", "it", "they")
OBJECTS = ("him", "her", "it", "them")
DETERMINERS = ("his", "her", "its", "their")
POSSESSIVES = ("his", "hers", "theirs")
NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class PronounSwap(Corruption[Token]):
    type = "pronoun"

    def sites(self) -> list[Token]:
        known = {*SUBJECTS, *OBJECTS, *DETERMINERS, *POSSESSIVES}
        return [token for token in self.parsed.tokens if token.pos == "PRON" and token.text.lower() in known]

    def edits(self, site: Token) -> list[Span]:
        word = site.text.lower()
        groups = [group for group in (SUBJECTS, OBJECTS, DETERMINERS, POSSESSIVES) if word in group]
        if not self.fluent:  # the paper's generator often mistakes the role of "her", "his" and "it"
            return self.swap(site, (cased_like(other, site.text) for other in self.random.choice(groups)))
        if site.dependency == "poss" and DETERMINERS in groups:
            group: tuple[str, ...] = DETERMINERS
        elif site.dependency.startswith("nsubj"):
            group = groups[0]
        else:
            group = OBJECTS if OBJECTS in groups else groups[-1]
        # "It" for a person, or "they" before a singular verb, would give the error away.
        needs_singular = group == SUBJECTS and word != "they"
        others = (other for other in group if other not in ("it", "its") and not (needs_singular and other == "they"))
        return self.swap(site, (cased_like(other, site.text) for other in others))


class ContentWordSwap(Corruption[Token]):
    pos: ClassVar[str]

    def sites(self) -> list[Token]:
        names = self.parsed.speaker_mentions + self.parsed.entities
        words = (token for token in self.parsed.tokens if token.pos == self.pos and token.text.isalpha())
        return [word for word in words if not any(name.start <= word.start < name.end for name in names)]

    def edits(self, site: Token) -> list[Span]:
        pool = self.parsed.pools[self.pos]
        if not self.fluent:
            return self.swap(site, (word.text for word in pool))
        lemmas = sorted({word.lemma for word in pool if len(word.lemma) > 2} - {site.lemma})
        return self.swap(site, [cased_like(inflect(self.random.choice(lemmas), site.tag), site.text)]) if lemmas else []


class VerbSwap(ContentWordSwap):
    type, pos = "verb", "VERB"


class NounSwap(ContentWordSwap):
    type, pos = "noun", "NOUN"


class NumberSwap(Corruption[Token]):
    type = "number"

    def sites(self) -> list[Token]:
        numbers = (token for token in self.parsed.tokens if token.pos == "NUM")
        return [token for token in numbers if token.text[0].isdecimal() or token.text.lower() in NUMBER_WORDS]

    def edits(self, site: Token) -> list[Span]:
        def written_alike(text: str) -> bool:
            return text[0].isdecimal() if site.text[0].isdecimal() else text.lower() in NUMBER_WORDS

        def value(text: str) -> str:
            return re.sub(r"[.:]00|\D", "", text) or text.lower()

        numbers = (word.text for word in self.parsed.pools["NUM"] if word.form == site.entity)
        others = (text for text in numbers if written_alike(text) and value(text) != value(site.text))
        return self.swap(site, (cased_like(text, site.text) for text in others))
