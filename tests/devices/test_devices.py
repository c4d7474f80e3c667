"""Each device's path against fp32 on the CPU. `pytest tests/devices --noconftest` needs only the models' libraries."""

import copy
import warnings
from pathlib import Path

import pytest
import torch
from lightning import Trainer
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.data import DataLoader
from transformers import AutoTokenizer, DebertaV2Config, DebertaV2Model

from factmend.models.deberta import use_lean_attention
from factmend.models.editor import Editor, EditorSettings
from factmend.models.runtime import inference_dtype
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.text.spans import Span

ROW = LabelledRow(1, "Ana: I'll pay.\nBen: Thanks", "Ben will pay.", False, (Span(0, 3, "Ben", "entity", 1, "Ana"),))
CASE = Case.of(ROW.source, ROW.summary)
NEEDS_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_CUDA)]


@pytest.fixture
def editor():
    tokenizer = AutoTokenizer.from_pretrained(Path(__file__).parents[1] / "formats/checkpoint-1")
    relative = {"relative_attention": True, "share_att_key": True, "pos_att_type": "p2c|c2p", "position_buckets": 32}
    size = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    no_dropout = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    backbone = DebertaV2Model(DebertaV2Config(vocab_size=len(tokenizer), **relative, **size, **no_dropout))
    use_lean_attention(backbone)
    return Editor(EditorSettings(kind="editor", base="random", learning_rate=3e-3, vocabulary=50), backbone, tokenizer)


@pytest.mark.parametrize("device", DEVICES)
def test_bf16_training_learns_and_fused_inference_agrees_with_fp32(editor, device):
    quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False)
    trainer = Trainer(accelerator=device, devices=1, precision="bf16-mixed", max_epochs=1, limit_val_batches=0, **quiet)
    trainer.fit(editor, DataLoader([ROW] * 40, collate_fn=editor.collate))
    (plain,) = copy.deepcopy(editor).cpu().eval().identify([CASE])
    editor.prepare_for_inference(torch.device(device))
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.CUDNN_ATTENTION]):
        (fast,) = editor.identify([CASE])
    assert editor.backbone.dtype == inference_dtype(torch.device(device))
    assert fast.score == pytest.approx(plain.score, abs=0.02)
    assert [(span.text, span.replacement) for span in fast.spans] == [("Ben", "Ana")]


@NEEDS_CUDA
def test_the_host_waits_for_the_gpu_once_a_batch_and_not_once_a_row(editor):
    editor.prepare_for_inference(torch.device("cuda"))

    def waits(rows):
        torch.cuda.set_sync_debug_mode("warn")
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                editor.identify([CASE] * rows)
        finally:
            torch.cuda.set_sync_debug_mode("default")
        return sum("synchroniz" in str(warning.message) for warning in caught)

    waits(2)
    assert 0 < waits(16) <= waits(2)
