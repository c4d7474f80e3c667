"""Picks the device and precision, and loads pretrained models."""

import ctypes
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoTokenizer, PreTrainedTokenizerFast
from transformers.utils import logging as transformers_logging

from factmend.errors import ModelError, SettingsError, one_line
from factmend.models.deberta import use_lean_attention
from factmend.models.hub import from_hub

Item = TypeVar("Item")
Output = TypeVar("Output")
PAD_MULTIPLE = 16  # the CPU builds a kernel for each new shape


def pick_device(name: str | None = None) -> torch.device:
    try:
        best = torch.accelerator.current_accelerator(check_available=True)
        return torch.empty(0, device=name or best or "cpu").device
    except (RuntimeError, AssertionError) as error:
        raise SettingsError(f"cannot use the device {name!r}: {one_line(error)}") from error


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16; emulated, it is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def inference_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bf16(device) else torch.float32


def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting it in again can double the time of a CPU pass."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 512 << 20)
        ctypes.CDLL(None).mallopt(mmap_threshold, 128 << 20)
        ctypes.CDLL(None).malloc_trim(0)  # what earlier passes left would add to the peak of a load


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Turn a failed load into one line, and keep the report of unused task heads out of sight."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"cannot load the model {name!r}: {one_line(error)}") from error
    finally:
        transformers_logging.set_verbosity(verbosity)


def load_pretrained(
    auto_class: Any,
    name: str,
    revision: str | None = None,
    dtype: torch.dtype | str = torch.float32,
    dropout: float = 0.0,
) -> tuple[Any, PreTrainedTokenizerFast]:
    def load(local: bool) -> tuple[Any, Any]:
        where: dict[str, Any] = {"revision": revision, "local_files_only": local, "trust_remote_code": False}
        config = AutoConfig.from_pretrained(name, **where)
        config.update({key: dropout for key, value in vars(config).items() if "dropout" in key and value})
        # Special tokens are split, so that "</s>" in a user's text stays text.
        tokenizer = AutoTokenizer.from_pretrained(name, config=config, split_special_tokens=True, **where)
        return auto_class.from_pretrained(name, config=config, dtype=dtype, **where), tokenizer

    _reuse_freed_memory()
    with loading(name):
        model, tokenizer = from_hub(name, revision, load)
    use_lean_attention(model)
    return model, tokenizer


def count_tokens(tokenizer: PreTrainedTokenizerFast, texts: list[str]) -> list[int]:
    return [len(ids) for ids in tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]]


def padded(rows: Sequence[Sequence[int]], value: int, multiple: int = PAD_MULTIPLE) -> torch.Tensor:
    width = -(-max(1, *map(len, rows)) // multiple) * multiple
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows])


def in_batches(
    items: Sequence[Item],
    length: Callable[[Item], int],
    run: Callable[[list[Item]], Sequence[Output]],
    max_tokens: int,
    bucket: int = PAD_MULTIPLE,
) -> list[Output]:
    """Run items of one padded length together, and return the outputs in the items' order."""
    widths = [-(-length(item) // bucket) * bucket for item in items]
    outputs: dict[int, Output] = {}
    for width, group in groupby(sorted(range(len(items)), key=widths.__getitem__), key=widths.__getitem__):
        indices, size = list(group), max(1, max_tokens // width)
        for batch in (indices[start : start + size] for start in range(0, len(indices), size)):
            outputs.update(zip(batch, run([items[index] for index in batch]), strict=True))
    return [outputs[index] for index in range(len(items))]
