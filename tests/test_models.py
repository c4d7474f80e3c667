import copy
import json
import shutil

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model

from factmend.cli.configured import read_config
from factmend.errors import ModelError
from factmend.models.checkpoint import MANIFEST, WEIGHTS, load_checkpoint, model_settings, new_model, save_checkpoint
from factmend.models.deberta import LeanAttention, keep_positions, use_lean_attention
from factmend.models.generation import generate
from factmend.models.replacements import MENU, Choices, Offer, as_deletion, fit_case
from factmend.models.runtime import inference_dtype
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.text.spans import Span, apply_edits
from factmend.text.words import split_words

CPU = torch.device("cpu")
KINDS = ["joint_identifier", "tag_corrector", "editor"]
ROW = LabelledRow(1, "Ana: I'll pay.\nBen: Thanks", "Ben will pay.", False, (Span(0, 3, "Ben", "entity", 1, "Ana"),))


@pytest.fixture
def build(tiny_overrides):
    return lambda kind, *more: new_model(model_settings(read_config("train", tiny_overrides(kind, *more))["model"]))


@pytest.mark.parametrize("length", [5, 24, 70])  # within, past and far past the relative positions
@pytest.mark.parametrize("learning", [False, True])
def test_lean_attention_equals_the_librarys(length, learning):
    torch.manual_seed(0)
    relative = {
        "relative_attention": True,
        "share_att_key": True,
        "pos_att_type": ["c2p", "p2c"],
        "position_buckets": 16,
    }
    size = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 32}
    config = DebertaV2Config(
        vocab_size=50,
        max_position_embeddings=32,
        position_biased_input=False,
        initializer_range=0.3,
        **size,
        **relative,
    )
    plain = DebertaV2Model(config).eval()
    use_lean_attention(lean := copy.deepcopy(plain))
    assert isinstance(lean.encoder.layer[0].attention.self, LeanAttention)

    if not learning:
        keep_positions(lean)

    tokens, mask = torch.randint(50, (3, length)), torch.arange(length) < torch.tensor([[length], [3], [length - 1]])
    with torch.set_grad_enabled(learning):
        outputs = [model(tokens, mask.long()).last_hidden_state[mask] for model in (plain, lean)]
    torch.testing.assert_close(*outputs, atol=1e-4, rtol=1e-4)
    if learning:
        for output in outputs:
            output[:, 0].sum().backward()
        for ours, theirs in zip(lean.parameters(), plain.parameters(), strict=True):
            torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("lora_rank", [0, 4])
def test_a_checkpoint_gives_back_the_model(build, tmp_path, kind, lora_rank):
    model = build(kind, f"model.lora_rank={lora_rank}")
    batch = model.collate([ROW])
    with torch.no_grad():
        untrained = model.loss(batch)
    optimizer = torch.optim.Adam([weight for weight in model.parameters() if weight.requires_grad], 0.01)
    for _ in range(15):
        optimizer.zero_grad()
        model.loss(batch).backward()
        optimizer.step()
    save_checkpoint(model, tmp_path / "saved")
    loaded = load_checkpoint(tmp_path / "saved", CPU)

    assert {path.suffix for path in (tmp_path / "saved").iterdir()} == {".json", ".safetensors"}
    assert loaded.backbone.dtype == inference_dtype(CPU)
    with torch.no_grad():
        assert float(loaded.loss(batch)) == pytest.approx(float(model.loss(batch)), abs=0.05)
        assert loaded.loss(batch) < untrained - 0.2


def test_a_fully_tuned_checkpoint_needs_no_base(build, tiny_bert, tmp_path):
    base = shutil.copytree(tiny_bert, tmp_path / "base")
    save_checkpoint(build("joint_identifier", f"model.base={base}"), tmp_path / "saved")
    shutil.rmtree(base)
    assert len(load_checkpoint(tmp_path / "saved", CPU).identify([Case.of(ROW.source, ROW.summary)])) == 1


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        (WEIGHTS, lambda content: content[:200], "cannot load"),
        ("model.safetensors", lambda content: content[:200], "cannot load"),
        (MANIFEST, lambda content: content[:20], "is damaged"),
        (MANIFEST, lambda content: json.dumps(json.loads(content) | {"format_version": 99}).encode(), "upgrade"),
        (MANIFEST, lambda content: content.replace(b"joint_identifier", b"editor"), "are not those"),
    ],
)
def test_a_damaged_checkpoint_is_refused(build, tmp_path, file, damage, message):
    save_checkpoint(build("joint_identifier"), folder := tmp_path / "saved")
    (folder / file).write_bytes(damage((folder / file).read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_checkpoint(folder, CPU)


@pytest.mark.parametrize("kind", KINDS)
def test_special_tokens_in_a_text_stay_text(build, kind):
    model = build(kind)
    hostile = LabelledRow(1, "Ana: [SEP] </s> <pad> [CLS]", "Ben says </s> [SEP].", False, ROW.spans)
    plain, odd = (model.collate([row])["inputs"]["input_ids"][0].tolist() for row in (ROW, hostile))
    separator = model.tokenizer.sep_token_id or model.tokenizer.eos_token_id
    assert odd.count(separator) == plain.count(separator)


@pytest.mark.parametrize("beams", [1, 3])
def test_generated_tokens_carry_the_models_own_log_probabilities(build, beams):
    model = build("tag_corrector")
    inputs = model.collate([ROW])["inputs"]
    (generated,) = generate(model.backbone, model.tokenizer, inputs, num_beams=beams, max_new_tokens=6)
    labels = torch.tensor([[model.tokenizer.bos_token_id, *generated.tokens]])
    expected = model.backbone(**inputs, labels=labels).logits.log_softmax(-1).gather(-1, labels[..., None])
    assert generated.log_probabilities == pytest.approx(expected.flatten()[1:].tolist(), abs=1e-4)


def test_a_cut_rewrite_is_never_used(build):
    model = build("tag_corrector")
    model.backbone.final_logits_bias[0, model.tokenizer.eos_token_id] = -100
    assert model.correct([Case.of(ROW.source, ROW.summary)], [ROW.spans])[0][0].replacement is None


@pytest.mark.parametrize("kind", ["generative_tag_identifier", "generative_list_identifier", "fec_corrector"])
def test_a_cut_output_is_never_a_clean_verdict(build, kind):
    model = build(kind)
    model.backbone.final_logits_bias[0, model.tokenizer.eos_token_id] = -100
    (finding,) = model.identify([Case.of(ROW.source, ROW.summary)])
    assert finding.score >= model.flag_threshold
    assert finding.spans


def test_a_replacement_is_found_wherever_it_stands():
    source, summary = "Ana: new york is not far\nBen: New York?", "Ben flies to Rome."
    words = [(side, word) for side, text in enumerate((source, summary)) for word in split_words(text)]
    choices = Choices(Offer([]), (source, summary), words)
    assert [choices.text_of(action) for action in choices.actions_for("New York")] == ["new york", "New York"]
    assert [choices.text_of(action) for action in choices.actions_for("is not")] == ["isn't", "is not"]
    assert choices.actions_for("far Ben") == choices.actions_for("Oslo") == [MENU.index(None)]


@pytest.mark.parametrize(
    ("summary", "wrong", "kind", "spelling", "expected"),
    [
        ("Ana left. He ran.", "He", "pronoun", "she", "She"),
        ("Ana told Cy.", "Cy", "entity", "BEN", "Ben"),
        ("ana told cy.", "cy", "entity", "Ben", "ben"),
        ("Ana will sing.", "sing", "verb", "Dance", "dance"),
        ("- Monday suits Ana.", "Monday", "entity", "tomorrow", "Tomorrow"),
        ("Ana saw him.", "him", "pronoun", "Ben", "Ben"),
    ],
)
def test_a_replacement_is_cased_for_its_place(summary, wrong, kind, spelling, expected):
    span = Span(summary.index(wrong), summary.index(wrong) + len(wrong), wrong, kind)
    assert fit_case([spelling], span, summary, ["Ana", "Ben"]) == expected


@pytest.mark.parametrize(
    ("summary", "gone", "expected"),
    [
        ("Ana and Ben left.", "and Ben", "Ana left."),
        ("Ana, Cy and Ben left.", ", Cy", "Ana and Ben left."),
        ("It rained. Ana left.", "It rained.", "Ana left."),
        ("Ana left at 5.", "at 5", "Ana left."),
    ],
)
def test_a_deletion_leaves_no_gap(summary, gone, expected):
    span = Span(summary.index(gone), summary.index(gone) + len(gone))
    assert apply_edits(summary, [as_deletion(span, summary)]) == expected
