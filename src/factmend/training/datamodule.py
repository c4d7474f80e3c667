"""Batches of freshly corrupted rows, grouped by length."""

from collections.abc import Iterator, Sequence
from random import Random

from lightning import LightningDataModule
from torch.utils.data import DataLoader

from factmend.corruption.corruptor import corrupt
from factmend.corruption.parsing import ParsedPair
from factmend.errors import InputError
from factmend.models.base import Batch, FactModel
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.training.preparation import DataSettings, parsed_split

BATCHES_PER_POOL = 100  # rows are sorted within a pool, so that batches differ from epoch to epoch


def batches_by_length(lengths: Sequence[int], size: int, random: Random) -> list[list[int]]:
    order = random.sample(range(len(lengths)), len(lengths))
    batches = []
    for start in range(0, len(order), size * BATCHES_PER_POOL):
        pool = sorted(order[start : start + size * BATCHES_PER_POOL], key=lengths.__getitem__)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    random.shuffle(batches)
    return batches


def _length(parsed: ParsedPair) -> int:
    """Close enough to a count of tokens: a turn costs a few beyond its characters."""
    return len(parsed.pair.source) + 6 * parsed.pair.source.count("\n") + len(parsed.pair.summary)


class CorruptedData(LightningDataModule):
    """Each batch follows from the seed, the epoch and its place, so a resumed run goes on in the same order."""

    def __init__(self, data: DataSettings, model: FactModel, seed: int) -> None:
        super().__init__()
        self.data, self.model, self.seed = data, model, seed
        self.corruption = data.corruption if model.trains_on_clean_rows else data.corruption.changed(x=1)
        self.strangers = parsed_split(data, "train")
        self.training = self._usable(self.strangers, "train")
        self.validation = self._usable(parsed_split(data, "validation"), "validation")

    def _usable(self, pairs: list[ParsedPair], split: str) -> list[ParsedPair]:
        if not self.model.trains_on_clean_rows:
            pairs = [parsed for parsed in pairs if not self.row(parsed, 0).consistent]
        if self.data.drop_long:
            cases = (Case.of(parsed.pair.source, parsed.pair.summary) for parsed in pairs)
            pairs = [p for p, case in zip(pairs, cases, strict=True) if self.model.windows(case)[0].has_whole_source]
        if not pairs:
            raise InputError(f"no row of the {split} split of {self.data.name} suits {self.model.settings.kind}")
        return pairs

    def row(self, parsed: ParsedPair, epoch: int) -> LabelledRow:
        if epoch and self.data.fresh_each_epoch:
            row = corrupt(parsed, self.corruption, f"{self.seed}.{epoch}", self.strangers)
            if self.model.trains_on_clean_rows or not row.consistent:
                return row
        return corrupt(parsed, self.corruption, self.seed, self.strangers)

    def epoch_batches(self, epoch: int) -> list[list[int]]:
        lengths = list(map(_length, self.training))
        return batches_by_length(lengths, self.model.settings.batch_size, Random(f"{self.seed}.{epoch}"))

    def train_dataloader(self) -> "_TrainingBatches":
        return _TrainingBatches(self)

    def val_dataloader(self) -> DataLoader[LabelledRow]:
        count = min(self.data.validation_rows or len(self.validation), len(self.validation))
        sample = sorted(Random(self.seed).sample(self.validation, count), key=_length)
        rows = [self.row(parsed, 0) for parsed in sample]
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
            batch = batches[(step * self.trainer.world_size + self.trainer.global_rank) % len(batches)]
            yield self.data.model.collate([self.data.row(self.data.training[index], epoch) for index in batch])
