"""How flagged spans are shown to a corrector."""

from collections.abc import Iterable
from dataclasses import replace

from factmend.text.spans import Span, apply_edits

TAG_LETTERS = {"entity": "e", "pronoun": "p", "verb": "v", "noun": "n", "number": "q"}
COMBINED_LETTER = "d"


def defuse(text: str) -> str:
    """Text of the same length in which nothing reads as a tag."""
    return text.replace("<", "‹")


def tag_guidance(summary: str, spans: Iterable[Span]) -> str:
    """The summary with each span in its type's tag: `<e>Ana</e> will book it`."""
    summary = defuse(summary)

    def tagged(span: Span) -> Span:
        letter, text = TAG_LETTERS.get(span.type, COMBINED_LETTER), summary[span.start : span.end]
        # An identifier marks words, so the space that a deletion takes with it stays outside the tag.
        words = text.strip()
        return replace(span, replacement=text.replace(words, f"<{letter}>{words}</{letter}>", 1))

    return apply_edits(summary, map(tagged, spans))
