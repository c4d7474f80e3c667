"""Kills, full disks, damaged files and a missing network each end in one line or a clean resume."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from huggingface_hub import constants
from hypothesis import given
from hypothesis import strategies as st
from safetensors import SafetensorError

from conftest import EXAMPLES, ROOT
from factmend import Mender
from factmend.cli.summarizing import ask_in_terminal
from factmend.errors import InputError, ModelError
from factmend.models import checkpoint, hub
from factmend.models.checkpoint import MANIFEST, WEIGHTS
from factmend.readers.files import read_rows, write_rows
from factmend.readers.sources import read_source
from factmend.summarizing.questions import Question
from factmend.text.guidance import read_list, read_tags
from factmend.training.preparation import parsed_split

FIXTURE = ROOT / "tests/formats/checkpoint-1"
CHAT = (EXAMPLES / "chat.txt").read_text()
SCRAPS = st.lists(
    st.sampled_from(
        [
            *("WEBVTT\n\n", "1\n", "00:00:01.000 --> ", "00:00:02,000\n", "<v Ana>", "</v>", "NOTE ", "&amp;", "\n\n"),
            *("2/4/23, 10:35 PM - ", "[14.08.2024, 21:00:10] ", "Ana: ", "\u200e", "<Media omitted>", "\r", "\0"),
            *('[{"role": "user", ', '"content": ', '"ts": 1', '{"turns": ', "null", "}]", '"hi"', "[", "{", "1e999"),
            *("<e>", "</e>", "<p>", ";", "Ana", " ", "pays", "é\u0301", "🎉"),
        ]
    )
    | st.text(max_size=3),
    max_size=14,
).map("".join)


def test_a_checkpoint_of_format_1_gives_the_results_it_gave(monkeypatch):
    monkeypatch.setattr("factmend.models.runtime.has_bf16", lambda _: False)
    mender = Mender.load(FIXTURE, FIXTURE, device="cpu")
    for row in read_rows(FIXTURE.with_suffix(".jsonl")):
        result = mender.fix(row["source"], row["summary"])
        assert (result.corrected, result.score) == (row["corrected"], pytest.approx(row["score"], abs=1e-3))


@pytest.fixture
def no_network(monkeypatch, tmp_path):
    def refuse(*_, **__):
        raise httpx.ConnectError("no route to host")

    monkeypatch.setattr(hub, "get_hf_file_metadata", refuse)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    return tmp_path / "hub"


def test_a_checkpoint_loads_by_its_hub_name_from_the_cache(no_network):
    repository = no_network / "models--someone--editor"
    shutil.copytree(FIXTURE, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    results = [Mender.load(name, name).fix(CHAT, "Marta pays.") for name in ("someone/editor", FIXTURE)]
    assert results[0] == results[1]
    with pytest.raises(ModelError, match=r"no such folder, and someone/other is not downloaded"):
        Mender.load("someone/other")


def test_with_no_network_and_no_cache_one_line_names_the_base_model(run, no_network):
    status, _, errors = run("fix", EXAMPLES / "chat.txt", "--summary", "Marta pays.")
    assert (status, errors.count("\n")) == (2, 1)
    assert "DeBERTa-v3-base-mnli-fever-anli is not downloaded yet" in errors


def test_a_download_is_announced_with_its_size(no_network, monkeypatch, caplog):
    monkeypatch.setattr(hub, "get_hf_file_metadata", lambda _: type("Metadata", (), {"size": 369_000_000}))
    assert hub.from_hub("someone/model", None, lambda local: local) is False
    assert "Downloading someone/model (369 MB)" in caplog.text


@pytest.mark.parametrize("file", [MANIFEST, WEIGHTS, "model.safetensors", "tokenizer.json", "config.json"])
def test_a_truncated_checkpoint_gets_one_line(run, tmp_path, file):
    folder = shutil.copytree(FIXTURE, tmp_path / "cut")
    os.truncate(folder / file, (folder / file).stat().st_size // 2)
    status, _, errors = run("check", EXAMPLES / "chat.txt", "--summary", "Marta pays.", "--identifier", folder)
    assert (status, errors.count("\n"), str(folder) in errors) == (2, 1, True)


def test_a_full_disk_or_a_kill_during_an_export_keeps_the_last_checkpoint(train_tiny, tmp_path, monkeypatch):
    command = ["joint_identifier", f"output={tmp_path}", "budget_minutes=null"]
    folder = train_tiny(*command, "trainer.max_epochs=1")
    weights, rename = (folder / WEIGHTS).read_bytes(), Path.rename

    def full(*_):
        raise SafetensorError("No space left on device")

    def killed(self, target):
        return sys.exit(9) if self.name.endswith("fresh") else rename(self, target)

    for place, fault, error in (((checkpoint, "save_file"), full, ModelError), ((Path, "rename"), killed, SystemExit)):
        with monkeypatch.context() as patch:
            patch.setattr(*place, fault)
            with pytest.raises(error, match=r"No space left|9"):
                train_tiny(*command, "trainer.max_epochs=3")
    assert not folder.exists()
    assert (train_tiny(*command, "trainer.max_epochs=1") / WEIGHTS).read_bytes() == weights


def test_bulk_output_resumes_after_a_real_kill(run, tmp_path):
    write_rows(tmp_path / "in.jsonl", ({"source": CHAT, "summary": f"Marta pays {nth}."} for nth in range(900)))
    files = ["--input", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl"]
    command, progress = (
        ["fix", *files, "--identifier", FIXTURE, "--corrector", FIXTURE],
        tmp_path / "out.jsonl.progress",
    )
    with subprocess.Popen([sys.executable, "-m", "factmend", *command]) as process:
        while not (progress.exists() and progress.stat().st_size):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert run(*command)[0] == 0
    assert [row["id"] for row in read_rows(tmp_path / "out.jsonl")] == list(range(1, 901))
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "out.jsonl"}


def test_runs_share_a_cache_and_mend_a_damaged_one(demo_data, demo_pairs, tmp_path, monkeypatch):
    monkeypatch.setenv("FACTMEND_CACHE", str(tmp_path))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(parsed_split, [demo_data] * 2, ["train"] * 2)) == [demo_pairs] * 2
    (cached,) = (tmp_path / "parsed").iterdir()
    os.truncate(cached, 100)
    assert parsed_split(demo_data, "train") == demo_pairs


def test_ctrl_c_at_the_question_is_no_answer(monkeypatch, capsys):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupted)
    assert ask_in_terminal(Question("Who\x1b[2J pays?", "Ana pays.", (), ("Ana\x07", "[red]Ben"))) is None
    shown = capsys.readouterr().err
    assert ("[red]Ben" in shown, "\x1b" in shown, "\x07" in shown) == (True, False, False)


@given(SCRAPS)
def test_no_transcript_crashes_a_reader(text):
    with suppress(InputError):
        assert all(turn.text and "\n" not in str(turn) for turn in read_source(text).turns)


@given(SCRAPS, SCRAPS)
def test_no_output_crashes_the_tag_and_list_parsers(summary, written):
    for span, _ in read_tags(summary, written) + read_list(summary, written):
        assert span.text == summary[span.start : span.end] != ""


@pytest.mark.parametrize("piece", ["a", " ", "a:", "<v ", "[", "1/", ". ", "\n", "(", json.dumps([{}])])
def test_a_long_run_of_one_piece_is_read_or_refused(piece):
    for opening in ("Ana: Hi.\nBen: ", "WEBVTT\n\n00:00.000 --> 00:01.000\n", "2/4/23, 10:35 PM - Ana: "):
        with suppress(InputError):
            assert read_source(opening + piece * 50_000).passages
