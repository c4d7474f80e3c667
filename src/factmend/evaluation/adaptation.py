"""Training on a user's own rows: train, calibrate on their validation split, and score their test split."""

from dataclasses import dataclass
from pathlib import Path

from rich.table import Table

from factmend.corruption.corruptor import corrupt
from factmend.corruption.labelled import with_spans
from factmend.errors import InputError
from factmend.evaluation.calibration import calibrate_on
from factmend.evaluation.run import predict, spread_sample
from factmend.mending.mender import Mender
from factmend.metrics.report import Figure, measure
from factmend.models.checkpoint import MODELS, read_settings
from factmend.models.editor import EditorSettings
from factmend.readers.files import write_rows
from factmend.storage import write_json
from factmend.text.rows import LabelledRow
from factmend.training.preparation import DataSettings, own_split, parsed_split
from factmend.training.run import TrainingSettings

MAX_PAIRS = 300
SHOWN = ("balanced_accuracy", "errors_caught", "false_alarms", "edit_precision", "edit_f05", "clean_changed")


@dataclass(frozen=True)
class Comparison:
    rows: int
    before: dict[str, Figure]
    after: dict[str, Figure]
    remark: str

    def table(self) -> Table:
        table = Table("metric", "before", "after", title=f"Your test split: {self.rows} rows", caption=self.remark)
        for name, figure in self.after.items():
            table.add_row(name, str(self.before[name]), str(figure))
        return table


def held_out_rows(data: DataSettings, split: str, seed: int) -> list[LabelledRow]:
    """Each good summary as it is and with errors made in it, and the user's own wrong summaries."""
    pairs = spread_sample(parsed_split(data, split), MAX_PAIRS)
    drawn = (corrupt(pair, data.corruption.changed(x=x), seed, pairs) for pair in pairs for x in (0, 1))
    wrong = spread_sample([row for row in own_split(data, split) if not row.consistent], MAX_PAIRS)
    return [*dict.fromkeys(drawn), *map(with_spans, wrong)]


def _figures(checkpoint: Path | None, kind: str, rows: list[LabelledRow], label: str) -> dict[str, Figure]:
    roles = (checkpoint if hasattr(MODELS[kind], method) else None for method in ("identify", "correct"))
    return measure(predict(Mender.load(*roles), rows, label), rows, names=SHOWN)


def calibrate_and_compare(settings: TrainingSettings, checkpoint: Path) -> Comparison:
    """`before` is the checkpoint that training started from, or else the shipped editor."""
    model = read_settings(checkpoint)
    validation, test = (held_out_rows(settings.data, split, settings.seed) for split in ("validation", "test"))
    for name, rows in (("validation", validation), ("test", test)):
        write_rows(settings.folder / f"{name}.jsonl", (row.to_dict() for row in rows))
    remark = "percent [95% interval]"
    if isinstance(model, EditorSettings):
        try:
            calibrate_on({"validation": validation}, checkpoint)
        except InputError as error:
            remark += f"; not calibrated: {error}"
    before = _figures(settings.start_from, model.kind, test, "Before")
    comparison = Comparison(len(test), before, _figures(checkpoint, model.kind, test, "After"), remark)
    figures = {"before": comparison.before, "after": comparison.after}
    write_json(settings.folder / "metrics.json", {k: {n: vars(f) for n, f in v.items()} for k, v in figures.items()})
    return comparison
