"""Reads corpora, removes leaks, and parses each pair once."""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import Field, TypeAdapter
from rich.console import Console
from rich.progress import track
from rich.table import Table

from factmend.corruption.corruptor import CorruptionSettings, corrupt
from factmend.corruption.labelled import LabelledSettings, with_spans
from factmend.corruption.parsing import PARSE_VERSION, ParsedPair, parse_pairs
from factmend.errors import InputError
from factmend.readers.corpora import SPLITS, Corpus, Pair, read_split, without_repeats
from factmend.readers.files import read_labelled, write_rows
from factmend.readers.marked import read_marked
from factmend.readers.own import OwnColumns, read_own
from factmend.settings import Settings
from factmend.storage import bundled, cache_folder, fingerprint, replacing
from factmend.text.rows import LabelledRow
from factmend.text.spans import PAPER_TYPES

_PARSED = TypeAdapter(list[ParsedPair])


class DataSettings(Settings):
    name: str
    corpora: dict[str, Corpus]
    corruption: CorruptionSettings
    own: OwnColumns | None = None  # set where `dir` holds a user's own rows
    labelled: dict[str, LabelledSettings] = Field(default_factory=dict)
    corpus_share: float = Field(1, gt=0, le=1)  # of the corpora's pairs, drawn anew for each epoch
    dir: Path | None = None
    spacy_model: str = "en_core_web_sm"
    max_rows: int | None = Field(None, ge=1)  # of each corpus and split
    validation_rows: int | None = Field(None, ge=1)  # used to choose the best checkpoint
    fresh_each_epoch: bool = True
    drop_long: bool = False  # leave out training pairs past the model's window, rather than search them


class PreparationSettings(Settings):
    data: DataSettings
    seed: int
    output: Path


def _read(corpus: Corpus, split: str, folder: Path | None) -> list[Pair]:
    pairs = read_split(corpus, split, folder)
    if split != "train":
        return pairs
    evaluation = read_split(corpus, "validation", folder) + read_split(corpus, "test", folder)
    kept = (pair for pair in without_repeats(pairs, evaluation) if pair.id not in corpus.excluded_ids)
    return [pair for pair in kept if len(pair.source) <= (corpus.max_source_characters or len(pair.source))]


def _parse_once(pairs: list[Pair], spacy_model: str, label: str) -> list[ParsedPair]:
    path = cache_folder() / "parsed" / f"{fingerprint(PARSE_VERSION, spacy_model, pairs)}.json.gz"
    with suppress(OSError, EOFError, ValueError, zlib.error):  # absent or damaged: it can be made again
        return _PARSED.validate_json(gzip.decompress(path.read_bytes()))
    progress = track(parse_pairs(pairs, spacy_model), f"Parsing {label}", len(pairs), console=Console(stderr=True))
    parsed = list(progress)
    with replacing(path) as scratch:
        scratch.write_bytes(gzip.compress(_PARSED.dump_json(parsed), compresslevel=1))
    return parsed


def own_split(data: DataSettings, split: str) -> list[LabelledRow]:
    return [row for row in read_own(data.dir, data.own) if row.split == split][: data.max_rows] if data.own else []


def parsed_split(data: DataSettings, split: str) -> list[ParsedPair]:
    distinct = {(row.source, row.corrected.strip()): row.id for row in own_split(data, split) if row.corrected}
    good = [Pair(str(name), *texts) for texts, name in distinct.items()]
    parsed = _parse_once(good, data.spacy_model, split) if good else []
    for corpus in data.corpora.values():
        if pairs := _read(corpus, split, data.dir)[: data.max_rows]:
            parsed += _parse_once(pairs, data.spacy_model, f"{corpus.name} {split}")
    if not parsed:
        raise InputError(f"the {split} split of {data.name} has no usable rows")
    return parsed


def labelled_split(labelled: LabelledSettings, split: str, max_rows: int | None) -> list[LabelledRow]:
    path = bundled("data_prep") / labelled.folder / f"{split}.jsonl"
    rows = read_marked(path, labelled.column) if labelled.column else read_labelled(path)
    return list(map(with_spans, islice(rows, max_rows)))


def corrupted_split(data: DataSettings, split: str, seed: int) -> list[LabelledRow]:
    pairs = parsed_split(data, split)
    return [corrupt(parsed, data.corruption, seed, pairs) for parsed in pairs]


def count_errors(rows: Iterable[LabelledRow]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        counts["clean" if row.consistent else "corrupted"] += 1
        counts.update(span.type for span in row.spans or ())
    return counts


def prepare(settings: PreparationSettings) -> Table:
    """Write one corrupted file for each split, and return their counts as in the paper's Table 2."""
    counts = {}
    for split in SPLITS:
        rows = corrupted_split(settings.data, split, settings.seed)
        write_rows(settings.output / f"{split}.jsonl", (row.to_dict() for row in rows))
        counts[split] = count_errors(rows)
    columns = list(dict.fromkeys(["clean", "corrupted", *PAPER_TYPES, *counts["train"]]))
    table = Table("split", *columns, title=f"{settings.data.name}: rows, and errors by type")
    for split, count in counts.items():
        table.add_row(split, *(f"{count[column]:,}" for column in columns))
    return table
