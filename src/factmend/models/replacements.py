"""What the editor can put in a span's place: a phrase of the source or the summary, a common word, or nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from factmend.text.spans import Span
from factmend.text.words import NEGATED, PRONOUNS

MAX_COPY_WORDS = 4
# Checkpoints depend on this order. None: the fix is not on offer, so the span is left alone.
MENU = (None, "", *PRONOUNS, *NEGATED, *NEGATED.values(), "might", "before", "after")
_CONTRACTED = {f"{verb} not": short for verb, short in NEGATED.items()} | {"cannot": "can't"}


def _meaning(text: str) -> str:
    """Equal for the spellings of one replacement."""
    plain = " ".join(text.lower().replace("’", "'").split())
    return _CONTRACTED.get(plain, plain)


class Offer:
    """The replacements that every summary has: the menu, then the words that the editor can write."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.texts = (*MENU, *vocabulary)
        self.actions: dict[str, list[int]] = defaultdict(list)
        for action, text in enumerate(self.texts):
            if text is not None:
                self.actions[_meaning(text)].append(action)


@dataclass(frozen=True)
class Choices:
    """Actions are numbered: first the offer, then for each word the phrases of one to four words that it begins."""

    offer: Offer
    texts: tuple[str, str]  # the source and the summary
    words: list[tuple[int, Span]]  # each with its side

    def text_of(self, action: int) -> str | None:
        if action < len(self.offer.texts):
            return self.offer.texts[action]
        first, extra = divmod(action - len(self.offer.texts), MAX_COPY_WORDS)
        if first + extra >= len(self.words):
            return None
        (side, start), (last_side, last) = self.words[first], self.words[first + extra]
        text = self.texts[side][start.start : last.end]
        is_phrase = side == last_side and "\n" not in text and ": " not in text
        return text if is_phrase and all(any(map(str.isalnum, word.text)) for word in (start, last)) else None

    @cached_property
    def _copies(self) -> dict[str, list[int]]:
        actions, first = defaultdict(list), len(self.offer.texts)
        for action in range(first, first + MAX_COPY_WORDS * len(self.words)):
            if (text := self.text_of(action)) is not None:
                actions[_meaning(text)].append(action)
        return actions

    def actions_for(self, replacement: str) -> list[int]:
        meaning = _meaning(replacement)
        return [*self.offer.actions.get(meaning, ()), *self._copies.get(meaning, ())] or [MENU.index(None)]

    def likeliest(self, actions: Iterable[tuple[int, float]], wrong: str) -> tuple[list[str], float]:
        """The spellings of the likeliest replacement, best first, and its probability summed over its places."""
        totals: dict[str, float] = defaultdict(float)
        spellings = defaultdict(list)
        for action, chance in actions:
            if (text := self.text_of(action)) is not None and _meaning(text) != _meaning(wrong):
                totals[_meaning(text)] += chance
                spellings[_meaning(text)].append(text)
        if not totals:
            return [], 0.0
        meaning = max(totals, key=totals.__getitem__)
        return spellings[meaning], min(totals[meaning], 1.0)


def fit_case(spellings: list[str], span: Span, summary: str, speakers: list[str]) -> str:
    """The replacement, cased as this summary would have it."""
    text = spellings[0]
    if summary.islower():
        return text.lower()
    is_common_word = {"verb": True, "noun": span.text.islower() and text.istitle()}.get(span.type, False)
    if names := [name for speaker in speakers for name in (speaker, *speaker.split()) if name.lower() == text.lower()]:
        text = names[0].title() if names[0].islower() and span.text[0].isupper() else names[0]
    elif text.lower() in MENU or is_common_word or (span.type != "entity" and text.lower() in spellings):
        text = text.lower()
    before = summary[: span.start].rstrip(" \t*-•\"“'(")
    opens_sentence = not before or before[-1] in ".!?\n"
    return text[0].upper() + text[1:] if opens_sentence else text


def as_deletion(span: Span, summary: str) -> Span:
    """The span with the space on one side of it, so that no gap is left."""
    before, after = summary[: span.start], summary[span.end :]
    if before.endswith(" ") and before.strip():
        return replace(span, start=len(before.rstrip(" ")), replacement="")
    stands_apart = not before or before[-1].isspace()
    return replace(span, end=len(summary) - len(after.lstrip(" ")) if stands_apart else span.end, replacement="")
