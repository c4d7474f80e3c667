"""The learning-rate schedule, and what a run saves as it goes."""

import math
import time
from pathlib import Path
from typing import Any

from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint, Timer

from factmend.models.base import FactModel
from factmend.models.checkpoint import save_checkpoint


class LinearSchedule(Callback):
    """Warm-up, then linear decay to zero at the last step or the end of the time budget, whichever comes first."""

    def __init__(self, learning_rate: float, warmup: float, timer: Timer | None) -> None:
        self.learning_rate, self.warmup, self.timer = learning_rate, warmup, timer

    def progress(self, trainer: Trainer) -> float:
        steps = trainer.estimated_stepping_batches
        by_steps = (trainer.global_step + 0.5) / steps if steps > 0 else 0.0
        if self.timer is None:
            return by_steps
        spent = self.timer.time_elapsed()
        return trainer.strategy.broadcast(max(by_steps, spent / (spent + (self.timer.time_remaining() or 0))))

    def on_train_batch_start(self, trainer: Trainer, model: LightningModule, *_: Any) -> None:
        progress = min(self.progress(trainer), 1.0)
        factor = progress / self.warmup if progress < self.warmup else (1 - progress) / (1 - self.warmup)
        for group in trainer.optimizers[0].param_groups:
            group["lr"] = self.learning_rate * factor
        model.log("train/learning_rate", self.learning_rate * factor, batch_size=1)


class ExportBest(Callback):
    """Exports a checkpoint whenever the validation loss is the lowest so far."""

    def __init__(self, model: FactModel, folder: Path) -> None:
        self.model, self.folder = model, folder
        self.best_loss = math.inf
        self.validated_step = -1

    def on_validation_end(self, trainer: Trainer, _model: LightningModule) -> None:
        if trainer.sanity_checking:
            return
        self.validated_step = trainer.global_step
        if (loss := float(trainer.callback_metrics["validation/loss"])) < self.best_loss:
            self.best_loss = loss
            if trainer.is_global_zero:
                save_checkpoint(self.model, self.folder)

    def state_dict(self) -> dict[str, Any]:
        return {"best_loss": self.best_loss, "validated_step": self.validated_step}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        vars(self).update(state_dict)


class SaveProgress(Checkpoint):
    """Saves all that a resumed run needs: every so often, and after each validation."""

    def __init__(self, path: Path, every_seconds: float) -> None:
        self.path, self.every_seconds = path, every_seconds
        self.saved_at = time.monotonic()

    def save(self, trainer: Trainer) -> None:
        scratch = self.path.with_suffix(".partial")  # one name for all processes, so that a kill leaves one file
        trainer.save_checkpoint(scratch, weights_only=False)
        if trainer.is_global_zero:
            scratch.replace(self.path)
        self.saved_at = time.monotonic()

    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        is_due = trainer.strategy.broadcast(time.monotonic() - self.saved_at >= self.every_seconds)
        if is_due and not trainer.fit_loop._should_accumulate():  # half-summed gradients are not saved
            self.save(trainer)

    def on_validation_end(self, trainer: Trainer, _model: LightningModule) -> None:
        if trainer.state.fn == "fit" and not trainer.sanity_checking:
            self.save(trainer)
