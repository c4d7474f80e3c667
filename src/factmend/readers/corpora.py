"""Corpora of sources with reference summaries, from the Hugging Face hub or a folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import datasets
import numpy as np
from pydantic import Field
from sklearn.feature_extraction.text import CountVectorizer

from factmend.errors import InputError, one_line
from factmend.settings import Settings
from factmend.storage import bundled

SPLITS = ("train", "validation", "test")
REPEAT_SIMILARITY = 0.5  # Jaccard, over word trigrams


@dataclass(frozen=True)
class Pair:
    id: str
    source: str
    summary: str


class Corpus(Settings):
    name: str
    hub: str | None = None  # none: it is bundled
    hub_config: str | None = None
    source_column: str = "dialogue"
    summary_column: str = "summary"
    # The corpus's own split behind each of ours, and how many of its first rows are read.
    splits: dict[str, str] = Field({split: split for split in SPLITS})
    first_rows: int | None = None
    max_source_characters: int | None = None  # for training: under a time budget, short rows teach more a minute
    excluded_ids: tuple[str, ...] = ()


def _load(corpus: Corpus, split: str, folder: Path | None) -> datasets.Dataset:
    if corpus.hub and folder is None:
        try:
            return datasets.load_dataset(corpus.hub, corpus.hub_config, split=split)
        except Exception as error:  # the hub client and its HTTP library share no base class
            raise InputError(
                f"cannot download {corpus.hub} ({one_line(error)}); set data.dir to a local copy, or use data=demo"
            ) from error
    stem = (folder if corpus.hub and folder else bundled("data_prep")) / corpus.name / f"{split}.jsonl"
    path = next((path for path in (stem, stem.with_suffix(".jsonl.gz")) if path.is_file()), None)
    if path is None:
        raise InputError(f"no {corpus.name} {split} split: neither {stem} nor {stem}.gz exists")
    try:
        return datasets.Dataset.from_json(str(path))
    except (datasets.exceptions.DatasetsError, ValueError, StopIteration) as error:
        raise InputError(f"cannot read {path} as JSON Lines: {one_line(error.__cause__ or error)}") from error


def read_split(corpus: Corpus, split: str, folder: Path | None) -> list[Pair]:
    """The rows that have both a source and a summary."""
    if split not in corpus.splits:
        return []
    rows = _load(corpus, corpus.splits[split], folder)
    columns = ["id", corpus.source_column, corpus.summary_column]
    if missing := [column for column in columns if column not in rows.column_names]:
        raise InputError(f"the {split} split of {corpus.name} has no column {missing[0]!r}")
    table = rows.select_columns(columns)[: corpus.first_rows]
    return [
        Pair(str(key), source, summary.strip())
        for key, source, summary in zip(*(table[column] for column in columns), strict=True)
        if all(any(character.isalnum() for character in text or "") for text in (source, summary))
    ]


def without_repeats(training: Sequence[Pair], evaluation: Sequence[Pair]) -> list[Pair]:
    """Training pairs whose source does not repeat an evaluation source, even under another id or lightly changed."""
    if not training or not evaluation:
        return list(training)
    vectorizer = CountVectorizer(token_pattern=r"\w+", ngram_range=(3, 3), binary=True)
    trigrams = vectorizer.fit_transform([pair.source for pair in (*training, *evaluation)])
    sizes, count = np.asarray(trigrams.sum(axis=1)).ravel(), len(training)
    shared = (trigrams[:count] @ trigrams[count:].T).tocoo()
    similarity = shared.data / (sizes[shared.row] + sizes[count + shared.col] - shared.data)
    repeats = set(shared.row[similarity >= REPEAT_SIMILARITY].tolist())
    return [pair for index, pair in enumerate(training) if index not in repeats]
