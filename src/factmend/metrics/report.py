"""Every figure that a set of labelled rows can support."""

from collections.abc import Sequence
from dataclasses import dataclass

from factmend.metrics import correction, identification
from factmend.metrics.base import RowMetric
from factmend.text.rows import LabelledRow, NotChecked, Result

METRICS: dict[str, type[RowMetric]] = {
    "balanced_accuracy": identification.BalancedAccuracy,
    "auc": identification.AreaUnderCurve,
    "errors_caught": identification.ErrorsCaught,
    "false_alarms": identification.FalseAlarms,
    "span_f1_typed": identification.TypedSpanF1,
    "span_f1_exact": identification.ExactSpanF1,
    "span_f1_characters": identification.CharacterSpanF1,
    "end_to_end_accuracy": correction.EndToEndAccuracy,
    "correction_ratio": correction.CorrectionRatio,
    "correction_ratio_strict": correction.StrictCorrectionRatio,
    "idcr": correction.IDCR,
    "rouge_l": correction.RougeL,
    "edit_precision": correction.EditPrecision,
    "edit_f05": correction.EditF05,
    "clean_changed": correction.CleanChanged,
}


@dataclass(frozen=True)
class Figure:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} [{self.low:.1f}, {self.high:.1f}]"


def measure(
    outcomes: Sequence[Result | NotChecked],
    golds: Sequence[LabelledRow],
    resamples: int = 1000,
    seed: int = 0,
    names: Sequence[str] = tuple(METRICS),
) -> dict[str, Figure]:
    figures = {}
    for name in names:
        if METRICS[name].applies_to(golds):
            metric = METRICS[name](sync_on_compute=False)  # the outcomes are gathered already
            metric.update(outcomes, golds)
            interval = metric.interval([gold.source for gold in golds], resamples, seed)
            figures[name] = Figure(float(metric.compute()), *interval)
    return figures
