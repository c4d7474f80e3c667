"""Batches of freshly corrupted rows, grouped by length."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from lightning import LightningDataModule
from torch.utils.data import DataLoader

from factmend.corruption.corruptor import corrupt
from factmend.corruption.labelled import LabelledSettings, vary, with_spans
from factmend.corruption.parsing import ParsedPair
from factmend.errors import InputError
from factmend.models.base import Batch, FactModel
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.training.preparation import DataSettings, labelled_split, own_split, parsed_split

BATCHES_PER_POOL = 100  # rows are sorted within a pool, so that batches differ from epoch to epoch


def batches_by_length(lengths: Sequence[int], size: int, random: Random) -> list[list[int]]:
    order = random.sample(range(len(lengths)), len(lengths))
    batches = []
    for start in range(0, len(order), size * BATCHES_PER_POOL):
        pool = sorted(order[start : start + size * BATCHES_PER_POOL], key=lengths.__getitem__)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    random.shuffle(batches)
    return batches


class Labelled(NamedTuple):
    pair: LabelledRow
    settings: LabelledSettings


Example = ParsedPair | Labelled


def _length(example: Example) -> int:
    """Close enough to a count of tokens: a turn costs a few beyond its characters."""
    return len(example.pair.source) + 6 * example.pair.source.count("\n") + len(example.pair.summary)


class CorruptedData(LightningDataModule):
    """Each batch follows from the seed, the epoch and its place, so a resumed run goes on in the same order."""

    def __init__(self, data: DataSettings, model: FactModel, seed: int) -> None:
        super().__init__()
        self.data, self.model, self.seed = data, model, seed
        self.corruption = data.corruption if model.trains_on_clean_rows else data.corruption.changed(x=1)
        self.strangers = parsed_split(data, "train")
        self.training = self._examples(self.strangers, "train")
        self.validation = self._examples(parsed_split(data, "validation"), "validation")

    def _examples(self, pairs: list[ParsedPair], split: str) -> list[Example]:
        examples: list[Example] = [*pairs]
        for labelled in self.data.labelled.values():
            examples += (Labelled(row, labelled) for row in labelled_split(labelled, split, self.data.max_rows))
        own = (with_spans(row) for row in own_split(self.data, split) if not row.consistent)
        examples += (Labelled(row, LabelledSettings(folder=Path())) for row in own if row.spans)
        if not self.model.trains_on_clean_rows:
            examples = [example for example in examples if not self.row(example, 0).consistent]
        if self.data.drop_long:
            examples = [example for example in examples if self._fits(example)]
        if not examples:
            raise InputError(f"no row of the {split} split of {self.data.name} suits {self.model.settings.kind}")
        return examples

    def _fits(self, example: Example) -> bool:
        return self.model.windows(Case.of(example.pair.source, example.pair.summary))[0].has_whole_source

    def _drawn(self, example: Example, seed: int | str) -> LabelledRow:
        if isinstance(example, Labelled):
            return vary(*example, seed)
        return corrupt(example, self.corruption, seed, self.strangers)

    def row(self, example: Example, epoch: int) -> LabelledRow:
        if epoch and self.data.fresh_each_epoch:
            row = self._drawn(example, f"{self.seed}.{epoch}")
            if self.model.trains_on_clean_rows or not row.consistent:
                return row
        return self._drawn(example, self.seed)

    def _mixture(self, examples: list[Example], random: Random) -> list[Example]:
        """Every labelled row, and the set share of the corpora's pairs."""
        pairs = [example for example in examples if isinstance(example, ParsedPair)]
        drawn = random.sample(pairs, math.ceil(self.data.corpus_share * len(pairs)))
        return [*drawn, *(example for example in examples if isinstance(example, Labelled))]

    def epoch_batches(self, epoch: int) -> list[list[Example]]:
        random = Random(f"{self.seed}.{epoch}")
        examples = self._mixture(self.training, random)
        batches = batches_by_length(list(map(_length, examples)), self.model.settings.batch_size, random)
        return [[examples[index] for index in batch] for batch in batches]

    def train_dataloader(self) -> "_TrainingBatches":
        return _TrainingBatches(self)

    def val_dataloader(self) -> DataLoader[LabelledRow]:
        random = Random(self.seed)
        examples = self._mixture(self.validation, random)
        sample = random.sample(examples, min(self.data.validation_rows or len(examples), len(examples)))
        rows = [self.row(example, 0) for example in sorted(sample, key=_length)]
        return DataLoader(rows, self.model.settings.batch_size, collate_fn=self.model.collate)  # type: ignore[arg-type]


class _TrainingBatches:
    def __init__(self, data: CorruptedData) -> None:
        assert data.trainer is not None
        self.data, self.trainer = data, data.trainer
        self.count = -(-len(data.epoch_batches(0)) // self.trainer.world_size)

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Batch]:
        epoch, done = self.trainer.current_epoch, self.trainer.fit_loop.epoch_loop.batch_progress.current.completed
        batches = self.data.epoch_batches(epoch)
        for step in range(done, self.count):
            place = step * self.trainer.world_size + self.trainer.global_rank
            rows = [self.data.row(example, epoch) for example in batches[place % len(batches)]]
            # Every process must take the last step, so one with no batch left takes a batch that counts for nothing.
            yield self.data.model.collate(rows) | {"weight": float(place < len(batches))}
