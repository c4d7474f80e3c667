"""Files of rows in every form, through the command line."""

import csv
import datetime
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st
from test_mending import WordList

from factmend import Mender
from factmend.cli import journal
from factmend.mending import mender as mender_module
from factmend.readers.files import read_rows, write_rows
from factmend.readers.spreadsheets import csv_rows, write_csv

CHAT = 'Ana: Could you book the "café", Ben?\nBen: Sure; I will.'
ROWS = [
    {"id": "007", "team": "Zürich", "source": CHAT, "summary": "Ana will book it."},
    {"id": "008", "team": "", "source": CHAT, "summary": "Ben will book it."},
]


@pytest.fixture(autouse=True)
def seen(monkeypatch, tmp_path):
    """The summaries that reached a model, which corrects Ana to Ben."""
    summaries, model = [], WordList({"Ana": "Ben"})
    identify = model.identify
    model.identify = lambda cases: summaries.extend(case.summary for case in cases) or identify(cases)
    monkeypatch.setattr(Mender, "load", lambda **_: Mender(model, model))
    monkeypatch.chdir(tmp_path)
    return summaries


def as_csv(delimiter=",", header=tuple(ROWS[0]), **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **options).writerows([header, *(row.values() for row in ROWS)])
    return text.getvalue()


def printed_rows(run, *arguments):
    status, printed, errors = run("fix", "--input", *arguments)
    assert status == 0, errors
    return [json.loads(line) for line in printed.splitlines()]


@pytest.mark.parametrize(
    "content",
    [
        as_csv().encode(),
        as_csv(lineterminator="\n", quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
        as_csv(";").encode(),
        f"sep=;\r\n{as_csv(';')}".encode(),
        as_csv("\t").encode("utf-16"),
        f"Calls in March,,,\r\n,,,\r\n{as_csv()},,,\r\n\r\n".encode(),
        as_csv(header=["ID", "team", " Source", "SUMMARY "]).encode(),
    ],
)
def test_a_csv_as_people_save_it_gives_the_results_of_json_lines(run, tmp_path, content):
    write_rows(tmp_path / "in.jsonl", ROWS)
    (tmp_path / "in.csv").write_bytes(content)
    from_csv = [{key.lower(): value for key, value in row.items()} for row in printed_rows(run, "in.csv")]
    assert from_csv == printed_rows(run, "in.jsonl")
    assert [from_csv[0][name] for name in ("id", "team", "corrected")] == ["007", "Zürich", "Ben will book it."]


def test_a_bad_csv_row_is_named_and_the_rest_go_on(run, tmp_path):
    lines = [b"source,summary", b"Ben: Hi, Ana,Ben greets.", b'"Hi" she said,Hello.', b"Ben: caf\xe9,Ben waits."]
    (tmp_path / "in.csv").write_bytes(b"\n".join([*lines, b"Ben: Hi", b"Ben: I pay.,Ana pays."]))
    *failed, good = printed_rows(run, "in.csv")
    for row, cause in zip(
        failed, ["more cells", "quotation mark", "save it as UTF-8", "summary is missing"], strict=True
    ):
        assert cause in row["error"]
        assert "consistent" not in row
    assert (good["id"], good["corrected"]) == (5, "Ben pays.")


def test_columns_can_be_named_and_none_is_lost(run, tmp_path):
    write_rows(
        tmp_path / "in.jsonl", [{"ticket": 9, "id": "x", "chat": CHAT, "note": "Ana books.", "consistent": True}]
    )
    names = ["--id-column", "ticket", "--source-column", "chat", "--summary-column", "note"]
    (row,) = printed_rows(run, "in.jsonl", *names)
    assert (row["id"], row["input_id"], row["consistent"], row["input_consistent"]) == (9, "x", False, True)
    assert (row["note"], row["corrected"]) == ("Ana books.", "Ben books.")
    assert "--source-column" in run("fix", "--input", "in.jsonl")[1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "chat,summary\na,b", "no column 'source'; its header has chat, summary"),
        ("in.csv", "source,Summary,summary\na,b,c", "two columns"),
        ("in.parquet", "PAR1", "as Parquet"),
        ("in.json", "[\n{}\n]", "is a JSON array"),
        ("in.xlsx", "PK", "workbook"),
    ],
)
def test_an_unusable_file_is_refused_and_leaves_nothing(run, tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    status, _, errors = run("fix", "--input", name, "--output", "out.jsonl")
    assert (status, [path.name for path in tmp_path.iterdir()]) == (2, [name])
    assert message in errors


def test_parquet_keeps_its_types(run, tmp_path):
    day = datetime.date(2026, 3, 1)
    pq.write_table(pa.Table.from_pylist([row | {"day": day} for row in [*ROWS, {"id": "009"}]]), "in.parquet")
    assert run("fix", "--input", "in.parquet", "--output", "out.parquet")[0] == 0
    first, second, third = pq.read_table("out.parquet").to_pylist()
    assert (first["id"], first["day"], first["spans"][0]["replacement"]) == ("007", day, "Ben")
    assert (second["consistent"], third["consistent"], third["error"]) == (True, None, "the source is missing")
    assert printed_rows(run, "in.parquet")[0]["day"] == "2026-03-01"


@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_uneven_json_lines_fit_a_table(run, tmp_path, output):
    write_rows(tmp_path / "in.jsonl", [ROWS[0] | {"id": 1}, ROWS[1] | {"late": {"a": 1}}])
    assert run("fix", "--input", "in.jsonl", "--output", output)[0] == 0
    first, second = printed_rows(run, output)
    assert (first["id"], second["id"], second["late"]) == ("1", "008", '{"a": 1}')


def test_a_cell_is_never_a_formula(run, tmp_path):
    write_rows(tmp_path / "in.jsonl", [{"source": CHAT, "summary": "=1+Ana", "@a": " +cmd", "debt": -5}])
    run("fix", "--input", "in.jsonl", "--output", "out.csv")
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert (row["summary"], row["corrected"], row["'@a"], row["debt"]) == ("'=1+Ana", "'=1+Ben", "' +cmd", "-5")


@given(st.lists(st.text("'=-@\t\r\n\",; a1é").filter(str.strip), max_size=4))
def test_any_text_survives_a_csv(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "cells.csv"
    write_csv(path, ["text"], [{"text": cell} for cell in cells])
    assert [row["text"] for _, row in csv_rows(path, ["text"])] == cells


def numbered(count):
    return [{"id": nth, "source": CHAT, "summary": f"Ana books room {nth}."} for nth in range(count)]


@pytest.fixture
def broken_run(run, tmp_path, monkeypatch):
    """Six rows, of which the disk filled up at the fifth."""
    record = journal.Journal.record

    def until_full(self, row, result):
        if result["id"] == 4:
            self.file.write(b'{"digest": "half a li')
            raise OSError(28, "No space left on device")
        record(self, row, result)

    def start(output):
        write_rows(tmp_path / "in.jsonl", numbered(6))
        with monkeypatch.context() as patch:
            patch.setattr(journal.Journal, "record", until_full)
            patch.setattr(mender_module, "ROWS_PER_CHUNK", 2)
            status, _, errors = run("fix", "--input", "in.jsonl", "--output", output)
        assert status == 2
        assert "No space left" in errors

    return start


@pytest.mark.parametrize("output", ["out.jsonl", "out.csv", "out.parquet"])
def test_a_broken_run_resumes_with_no_row_lost_or_doubled(run, broken_run, seen, tmp_path, output):
    (tmp_path / output).write_text("an earlier result")
    broken_run(output)
    assert (tmp_path / output).read_text() == "an earlier result"
    seen.clear()
    status, printed, _ = run("fix", "--input", "in.jsonl", "--output", output, "--json")
    assert (status, seen) == (0, ["Ana books room 4.", "Ana books room 5."])
    assert json.loads(printed) == {"rows": 6, "flagged": 6, "edited": 6, "failed": 0, "errors_by_type": {"other": 6}}
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", output}
    run("fix", "--input", "in.jsonl", "--output", f"whole.{output}")
    assert (tmp_path / output).read_bytes() == (tmp_path / f"whole.{output}").read_bytes()


def test_results_for_other_rows_or_settings_are_not_reused(run, broken_run, tmp_path):
    broken_run("out.jsonl")
    run("check", "--input", "in.jsonl", "--output", "out.jsonl")
    assert all(row["corrected"].startswith("Ana") for row in read_rows(tmp_path / "out.jsonl"))
    broken_run("out.jsonl")
    write_rows(tmp_path / "in.jsonl", [*numbered(1), ROWS[1]])
    run("fix", "--input", "in.jsonl", "--output", "out.jsonl")
    assert [row["consistent"] for row in read_rows(tmp_path / "out.jsonl")] == [False, True]


def test_two_runs_cannot_share_an_output(run, tmp_path):
    write_rows(tmp_path / "in.jsonl", ROWS)
    with FileLock(tmp_path / ".out.jsonl.lock"):
        assert "another run is writing" in run("fix", "--input", "in.jsonl", "--output", "out.jsonl")[2]
