"""Training rows a second, against a plain fp32 transformers Trainer on the same base model and batch size.

    python benchmarks/training_speed.py model=tag_corrector data=samsum

Each side takes its first steps untimed. The plain side has the library's defaults: dropout, tuned embeddings, and
shuffled batches padded to their longest row.
"""

import sys
import tempfile
import time
from random import Random

import torch
import transformers
from lightning import Trainer
from lightning.pytorch.callbacks import LambdaCallback
from timing import report

from factmend.cli.configured import read_config
from factmend.models.checkpoint import model_settings, new_model
from factmend.models.rewriter import Seq2SeqModel
from factmend.models.runtime import has_bf16, pick_device
from factmend.training.datamodule import CorruptedData
from factmend.training.run import TrainingSettings

WARM_STEPS, PLAIN_STEPS, OUR_STEPS = 3, 15, 60


def ours(data: CorruptedData) -> list[float]:
    times: list[float] = []
    clock = LambdaCallback(on_train_batch_end=lambda *_: times.append(time.perf_counter()))
    quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False)
    precision = "bf16-mixed" if has_bf16(pick_device()) else "32-true"
    options = {"devices": 1, "precision": precision, "limit_val_batches": 0, "gradient_clip_val": 1.0}
    Trainer(max_steps=WARM_STEPS + OUR_STEPS, callbacks=[clock], **options, **quiet).fit(data.model, datamodule=data)
    return times


def plainly(data: CorruptedData) -> list[float]:
    times: list[float] = []
    settings, writes = data.model.settings, isinstance(data.model, Seq2SeqModel)

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_: object, **__: object) -> None:
            times.append(time.perf_counter())

    def collate(examples: list) -> dict[str, torch.Tensor]:
        batch = data.model.collate([data.row(example, 0) for example in examples])
        width = int(batch["inputs"]["attention_mask"].sum(1).max())
        inputs = {name: tensor[:, :width] for name, tensor in batch["inputs"].items()}
        return inputs | {"labels": batch["labels"] if writes else torch.zeros_like(inputs["input_ids"])}

    auto = transformers.AutoModelForSeq2SeqLM if writes else transformers.AutoModelForTokenClassification
    model = auto.from_pretrained(settings.base, dtype=torch.float32, ignore_mismatched_sizes=True)
    steps = WARM_STEPS + PLAIN_STEPS
    examples = Random(0).choices(data.training, k=steps * settings.batch_size)
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"max_steps": steps, "per_device_train_batch_size": settings.batch_size}
        quiet = {"save_strategy": "no", "report_to": "none", "disable_tqdm": True, "remove_unused_columns": False}
        arguments = transformers.TrainingArguments(folder, **sizes, **quiet)
        transformers.Trainer(model, arguments, collate, examples, callbacks=[Clock()]).train()
    return times


if __name__ == "__main__":
    run = TrainingSettings.read(read_config("train", sys.argv[1:]))
    data = CorruptedData(run.data, new_model(model_settings(run.model)), run.seed)
    plain, fast = (
        data.model.settings.batch_size * (len(times) - WARM_STEPS) / (times[-1] - times[WARM_STEPS - 1])
        for times in (plainly(data), ours(data))
    )
    report({"rows_a_second": fast, "plain_rows_a_second": plain, "times_faster": fast / plain})
