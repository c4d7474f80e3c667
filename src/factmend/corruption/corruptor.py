"""Draws the errors for one summary."""

from collections.abc import Sequence
from random import Random
from typing import Any, Self

from pydantic import Field, model_validator

from factmend.corruption.base import Corruption
from factmend.corruption.invention import InventedName, InventedNoun, InventedNumber, InventedPhrase, InventedSentence
from factmend.corruption.meaning import Modality, Negation, Opposite, Tense
from factmend.corruption.names import (
    DroppedParticipant,
    EntitySwap,
    PronounToName,
    RoleSwap,
    SpeakerInsert,
    SpeakerReplace,
)
from factmend.corruption.parsing import ParsedPair
from factmend.corruption.styles import STYLES
from factmend.corruption.words import NounSwap, NumberSwap, PronounSwap, VerbSwap
from factmend.settings import Settings
from factmend.text.rows import LabelledRow
from factmend.text.spans import Span, apply_edits, invert_edits

KINDS: dict[str, type[Corruption[Any]]] = {
    "speaker_replace": SpeakerReplace,
    "speaker_insert": SpeakerInsert,
    "entity": EntitySwap,
    "pronoun": PronounSwap,
    "number": NumberSwap,
    "noun": NounSwap,
    "verb": VerbSwap,
    # Beyond the paper
    "role_swap": RoleSwap,
    "dropped_participant": DroppedParticipant,
    "pronoun_to_name": PronounToName,
    "negation": Negation,
    "tense": Tense,
    "modality": Modality,
    "opposite": Opposite,
    "invented_name": InventedName,
    "invented_number": InventedNumber,
    "invented_noun": InventedNoun,
    "invented_phrase": InventedPhrase,
    "invented_sentence": InventedSentence,
}


class Rate(Settings):
    y: float = Field(ge=0, le=1)  # the chance that a corrupted summary gets this kind
    alpha: float = Field(ge=0, le=1)  # the share of its sites that are changed, one at least


class CorruptionSettings(Settings):
    x: float = Field(ge=0, le=1)  # the chance that a summary is corrupted
    kinds: dict[str, Rate]
    fluent: float = Field(0, ge=0, le=1)  # the chance that its errors keep the grammar right
    single: float = Field(0, ge=0, le=1)  # the chance that only one of its errors is kept
    styles: dict[str, float] = Field(default_factory=dict)  # the chance of each, for clean and corrupted rows alike

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for given, known in ((self.kinds, KINDS), (self.styles, STYLES)):
            if unknown := sorted(given.keys() - known.keys()):
                raise ValueError(f"there is no {unknown[0]!r}; choose from {', '.join(known)}")
        return self


def _draw_errors(parsed: ParsedPair, stranger: ParsedPair, settings: CorruptionSettings, random: Random) -> list[Span]:
    fluent = random.random() < settings.fluent
    drawn: list[list[Span]] = []
    for name, rate in settings.kinds.items():
        if random.random() < rate.y:
            corruption = KINDS[name](parsed, random, fluent, stranger)
            if sites := corruption.sites():
                drawn += map(corruption.edits, random.sample(sites, max(1, round(rate.alpha * len(sites)))))

    random.shuffle(drawn)  # where two errors want the same words, no kind always wins
    single = random.random() < settings.single
    kept: list[Span] = []
    for error in drawn:
        if not (single and kept) and not any(edit.touches(other) for edit in error for other in kept):
            kept += error
    return kept


def corrupt(
    parsed: ParsedPair, settings: CorruptionSettings, seed: int | str, others: Sequence[ParsedPair] = ()
) -> LabelledRow:
    """The same pair, settings and seed always give the same row, whatever other rows are drawn.

    Only the invented kinds of error depend on `others`.
    """
    pair = parsed.pair
    random = Random(f"{seed}/{pair.id}")
    stranger = Random(f"{pair.id}/{seed}").choice(others or [parsed])
    edits = _draw_errors(parsed, stranger, settings, random) if random.random() < settings.x else []
    spans = tuple(invert_edits(pair.summary, edits))
    row = LabelledRow(pair.id, pair.source, apply_edits(pair.summary, edits), not spans, spans, pair.summary)
    for name, style in STYLES.items():
        if name in settings.styles and random.random() < settings.styles[name]:
            row = style(row, parsed, random)
    return row
