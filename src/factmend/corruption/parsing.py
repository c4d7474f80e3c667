"""Runs spaCy once over a pair, and keeps what the corruptions need as plain data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from factmend.errors import ModelError
from factmend.readers.corpora import Pair
from factmend.text.source import Source

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

PARSE_VERSION = 1  # part of the cache key: raise it when a parse changes
PERSON = "PERSON"
_PLACEHOLDER = re.compile(r"#Person\d+#")
_ATTACHMENT = re.compile(r"<\w+>|https?://\S+")
_NAME_OR_PHRASE = re.compile(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*")


class Token(NamedTuple):
    start: int
    text: str
    pos: str
    tag: str
    lemma: str
    dependency: str
    head: int
    entity: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Mention(NamedTuple):
    start: int
    text: str
    label: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Word(NamedTuple):
    """A possible replacement. `form` is a part-of-speech tag, an entity label or a kind of number."""

    text: str
    form: str
    lemma: str = ""


@dataclass(frozen=True)
class ParsedPair:
    pair: Pair
    speakers: list[str]
    tokens: list[Token]  # of the summary, as are the two lists of mentions
    speaker_mentions: list[Mention]
    entities: list[Mention]
    pools: dict[str, list[Word]]  # from source and summary: "entity", "NOUN", "VERB" and "NUM"


@cache
def _pipeline(name: str) -> "Language":
    import spacy

    try:
        return spacy.load(name)
    except OSError as error:
        raise ModelError(f"spaCy's {name} is not installed; run: python -m spacy download {name}") from error


def _readable(text: str) -> str:
    """spaCy reads `#Person1#` as money, so it is shown a name of the same length."""
    return _PLACEHOLDER.sub(lambda match: "Christian".ljust(len(match.group()), "a"), text)


def _tokens(doc: "Doc", text: str) -> list[Token]:
    return [
        Token(t.idx, text[t.idx : t.idx + len(t)], t.pos_, t.tag_, t.lemma_.lower(), t.dep_, t.head.i, t.ent_type_)
        for t in doc
    ]


def _entities(doc: "Doc", text: str) -> list[Mention]:
    found = (Mention(e.start_char, text[e.start_char : e.end_char], e.label_) for e in doc.ents)
    bare = (mention._replace(text=re.sub(r"['’]s?$", "", mention.text)) for mention in found)
    return [mention for mention in bare if _NAME_OR_PHRASE.fullmatch(mention.text)]


def _speaker_mentions(summary: str, speakers: Sequence[str]) -> list[Mention]:
    first_names = [speaker.split()[0] for speaker in speakers if speaker.istitle() and "." not in speaker]
    names = "|".join(map(re.escape, sorted({*speakers, *first_names}, key=lambda name: (-len(name), name))))
    matches = re.finditer(rf"(?<!\w)(?:{names})(?!\w)", summary) if names else ()
    return [Mention(match.start(), match.group(), PERSON) for match in matches]


def _combine(pair: Pair, source: Source, source_text: str, source_doc: "Doc", summary_doc: "Doc") -> ParsedPair:
    tokens = _tokens(summary_doc, pair.summary)
    speaking = _speaker_mentions(pair.summary, source.speakers)
    entities = [
        entity
        for entity in _entities(summary_doc, pair.summary)
        if not any(entity.start < mention.end and mention.start < entity.end for mention in speaking)
    ]
    named = [Word(m.text, m.label) for m in (*_entities(source_doc, source_text), *entities)]
    pools = {"entity": {*named, *(Word(speaker, PERSON) for speaker in source.speakers)}}
    every_token = [token for token in _tokens(source_doc, source_text) + tokens if token.text not in source.speakers]
    for pos in ("NOUN", "VERB"):
        pools[pos] = {Word(t.text, t.tag, t.lemma) for t in every_token if t.pos == pos and t.text.isalpha()}
    pools["NUM"] = {Word(t.text, t.entity) for t in every_token if t.pos == "NUM" and t.text[0].isalnum()}
    return ParsedPair(pair, source.speakers, tokens, speaking, entities, {key: sorted(pools[key]) for key in pools})


def parse_pairs(pairs: Sequence[Pair], spacy_model: str) -> Iterator[ParsedPair]:
    nlp = _pipeline(spacy_model)
    sources = [Source.of(pair.source) for pair in pairs]
    texts = [_ATTACHMENT.sub("", "\n".join(turn.text for turn in source.turns)) for source in sources]
    source_docs = nlp.pipe(map(_readable, texts), disable=["parser"], batch_size=32)
    summary_docs = nlp.pipe((_readable(pair.summary) for pair in pairs), batch_size=128)
    for parts in zip(pairs, sources, texts, source_docs, summary_docs, strict=True):
        yield _combine(*parts)
