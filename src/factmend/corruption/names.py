"""Errors in names: who did it, to whom, where and when."""

import re
from itertools import combinations, pairwise

from factmend.corruption.base import Corruption
from factmend.corruption.parsing import PERSON, Mention, Token
from factmend.text.spans import Span

NEARBY_TOKENS = 3
# Between two names: the end of a sentence, or a link that reads the same both ways.
_SYMMETRIC = re.compile(r"[.!?]|(?:,|\b(?:and|or|with|meets?|met)) [A-Z#]")


class NameCorruption(Corruption[Mention]):
    type = "entity"

    def other_names(self, site: Mention) -> list[str]:
        """Names of the same kind, less those that may mean the same thing or would repeat a neighbour."""
        before = [token.start for token in self.parsed.tokens if token.start < site.start][-NEARBY_TOKENS:]
        after = [token.end for token in self.parsed.tokens if token.start >= site.end][:NEARBY_TOKENS]
        nearby = self.parsed.pair.summary[min(before, default=site.start) : max(after, default=site.end)].casefold()
        return [
            name.text
            for name in self.parsed.pools["entity"]
            if name.form == site.label
            and name.text.casefold() not in nearby
            and site.text.casefold() not in name.text.casefold()
            and not (self.fluent and name.text[0].islower() != site.text[0].islower())
        ]

    def edits(self, site: Mention) -> list[Span]:
        return self.swap(site, self.other_names(site))


class EntitySwap(NameCorruption):
    def sites(self) -> list[Mention]:
        return self.parsed.entities


class SpeakerReplace(NameCorruption):
    def sites(self) -> list[Mention]:
        return self.parsed.speaker_mentions

    def other_names(self, site: Mention) -> list[str]:
        names = super().other_names(site)
        # A name heard in the talk may be a placeholder's real name or a speaker's nickname, and so no error.
        only_speakers = site.text.startswith("#")
        return [
            name
            for name in names
            if name in self.parsed.speakers or not (only_speakers or name[:3].casefold() == site.text[:3].casefold())
        ]


class SpeakerInsert(SpeakerReplace):
    def sites(self) -> list[Mention]:
        return self.parsed.speaker_mentions + [entity for entity in self.parsed.entities if entity.label == PERSON]

    def edits(self, site: Mention) -> list[Span]:
        in_list = self.parsed.pair.summary.startswith((",", " and "), site.end)
        names = self.other_names(site)
        if not names:
            return []
        return [self.edit(site.end, site.end, f"{',' if in_list else ' and'} {self.random.choice(names)}")]


class DroppedParticipant(Corruption[tuple[Mention, Mention]]):
    """What two speakers do is told of one, where the verb reads the same for both."""

    type = "entity"

    def sites(self) -> list[tuple[Mention, Mention]]:
        summary, named = self.parsed.pair.summary, self.parsed.speaker_mentions
        return [
            (first, second)
            for first, second in pairwise(named)
            if summary[first.end : second.start] == " and "
            and summary.startswith(" will ", second.end)
            and not summary.endswith(", ", 0, first.start)
        ]

    def edits(self, site: tuple[Mention, Mention]) -> list[Span]:
        return [self.edit(site[0].start, site[1].end, self.random.choice(site).text)]


class RoleSwap(Corruption[tuple[Mention, Mention]]):
    """Two people of one sentence change places. A name for a name keeps the agreement right."""

    type = "entity"

    def sites(self) -> list[tuple[Mention, Mention]]:
        summary = self.parsed.pair.summary
        people = sorted(self.parsed.speaker_mentions + [e for e in self.parsed.entities if e.label == PERSON])
        return [
            (first, second)
            for first, second in combinations(people, 2)
            if first.text not in second.text
            and second.text not in first.text
            and not _SYMMETRIC.search(summary, first.end, second.start + 1)
        ]

    def edits(self, site: tuple[Mention, Mention]) -> list[Span]:
        first, second = site
        return [self.edit(first.start, first.end, second.text), self.edit(second.start, second.end, first.text)]


class PronounToName(Corruption[Token]):
    """A sentence about the last one's subject is said of another speaker."""

    type = "entity"

    def sites(self) -> list[Token]:
        return [token for token in self.parsed.tokens if token.text in ("He", "She")]

    def edits(self, site: Token) -> list[Span]:
        # Only a speaker whom the summary has not yet named is surely not the one meant.
        earlier = self.parsed.pair.summary[: site.start]
        return self.swap(site, (name for name in self.parsed.speakers if earlier and name.split()[0] not in earlier))
