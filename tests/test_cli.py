import ast
import json
import subprocess
import sys

import pytest
from rich.console import Console

from conftest import EXAMPLES, ROOT
from factmend.cli.terminal import marked_up
from factmend.readers.files import read_rows, write_rows
from factmend.text.spans import Span

CHAT = EXAMPLES / "chat.txt"
LAYERS = [
    "text",
    "readers",
    "corruption",
    "metrics",
    "models",
    "mending",
    "summarizing",
    "training",
    "evaluation",
    "server",
    "cli",
]


@pytest.fixture
def models(memorised):
    return ["--identifier", memorised("joint_identifier"), "--corrector", memorised("tag_corrector")]


def test_help_imports_no_torch():
    command = [sys.executable, "-X", "importtime", "-m", "factmend", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "summarize" in finished.stdout
    assert "torch" not in finished.stderr


def test_imports_point_only_upward():
    for path in (ROOT / "src/factmend").glob("*/**/*.py"):
        modules = [node.module for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        used = {module.split(".")[1] for module in modules if module.startswith("factmend.")}
        assert not used & set(LAYERS[LAYERS.index(path.relative_to(ROOT / "src/factmend").parts[0]) + 1 :]), path


def test_json_is_one_object_and_check_exits_by_the_verdict(run, models):
    command = [CHAT, "--summary", "Marta orders lunch.", *models, "--json", "--flag-threshold"]
    status, printed, _ = run("check", *command, 0)
    result = json.loads(printed)
    assert (status, result["consistent"], result["corrected"]) == (1, False, "Marta orders lunch.")
    assert list(result) == ["id", "consistent", "score", "corrected", "spans"]
    assert result["spans"][0].keys() >= {"start", "end", "text", "type", "confidence", "replacement", "evidence"}
    assert run("check", *command, 1)[0] == run("fix", *command, 0)[0] == 0


def test_rows_keep_their_order_and_a_bad_one_does_not_stop_the_rest(run, models, tmp_path):
    good = json.dumps({"id": "a", "source": CHAT.read_text(), "summary": "Idris orders lunch."})
    (tmp_path / "in.jsonl").write_text(f'{good}\n{{"id": 7, "source": ""}}\nnot json\n{good}\n')
    files = ["--input", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl"]
    status, printed, _ = run("fix", *files, *models, "--json")
    rows = list(read_rows(tmp_path / "out.jsonl"))
    assert (status, json.loads(printed)["failed"]) == (0, 2)
    assert [(row["id"], "consistent" in row) for row in rows] == [("a", True), (7, False), (3, False), ("a", True)]
    assert run("check", *files, *models)[0] == 2


def test_edits_are_coloured_and_a_users_text_stays_text():
    spans = [Span(0, 3, "Ana", replacement="Ben"), Span(4, 8, "pays")]
    console = Console(force_terminal=True, color_system="standard", no_color=False)
    with console.capture() as captured:
        console.print(marked_up("Ana pays [bold]\x1b[2J\u202e", spans))
    assert (
        captured.get() == "\x1b[31m[-Ana-]\x1b[0m\x1b[32m{+Ben+}\x1b[0m \x1b[33m[?pays?]\x1b[0m [bold]\ufffd[2J\ufffd\n"
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fix absent.txt --summary Hi", "cannot read absent.txt"),
        ("fix empty.txt --summary Hi", "source is empty"),
        ("summarize empty.txt", "source is empty"),
        ("fix chat.txt", "either --summary or --summary-file"),
        ("check chat.txt --summary-file empty.txt", "summary is empty"),
        ("fix --summary Hi", "either a SOURCE file or --input"),
        ("fix chat.txt --summary Hi --identifier .", "not a factmend checkpoint"),
        ("summarize chat.txt --identifier absent", "no such folder"),
        ("fix chat.txt --summary Hi --device abacus", "abacus"),
        ("fix chat.txt --summary Hi --flag-threshold 2", "flag_threshold"),
        ("fix --input absent.jsonl", "cannot read absent.jsonl"),
        ("fix --input rows.jsonl --output ./rows.jsonl", "would overwrite the input"),
        ("train model=oracle", "no model is called 'oracle'; choose from"),
        ("train data=novels", "no data is called 'novels'"),
        ("train data=demo model.base=/no/such/model", "cannot load the model"),
        ("train data=demo model.batch_size=0", "batch_size"),
        ("train epochs=3", "epochs"),
        ("prepare data.dir=absent", "no samsum train split"),
        ("eval identifier=. data=demo", "not a factmend checkpoint"),
        ("calibrate", "checkpoint"),
    ],
)
def test_bad_input_gets_one_line(run, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "chat.txt").write_text(CHAT.read_text())
    write_rows(tmp_path / "rows.jsonl", [{"id": 1}])
    status, printed, errors = run(*command.split())
    assert (status, printed, errors.count("\n")) == (2, "", 1)
    assert message in errors
