"""Training on rows whose errors are given: marked summaries, and a user's own file."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import ROOT
from factmend.cli.configured import read_config
from factmend.corruption.labelled import LabelledSettings, vary, with_spans
from factmend.errors import InputError
from factmend.models.checkpoint import model_settings, new_model, read_settings
from factmend.readers.files import read_rows, write_rows
from factmend.readers.marked import read_marked
from factmend.readers.own import OwnColumns, read_own
from factmend.readers.spreadsheets import write_csv
from factmend.text.rows import LabelledRow
from factmend.text.spans import apply_edits
from factmend.training.datamodule import CorruptedData
from factmend.training.run import TrainingSettings

DEMO = [{"Transcript": r["dialogue"], "Summary": r["summary"]} for r in read_rows(ROOT / "data_prep/demo/train.jsonl")]
WORDS = st.lists(st.sampled_from(["Ana", "will", "not", "pay", "5", "her", ",", "and"]), min_size=1, max_size=7)


def errors_of(wrong, right):
    return [(s.text, s.replacement, s.type) for s in with_spans(LabelledRow(0, "", wrong, False, None, right)).spans]


def test_a_correction_becomes_typed_spans_on_words():
    assert errors_of("Ana pays 5 for her bike.", "Ben owes 6 for his car.")[-1] == ("her bike", "his car", "noun")
    assert errors_of("Ana will pay at 5.", "Ben will pay at 6.") == [("Ana", "Ben", "entity"), ("5", "6", "number")]
    assert errors_of("Ana will pay.", "Ana will not pay.") == [("will", "will not", "negation")]
    assert errors_of("Ana lends it.", "Ana borrows it.") == [("lends", "borrows", "verb")]


@given(WORDS, WORDS, st.integers(0, 9))
def test_every_variation_of_a_labelled_row_corrects_to_the_same_words(wrong, right, seed):
    row = with_spans(LabelledRow(0, "", " ".join(wrong), wrong == right, None, " ".join(right)))
    varied = vary(row, LabelledSettings(folder=".", corrected=0.3, single=0.5, lower_cased=0.3), seed)
    assert apply_edits(varied.summary, varied.spans).lower().replace(" ", "") == "".join(right).lower()
    assert all(span.text == varied.summary[span.start : span.end] and span.text.strip() for span in varied.spans)
    assert varied.consistent == (not varied.spans)


def test_marks_are_read_as_errors(tmp_path):
    write_rows(tmp_path / "a.jsonl", [{"id": "a", "source": "Hi.", "drafts": ["{Ben|Ana} pays{| twice}.", "Hello."]}])
    wrong, clean = read_marked(tmp_path / "a.jsonl", "drafts")
    assert (wrong.summary, wrong.corrected, clean.consistent) == ("Ana pays twice.", "Ben pays.", True)
    assert [(span.text, span.replacement) for span in wrong.spans] == [("Ana", "Ben"), (" twice", "")]


@pytest.fixture
def own_file(tmp_path):
    wrong = [row | {"Summary": f"Zed: {row['Summary']}", "corrected": row["Summary"]} for row in DEMO]
    write_csv(tmp_path / "calls.csv", ["Transcript", "Summary", "corrected"], DEMO + wrong)
    return tmp_path / "calls.csv"


def test_no_source_is_in_two_splits_and_corrections_are_trained_on(own_file, tiny_bert):
    rows = read_own(own_file.parent, OwnColumns())
    assert {row.split for row in rows} == {"train", "validation", "test"}
    assert len({(row.source, row.split) for row in rows}) == len(DEMO)
    config = read_config("train", [f"data.dir={own_file}", f"model.base={tiny_bert}"])
    data = CorruptedData(TrainingSettings.read(config).data, new_model(model_settings(config["model"])), 0)
    drawn = [data.row(example, 0) for batch in data.epoch_batches(0) for example in batch]
    assert sum(row.summary.startswith("Zed: ") for row in drawn) == len(drawn) / 2
    assert (config["model"]["kind"], config["start_from"]) == ("editor", None)
    assert read_config("train", [f"data.dir={own_file}"])["start_from"] == "shipped"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (DEMO[:2], "needs 5 or more"),
        ([*DEMO[:2], {"chat": "Hi.", "summary": "Hi."}], "row 3: the source is missing"),
        ([DEMO[0] | {"spans": [{"start": 0, "end": 999}]}], "outside the summary"),
    ],
)
def test_bad_rows_are_named(tmp_path, rows, message):
    write_rows(tmp_path / "rows.jsonl", rows)
    with pytest.raises(InputError, match=message):
        read_own(tmp_path / "rows.jsonl", OwnColumns())


def test_one_command_goes_on_from_a_checkpoint_and_compares(run, own_file, memorised, tmp_path):
    start = memorised("editor")
    command = ["train", f"data.dir={own_file}", f"start_from={start}", f"output={tmp_path / 'run'}"]
    status, printed, _ = run(*command, "trainer.max_steps=1", "model.learning_rate=1e-9", "trainer.accelerator=cpu")
    figures = json.loads((tmp_path / "run/metrics.json").read_text())
    assert (status, read_settings(tmp_path / "run/checkpoint").base) == (0, read_settings(start).base)
    assert all(word in printed for word in ("before", "after", "balanced_accuracy"))
    assert figures["before"].keys() == figures["after"].keys()

    write_csv(own_file, ["Transcript", "Summary"], DEMO)
    assert "other data settings" in run(*command, "model.learning_rate=1e-9")[2]
