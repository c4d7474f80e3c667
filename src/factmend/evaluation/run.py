"""Scores a pair of models on labelled rows."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from pydantic import Field
from rich.console import Console
from rich.progress import track
from rich.table import Table

from factmend.errors import InputError, SettingsError
from factmend.evaluation.asking.run import AskingSettings
from factmend.evaluation.draft_scores import ScorerSettings
from factmend.mending.mender import Mender
from factmend.mending.team import TeamSettings, team_mender
from factmend.metrics.report import Figure, measure
from factmend.readers.files import read_labelled, write_rows
from factmend.settings import Settings
from factmend.storage import write_json
from factmend.text.rows import LabelledRow, NotChecked, Result
from factmend.training.preparation import DataSettings, corrupted_split

Item = TypeVar("Item")
BLIND_SOURCE = "Nothing."
ROW_FILES = (".jsonl", ".jsonl.gz")


class EvaluationSettings(Settings):
    identifier: Path | None
    corrector: Path | None
    file: Path | list[Path] | None
    data: DataSettings
    split: str | None
    limit: int | None = Field(ge=1)
    controls: bool
    max_rounds: int
    flag_threshold: float | None
    edit_threshold: float | None
    fast: bool
    device: str | None
    resamples: int = Field(ge=1)
    seed: int = Field(ge=0)
    output: Path | None
    trainer: TeamSettings
    models: Path | None
    table: str | list[str] | None
    sheet: str | list[str] | None
    ratings: Path | None
    scorers: ScorerSettings
    asking: AskingSettings


@dataclass(frozen=True)
class Scores:
    rows: int
    not_checked: int
    figures: dict[str, Figure]

    def to_dict(self) -> dict[str, object]:
        values = {name: round(figure.value, 2) for name, figure in self.figures.items()}
        intervals = {name: [round(figure.low, 2), round(figure.high, 2)] for name, figure in self.figures.items()}
        return {"rows": self.rows, "not_checked": self.not_checked, **values, "intervals": intervals}


@dataclass(frozen=True)
class Report:
    folder: Path
    scores: dict[str, Scores]

    def tables(self) -> list[Table]:
        tables = []
        for name, scores in self.scores.items():
            caption = f"{scores.rows} rows" + (f", {scores.not_checked} not checked" if scores.not_checked else "")
            tables.append(Table("metric", "percent [95% interval]", title=name, caption=caption))
            for metric, figure in scores.figures.items():
                tables[-1].add_row(metric, str(figure))
        return tables


def spread_sample(rows: list[Item], limit: int | None) -> list[Item]:
    """Rows evenly spread over the file, since files are often sorted by source or by system."""
    count = min(limit or len(rows), len(rows))
    return [rows[nth * len(rows) // count] for nth in range(count)]


def _corrupted_set(settings: EvaluationSettings) -> dict[str, list[LabelledRow]]:
    split = settings.split or "test"
    if split not in ("validation", "test"):
        raise SettingsError(f"a corpus is scored on its validation or test split, not on {split!r}")
    return {
        f"{settings.data.name}_{split}": spread_sample(
            corrupted_split(settings.data, split, settings.seed), settings.limit
        )
    }


def read_sets(files: Path | list[Path], split: str | None, limit: int | None) -> dict[str, list[LabelledRow]]:
    sets = {}
    for given in files if isinstance(files, list) else [files]:
        paths = sorted(path for path in given.iterdir() if path.name.endswith(ROW_FILES)) if given.is_dir() else [given]
        for path in paths:
            name = path.name.removesuffix(".gz").removesuffix(".jsonl")
            if name in sets:
                raise InputError(f"two files are called {name}; score them in separate runs")
            sets[name] = spread_sample([row for row in read_labelled(path) if split in (None, row.split)], limit)
            if not sets[name]:
                raise InputError(f"{path} has no rows" + (f" with split {split!r}" if split else ""))
    if not sets:
        raise InputError(f"there is no .jsonl file in {files}")
    return sets


def sets_for(settings: EvaluationSettings) -> dict[str, list[LabelledRow]]:
    return read_sets(settings.file, settings.split, settings.limit) if settings.file else _corrupted_set(settings)


def predict(mender: Mender, golds: list[LabelledRow], label: str, edit: bool = True) -> list[Result | NotChecked]:
    outcomes = mender.stream(map(vars, golds), edit)
    return list(track(outcomes, label, len(golds), console=Console(stderr=True), transient=True))


def _controls(mender: Mender, golds: list[LabelledRow], settings: EvaluationSettings) -> dict[str, Figure]:
    """What can be had without reading the source: from the summary's length, and from the models with no source."""
    by_length = [Result(gold.id, True, len(gold.summary.split()), gold.summary, []) for gold in golds]
    blind = predict(mender, [replace(gold, source=BLIND_SOURCE) for gold in golds], "Without sources", edit=False)
    return {
        f"auc_{name}": measure(outcomes, golds, settings.resamples, settings.seed, ["auc"])["auc"]
        for name, outcomes in (("length_only", by_length), ("source_blind", blind))
    }


def evaluate(settings: EvaluationSettings) -> Report | None:
    """Of several processes, only the first has a report."""
    options = {"identifier", "corrector", "fast", "device", "max_rounds", "flag_threshold", "edit_threshold"}
    with team_mender(settings.trainer, **settings.model_dump(include=options)) as mender:
        return _evaluate(mender, settings) if mender else None


def _evaluate(mender: Mender, settings: EvaluationSettings) -> Report:
    sets = sets_for(settings)
    report = Report(settings.output or Path("runs", f"eval-{datetime.now():%Y%m%d-%H%M%S-%f}"), {})
    everything: list[Result | NotChecked] = []

    def score(name: str, outcomes: list[Result | NotChecked], golds: list[LabelledRow], **extra: Figure) -> None:
        figures = measure(outcomes, golds, settings.resamples, settings.seed) | extra
        report.scores[name] = Scores(len(golds), sum(outcome.error is not None for outcome in outcomes), figures)
        write_json(report.folder / "metrics.json", {key: scores.to_dict() for key, scores in report.scores.items()})

    for name, golds in sets.items():
        outcomes = predict(mender, golds, name)
        write_rows(report.folder / f"{name}.predictions.jsonl", (outcome.to_dict() for outcome in outcomes))
        score(name, outcomes, golds, **(_controls(mender, golds, settings) if settings.controls else {}))
        everything += outcomes
    if len(sets) > 1:
        score("pooled", everything, [gold for golds in sets.values() for gold in golds])
    return report
