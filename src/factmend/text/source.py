"""The text that a summary is checked against."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest
from itertools import groupby, pairwise
from typing import Self

from factmend.errors import InputError
from factmend.text.search import PassageIndex
from factmend.text.sentences import split_sentences
from factmend.text.spans import Evidence
from factmend.text.turns import merge_turns, split_turns, tidy

MAX_SOURCE_CHARACTERS = 1_000_000
MAX_SUMMARY_CHARACTERS = 20_000
SCENE_REACH = 16  # passages


def require_text(text: object, name: str, max_characters: int) -> str:
    if not isinstance(text, str):
        raise InputError(f"the {name} is missing" if text is None else f"the {name} is {type(text).__name__}, not text")
    if len(text) > max_characters:
        raise InputError(f"the {name} has {len(text):,} characters; the limit is {max_characters:,}")
    if not any(character.isalnum() for character in text):
        raise InputError(f"the {name} has no words" if text.strip() else f"the {name} is empty")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"the {name} is not valid Unicode at character {error.start}; save it as UTF-8") from error
    return text


@dataclass(frozen=True)
class Source:
    """A conversation's turns, or an article's paragraphs. Its passages are their sentences."""

    turns: tuple[Evidence, ...]

    @classmethod
    def of(cls, source: Self | str) -> Self:
        """From plain text; `factmend.readers.sources` reads every other form."""
        if isinstance(source, cls):
            return source
        return cls.of_turns(split_turns(require_text(source, "source", MAX_SOURCE_CHARACTERS)))

    @classmethod
    def of_turns(cls, turns: Iterable[Evidence]) -> Self:
        tidied = (Evidence(tidy(t.text), tidy(t.speaker or "") or None, tidy(t.time or "") or None) for t in turns)
        source = cls(tuple(turn for turn in tidied if turn.text))
        if not source.turns:
            raise InputError("the source is a conversation in which nothing was said")
        require_text(source.text, "source", MAX_SOURCE_CHARACTERS)
        return source

    @cached_property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns if turn.speaker))

    @cached_property
    def text(self) -> str:
        """The source as models read it, in whatever form it came: no times, and a line for each change of speaker."""
        runs = (merge_turns(run) if speaker else run for speaker, run in groupby(self.turns, lambda t: t.speaker))
        return "\n".join(str(turn) for run in runs for turn in run)

    @cached_property
    def _sentences(self) -> list[tuple[int, str]]:
        return [(nth, part.text) for nth, turn in enumerate(self.turns) for part in split_sentences(turn.text)]

    @cached_property
    def passages(self) -> list[Evidence]:
        return [replace(self.turns[nth], text=sentence) for nth, sentence in self._sentences]

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex([str(passage) for passage in self.passages])

    @cached_property
    def scenes(self) -> list[range]:
        """Runs of passages between the places where one set of speakers gives way to quite another."""
        speakers = [passage.speaker for passage in self.passages]
        cuts = [0]
        for at in range(1, len(speakers)):
            if speakers[at] != speakers[at - 1]:
                before, after = set(speakers[max(at - SCENE_REACH, cuts[-1]) : at]), speakers[at : at + SCENE_REACH]
                if len(before) > 1 and before.isdisjoint(after):
                    cuts.append(at)
        return [range(*ends) for ends in pairwise([*cuts, len(speakers)])]

    @cached_property
    def scene_index(self) -> PassageIndex:
        return PassageIndex([" ".join(str(self.passages[index]) for index in scene) for scene in self.scenes])

    def excerpt(self, passages: Iterable[int]) -> Self:
        """The given passages in their own order, with those of one turn joined again."""
        by_turn = groupby((self._sentences[index] for index in sorted(passages)), key=lambda sentence: sentence[0])
        turns = (replace(self.turns[nth], text=" ".join(text for _, text in group)) for nth, group in by_turn)
        return type(self)(tuple(turns))

    def evidence_for(self, claim: str, focus: str = "", count: int = 2) -> tuple[Evidence, ...]:
        """The passages that share most with a claim. First comes the best of those that have the words in `focus`."""
        scores, focused = self.index.scores(claim), self.index.scores(focus)

        def in_context(index: int) -> float:
            """A short reply has few of the claim's words; the question before it has them."""
            return focused[index] + scores.get(index, 0) + scores.get(index - 1, 0) / 2

        best = [*nlargest(1, focused, key=in_context), *nlargest(count, scores, key=scores.__getitem__)]
        return tuple(self.passages[index] for index in list(dict.fromkeys(best))[:count])


@dataclass(frozen=True)
class Case:
    """A summary to be checked against its source."""

    source: Source
    summary: str

    @classmethod
    def of(cls, source: Source | str, summary: str) -> Self:
        return cls(Source.of(source), require_text(summary, "summary", MAX_SUMMARY_CHARACTERS))
