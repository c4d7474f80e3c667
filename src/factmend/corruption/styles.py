"""Other ways to write a row, for clean and corrupted rows alike, so that unusual does not come to mean wrong."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from factmend.corruption.base import inflect
from factmend.corruption.parsing import PERSON, ParsedPair
from factmend.text.rows import LabelledRow
from factmend.text.source import Source
from factmend.text.spans import Span, apply_edits, in_order, invert_edits

Style = Callable[[LabelledRow, ParsedPair, Random], LabelledRow]
_NAMES = """
    Aiko Amara Ben Carlos Chloe Dmitri Elena Farid Grace Hana Ivan Jamal Kate Leo Maya Nadia Omar Priya Quentin Rosa
    Sven Tariq Uma Victor Wei Yusuf Zoe Daniel Emily Marcus Olivia Peter Sarah Thomas Lucy Noah
"""
NAMES, UNISEX_NAMES = _NAMES.split(), ["Alex", "Casey", "Jamie", "Jordan", "Morgan", "Robin", "Sam", "Taylor"]
ROLES = [
    ("Agent", "Client"),
    ("Customer", "Agent"),
    ("Speaker 1", "Speaker 2"),
    ("Host", "Guest"),
    ("User", "Assistant"),
]
_PLACEHOLDER = re.compile(r"#Person(\d)#")
_LEAD_IN = r"(?:(?:ok|okay|yes|yeah|sure|no|well|so|but|and|oh|then),? )*"
_STATEMENT = re.compile(
    rf"{_LEAD_IN}I(?P<verb>'ll|'m|'ve| \w+(?:'t)?) (?P<rest>\w[\w ,'-]{{14,90}})[.!]*", re.IGNORECASE
)
_REQUEST = re.compile(rf"{_LEAD_IN}(?:can|could|will) you (?:please )?(?P<rest>\w[\w '-]{{10,90}})\?+", re.IGNORECASE)
_PERSONAL = re.compile(r"\b(?:i|me|my|mine|myself|we|us|our|u|ur|you|your|yours|it|that|this|there)\b", re.IGNORECASE)
_THIRD_PERSON = {"'ll": "will", "'m": "is", "am": "is", "'ve": "has", "don't": "doesn't", "haven't": "hasn't"}
_UNCHANGED = {
    "will",
    "won't",
    "can",
    "can't",
    "was",
    "had",
    "didn't",
    "must",
    "should",
    "might",
    "bought",
    "got",
    "went",
}
_PRESENT = {"have", "need", "want", "think", "like", "love", "hate", "hope", "feel", "prefer", "work", "live"}
SHARE_MISATTRIBUTED = 0.35
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_PLANNED_TIME = re.compile(
    rf"\b(?:will|going to|meeting|agree\w*)\b[^.]*?\b(?P<when>{'|'.join(_DAYS)}|(?<=at )[2-9](?![\d:]|[.,]\d))\b"
)
_CHANGES = (
    "Actually, can we make it {new} instead?",
    "Oh wait, {old} won't work. {new}?",
    "Sorry, change of plan: {new}, not {old}",
    "Scratch that, it has to be {new}",
)
_AGREEMENTS = ("ok", "Sure, that works.", "Fine by me", "no problem")


def rewritten(row: LabelledRow, rewrite: Callable[[str], str]) -> LabelledRow:
    """Rewrite the summary a piece at a time, so that its spans keep their words."""
    summary, position = "", 0
    spans = []
    for span in row.spans or ():
        summary += rewrite(row.summary[position : span.start])
        text, position = rewrite(span.text), span.end
        start, fixed = len(summary), rewrite(span.replacement or "")
        spans.append(replace(span, start=start, end=start + len(text), text=text, replacement=fixed))
        summary += text
    summary += rewrite(row.summary[position:])
    return replace(row, summary=summary, spans=tuple(spans), corrected=apply_edits(summary, spans))


def _retellings(source: Source) -> Iterator[tuple[str, str]]:
    """A speaker, and what they said of themselves or asked of the other, in the third person."""
    for passage in source.passages:
        text, speaker = passage.text.replace("’", "'"), passage.speaker
        match = _STATEMENT.fullmatch(text) or _REQUEST.fullmatch(text)
        if not speaker or not match or _PERSONAL.search(match["rest"]):
            continue
        verb = match.groupdict().get("verb", "").strip().lower()
        if not verb and len(source.speakers) == 2:
            yield speaker, f"asks {next(name for name in source.speakers if name != speaker)} to {match['rest']}"
        elif verb in _THIRD_PERSON or verb in _UNCHANGED or (verb.endswith("ed") and verb not in _PRESENT):
            yield speaker, f"{_THIRD_PERSON.get(verb, verb)} {match['rest']}"
        elif verb in _PRESENT:
            yield speaker, f"{inflect(verb, 'VBZ')} {match['rest']}"


def retold_turn(row: LabelledRow, _parsed: ParsedPair, random: Random) -> LabelledRow:
    """Add a detail as summarizers do, by retelling a turn; and as they also do, sometimes of the wrong speaker."""
    source = Source.of(row.source)
    if not (retellings := list(_retellings(source))) or not row.summary.endswith("."):
        return row
    speaker, predicate = random.choice(retellings)
    others = [name for name in source.speakers if name != speaker and name not in predicate]
    name = random.choice(others) if others and random.random() < SHARE_MISATTRIBUTED else speaker
    start, summary = len(row.summary) + 1, f"{row.summary} {name} {predicate.rstrip(' ,')}."
    error = [Span(start, start + len(name), name, "entity", replacement=speaker)] if name != speaker else []
    spans = (*(row.spans or ()), *error)
    return replace(row, summary=summary, consistent=not spans, spans=spans, corrected=apply_edits(summary, spans))


def changed_plan(row: LabelledRow, _parsed: ParsedPair, random: Random) -> LabelledRow:
    """The talk first settles on another day or hour, then moves it. Half of the summaries keep the first."""
    speakers, plan = Source.of(row.source).speakers, _PLANNED_TIME.search(row.summary)
    if not plan or len(speakers) < 2 or any(map(Span(*plan.span("when")).touches, row.spans or ())):
        return row
    new, is_day = plan["when"], plan["when"] in _DAYS
    unused = [time for time in (_DAYS if is_day else "23456789") if time.lower() not in row.source.lower()]
    old = random.choice(unused or [new])
    source, mentions = re.subn(rf"(?<![\w:.]){new}\b(?![:.]\d)", old, row.source, flags=re.IGNORECASE)
    if old == new or mentions != 1:
        return row
    asking, agreeing = random.sample(speakers, 2)
    source += (
        f"\n{asking}: {random.choice(_CHANGES).format(old=old, new=new)}\n{agreeing}: {random.choice(_AGREEMENTS)}"
    )
    row = replace(row, source=source)
    if random.random() < 0.5:
        return row
    outdated = Span(*plan.span("when"), type="entity" if is_day else "number", replacement=old)
    later = [span.shifted(len(old) - len(new)) if span.start > outdated.start else span for span in row.spans or ()]
    spans = tuple(in_order([*later, *invert_edits(row.summary, [outdated])]))
    return replace(row, summary=apply_edits(row.summary, [outdated]), consistent=False, spans=spans)


def named_speakers(row: LabelledRow, parsed: ParsedPair, random: Random) -> LabelledRow:
    """Names or roles in place of `#Person1#`. Roles where the talk has names, which a new one could contradict."""
    has_names = any(name.form == PERSON and not name.text.startswith("#") for name in parsed.pools["entity"])
    gendered = re.search(r"\b(?:he|she|him|her|his)\b", row.corrected or "", re.IGNORECASE)
    names = random.sample(UNISEX_NAMES if gendered else NAMES, 8)
    if len(parsed.speakers) == 2 and (has_names or random.random() < 0.15):
        names[1:3] = random.choice(ROLES)

    def rename(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: names[int(match[1]) % len(names)], text)

    return replace(rewritten(row, rename), source=rename(row.source))


def bulleted(row: LabelledRow, _parsed: ParsedPair, random: Random) -> LabelledRow:
    bullet = random.choice("-*•")
    listed = rewritten(row, lambda text: re.sub(r"(?<=[a-z]{3}\.) (?=[A-Z#]|$)", f"\n{bullet} ", text))
    opening = random.choice(["", "", "Summary:\n", "## Key points\n", "Here is a summary:\n\n"]) + f"{bullet} "
    spans = tuple(span.shifted(len(opening)) for span in listed.spans or ())
    return replace(listed, summary=opening + listed.summary, spans=spans, corrected=f"{opening}{listed.corrected}")


def spaced_out(text: str) -> str:
    return re.sub(r"(?<! )([.,!?](?!\d)|'s\b)", r" \1", text)


def tokenized(row: LabelledRow, _parsed: ParsedPair, _random: Random) -> LabelledRow:
    return rewritten(row, spaced_out)


def lower_cased(row: LabelledRow, _parsed: ParsedPair, random: Random) -> LabelledRow:
    return replace(rewritten(row, str.lower), source=row.source.lower() if random.random() < 0.4 else row.source)


STYLES: dict[str, Style] = {
    style.__name__: style for style in (retold_turn, changed_plan, named_speakers, bulleted, tokenized, lower_cased)
}
