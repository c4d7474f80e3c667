"""What every trainable model shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Protocol, runtime_checkable

import torch
from lightning import LightningModule
from pydantic import Field
from torch import Tensor
from transformers import BatchEncoding, PreTrainedTokenizerFast

from factmend.models.deberta import keep_positions
from factmend.models.runtime import count_tokens, inference_dtype, padded
from factmend.settings import Settings
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.text.spans import Span
from factmend.text.windows import Window, plan_windows

Batch = dict[str, Any]
IGNORED = -100  # a label that no loss counts


@dataclass(frozen=True)
class Finding:
    """The probability that a summary holds an error, and where the error is if it does."""

    score: float
    spans: list[Span]


@runtime_checkable
class Identifier(Protocol):
    @property
    def flag_threshold(self) -> float: ...

    def identify(self, cases: Sequence[Case]) -> list[Finding]: ...


@runtime_checkable
class Corrector(Protocol):
    @property
    def edit_threshold(self) -> float: ...

    def correct(self, cases: Sequence[Case], flagged: Sequence[Sequence[Span]]) -> list[list[Span]]:
        """The flagged spans of each case, with a replacement and its confidence wherever there is one."""


class ModelSettings(Settings):
    kind: str
    base: str
    revision: str | None = None
    lora_rank: int = Field(0, ge=0)  # 0 tunes the whole model
    frozen_layers: int = Field(0, ge=0)  # the lowest layers, which get no LoRA and so need no gradient
    freeze_embeddings: bool = True
    dropout: float = Field(0, ge=0, lt=1)
    max_tokens: int = Field(512, ge=64)
    max_summary_tokens: int = Field(128, ge=16)
    batch_size: int = Field(8, ge=1)
    learning_rate: float = Field(1e-4, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    warmup: float = Field(0.05, ge=0, lt=1)  # share of the run


class FactModel(LightningModule, ABC):
    auto_class: ClassVar[Any]
    settings_class: ClassVar[type[ModelSettings]]
    trains_on_clean_rows: ClassVar[bool] = True

    def __init__(self, settings: ModelSettings, backbone: Any, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__()
        self.settings = settings
        self.backbone = backbone
        self.tokenizer = tokenizer
        self.reviewer_folder: Path | None = None  # of the checkpoint that it goes on from
        self.strict_loading = False  # a resumed run gets its frozen weights from the base model
        if settings.lora_rank:
            from peft import LoraConfig, LoraModel

            rank, frozen = settings.lora_rank, "|".join(map(str, range(settings.frozen_layers)))
            lowest = rf".*\.({frozen})\..*" if frozen else None
            lora = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", exclude_modules=lowest)
            self._merge_lora = LoraModel(backbone, lora, "default").merge_and_unload
        elif settings.freeze_embeddings:
            backbone.get_input_embeddings().requires_grad_(False)

    @abstractmethod
    def collate(self, rows: Sequence[LabelledRow]) -> Batch:
        """The tensors that `loss` needs. The tokenized text is under "inputs"."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    def windows(self, case: Case) -> list[Window]:
        room = self.settings.max_tokens - self.tokenizer.num_special_tokens_to_add(pair=True)
        count = partial(count_tokens, self.tokenizer)
        return plan_windows(case, count, room, min(self.settings.max_summary_tokens, room // 2))

    def pad(self, encodings: Sequence[BatchEncoding]) -> dict[str, Tensor]:
        return {
            name: padded([row[name] for row in encodings], self.tokenizer.pad_token_id if name == "input_ids" else 0)
            for name in self.tokenizer.model_input_names
            if name in encodings[0]
        }

    def on_device(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        return {name: tensor.to(self.device) for name, tensor in tensors.items()}

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: weight.detach() for name, weight in self.named_parameters() if weight.requires_grad}

    def prepare_for_inference(self, device: torch.device) -> None:
        if self.settings.lora_rank:
            self.backbone = self._merge_lora()
        self.backbone.to(inference_dtype(device))
        self.requires_grad_(False).eval().to(device)
        keep_positions(self.backbone)

    def on_fit_start(self) -> None:
        self.train()  # pretrained models arrive in evaluation mode
        if self.settings.lora_rank and self.trainer.precision == "bf16-mixed":
            for weight in self.backbone.parameters():
                if not weight.requires_grad:  # cast once, not at every step
                    weight.data = weight.data.bfloat16()

    def training_step(self, batch: Batch, _index: int) -> Tensor:
        loss = self.loss(batch)
        self.log("train/loss", loss, prog_bar=True, batch_size=len(batch["inputs"]["input_ids"]))
        return loss * batch.get("weight", 1.0)

    def validation_step(self, batch: Batch, _index: int) -> None:
        rows = len(batch["inputs"]["input_ids"])
        self.log("validation/loss", self.loss(batch), prog_bar=True, batch_size=rows, sync_dist=True)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        weights = [weight for weight in self.parameters() if weight.requires_grad]
        groups = [
            {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": self.settings.weight_decay},
            {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
        ]
        fused = self.trainer.precision != "16-mixed"  # a fused optimizer would unscale only after the clipping
        return torch.optim.AdamW(groups, lr=self.settings.learning_rate, fused=fused)

    def configure_gradient_clipping(self, *_: Any, **__: Any) -> None:
        # Lightning's own clipping refuses a fused optimizer even where gradients are not scaled.
        if limit := self.trainer.gradient_clip_val:
            by_value = self.trainer.gradient_clip_algorithm == "value"
            (torch.nn.utils.clip_grad_value_ if by_value else torch.nn.utils.clip_grad_norm_)(self.parameters(), limit)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"] = self.trained_weights()
