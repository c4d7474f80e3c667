"""The benchmark for questions, with small models in every role."""

import json

import pytest

from conftest import EXAMPLES, ROOT
from factmend import Summarizer
from factmend.evaluation.asking.gates import asks, best_gate
from factmend.evaluation.asking.run import copy_rate
from factmend.evaluation.asking.trials import Ending, Trial
from factmend.metrics.significance import mean_with_interval, paired_p_value
from factmend.readers.files import read_rows, write_rows
from factmend.readers.spreadsheets import csv_rows
from factmend.summarizing import drafting
from factmend.summarizing.gate import Hotspot
from factmend.summarizing.sampling import Candidate
from factmend.summarizing.settings import PRESETS, Gate, write_calibration
from factmend.text.spans import Span

NLI = PRESETS["default"].entailment_model
ARTICLE = (EXAMPLES / "article.txt").read_text()
RIGHT, WRONG = "Repairs cost 3.2 million pounds.", "Repairs cost 7 million pounds."


def test_the_fitted_gate_asks_where_asking_helps_and_keeps_to_the_band():
    def trial(nth):
        doubt, gain = -(nth % 10) / 10, 0.4 * (nth % 10 < 3)
        hotspot = Hotspot("", Span(0, 0), 0.42, 1)
        draft = drafting.Draft([Candidate("", 0)], [1], "", "", 0.5, hotspot, doubt)
        return Trial([draft], {"unasked": Ending("", 0.5), "asked": Ending("", 0.5 + gain)})

    trials = list(map(trial, range(40)))
    gate = best_gate(trials, Gate(), (0.2, 0.35))
    assert [asks(one, gate) for one in trials] == [nth % 10 < 3 for nth in range(40)]


def test_the_statistics():
    assert paired_p_value([1.0] * 30) < 0.001 < 0.5 < paired_p_value([1.0, -1.0] * 15)
    figure = mean_with_interval([0.0, 1.0] * 50)
    assert (figure.value, figure.low, figure.high) == pytest.approx((0.5, 0.4, 0.6), abs=0.015)
    assert copy_rate("Ana will book the room", "Ben will book the room.") == pytest.approx(200 / 3)


def test_an_item_has_its_gold_option_and_evidence(run, tmp_path):
    chats = list(read_rows(ROOT / "data_prep/demo/train.jsonl"))[:1]
    for name, rows in {
        "cnn/test": [{"id": 1, "article": ARTICLE, "highlights": RIGHT}],
        "samsum/validation": chats,
        "samsum/test": chats,
    }.items():
        write_rows(tmp_path / f"{name}.jsonl", rows)
    assert run("either-or", f"dir={tmp_path}", f"output={tmp_path}", f"reader.model={NLI}")[0] == 0
    rows = [*read_rows(tmp_path / "news.jsonl"), *read_rows(tmp_path / "chats.jsonl")]
    assert [row["split"] for row in rows] == ["dev", "dev", "test"]
    items = [row for row in rows if row["question"]]
    assert items
    for item in items:
        gold = item["options"][item["gold_option"]]
        assert gold in item["answer"] in item["reference"]
        assert item["question"].endswith("{} or {}?".format(*item["options"]))
        assert item["source"][slice(*item["evidence"])]


def test_systems_share_samples_and_a_second_run_draws_none(run, tmp_path, monkeypatch, memorised):
    opening = "Eldermouth reopened its swing bridge on Monday."
    drawn = [f"{opening} {WRONG}", f"{opening} Repairs cost 9 million pounds."]
    monkeypatch.setattr(drafting, "draw", lambda *_: (drawn[:1], [Candidate(text, -1.0) for text in drawn]))
    small = PRESETS["default"].changed(writer=str(memorised("summarizer")), check=False)
    write_calibration(small, tmp_path / "small.json")
    write_rows(
        tmp_path / "news.jsonl", [{"split": s, "source": ARTICLE, "reference": opening} for s in ("dev", "test")]
    )
    command = ["eval", f"asking.file={tmp_path / 'news.jsonl'}", f"asking.calibration={tmp_path / 'small.json'}"]
    command += [
        f"output={tmp_path}",
        f"asking.reader.model={NLI}",
        f"asking.judge.model={NLI}",
        "asking.ent_score_sources=0",
    ]
    assert run(*command)[0] == 0
    systems = {line["system"]: line for _, line in csv_rows(tmp_path / "news_test/systems.csv", [])}
    assert [systems[name]["unsupported_claims"] for name in ("greedy", "full", "wrong_answers")] == ["1", "0", "1"]
    assert [systems["full"][count] for count in ("flagged", "asked", "answered", "exposed")] == ["1"] * 4

    monkeypatch.setattr(drafting, "draw", pytest.fail)
    assert run(*command, "asking.calibrate=true", "asking.band=[0,0]")[0] == 0
    assert json.loads((tmp_path / "gate.json").read_text())["summarizer"]["writer"] == small.writer
    assert Summarizer.load(calibration=tmp_path / "gate.json").settings.gate != small.gate
