"""Metrics that keep a few numbers for each row, so that any of them can be resampled."""

from abc import abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torchmetrics import Metric
from torchmetrics.utilities import dim_zero_cat

from factmend.text.rows import LabelledRow, NotChecked, Result

Counts = NDArray[np.float64]


def percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0


def as_result(gold: LabelledRow, outcome: Result | NotChecked) -> Result:
    """A row that was not checked counts as a wrong verdict with nothing edited."""
    if isinstance(outcome, NotChecked):
        return Result(outcome.id, not gold.consistent, float(gold.consistent), gold.summary, [])
    return outcome


class RowMetric(Metric):
    """A percentage over labelled rows and their results. By default, the sum of one count over the sum of another."""

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    needs: ClassVar[str] = "consistent"  # the field that every gold row must have
    rows: list[torch.Tensor]

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.add_state("rows", [], dist_reduce_fx="cat")

    @abstractmethod
    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]: ...

    def figure(self, rows: Counts) -> float:
        return percent(*rows.sum(axis=0))

    @classmethod
    def applies_to(cls, golds: Sequence[LabelledRow]) -> bool:
        return all(getattr(gold, cls.needs) is not None for gold in golds)

    def update(self, outcomes: Sequence[Result | NotChecked], golds: Sequence[LabelledRow]) -> None:
        pairs = zip(golds, outcomes, strict=True)
        if counts := [self.count(gold, as_result(gold, outcome)) for gold, outcome in pairs]:
            self.rows.append(torch.tensor(counts, dtype=torch.float64, device=self.device))

    def _counts(self) -> Counts:
        return dim_zero_cat(self.rows).cpu().numpy()

    def compute(self) -> torch.Tensor:
        return torch.tensor(self.figure(self._counts()) if len(self.rows) else 0.0, dtype=torch.float64)

    def interval(self, groups: Sequence[Hashable], resamples: int = 1000, seed: int = 0) -> tuple[float, float]:
        """A 95% bootstrap interval. Rows of one group, such as summaries of one source, are drawn together."""
        counts, random = self._counts(), np.random.default_rng(seed)
        numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
        group_of_row = np.array([numbers[group] for group in groups])
        draws = random.multinomial(len(numbers), np.full(len(numbers), 1 / len(numbers)), size=resamples)
        figures = [self.figure(counts.repeat(draw[group_of_row], axis=0)) for draw in draws]
        low, high = np.percentile(figures, [2.5, 97.5])
        return float(low), float(high)
