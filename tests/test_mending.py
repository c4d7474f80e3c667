import json
from concurrent.futures import ThreadPoolExecutor
from shutil import copytree

import numpy as np
import pytest

from factmend import Mender
from factmend.corruption.corruptor import corrupt
from factmend.errors import InputError, ModelError, SettingsError
from factmend.evaluation.calibration import fit_thresholds
from factmend.mending.mender import MendingSettings
from factmend.models.base import Finding
from factmend.readers.files import read_rows, write_rows
from factmend.text.spans import Evidence, Span, apply_edits
from factmend.text.words import split_words

SOURCE = "[09:00] Ana: Hello.\n[09:01] Ben: I will book the room.\n[09:02] Ana: Thanks."


class WordList:
    """An identifier and a corrector that swap words by a table, to steer the rounds."""

    flag_threshold = edit_threshold = 0.5

    def __init__(self, swaps, sureness=0.9):
        self.swaps, self.sureness, self.calls = swaps, sureness, 0

    def identify(self, cases):
        self.calls += bool(cases)
        return [Finding(0.9 if spans else 0.1, spans) for spans in self.correct(cases, None)]

    def correct(self, cases, _flagged):
        return [
            [
                Span(w.start, w.end, w.text, replacement=self.swaps[w.text], edit_confidence=self.sureness)
                for w in split_words(case.summary)
                if w.text in self.swaps
            ]
            for case in cases
        ]


def mend(summary, swaps, sureness=0.9, **settings):
    model = WordList(swaps, sureness)
    return Mender(model, model, MendingSettings(**settings)).fix(SOURCE, summary), model.calls


def test_a_fix_changes_only_its_span_and_shows_the_evidence():
    summary = " 👩‍🚀 Ana  will book the room .\r\n"
    result, _ = mend(summary, {"Ana": "Ben"})
    (span,) = result.spans
    assert (result.consistent, result.corrected) == (False, summary.replace("Ana", "Ben"))
    assert summary[span.start : span.end] == span.text == "Ana"
    assert span.evidence[0] == Evidence("I will book the room.", "Ben", "09:01")


def test_an_unsure_edit_is_flagged_and_left_alone():
    result, calls = mend("Ana books.", {"Ana": "Ben"}, sureness=0.4, max_rounds=5)
    assert (result.consistent, result.corrected, result.spans[0].replacement, calls) == (False, "Ana books.", None, 1)


def test_rounds_stop_when_clean_and_spans_count_from_the_original():
    result, calls = mend("Al and Ana book.", {"Al": "Alexandra", "Ana": "Cy", "Cy": "Ben"}, max_rounds=5)
    assert (result.corrected, calls) == ("Alexandra and Ben book.", 3)
    assert [(span.start, span.text, span.replacement) for span in result.spans] == [
        (0, "Al", "Alexandra"),
        (7, "Ana", "Ben"),
    ]


def test_rounds_stop_at_their_limit():
    assert mend("Ana books.", {"Ana": "Cy", "Cy": "Ben"})[0].corrected == "Cy books."


def test_a_cycle_is_undone_and_stays_flagged():
    result, calls = mend("Ana books.", {"Ana": "Ben", "Ben": "Ana"}, max_rounds=5)
    assert (result.corrected, result.consistent, calls) == ("Ana books.", False, 2)
    assert [(span.text, span.replacement) for span in result.spans] == [("Ana", None)]


def test_a_summary_is_never_deleted_whole():
    assert mend("Nonsense.", {"Nonsense": ""})[0].corrected == "Nonsense."


def test_bad_rows_get_an_error_and_no_verdict():
    model = WordList({"Ana": "Ben"})
    mender = Mender(model, model)
    rows = [
        (SOURCE, "Ana books."),
        ("", "Hi."),
        {"id": "x", "source": SOURCE},
        "ab",
        {"source": SOURCE, "summary": "Ok"},
    ]
    outcomes = mender.fix_many(rows)
    assert [(outcome.id, bool(outcome.error)) for outcome in outcomes] == [(0, 0), (1, 1), ("x", 1), (3, 1), (4, 0)]
    assert outcomes[2].to_dict() == {"id": "x", "error": "the summary is missing"}
    assert mender.fix_many([]) == []
    assert mender.check(SOURCE, "Ana books.").corrected == "Ana books."
    with pytest.raises(InputError, match="source is empty"):
        mender.fix("", "Hi.")


@pytest.fixture(scope="module")
def known_rows(demo_pairs, demo_data):
    return [corrupt(parsed, demo_data.corruption, 0) for parsed in demo_pairs[:8]]


@pytest.mark.parametrize(
    ("identifier", "corrector"),
    [
        ("joint_identifier", "tag_corrector"),
        ("joint_identifier", "editor"),
        ("editor", "editor"),
        ("editor", "fec_corrector"),
        ("token_identifier", "list_corrector"),
        ("generative_tag_identifier", "tag_corrector"),
        ("generative_list_identifier", "list_corrector"),
        ("fec_corrector", "fec_corrector"),
    ],
)
def test_any_pair_fixes_the_rows_that_it_learned(memorised, known_rows, identifier, corrector):
    mender = Mender.load(memorised(identifier), memorised(corrector).parent)
    results = mender.fix_many(map(vars, known_rows))
    assert [result.consistent for result in results] == [row.consistent for row in known_rows]
    fixed = [r.corrected == row.corrected for r, row in zip(results, known_rows, strict=True) if not row.consistent]
    assert sum(fixed) >= 0.6 * len(fixed) > 0
    assert all(apply_edits(row.summary, r.spans) == r.corrected for r, row in zip(results, known_rows, strict=True))
    with ThreadPoolExecutor(4) as threads:
        singles = list(threads.map(lambda row: mender.fix(row.source, row.summary), known_rows))
    assert [result.corrected for result in singles] == [result.corrected for result in results]


@pytest.mark.parametrize("corrector", ["tag_corrector", "editor"])
@pytest.mark.parametrize(
    "summary", ["Ana pays £4.56 to José 😀. " * 60, "The " + "x" * 3000, "a \u200b\x00 b", "the 日本語 " * 200]
)
def test_odd_and_long_text_keeps_its_offsets(memorised, summary, corrector):
    mender = Mender.load(memorised("editor"), memorised(corrector), flag_threshold=0, edit_threshold=0, max_rounds=2)
    result = mender.fix(SOURCE + "\nBen: " + "word " * 2000, summary)
    assert result.spans
    assert all(summary[span.start : span.end] == span.text for span in result.spans)
    assert apply_edits(summary, result.spans) == result.corrected


def test_a_checkpoint_in_the_wrong_role_and_a_bad_setting_are_refused(memorised):
    with pytest.raises(ModelError, match="tag_corrector, which cannot be the identifier"):
        Mender.load(memorised("tag_corrector"))
    with pytest.raises(SettingsError, match="max_rounds"):
        Mender.load(max_rounds=0)


def test_eval_writes_its_table_figures_and_predictions(run, memorised, known_rows, tmp_path):
    write_rows(tmp_path / "in/known.jsonl.gz", [row.to_dict() | {"split": "dev"} for row in known_rows])
    bare = [
        {"id": n, "source": "", "summary": "Hi.", "consistent": True, "split": s} for n, s in enumerate(["dev", "test"])
    ]
    write_rows(tmp_path / "in/bare.jsonl", bare)
    models = [f"{role}={memorised('editor')}" for role in ("identifier", "corrector")]
    status, table, _ = run(
        "eval", *models, f"file={tmp_path / 'in'}", "split=dev", "controls=true", f"output={tmp_path}"
    )
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert status == 0
    assert "idcr" in table
    assert (metrics["known"]["balanced_accuracy"], metrics["known"]["intervals"]["clean_changed"]) == (100, [0, 0])
    assert (metrics["bare"]["not_checked"], metrics["pooled"]["rows"]) == (1, 9)
    assert {"auc_length_only", "auc_source_blind"} <= metrics["known"].keys()
    assert [row["id"] for row in read_rows(tmp_path / "known.predictions.jsonl")] == [row.id for row in known_rows]

    assert run("eval", *models, "data=demo", f"output={tmp_path / 'own'}")[0] == 0
    assert json.loads((tmp_path / "own/metrics.json").read_text())["demo_test"]["rows"] == 8


def test_thresholds_part_the_classes_and_protect_clean_rows():
    scores, edits = np.array([0.1, 0.2, 0.3, 0.9, 0.6, 0.8, 0.9]), np.array([0.99, 0, 0, 0.7, 0.9, 0.9, 0.9])
    flag, edit = fit_thresholds(scores, edits, np.arange(7) > 3, np.zeros(7, int), max_clean_changed=0)
    assert 0.3 < flag <= 0.6
    assert edit == 0.71


def test_calibration_is_stored_and_does_not_build_on_itself(run, memorised, known_rows, tmp_path):
    folder = copytree(memorised("editor"), tmp_path / "editor")
    write_rows(tmp_path / "dev.jsonl", [row.to_dict() for row in known_rows])
    first, again = (json.loads(run("calibrate", f"checkpoint={folder}", f"file={tmp_path}/dev.jsonl")[1]) for _ in "12")
    assert again["calibration"] == pytest.approx(first["calibration"], abs=1e-3)
    assert Mender.load(folder, folder).identifier.flag_threshold == again["flag_threshold"]
