"""The editor's second opinion, with tiny untrained models whose scores differ."""

import shutil

import pytest
from scipy.special import logit

from factmend import Mender
from factmend.cli.configured import read_config
from factmend.errors import ModelError
from factmend.models.checkpoint import continued_model, model_settings, new_model, read_settings, save_checkpoint

ROW = ("Ana: Could you book the room?\nBen: Sure.", "Ana will book the room.")
ALWAYS = {"unsure": (-99, 99)}


@pytest.fixture
def reviewed(tiny_overrides, tmp_path):
    def untrained(kind, *more):
        return new_model(model_settings(read_config("train", tiny_overrides(kind, *more))["model"]))

    def checkpoint(types="[other]", **review):
        editor, reviewer = (
            untrained("editor", "model.types=[other]"),
            untrained("joint_identifier", f"model.types={types}"),
        )
        editor.settings = editor.settings.changed(review=review)
        reviewer.summary_head[-1].bias.data[1] = 8  # it is sure of an error
        save_checkpoint(editor, tmp_path / "editor")
        save_checkpoint(reviewer, tmp_path / "editor" / "reviewer")
        return tmp_path / "editor"

    return checkpoint


def log_odds(folder, **options):
    return logit(Mender.load(folder, folder, **options).check(*ROW).score)


def test_the_reviewer_moves_an_unsure_score(reviewed):
    folder = reviewed(**ALWAYS)
    # Half of its 8 reaches the verdict, which is half of the score.
    assert log_odds(folder) - log_odds(folder, fast=True) == pytest.approx(2, abs=0.7)


@pytest.mark.parametrize("review", [{"unsure": (50, 99)}, {"unsure": (-99, -50)}, ALWAYS | {"max_tokens": 8}])
def test_a_sure_or_long_summary_does_not_load_the_reviewer(reviewed, review):
    folder = reviewed(**review)
    (folder / "reviewer" / "factmend.safetensors").unlink()
    assert log_odds(folder) == log_odds(folder, fast=True)


def test_a_run_that_goes_on_keeps_the_reviewer(reviewed, tmp_path):
    folder = reviewed(**ALWAYS)
    before = log_odds(folder)
    save_checkpoint(continued_model(read_settings(folder).changed(review={}), folder), tmp_path / "next")
    shutil.rmtree(folder)
    assert log_odds(tmp_path / "next") == pytest.approx(before, abs=0.02)


def test_a_reviewer_with_other_types_is_refused(reviewed):
    with pytest.raises(ModelError, match="the editor's types"):
        Mender.load(reviewed(types="[entity]"))


def test_frozen_layers_get_no_lora(tiny_overrides):
    overrides = tiny_overrides("joint_identifier", "model.lora_rank=2", "model.frozen_layers=1")
    names = new_model(model_settings(read_config("train", overrides)["model"])).trained_weights()
    assert names
    assert not any(".layer.0." in name for name in names)
