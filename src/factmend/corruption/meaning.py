"""Errors in what is said to happen: negation, tense, modality and opposites."""

import re

from factmend.corruption.base import Corruption, cased_like, inflect
from factmend.corruption.parsing import Token
from factmend.text.spans import Span
from factmend.text.words import NEGATED

_AFFIRMED = {negative: positive for positive, negative in NEGATED.items()} | {"cannot": "can"}
_DO_FORMS = {"VBZ": "does", "VBD": "did", "VBP": "do"}
_AUXILIARY = re.compile(rf"\b(?:({'|'.join(_AFFIRMED)})|({'|'.join(NEGATED)})( not)?)(?![\w'])")
_OPPOSITES = """
    agree/refuse accept/decline accept/reject buy/sell lend/borrow like/dislike love/hate win/lose pass/fail find/lose
    remember/forget start/finish start/stop arrive/leave send/receive confirm/cancel increase/decrease agree/disagree
    allow/forbid praise/criticize open/close rise/fall support/oppose admit/deny hire/fire join/skip succeed/fail
    before/after early/late earlier/later more/less good/bad better/worse best/worst happy/unhappy cheap/expensive
    easy/difficult first/last next/last big/small old/new long/short hot/cold high/low busy/free right/wrong
    always/never with/without interested/uninterested able/unable sure/unsure satisfied/dissatisfied sick/healthy
    excited/worried interesting/boring morning/evening mother/father brother/sister son/daughter husband/wife
    boyfriend/girlfriend lunch/dinner tomorrow/yesterday today/tomorrow day/week week/month month/year minute/hour
"""
OPPOSITES = [tuple(pair.split("/")[::direction]) for pair in _OPPOSITES.split() for direction in (1, -1)]


class VerbCorruption(Corruption[Token]):
    type = "verb"

    def main_verbs(self, *tags: str) -> list[Token]:
        verbs = (token for token in self.parsed.tokens if token.pos == "VERB" and token.text.islower())
        return [verb for verb in verbs if verb.dependency in ("ROOT", "conj", "ccomp") and verb.tag in tags]

    def opened_by(self, verb: Token, pattern: str) -> re.Match[str] | None:
        return re.search(rf"\b(?:{pattern}) $", self.parsed.pair.summary[: verb.start].replace("’", "'"))


class Negation(Corruption[Token | re.Match[str]]):
    type = "negation"

    def sites(self) -> list[Token | re.Match[str]]:
        auxiliaries = list(_AUXILIARY.finditer(self.parsed.pair.summary.replace("’", "'")))
        # Negative sentences are rare, and a model must not learn that every negation is an error.
        if negative := [match for match in auxiliaries if match[1] or match[3]]:
            return [*negative]
        verbs = [t for t in self.parsed.tokens if t.dependency == "ROOT" and t.pos == "VERB" and t.tag in _DO_FORMS]
        plain = {token.start for token in self.parsed.tokens if token.pos == "AUX"}
        sites: list[Token | re.Match[str]] = [*verbs, *(match for match in auxiliaries if match.start() in plain)]
        return sites if self.random.random() < 0.4 else []

    def _negative(self, auxiliary: str) -> str:
        spelled_out = "cannot" if auxiliary == "can" else f"{auxiliary} not"
        return spelled_out if self.random.random() < 0.35 else NEGATED[auxiliary]

    def edits(self, site: Token | re.Match[str]) -> list[Span]:
        if isinstance(site, Token):
            return [self.edit(site.start, site.end, f"{self._negative(_DO_FORMS[site.tag])} {site.lemma}")]
        if not (site[1] or site[3]):
            return [self.edit(*site.span(), self._negative(site[2]))]
        positive = site[2] or _AFFIRMED[site[1]]
        tag = next((tag for tag, form in _DO_FORMS.items() if form == positive), None)
        if tag is None:
            return [self.edit(*site.span(), positive)]
        verbs = (token for token in self.parsed.tokens if token.start == site.end() + 1 and token.tag == "VB")
        return [self.edit(site.start(), verb.end, inflect(verb.lemma, tag)) for verb in verbs]


class Tense(VerbCorruption):
    """A plan is told as done, or the reverse."""

    def sites(self) -> list[Token]:
        planned = [verb for verb in self.main_verbs("VB") if self.opened_by(verb, "will")]
        return planned + [verb for verb in self.main_verbs("VBD") if verb.dependency == "ROOT"]

    def edits(self, site: Token) -> list[Span]:
        if will := self.opened_by(site, "will"):
            return [self.edit(will.start(), site.end, inflect(site.lemma, "VBD"))]
        return [self.edit(site.start, site.end, f"will {site.lemma}")]


class Modality(VerbCorruption):
    """A wish or a possibility is told as certain."""

    HEDGES = "might|may|could|should|wants to|would like to|will try to|will probably|offers to|hopes to"

    def sites(self) -> list[Token]:
        return [token for token in self.parsed.tokens if token.tag == "VB" and self.opened_by(token, self.HEDGES)]

    def edits(self, site: Token) -> list[Span]:
        hedge = self.opened_by(site, self.HEDGES)
        assert hedge is not None
        if hedge[0] in ("might ", "may ", "will probably "):
            return [self.edit(hedge.start(), hedge.end() - 1, "will")]
        return [self.edit(hedge.start(), site.end, inflect(site.lemma, "VBD"))]


class Opposite(Corruption[Token]):
    type = "other"

    def _opposites(self, token: Token) -> list[str]:
        if token.pos in ("VERB", "NOUN"):
            return [inflect(other, token.tag) for word, other in OPPOSITES if word == token.lemma]
        is_preposition = token.pos in ("ADP", "SCONJ") and token.lemma not in ("before", "after", "without")
        return [] if is_preposition else [other for word, other in OPPOSITES if word == token.text.lower()]

    def sites(self) -> list[Token]:
        return [token for token in self.parsed.tokens if self._opposites(token)]

    def edits(self, site: Token) -> list[Span]:
        return self.swap(site, (cased_like(other, site.text) for other in self._opposites(site)))
