"""How well summaries are judged, and their wrong spans found."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from scipy.stats import rankdata
from seqeval.metrics.sequence_labeling import get_entities

from factmend.metrics.base import Counts, RowMetric, percent
from factmend.text.rows import LabelledRow, Result
from factmend.text.spans import UNTYPED, Span
from factmend.text.words import bio_tags, split_words


def verdict_counts(is_wrong: bool, flagged: bool) -> list[float]:
    return [is_wrong and flagged, is_wrong, not is_wrong and flagged, not is_wrong]


def balanced_accuracy(rows: Counts) -> float:
    caught, wrong, false_alarms, clean = rows.sum(axis=0)
    return (percent(caught, wrong) + 100 - percent(false_alarms, clean)) / 2


class BalancedAccuracy(RowMetric):
    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return verdict_counts(not gold.consistent, not result.consistent)

    def figure(self, rows: Counts) -> float:
        return balanced_accuracy(rows)


class ErrorsCaught(BalancedAccuracy):
    def figure(self, rows: Counts) -> float:
        return percent(*rows[:, :2].sum(axis=0))


class FalseAlarms(BalancedAccuracy):
    higher_is_better = False

    def figure(self, rows: Counts) -> float:
        return percent(*rows[:, 2:].sum(axis=0))


class AreaUnderCurve(RowMetric):
    """The chance that a wrong summary scores above a clean one; 50 where the rows are all of one kind."""

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        return not gold.consistent, result.score

    def figure(self, rows: Counts) -> float:
        # By ranks: scikit-learn's checks of its input would take most of the time of a bootstrap.
        is_wrong = rows[:, 0].astype(bool)
        wrong, clean = int(is_wrong.sum()), int((~is_wrong).sum())
        wins = rankdata(rows[:, 1])[is_wrong].sum() - wrong * (wrong + 1) / 2
        return percent(wins, wrong * clean) if wrong and clean else 50.0


class ExactSpanF1(RowMetric):
    """Micro F1 over spans with the same first and last character."""

    needs = "spans"

    def units(self, summary: str, spans: Iterable[Span]) -> Set[object]:
        return {(span.start, span.end) for span in spans}

    def count(self, gold: LabelledRow, result: Result) -> Sequence[float]:
        wanted, found = self.units(gold.summary, gold.spans or ()), self.units(gold.summary, result.spans)
        return 2 * len(wanted & found), len(wanted) + len(found)


class CharacterSpanF1(ExactSpanF1):
    def units(self, summary: str, spans: Iterable[Span]) -> Set[object]:
        return {position for span in spans for position in range(span.start, span.end)}


class TypedSpanF1(ExactSpanF1):
    """The paper's "token F1": seqeval's micro F1 over spans of words with the same ends and type."""

    @classmethod
    def applies_to(cls, golds: Sequence[LabelledRow]) -> bool:
        return super().applies_to(golds) and any(span.type != UNTYPED for gold in golds for span in gold.spans or ())

    def units(self, summary: str, spans: Iterable[Span]) -> Set[object]:
        typed = (replace(span, type=span.type.lower()) for span in spans)
        return set(get_entities(bio_tags(split_words(summary), typed)))
