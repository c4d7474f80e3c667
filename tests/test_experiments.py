"""The correction paper's tables and rating sheets, on tiny models."""

import json

import pytest

from factmend.corruption.corruptor import corrupt
from factmend.evaluation import grid
from factmend.metrics.agreement import krippendorff_alpha
from factmend.readers.files import write_rows
from factmend.readers.spreadsheets import csv_rows, write_csv

KINDS = ["token_identifier", "tag_corrector", "fec_corrector", "summarizer"]


@pytest.fixture
def experiment(run, memorised, demo_pairs, demo_data, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    for name in [*KINDS, "token_identifier_combined", "tag_corrector_combined"]:
        (tmp_path / "models" / name).symlink_to(memorised(name.removesuffix("_combined")))
    monkeypatch.setattr(grid, "SHIPPED", memorised("editor"))
    rows = [corrupt(pair, demo_data.corruption, 0, demo_pairs) for pair in demo_pairs[:12]]
    write_rows(tmp_path / "set.jsonl", (row.to_dict() for row in rows))

    def start(*overrides):
        files = [f"models={tmp_path / 'models'}", f"file={tmp_path / 'set.jsonl'}", f"output={tmp_path}"]
        status, _, errors = run("eval", *files, "resamples=5", *overrides)
        assert status == 0, errors
        return tmp_path / "set"

    return start


def lines_of(path):
    return [row for _, row in csv_rows(path, [])]


def test_the_tables_agree_with_a_plain_evaluation(experiment, run, memorised, tmp_path, monkeypatch):
    folder = experiment("table=[identification,correction,overall,labels,iterations,controls]")
    pair = [f"identifier={memorised('token_identifier')}", f"corrector={memorised('tag_corrector')}"]
    run("eval", *pair, f"file={tmp_path / 'set.jsonl'}", f"output={tmp_path / 'plain'}", "resamples=5")
    plain = json.loads((tmp_path / "plain/metrics.json").read_text())["set"]
    overall = {line["system"]: line for line in lines_of(folder / "overall.csv")}
    assert list(overall) == ["fec", "token + fec", "token + tag", "shipped"]
    assert float(overall["token + tag"]["idcr"]) == plain["idcr"] > 25
    assert lines_of(folder / "controls.csv")[0]["idcr"] == "25.0"
    assert [line["system"] for line in lines_of(folder / "labels.csv")][1] == "token_combined + tag_combined"
    assert "gold + tag" in [line["system"] for line in lines_of(folder / "correction.csv")]
    assert [line["rounds"] for line in lines_of(folder / "iterations.csv")][:5] == list("12345")
    assert (folder / "iterations.png").read_bytes().startswith(b"\x89PNG")

    monkeypatch.setattr(grid, "load_checkpoint", pytest.fail)  # a second run needs no model
    assert lines_of(experiment("table=overall") / "overall.csv") == list(overall.values())


def test_drafts_are_scored_against_their_references(experiment, tiny_bert, memorised):
    scorers = [f"scorers.bert={tiny_bert}", "scorers.bert_layer=1", f"scorers.bart={memorised('summarizer')}"]
    untouched = lines_of(experiment("table=drafts", "limit=2", *scorers) / "drafts.csv")[0]
    assert (untouched["system"], untouched["changed"], untouched["rougeL"]) == ("nothing", "0", "100.0")
    assert float(untouched["bert_score"]) == pytest.approx(100, abs=0.5)
    assert float(untouched["bart_score"]) < 0


def test_a_blinded_sheet_is_read_back(experiment, run):
    folder = experiment("sheet=[side_by_side,vetting]") / "side_by_side"
    items, key = lines_of(folder / "blank.csv"), json.loads((folder / "key.json").read_text())["items"]
    assert list(items[0]) == ["item", "source", "draft", "A", "B", "question", "rating"]
    assert "no sheet in" in run("eval", f"ratings={folder}")[2]

    def rate(person, meaning):
        chosen = {name: next(r for r, m in item["meanings"].items() if m == meaning) for name, item in key.items()}
        write_csv(
            folder / f"{person}.csv", items[0], (row | {"rating": chosen[row["item"]].upper()} for row in items), ";"
        )

    for person, meaning in (("a", "win"), ("b", "win"), ("c", "lose")):
        rate(person, meaning)
    assert run("eval", f"ratings={folder}")[0] == 0
    total = lines_of(folder / "results/side_by_side.csv")[-1]
    assert (total["items"], total["win"], total["lose"]) == (str(len(items)), "100.0", "0.0")
    write_csv(folder / "d.csv", items[0], [items[0] | {"rating": "both"}])
    assert "not 'both'" in run("eval", f"ratings={folder}")[2]


def test_krippendorffs_alpha():
    assert krippendorff_alpha([["a", "a"], ["b", "b", "b"], ["a"]]) == 1
    # Two of six ratings disagree within their items; by chance 18 / 5 would.
    assert krippendorff_alpha([["a", "a"], ["b", "b"], ["a", "b"]]) == pytest.approx(1 - 2 / (18 / 5))
    assert krippendorff_alpha([["a", "a"], ["b"]]) is None
