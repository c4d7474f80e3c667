"""The correction paper's experiments, and the controls that it lacks. Each gives rows of figures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from factmend.errors import InputError, ModelError
from factmend.evaluation.draft_scores import DraftScorer
from factmend.evaluation.grid import COMBINED, EDITOR, FEC, GOLD, GUIDED, IDENTIFIERS, NOTHING, PAIRS, Grid, System
from factmend.evaluation.run import BLIND_SOURCE, EvaluationSettings
from factmend.metrics.report import measure
from factmend.readers.sources import read_source
from factmend.text.rows import LabelledRow, Result

Line = dict[str, Any]
MAX_ROUNDS = 5
GUIDED_SYSTEMS = [System(*pair) for pair in PAIRS]
EVERY_SYSTEM = [
    System(FEC, FEC),
    *(System(identifier, FEC) for identifier in IDENTIFIERS),
    *GUIDED_SYSTEMS,
    System(EDITOR, EDITOR),
]


@dataclass(frozen=True)
class Experiment:
    grid: Grid
    rows: list[LabelledRow]
    settings: EvaluationSettings

    def lines(
        self, systems: Iterable[System], names: Sequence[str], rows: list[LabelledRow] | None = None, **more: object
    ) -> Iterator[Line]:
        """One line for each system whose models are there."""
        rows = self.rows if rows is None else rows
        for system in filter(self.grid.has, systems):
            outcomes = self.grid.outcomes(system, rows)
            figures = measure(outcomes, rows, self.settings.resamples, self.settings.seed, names)
            yield {"system": str(system), **more, **figures}

    def drafts(self) -> list[LabelledRow]:
        """The summarizer's draft for each source, with the reference as its `corrected`."""
        if "summarizer" not in self.grid.models:
            raise ModelError("this table needs a run called summarizer among the models")
        if not all(row.corrected for row in self.rows):
            raise InputError("this table needs rows with a reference summary in `corrected`")
        rows = list({row.source: row for row in self.rows}.values())
        written = self.grid.models["summarizer"].model().draft([read_source(row.source) for row in rows])
        return [replace(row, summary=text, spans=None) for row, text in zip(rows, written, strict=True)]

    def corrected(self, system: System, rows: list[LabelledRow]) -> list[str]:
        pairs = zip(rows, self.grid.outcomes(system, rows), strict=True)
        return [outcome.corrected if isinstance(outcome, Result) else row.summary for row, outcome in pairs]


def identification(run: Experiment) -> Iterator[Line]:
    names = ("span_f1_typed", "span_f1_exact", "balanced_accuracy")
    return run.lines(map(System, (FEC, *IDENTIFIERS, EDITOR)), names)


def correction(run: Experiment) -> Iterator[Line]:
    gold = [System(GOLD, name) for name in (*GUIDED, EDITOR)] if all(r.spans is not None for r in run.rows) else []
    systems = [System(NOTHING), System(FEC, FEC), *GUIDED_SYSTEMS, System(EDITOR, EDITOR), *gold]
    return run.lines(systems, ("correction_ratio", "correction_ratio_strict", "rouge_l"))


def overall(run: Experiment) -> Iterator[Line]:
    return run.lines(EVERY_SYSTEM, ("end_to_end_accuracy", "correction_ratio", "idcr", "clean_changed"))


def labels(run: Experiment) -> Iterator[Line]:
    for identifier, corrector in PAIRS:
        # A list has no types, so only the models that read or write tags have a combined form.
        first, second = (name if "list" in name else name + COMBINED for name in (identifier, corrector))
        combined = System(first, second)
        if combined != System(identifier, corrector) and run.grid.has(combined):
            names = ("span_f1_exact", "balanced_accuracy", "correction_ratio")
            yield from run.lines([System(identifier, corrector), combined], names)


def iterations(run: Experiment) -> Iterator[Line]:
    for system, rounds in product([*GUIDED_SYSTEMS, System(EDITOR, EDITOR)], range(1, MAX_ROUNDS + 1)):
        yield from run.lines([replace(system, rounds=rounds)], ("correction_ratio", "rouge_l"), rounds=rounds)


def drafts(run: Experiment) -> Iterator[Line]:
    rows, scorer = run.drafts(), DraftScorer(run.settings.scorers, run.grid.device)
    for system in filter(run.grid.has, [System(NOTHING), *EVERY_SYSTEM]):
        texts = run.corrected(system, rows)
        changed = sum(text != row.summary for text, row in zip(texts, rows, strict=True))
        yield {"system": str(system), "changed": changed, **scorer(rows, texts)}


def controls(run: Experiment) -> Iterator[Line]:
    names = ("balanced_accuracy", "auc", "idcr", "edit_precision", "edit_f05", "clean_changed")
    yield from run.lines([System(NOTHING), *EVERY_SYSTEM], names, source="read")
    blind = [replace(row, source=BLIND_SOURCE) for row in run.rows]
    for system in filter(run.grid.has, map(System, (FEC, *IDENTIFIERS, EDITOR))):
        figures = measure(
            run.grid.outcomes(system, blind), run.rows, run.settings.resamples, run.settings.seed, names[:2]
        )
        yield {"system": str(system), "source": "hidden", **figures}


TABLES: dict[str, Callable[[Experiment], Iterator[Line]]] = {
    table.__name__: table for table in (identification, correction, overall, labels, iterations, drafts, controls)
}
