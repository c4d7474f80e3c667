import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmend.corruption.corruptor import KINDS, CorruptionSettings, corrupt
from factmend.corruption.parsing import parse_pairs
from factmend.corruption.styles import STYLES
from factmend.errors import InputError, SettingsError
from factmend.readers.corpora import Corpus, Pair, read_split, without_repeats
from factmend.readers.files import read_labelled, write_rows
from factmend.text.spans import apply_edits
from factmend.training import preparation

SOURCE = "Ana: I'll fly to London on Monday at 6.\nBen: I leave for Rome on Friday at 9. Can you buy a ticket?"
SUMMARY = "Ana will fly to London at 6. She might buy Ben a cheap ticket."


def only(*kinds, **more):
    return CorruptionSettings.read({"x": 1, "kinds": {kind: {"y": 1, "alpha": 0.5} for kind in kinds}} | more)


def parse(source, summary):
    return next(parse_pairs([Pair("p", source, summary)], "en_core_web_sm"))


def versions(parsed, settings, others=()):
    return {corrupt(parsed, settings, seed, others).summary for seed in range(60)}


@given(st.data(), st.integers(), st.sets(st.sampled_from(list(KINDS)), min_size=1), st.booleans())
def test_undoing_the_errors_restores_the_reference(demo_pairs, data, seed, kinds, fluent):
    parsed = data.draw(st.sampled_from(demo_pairs))
    row = corrupt(parsed, only(*sorted(kinds), fluent=float(fluent)), seed, demo_pairs)
    assert apply_edits(row.summary, row.spans) == parsed.pair.summary == row.corrected
    assert row.consistent == (row.summary == parsed.pair.summary)
    assert all(row.summary[span.start : span.end] == span.text != span.replacement for span in row.spans)


@given(st.data(), st.integers())
def test_styles_keep_the_spans_true(demo_pairs, data, seed):
    settings = only(*KINDS, styles=dict.fromkeys(STYLES, 0.6), x=0.5)
    row = corrupt(data.draw(st.sampled_from(demo_pairs)), settings, seed, demo_pairs)
    assert apply_edits(row.summary, row.spans) == row.corrected
    assert all(row.summary[span.start : span.end] == span.text for span in row.spans)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("speaker_replace", "Ben will fly to London"),
        ("speaker_insert", "Ana and Ben will fly"),
        ("entity", "fly to Rome at"),
        ("pronoun", ". He might"),
        ("verb", "Ana will leave to"),
        ("number", "London at 9."),
        ("negation", "Ana won't fly"),
        ("tense", "Ana flew to London"),
        ("modality", "She will buy"),
        ("opposite", "expensive ticket"),
        ("pronoun_to_name", "Ben might buy"),
        ("invented_number", "London at 7."),
    ],
)
def test_each_kind_makes_its_error(kind, expected):
    assert any(expected in summary for summary in versions(parse(SOURCE, SUMMARY), only(kind, fluent=1)))


def test_a_dropped_participant_leaves_the_other():
    parsed = parse("Ana: Shall we go by train?\nBen: Yes.", "Ana and Ben will go by train.")
    made = versions(parsed, only("dropped_participant"))
    assert made
    assert made <= {"Ana will go by train.", "Ben will go by train."}


def test_a_changed_plan_is_wrong_only_where_the_summary_keeps_the_first():
    parsed = parse("Ana: Shall we meet on Friday?\nBen: Yes.", "Ana and Ben will meet on Friday.")
    rows = [corrupt(parsed, only("verb", x=0, styles={"changed_plan": 1}), seed, [parsed]) for seed in range(12)]
    assert {row.consistent for row in rows} == {True, False}
    for row in rows:
        first_day = row.source.splitlines()[0].split()[-1].rstrip("?")
        assert first_day != "Friday"
        assert "Friday" in row.source
        assert row.summary == f"Ana and Ben will meet on {'Friday' if row.consistent else first_day}."


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_finds_work_in_the_demo_set(demo_pairs, kind):
    rows = [corrupt(parsed, only(kind), seed, demo_pairs) for parsed in demo_pairs for seed in range(3)]
    assert {span.type for row in rows for span in row.spans} == {KINDS[kind].type}


def test_a_placeholder_is_one_speaker():
    parsed = parse("#Person1#: Lend me 5 dollars.\n#Person2#: Here you are.", "#Person1# borrows 5 dollars.")
    assert versions(parsed, only("speaker_replace", "entity", "number")) == {"#Person2# borrows 5 dollars."}


def test_roles_are_swapped_only_where_it_changes_the_meaning():
    assert versions(parse(SOURCE, "Ana pays Ben."), only("role_swap")) == {"Ben pays Ana."}
    assert versions(parse(SOURCE, "Ana and Ben travel."), only("role_swap")) == {"Ana and Ben travel."}


def test_x_y_and_alpha(demo_pairs):
    parsed = parse(SOURCE, "He said he knew he had what he wanted.")

    def errors(x, y, alpha):
        settings = CorruptionSettings(x=x, kinds={"pronoun": {"y": y, "alpha": alpha}})
        return [len(corrupt(parsed, settings, seed).spans) for seed in range(200)]

    assert set(errors(1, 1, 0.5)) == {2}
    assert set(errors(1, 1, 0)) == {1}
    assert set(errors(0, 1, 1)) == set(errors(1, 0, 1)) == {0}
    assert 30 < errors(0.5, 0.5, 1).count(4) < 70


def test_an_unknown_kind_is_refused():
    with pytest.raises(SettingsError, match="no 'typo'"):
        only("typo")


def test_training_rows_that_repeat_an_evaluation_row_are_removed(demo_pairs):
    training = [parsed.pair for parsed in demo_pairs]
    repeat = Pair("other-id", training[3].source.upper().replace("\n", "\r\n") + " Bye!", "x")
    assert without_repeats(training, [repeat]) == training[:3] + training[4:]


def test_a_corpus_folder_is_read_without_its_empty_rows(tmp_path):
    corpus = Corpus(name="samsum", hub="unused")
    rows = [{"id": "1", "dialogue": SOURCE, "summary": SUMMARY + " "}, {"id": "2", "dialogue": None, "summary": "x"}]
    write_rows(tmp_path / "samsum/train.jsonl.gz", rows)
    assert read_split(corpus, "train", tmp_path) == [Pair("1", SOURCE, SUMMARY)]
    with pytest.raises(InputError, match="no samsum test split"):
        read_split(corpus, "test", tmp_path)


def test_the_cache_follows_the_content(tmp_path, demo_data, monkeypatch):
    data = demo_data.changed(corpora={"own": Corpus(name="own", hub="unused")}, dir=tmp_path)
    for summary in (SUMMARY, "Ben leaves."):
        write_rows(tmp_path / "own/test.jsonl", [{"id": "1", "dialogue": SOURCE, "summary": summary}])
        parsed = preparation.parsed_split(data, "test")
        assert parsed[0].pair.summary == summary
    monkeypatch.delattr(preparation, "parse_pairs")
    assert preparation.parsed_split(data, "test") == parsed


def test_prepare_writes_seeded_files_and_counts_them(run, tmp_path):
    written = {}
    for name, seed in (("first", 0), ("again", 0), ("other", 1)):
        status, table, _ = run("prepare", "data=demo", f"seed={seed}", f"output={tmp_path / name}")
        assert status == 0
        written[name] = (tmp_path / name / "train.jsonl").read_text()
    assert written["first"] == written["again"] != written["other"]
    clean = sum(json.loads(line)["consistent"] for line in written["other"].splitlines())
    assert f"train │ {clean} │ {32 - clean} │" in " ".join(table.split())
    assert all(apply_edits(r.summary, r.spans) == r.corrected for r in read_labelled(tmp_path / "first/test.jsonl"))
