"""The fast decoders against the library's plain one."""

import pytest
import torch
from transformers import AutoModelForSeq2SeqLM

from factmend.corruption.corruptor import corrupt
from factmend.models import checkpoint
from factmend.models.generation import generate, reset_decoding
from factmend.models.runtime import load_pretrained
from factmend.models.sampling import Sampling, greedy_and_samples
from factmend.models.verifying import generate_from_drafts


@pytest.fixture(scope="module")
def corrector(memorised):
    folder = checkpoint.find_checkpoint(memorised("tag_corrector"))
    model, tokenizer = load_pretrained(AutoModelForSeq2SeqLM, str(folder))
    reset_decoding(model, tokenizer)
    return model, tokenizer


def assert_same(fast, plain):
    assert [(one.tokens, one.finished) for one in fast] == [(one.tokens, one.finished) for one in plain]
    for ours, theirs in zip(fast, plain, strict=True):
        assert ours.log_probabilities == pytest.approx(theirs.log_probabilities, abs=1e-3)


@pytest.mark.parametrize("limit", [7, 60])
def test_verifying_a_draft_equals_greedy_decoding_in_fewer_passes(corrector, demo_pairs, demo_data, limit):
    model, tokenizer = corrector
    rows = [corrupt(pair, demo_data.corruption.changed(x=1), 0) for pair in demo_pairs[:12]]
    inputs = dict(tokenizer([r.source for r in rows], [r.summary for r in rows], padding=True, return_tensors="pt"))
    plain = generate(model, tokenizer, inputs, max_new_tokens=limit + 1)  # it counts the forced first token
    corrupted = tokenizer([row.summary for row in rows])["input_ids"]
    for drafts in (corrupted, corrupted[::-1], [[]] * len(rows), [one.tokens for one in plain]):
        passes = []
        with model.register_forward_hook(lambda *_, passes=passes: passes.append(1)):
            assert_same(generate_from_drafts(model, tokenizer, inputs, drafts, limit), plain)
    assert len(passes) <= max(len(one.tokens) for one in plain) / 3


@pytest.mark.parametrize("ban", [0, 2])
def test_the_samplers_greedy_row_is_the_librarys_and_its_scores_are_the_models(corrector, demo_pairs, ban):
    model, tokenizer = corrector
    inputs = dict(tokenizer([demo_pairs[20].pair.source], return_tensors="pt"))
    states = model.get_encoder()(**inputs).last_hidden_state
    greedy, *samples = greedy_and_samples(model, tokenizer, states, Sampling(5, 2.0, 0.95, 0, 30, 0), ban)
    assert_same([greedy], generate(model, tokenizer, inputs, max_new_tokens=31, no_repeat_ngram_size=ban))
    assert len({sample.text for sample in samples}) > 1
    for sample in samples:
        labels = torch.tensor([[tokenizer.bos_token_id, *sample.tokens]])
        scores = model(**inputs, labels=labels).logits.log_softmax(-1).gather(2, labels[..., None]).flatten()
        assert sample.log_probabilities == pytest.approx(scores[1:].tolist(), abs=1e-3)
    narrow = greedy_and_samples(model, tokenizer, states, Sampling(3, 1.0, 1e-6, 0, 30, 0), ban)
    assert {sample.text for sample in narrow} == {greedy.text}
