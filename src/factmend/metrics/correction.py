"""How well summaries are corrected. Edits are compared as lower-cased words, without punctuation."""

import re
from collections.abc import Sequence
from functools import lru_cache

from rouge_score.rouge_scorer import RougeScorer

from factmend.metrics.base import Counts, RowMetric, percent
from factmend.metrics.identification import balanced_accuracy, verdict_counts
from factmend.text.diff import changed_runs
from factmend.text.rows import LabelledRow, Result

WordEdit = tuple[int, int, tuple[str, ...]]
_WORD = re.compile(r"\w+|[$£€%]")


@lru_cache(maxsize=8192)  # each metric asks again
def word_edits(before: str, after: str) -> frozenset[WordEdit]:
    """First index, end index and new words of each edit. A run swapped word for word is one edit a word."""
    old, new = _WORD.findall(before.lower()), _WORD.findall(after.lower())
    edits: list[WordEdit] = []
    for gone, come in changed_runs(old, new):
        if len(gone) == len(come):
            edits += ((at, at + 1, (new[other],)) for at, other in zip(gone, come, strict=True))
        else:
            edits.append((gone.start, gone.stop, tuple(new[come.start : come.stop])))
    return frozenset(edits)


def _edit_counts(gold: LabelledRow, result: Result) -> tuple[int, int, int]:
    """Edits that are right, that are wanted, and that were made."""
    wanted, made = word_edits(gold.summary, gold.corrected or ""), word_edits(gold.summary, result.corrected)
    return len(wanted & made), len(wanted), len(made)


def _one_word_counts(gold: LabelledRow, result: Result) -> tuple[int, int]:
    starts = [match.start() for match in _WORD.finditer(gold.summary)]
    by_span = ([at for at, start in enumerate(starts) if span.start <= start < span.end] for span in gold.spans or ())
    in_long_span = {at for words in by_span if len(words) > 1 for at in words}
    wanted = word_edits(gold.summary, gold.corrected or "")
    single = {(start, end, new) for start, end, new in wanted if end == start + 1 and start not in in_long_span}
    return len(single & word_edits(gold.summary, result.corrected)), len(single)


class CorrectionRatio(RowMetric):
    """The paper's kind: the share of one-word errors that were put right."""

    needs = "corrected"

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return _one_word_counts(gold, result)


class EndToEndAccuracy(RowMetric):
    """Balanced accuracy where, as in the paper, an error is found only if it is flagged and a word is changed."""

    needs = "corrected"

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        found = not result.consistent and bool(word_edits(gold.summary, result.corrected))
        return verdict_counts(not gold.consistent, found)

    def figure(self, rows: Counts) -> float:
        return balanced_accuracy(rows)


class IDCR(EndToEndAccuracy):
    """The mean of end-to-end accuracy and correction ratio. Doing nothing scores 25."""

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return *super().count(gold, result), *_one_word_counts(gold, result)

    def figure(self, rows: Counts) -> float:
        return (balanced_accuracy(rows[:, :4]) + percent(*rows[:, 4:].sum(axis=0))) / 2


class EditF05(RowMetric):
    needs = "corrected"

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return _edit_counts(gold, result)

    def figure(self, rows: Counts) -> float:
        right, wanted, made = rows.sum(axis=0)
        return percent(1.25 * right, 0.25 * wanted + made)


class StrictCorrectionRatio(EditF05):
    """The share of all wanted edits, of any length, that were made exactly."""

    def figure(self, rows: Counts) -> float:
        return percent(*rows[:, [0, 1]].sum(axis=0))


class EditPrecision(EditF05):
    def figure(self, rows: Counts) -> float:
        return percent(*rows[:, [0, 2]].sum(axis=0))


class CleanChanged(RowMetric):
    higher_is_better = False

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return gold.consistent and result.corrected != gold.summary, gold.consistent


class RougeL(RowMetric):
    """Stemmed F-measure against the corrected text, over the wrong summaries only, as in the paper's Table 4."""

    needs = "corrected"
    scorer = RougeScorer(["rougeL"], use_stemmer=True)

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return (
            (0, 0) if gold.consistent else (self.scorer.score(gold.corrected, result.corrected)["rougeL"].fmeasure, 1)
        )
