"""Two processes on loopback, started as torchrun would start them, against one."""

import json
import os
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file
from torch.distributed import TCPStore

from factmend.corruption.corruptor import corrupt
from factmend.models.checkpoint import WEIGHTS
from factmend.readers.files import read_rows, write_rows

TWO = ["trainer.devices=2", "trainer.strategy=ddp", "trainer.accelerator=cpu"]


def in_two_processes(*arguments):
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = TCPStore("127.0.0.1", port, is_master=True, wait_for_workers=False, master_listen_fd=listener.detach())
    shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": 2, "LOCAL_WORLD_SIZE": 2, "GROUP_RANK": 0}
    shared |= {"TORCHELASTIC_RUN_ID": "test", "TORCHELASTIC_USE_AGENT_STORE": True, "TORCHELASTIC_RESTART_COUNT": 0}
    shared |= {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "OMP_NUM_THREADS": 1}
    command = [sys.executable, "-m", "factmend", *arguments, *TWO]
    own = ({name: str(value) for name, value in (shared | {"RANK": n, "LOCAL_RANK": n}).items()} for n in range(2))
    processes = [subprocess.Popen(command, env=os.environ | variables) for variables in own]
    try:
        assert [process.wait(180) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
        del store


@pytest.fixture
def odd_rows(demo_pairs, demo_data, tmp_path):
    write_rows(tmp_path / "set.jsonl", (corrupt(pair, demo_data.corruption, 0).to_dict() for pair in demo_pairs[:7]))
    return tmp_path / "set.jsonl"


def verdicts(path):
    return [(row["id"], row["corrected"], pytest.approx(row["score"], abs=1e-2)) for row in read_rows(path)]


def test_evaluation_and_prediction_equal_one_process(run, memorised, odd_rows, tmp_path):
    models = [f"identifier={memorised('editor')}", f"corrector={memorised('editor')}"]
    run("eval", *models, f"file={odd_rows}", f"output={tmp_path / 'one'}", "device=cpu")
    in_two_processes("eval", *models, f"file={odd_rows}", f"output={tmp_path / 'two'}")
    in_two_processes("predict", *models, f"input={odd_rows}", f"output={tmp_path / 'bulk.jsonl'}")
    one, two = (json.loads((tmp_path / name / "metrics.json").read_text()) for name in ("one", "two"))
    assert one == two
    for predictions in (tmp_path / "two/set.predictions.jsonl", tmp_path / "bulk.jsonl"):
        got = [(row["id"], row["corrected"], row["score"]) for row in read_rows(predictions)]
        assert got == verdicts(tmp_path / "one/set.predictions.jsonl")


def test_training_equals_one_process_that_sums_two_batches(tiny_overrides, train_tiny, tmp_path):
    three_batches = ["data.max_rows=9", "model.batch_size=3", "trainer.max_epochs=2", "budget_minutes=null"]
    settings = [*three_batches, "trainer.precision=32-true", "model.learning_rate=1e-3"]
    one = train_tiny("joint_identifier", *settings, "trainer.accumulate_grad_batches=2", f"output={tmp_path / 'one'}")
    in_two_processes("train", *tiny_overrides("joint_identifier", *settings, f"output={tmp_path / 'two'}"))
    torch.testing.assert_close(load_file(tmp_path / "two/checkpoint" / WEIGHTS), load_file(one / WEIGHTS))
