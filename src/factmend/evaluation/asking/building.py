"""Builds EitherOr: sources, each with a reference summary and a model-labelled question between two options."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from rich.progress import track

from factmend.corruption.corruptor import KINDS
from factmend.corruption.parsing import ParsedPair, parse_pairs
from factmend.evaluation.asking.reader import Reader
from factmend.models.pretrained import Embedder, EntailmentModel
from factmend.models.runtime import pick_device
from factmend.readers.corpora import Corpus, read_split
from factmend.readers.files import write_rows
from factmend.settings import Settings
from factmend.summarizing.questions import is_choice, write_choice
from factmend.summarizing.support import Support
from factmend.text.sentences import split_sentences
from factmend.text.source import Source

DEV_SOURCES, TEST_SOURCES = 150, 350
MAX_TRIES = 3


class ReaderSettings(Settings):
    model: str
    embedder: str
    passages: int

    def load(self, device: str | None) -> Callable[[Source], Support]:
        place = pick_device(device)
        entail, embed = EntailmentModel(self.model, place), Embedder(self.embedder, place)
        return lambda source: Support(source, entail, embed, self.passages)


class BuildingSettings(Settings):
    news: Corpus
    chats: Corpus
    dir: Path | None
    reader: ReaderSettings
    spacy_model: str
    limit: int | None
    device: str | None
    output: Path


def _item(parsed: ParsedPair, reader: Reader) -> dict[str, Any]:
    """A name or number of the reference against a rival from the source, where the reader takes the reference's."""
    random, source = Random(parsed.pair.id), reader.support.source
    makers = (KINDS[kind](parsed, random, True, parsed) for kind in ("speaker_replace", "entity", "number"))
    rivals = [edit for maker in makers for site in maker.sites() for edit in maker.edits(site) if is_choice(edit)]
    for rival in random.sample(rivals, min(MAX_TRIES, len(rivals))):
        claim = next(sentence for sentence in split_sentences(parsed.pair.summary) if sentence.overlaps(rival))
        if not claim.covers(rival):
            continue
        question = write_choice(claim.text, rival.shifted(-claim.start), (), source.speakers)
        if reader(question) == rival.text:
            options, evidence = random.sample(question.options, 2), source.evidence_for(claim.text, rival.text)[0].text
            asked = question.text.replace("{} or {}?".format(*question.options), "{} or {}?".format(*options))
            start = source.text.index(evidence)
            gold = {"gold_option": options.index(rival.text), "answer": claim.text}
            return {"question": asked, "options": options, **gold, "evidence": [start, start + len(evidence)]}
    return dict.fromkeys(("question", "options", "gold_option", "answer", "evidence"))


def build(settings: BuildingSettings) -> None:
    support_for = settings.reader.load(settings.device)
    articles = read_split(settings.news, "test", settings.dir)
    chats = (read_split(settings.chats, split, settings.dir) for split in ("validation", "test"))
    kinds = {"news": (articles[:DEV_SOURCES], articles[DEV_SOURCES:]), "chats": tuple(chats)}

    def rows(kind: str) -> Iterator[dict[str, Any]]:
        for split, pairs, count in zip(("dev", "test"), kinds[kind], (DEV_SOURCES, TEST_SOURCES), strict=True):
            pairs = pairs[:count][: settings.limit]
            for parsed in track(parse_pairs(pairs, settings.spacy_model), f"{kind} {split}", len(pairs)):
                source = Source.of(parsed.pair.source)
                row = {"id": parsed.pair.id, "split": split, "source": source.text, "reference": parsed.pair.summary}
                yield row | _item(parsed, Reader(support_for(source)))

    for kind in kinds:
        write_rows(settings.output / f"{kind}.jsonl", rows(kind))
