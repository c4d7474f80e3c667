import csv
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from conftest import ROOT
from factmend.cli.configured import read_config
from factmend.errors import InputError, SettingsError
from factmend.models.base import FactModel
from factmend.models.checkpoint import MODELS, WEIGHTS, model_settings, new_model, read_settings
from factmend.storage import claimed
from factmend.training.callbacks import SaveProgress
from factmend.training.datamodule import CorruptedData


def logged(folder, name):
    files = sorted(folder.glob("csv/*/metrics.csv"))
    return [
        float(row[name]) for file in files for row in csv.DictReader(file.read_text().splitlines()) if row.get(name)
    ]


def test_a_run_logs_and_exports_its_best_checkpoint(train_tiny, tmp_path, monkeypatch):
    losses, weights = iter([3.0, 1.0, 2.0]), []

    def scripted(model, *_):
        weights.append(model.tag_head.weight.detach().clone())
        model.log("validation/loss", next(losses), batch_size=1)

    monkeypatch.setattr(FactModel, "validation_step", scripted)
    checkpoint = train_tiny("joint_identifier", "budget_minutes=null", "trainer.max_epochs=3", f"output={tmp_path}")
    assert torch.equal(load_file(checkpoint / WEIGHTS)["tag_head.weight"], weights[1])
    assert logged(tmp_path, "validation/loss") == [3, 1, 2]
    assert list(tmp_path.glob("tensorboard/*/events.*"))


def test_the_time_budget_ends_the_run_and_its_schedule(train_tiny, tmp_path):
    checkpoint = train_tiny("joint_identifier", "budget_minutes=0.04", "trainer.max_epochs=-1", f"output={tmp_path}")
    rates = logged(tmp_path, "train/learning_rate")
    assert rates[-1] < max(rates) <= read_settings(checkpoint).learning_rate


@pytest.mark.parametrize("stop_at", [2, 3, 4])  # within an epoch, at its end, and just after
def test_a_resumed_run_ends_as_if_it_had_never_stopped(train_tiny, tmp_path, monkeypatch, stop_at):
    common = ["budget_minutes=null", "trainer.max_epochs=3", "save_every_minutes=0"]
    whole = train_tiny("joint_identifier", *common, f"output={tmp_path / 'whole'}")
    save = SaveProgress.save

    def save_and_die(self, trainer):
        save(self, trainer)
        if trainer.global_step == stop_at:
            raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(SaveProgress, "save", save_and_die)
        with pytest.raises(MemoryError):
            train_tiny("joint_identifier", *common, f"output={tmp_path / 'broken'}")
    resumed = train_tiny("joint_identifier", *common, f"output={tmp_path / 'broken'}")
    for file in (WEIGHTS, "model.safetensors"):
        torch.testing.assert_close(load_file(resumed / file), load_file(whole / file))


def test_train_py_resumes_after_a_kill(tiny_overrides, train_tiny, tmp_path):
    settings = ["save_every_minutes=0", f"output={tmp_path}"]
    command = [sys.executable, ROOT / "train.py", *tiny_overrides("editor", *settings, "trainer.max_epochs=-1")]
    with subprocess.Popen(command) as process:
        while not (tmp_path / "resume.ckpt").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    step = torch.load(tmp_path / "resume.ckpt")["global_step"]
    checkpoint = train_tiny("editor", *settings, "trainer.max_epochs=-1", f"trainer.max_steps={step + 2}")
    newest = max(tmp_path.glob("csv/*/metrics.csv")).read_text().splitlines()
    assert [int(row["step"]) for row in csv.DictReader(newest) if row["train/loss"]] == [step, step + 1]
    assert read_settings(checkpoint).kind == "editor"


def test_a_finished_run_is_kept_and_another_cannot_take_its_folder(train_tiny, tmp_path):
    command = ["joint_identifier", "trainer.max_steps=2", f"output={tmp_path}"]
    weights = (train_tiny(*command) / WEIGHTS).read_bytes()
    assert (train_tiny(*command) / WEIGHTS).read_bytes() == weights
    with pytest.raises(SettingsError, match="other model settings"):
        train_tiny(*command, "model.learning_rate=0.1")


def test_two_runs_cannot_share_a_folder(train_tiny, tmp_path):
    with claimed(tmp_path / "checkpoint"), pytest.raises(InputError, match="another run is writing"):
        train_tiny("joint_identifier", f"output={tmp_path}")


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("experiment", [[], ["experiment=paper"]])
def test_a_dry_run_takes_a_step_and_writes_nothing(run, tiny_overrides, tmp_path, monkeypatch, kind, experiment):
    monkeypatch.chdir(tmp_path)
    assert run("train", *tiny_overrides(kind, *experiment, "trainer.fast_dev_run=true"))[0] == 0
    assert not list(tmp_path.iterdir())


def test_the_paper_experiment_has_the_papers_settings():
    identifier, corrector = (
        read_config("train", ["experiment=paper", f"model={kind}"]) for kind in ("joint_identifier", "tag_corrector")
    )
    assert (identifier["model"]["base"], identifier["model"]["batch_size"]) == ("google-bert/bert-large-uncased", 8)
    assert (corrector["model"]["base"], corrector["model"]["beams"]) == ("facebook/bart-large", 6)
    assert corrector["model"]["learning_rate"] == identifier["model"]["learning_rate"] == 2e-5
    assert identifier["data"]["corruption"]["kinds"]["verb"] == {"y": 0.3, "alpha": 0.3}
    assert (identifier["data"]["corruption"]["x"], identifier["budget_minutes"]) == (0.5, None)


def test_each_epoch_has_every_row_once_with_fresh_errors(tiny_overrides, demo_data):
    model = new_model(model_settings(read_config("train", tiny_overrides("tag_corrector"))["model"]))
    data = CorruptedData(demo_data, model, seed=0)
    assert sorted(id(example) for batch in data.epoch_batches(1) for example in batch) == sorted(map(id, data.training))
    first, second = ([data.row(parsed, epoch) for parsed in data.training] for epoch in (0, 1))
    assert not any(row.consistent for row in first + second)
    assert sum(a.summary != b.summary for a, b in zip(first, second, strict=True)) > len(first) / 2
