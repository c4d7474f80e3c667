"""Tells text that is not English, which the models would misjudge."""

import re
from collections.abc import Collection

from factmend.errors import InputError
from factmend.text.sentences import split_sentences
from factmend.text.source import Case, Source

SAMPLE_CHARACTERS = 1500  # from each of a text's start, middle and end
MIN_BYTES = 8
MIN_SENTENCE_WORDS = 4
ENGLISH_SHARE = 0.12
SOURCE_MARGIN, SUMMARY_MARGIN = 20, 15  # in log-likelihood, over English
# Frequent in English, and in hardly any other language.
_ENGLISH = frozenset(
    """
    the and you that it with this have has had are they she his him their them what when where who why how not but from
    there about would could should can does did been were your our out get got going know think just like some if at
    be of yes thanks please today tomorrow i'm i'll it's don't can't won't
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_NOT_PROSE = re.compile(r"<[^<>\n]{1,40}>|\S*[/@#_]\S*")


def _sample(text: str) -> str:
    if len(text) <= 3 * SAMPLE_CHARACTERS:
        return text
    starts = (0, (len(text) - SAMPLE_CHARACTERS) // 2, len(text) - SAMPLE_CHARACTERS)
    return " ".join(text[start : start + SAMPLE_CHARACTERS] for start in starts)


def _words(text: str) -> list[str]:
    pieces = _sample(text).replace("’", "'").split()
    return _WORD.findall(" ".join(piece for piece in pieces if not _NOT_PROSE.search(piece)))


def _other_language(text: str, neutral: Collection[str], margin: float, min_words: int = 1) -> str | None:
    """The code of the text's language, if that is clearly not English. Names and `neutral` words do not count."""
    words = _words(text)
    if sum(word.lower() in _ENGLISH for word in words) >= ENGLISH_SHARE * len(words):
        return None  # most text stops here, before the detector is loaded
    distinct = dict.fromkeys(words)  # saying a word again is no more evidence
    telling = [word for word in distinct if word.lower() not in neutral and not (word.istitle() and max(word) < "ɐ")]
    if len(telling) < min_words or len(" ".join(telling).encode()) < MIN_BYTES:
        return None
    import py3langid

    scores = dict(py3langid.rank(" ".join(telling).lower()))
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] - scores["en"] > margin else None


def _refusal(name: str, language: str) -> InputError:
    return InputError(f"the {name} is not in English (it reads as {language!r}), and factmend knows English only")


def english_source(source: Source) -> Source:
    names = {word.lower() for speaker in source.speakers for word in _WORD.findall(speaker)}
    if language := _other_language(" ".join(turn.text for turn in source.turns), names, SOURCE_MARGIN):
        raise _refusal("source", language)
    return source


def english_case(case: Case) -> Case:
    """A summary may borrow its English source's foreign words, such as the name of a dish."""
    borrowed = set(_WORD.findall(english_source(case.source).text.lower()))
    sentences = ((sentence.text, MIN_SENTENCE_WORDS) for sentence in split_sentences(case.summary))
    for text, min_words in ((case.summary, 1), *sentences):
        if language := _other_language(text, borrowed, SUMMARY_MARGIN, min_words):
            raise _refusal("summary", language)
    return case
