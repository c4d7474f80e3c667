"""The shipped weights, on text that they were not trained on."""

import re
import shlex

import pytest

from conftest import EXAMPLES, ROOT
from factmend import Mender

CHAT = (EXAMPLES / "chat.txt").read_text()
CLEAN = "The workshop is on Thursday and 24 people have signed up. Idris will order the lunch tomorrow."


@pytest.fixture(scope="module")
def mender():
    return Mender.load()


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "summary",
    [CLEAN, CLEAN.lower(), "## Notes\n- Idris will order the lunch.\n- Marta will print the badges.\n"],
)
def test_a_clean_summary_comes_back_untouched(mender, summary):
    result = mender.fix(CHAT, summary)
    assert (result.consistent, result.corrected, result.spans) == (True, summary, [])


@pytest.mark.parametrize(("right", "wrong"), [("Idris", "Marta"), ("24", "42"), ("Thursday", "Monday")])
def test_a_wrong_name_number_or_day_is_corrected_with_its_evidence(mender, right, wrong):
    result = mender.fix(CHAT, CLEAN.replace(right, wrong))
    (span,) = result.spans
    assert (span.text, result.corrected) == (wrong, CLEAN)
    assert right in str(span.evidence[0])


@pytest.mark.parametrize(
    "summary",
    [
        "Idris won't order the lunch.",
        "Idris asks Marta to order the lunch.",
        "Idris and Hugo will order the lunch.",
        f"{CLEAN} Marta will fly to Peru with her brother.",
    ],
)
def test_other_kinds_of_error_are_flagged(mender, summary):
    assert not mender.check(CHAT, summary).consistent


def test_a_number_that_the_source_lacks_is_flagged(mender):
    assert any("350" in span.text for span in mender.check(CHAT, f"{CLEAN} The lunch costs 350 euros.").spans)


def test_a_false_last_sentence_of_a_long_summary_is_found(mender):
    summary = f"{CLEAN} " * 8 + "Marta will fly to Peru with her brother."
    assert any("Peru" in span.text for span in mender.check(CHAT, summary).spans)


def test_a_batch_gives_what_single_rows_give(mender):
    rows = [(CHAT, CLEAN.replace(*swap)) for swap in [("24", "24"), ("24", "42"), ("Idris", "Marta")]]
    assert [result.corrected for result in mender.fix_many(rows)] == [mender.fix(*row).corrected for row in rows]
    assert mender.fix_many([]) == []


def test_an_error_is_found_in_a_source_past_the_window(mender):
    filler = "\n".join(f"{('Uma', 'Wei')[nth % 2]}: Shelf {nth} of the archive looks dusty." for nth in range(100, 300))
    assert mender.fix(f"{filler}\n{CHAT}\n{filler}", CLEAN.replace("24", "42")).corrected == CLEAN


def test_the_readmes_example_prints_what_it_shows(run, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, *shown = code_blocks("README.md", "console")[0].splitlines()
    status, printed, _ = run(*shlex.split(command)[2:])
    without_figures = [re.sub(r"\d+%", "", "\n".join(lines)) for lines in (printed.splitlines(), shown)]
    assert (status, without_figures[0]) == (0, without_figures[1])


@pytest.mark.parametrize(
    ("page", "expected"),
    [("README.md", "Ben will book"), ("docs/fixing.md", "Ben will book"), ("docs/evaluation.md", "'idcr': 100")],
)
def test_the_python_in_the_docs_runs(page, expected, capsys):
    exec(code_blocks(page, "python")[0], {})
    assert expected in capsys.readouterr().out


def test_a_processor_without_bf16_gives_the_same_results(mender, monkeypatch):
    monkeypatch.setattr("factmend.models.runtime.has_bf16", lambda _: False)
    rows = [(CHAT, CLEAN), (CHAT, CLEAN.replace("24", "42")), (CHAT, CLEAN.replace("Idris", "Marta"))]
    for ours, usual in zip(Mender.load(device="cpu").fix_many(rows), mender.fix_many(rows), strict=True):
        assert (ours.corrected, ours.score) == (usual.corrected, pytest.approx(usual.score, abs=0.05))
