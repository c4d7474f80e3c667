"""One fixed sentence splitter for sources and summaries."""

import re
import textwrap

from factmend.text.spans import Span

MAX_SENTENCE_CHARACTERS = 600  # unpunctuated speech still has to fit a model's window
_BOUNDARY = re.compile(r"""(?<![.!?…])([.!?…]+)(?: ?["'”’)\]]+(?=\s|$))?(?=\s|$)|[\r\n]""")
_ABBREVIATION = re.compile(
    r"(?:\b(?i:mr|mrs|ms|dr|prof|st|mt|jr|sr|vs|gen|gov|sen|rep|rev|lt|col|sgt|capt|approx|e\.g|i\.e)"
    r"|\b(?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|(?<![\w'’])[A-HJ-Z]|(?:^|\n)\s*\d{1,2})$"
)
_MAY_GO_ON = re.compile(r"(?i:\b[ap]\.m|\betc|\binc|\bcorp|\bltd|\bco|\bu\.[sk])\.\s+[a-z\d(]|No\.\s+\d")


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    if match.group(1) != ".":
        return True
    stop = match.start()
    nearby = _MAY_GO_ON.finditer(text, max(stop - 5, 0), stop + 4)
    return not _ABBREVIATION.search(text, max(stop - 8, 0), stop) and not any(m.end() > stop for m in nearby)


def split_sentences(text: str, max_characters: int = MAX_SENTENCE_CHARACTERS) -> list[Span]:
    """Sentences and lines with their places. One that is too long is split between words."""
    ends = [match.end() for match in _BOUNDARY.finditer(text) if _ends_sentence(text, match)]
    sentences = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        pieces = [text[start:end]]
        if end - start > max_characters:
            pieces = textwrap.wrap(
                pieces[0], max_characters, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
            )
        for piece in pieces:
            if sentence := piece.strip():
                first = start + len(piece) - len(piece.lstrip())
                sentences.append(Span(first, first + len(sentence), sentence))
            start += len(piece)
    return sentences
