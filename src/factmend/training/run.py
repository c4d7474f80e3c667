"""One training run: build, resume, fit, export."""

import json
from contextlib import nullcontext
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from lightning import Callback, Trainer, seed_everything
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.callbacks import Timer
from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger
from pydantic import Field

from factmend.errors import SettingsError, one_line
from factmend.models.checkpoint import continued_model, model_settings, new_model, recover_checkpoint, save_checkpoint
from factmend.models.runtime import has_bf16, pick_device
from factmend.readers.own import read_own
from factmend.settings import Settings
from factmend.storage import claimed, fingerprint, write_json
from factmend.training.callbacks import ExportBest, LinearSchedule, SaveProgress
from factmend.training.datamodule import CorruptedData
from factmend.training.preparation import DataSettings

DRY_RUN_ROWS = 64
SHORT_EPOCH_ROWS = 2000


class TrainingSettings(Settings):
    model: dict[str, Any]
    data: DataSettings
    trainer: dict[str, Any]
    seed: int
    start_from: Path | None
    output: Path | None
    budget_minutes: float | None = Field(gt=0)
    save_every_minutes: float = Field(ge=0)

    @cached_property
    def own_rows(self) -> str | None:
        """A digest of a user's rows, so that a changed file starts a new run."""
        return fingerprint(read_own(self.data.dir, self.data.own)) if self.data.own else None

    @property
    def folder(self) -> Path:
        """By default each command has its own folder, so that running it again resumes it."""
        name = f"{self.model['kind']}-{self.data.name}-{fingerprint(self, self.own_rows)[:6]}"
        return self.output or Path("runs", name)


def _record_settings(settings: TrainingSettings) -> None:
    """Refuse to resume, or write over, a run that had another model or other data."""
    record = settings.folder / "settings.json"
    current = settings.model_dump(mode="json")
    current["data"]["rows"] = settings.own_rows
    if any((settings.folder / name).exists() for name in ("resume.ckpt", "checkpoint")):
        earlier = json.loads(record.read_text(encoding="utf-8")) if record.is_file() else {"data": {}}
        earlier["data"]["dir"] = current["data"]["dir"]  # the corpora may have moved
        if changed := [name for name in ("model", "data", "seed", "start_from") if earlier.get(name) != current[name]]:
            raise SettingsError(f"{settings.folder} holds a run with other {changed[0]} settings; set another output=")
    write_json(record, current)


def _trainer(settings: TrainingSettings, data: CorruptedData, callbacks: list[Callback]) -> Trainer:
    options = dict(settings.trainer)
    if options["precision"] == "auto":
        device = pick_device("cpu" if options["accelerator"] == "cpu" else None)
        options["precision"] = "bf16-mixed" if has_bf16(device) else "32-true"
    budget = timedelta(minutes=settings.budget_minutes) if settings.budget_minutes else None
    budget = options.pop("max_time") or budget
    if options["val_check_interval"] is None and budget and len(data.training) > SHORT_EPOCH_ROWS:
        options["val_check_interval"] = timedelta(minutes=5)
    options.setdefault("logger", [CSVLogger(settings.folder, "csv"), TensorBoardLogger(settings.folder, "tensorboard")])
    options["use_distributed_sampler"] = False  # the batches are shared out as they are made
    try:
        timer = Timer(budget) if budget else None
        schedule = LinearSchedule(data.model.settings.learning_rate, data.model.settings.warmup, timer)
        return Trainer(
            **options,
            callbacks=[schedule, *([timer] if timer else []), *callbacks],
            enable_checkpointing=bool(callbacks),
        )
    except (MisconfigurationException, TypeError, ValueError) as error:
        raise SettingsError(f"bad trainer setting: {one_line(error)}") from error


def train(settings: TrainingSettings) -> Path | None:
    """Train, or go on training, and return the exported checkpoint. A dry run and a later rank return none."""
    seed_everything(settings.seed, verbose=False)
    folder = settings.folder  # it reads a user's rows, so that a bad one is refused before any model loads
    wanted = model_settings(settings.model)
    model = continued_model(wanted, settings.start_from) if settings.start_from else new_model(wanted)
    if settings.trainer["fast_dev_run"]:
        few_rows = settings.data.changed(max_rows=settings.data.max_rows or DRY_RUN_ROWS)
        data = CorruptedData(few_rows, model, settings.seed)
        _trainer(settings, data, []).fit(model, datamodule=data)
        return None

    export = ExportBest(model, folder / "checkpoint")
    progress = SaveProgress(folder / "resume.ckpt", 60 * settings.save_every_minutes)
    data = CorruptedData(settings.data, model, settings.seed)
    trainer = _trainer(settings, data, [export, progress])
    with claimed(export.folder) if trainer.is_global_zero else nullcontext():
        recover_checkpoint(export.folder)
        _record_settings(settings)
        return _fit(trainer, data, export, progress)


def _fit(trainer: Trainer, data: CorruptedData, export: ExportBest, progress: SaveProgress) -> Path | None:
    model = data.model
    trainer.fit(model, datamodule=data, ckpt_path=progress.path if progress.path.exists() else None, weights_only=True)
    if not trainer.limit_val_batches:
        if trainer.is_global_zero:
            save_checkpoint(model, export.folder)
    elif export.validated_step != trainer.global_step:
        trainer.validate(model, datamodule=data, verbose=False)
    progress.save(trainer)
    if not trainer.is_global_zero:
        return None
    if not export.folder.is_dir():
        raise SettingsError("the validation loss was never finite, so nothing was exported; lower model.learning_rate")
    return export.folder
