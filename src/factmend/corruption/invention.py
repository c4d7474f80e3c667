"""Errors that add what the source never says. The words come from an unrelated pair."""

import re

from factmend.corruption.base import Corruption, cased_like, inflect
from factmend.corruption.names import NameCorruption
from factmend.corruption.parsing import Mention, ParsedPair, Token
from factmend.corruption.words import NUMBER_WORDS, NounSwap, NumberSwap
from factmend.text.sentences import split_sentences
from factmend.text.spans import Span, apply_edits, spans_within

MAX_PHRASE_TOKENS = 9


class InventedName(NameCorruption):
    def sites(self) -> list[Mention]:
        return [m for m in self.parsed.entities + self.parsed.speaker_mentions if not m.text.startswith("#")]

    def other_names(self, site: Mention) -> list[str]:
        names = (name.text for name in self.stranger.pools["entity"] if name.form == site.label)
        return [name for name in names if name[0].isupper() == site.text[0].isupper() and self.is_absent(name)]


class InventedNumber(NumberSwap):
    def edits(self, site: Token) -> list[Span]:
        digits = re.match(r"\d{1,9}", site.text)
        if not digits:
            return self.swap(site, (cased_like(word, site.text) for word in NUMBER_WORDS))
        value = int(digits[0])
        step = 10 ** (len(digits[0]) - len(digits[0].rstrip("0"))) if value >= 20 and not 1900 < value < 2100 else 1
        nearby = (value + step * distance for distance in (-4, -3, -2, -1, 1, 2, 3, 5))
        others = (other for other in nearby if other > 0 and (other <= 12) == (value <= 12) and other != value + 12)
        return self.swap(site, (f"{other}{site.text[digits.end() :]}" for other in others))


class InventedNoun(NounSwap):
    def edits(self, site: Token) -> list[Span]:
        lemmas = [
            word.lemma for word in self.stranger.pools["NOUN"] if len(word.lemma) > 3 and self.is_absent(word.lemma)
        ]
        return self.swap(site, [cased_like(inflect(self.random.choice(lemmas), site.tag), site.text)]) if lemmas else []


def _closing_phrases(parsed: ParsedPair) -> list[str]:
    """The endings of its sentences that begin with a preposition or a "because"."""
    phrases = []
    for sentence in split_sentences(parsed.pair.summary):
        words = [t for t in parsed.tokens if sentence.start < t.start < sentence.end and t.pos != "PUNCT"]
        for word in words[-MAX_PHRASE_TOKENS:-1]:
            modifies_verb = word.dependency == "prep" and parsed.tokens[word.head].pos == "VERB"
            if word.text == "because" or (modifies_verb and word.text in ("at", "in", "on", "for", "with", "after")):
                phrases.append(parsed.pair.summary[word.start : words[-1].end])
    return phrases


class InventedPhrase(Corruption[Span]):
    type = "other"

    def sites(self) -> list[Span]:
        return [sentence for sentence in split_sentences(self.parsed.pair.summary) if sentence.text.endswith(".")]

    def edits(self, site: Span) -> list[Span]:
        phrases = [text for text in _closing_phrases(self.stranger) if "#" not in text and self.is_absent(text)]
        end = site.start + len(site.text.rstrip(". "))
        return [self.edit(end, end, f" {self.random.choice(phrases)}")] if phrases else []


class InventedSentence(InventedPhrase):
    """A stranger's sentence, told of this conversation's speakers."""

    def edits(self, site: Span) -> list[Span]:
        ours, theirs = self.parsed.speakers, self.stranger.speaker_mentions
        if self.stranger.pair.id == self.parsed.pair.id or bool(ours) != bool(theirs):
            return []
        cast = self.random.sample(ours, len(ours))
        roles = list(dict.fromkeys(mention.text for mention in theirs))
        recast = [Span(m.start, m.end, replacement=cast[roles.index(m.text) % len(cast)]) for m in theirs]
        sentence = self.random.choice(split_sentences(self.stranger.pair.summary))
        return [self.edit(site.end, site.end, f" {apply_edits(sentence.text, spans_within(recast, sentence))}")]
