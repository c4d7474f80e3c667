"""Correction ratio and IDCR as an `evaluate` metric: `evaluate.load(factmend.metrics.CORRECTION_METRIC)`."""

from collections.abc import Sequence

import datasets
import evaluate

from factmend.metrics.report import METRICS
from factmend.text.rows import LabelledRow, Result
from factmend.text.spans import Span

INPUTS = """
predictions: the corrected summaries. references: the right summaries. drafts: the summaries as they were.
spans (optional): each draft's wrong spans as (start, end). An error of several words is then left out of the
    one-word ratio even where it is swapped word for word.
A draft counts as wrong if it differs from its reference, and as flagged if its prediction differs from it.
"""


class Correction(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        features = datasets.Features(
            {name: datasets.Value("string") for name in ("predictions", "references", "drafts")}
        )
        return evaluate.MetricInfo("Correction ratio and IDCR, in percent.", "", features, inputs_description=INPUTS)

    def _compute(
        self,
        predictions: list[str],
        references: list[str],
        drafts: list[str],
        spans: Sequence[Sequence[tuple[int, int]]] | None = None,
    ) -> dict[str, float]:
        golds = [
            LabelledRow(0, "", draft, draft == reference, tuple(Span(*place) for place in places), reference)
            for draft, reference, places in zip(drafts, references, spans or [()] * len(drafts), strict=True)
        ]
        results = [Result(0, text == draft, 0, text, []) for text, draft in zip(predictions, drafts, strict=True)]
        names = ("correction_ratio", "correction_ratio_strict", "end_to_end_accuracy", "idcr")
        return {name: float(METRICS[name]()(results, golds)) for name in names}
