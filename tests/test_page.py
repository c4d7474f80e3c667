"""The review page, in Chromium."""

import json
import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright
from test_mending import WordList

from factmend import Mender
from factmend.readers.own import OwnColumns, _labelled
from factmend.readers.sources import read_case
from factmend.server.page import write_report
from factmend.summarizing.questions import Question
from factmend.summarizing.results import Pending, Summary, Trace

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SCRIPT = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
FILLER = "\n".join(f"Uma: Shelf {nth} is dusty." for nth in range(100, 180))
CHAT = f"Ana: {SCRIPT}\n{FILLER}\nBen: I will book the room for Friday.\n{FILLER}"
SUMMARY = "🎉 Ana will book the room for Monday. <b>Done</b>"
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        expect.set_options(timeout=20_000)
        yield page
        assert (faults, page.evaluate("window.ran")) == ([], None)


@pytest.fixture
def mender():
    model = WordList({"Ana": "Ben", "Monday": "Friday"})
    return Mender(model, model)


def test_a_review_by_keyboard_alone(page, serve, mender):
    address, requested = serve(mender, None), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    for text in ("", CHAT, SUMMARY, ""):
        page.keyboard.press("Tab")
        page.keyboard.insert_text(text) if text else None
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_have_text("🎉 Ben will book the room for Friday. <b>Done</b>")
    expect(page.locator("#turns li").first).to_contain_text(SCRIPT)

    page.locator("#turns").evaluate("list => list.scrollTop = 0")
    for key in ("Tab", "Enter"):  # the first span
        page.keyboard.press(key)
    expect(page.locator("mark", has_text="I will book")).to_be_in_viewport()
    for key in ("Tab",) * 5 + ("Enter", "Tab", "Enter"):  # reject the second edit, and copy
        page.keyboard.press(key)
    expect(page.locator("#note")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == SUMMARY.replace("Ana", "Ben")

    with page.expect_download() as download:
        for key in ("Tab", "Enter"):
            page.keyboard.press(key)
    row = _labelled("row", json.loads(download.value.path().read_text()), OwnColumns())
    assert (row.consistent, row.corrected) == (False, SUMMARY.replace("Ana", "Ben"))
    assert [row.summary[span.start : span.end] for span in row.spans] == ["Ana"]
    assert all(url.startswith(address) for url in requested)


def test_a_dropped_file_keeps_its_times_and_an_error_keeps_the_text(page, serve, mender):
    page.goto(serve(mender, None))
    subtitles = "WEBVTT\n\n00:01:05.000 --> 00:01:08.000\n<v Ben>I will book the room.</v>\n"
    drop = "text => { const data = new DataTransfer(); data.items.add(new File([text], 'a.vtt')); return data }"
    page.dispatch_event("#source", "drop", {"dataTransfer": page.evaluate_handle(drop, subtitles)})
    expect(page.locator("#source")).to_have_value("Ben: I will book the room.")
    page.click("#fix")
    expect(page.get_by_role("alert")).to_contain_text("the summary is empty")
    page.fill("#summary", "Ana will book the room.")
    page.click("#fix")
    expect(page.locator("#findings blockquote")).to_have_text("[00:01:05] Ben: I will book the room.")


def test_a_summarys_question_is_two_buttons(page, serve, mender):
    claim, trace = "Ana will book the room.", Trace([], 1.0, "unanswered")
    question = Question("Who will book the room: Ana or Ben?", claim, (), ("Ana", "Ben"))
    check = mender.fix(CHAT, f"{claim} It is for Monday.")
    summarizer = SimpleNamespace(
        summarize=lambda source: Summary(check.corrected, question, None, [check], trace, Pending(source.turns, 0)),
        answer=lambda saved, reply: Summary(f"{reply}, of {saved['question']['options']}", None, None, [], trace),
    )
    page.goto(serve(mender, summarizer))
    page.fill("#source", CHAT)
    page.click("#summarize")
    expect(page.locator("#options button")).to_have_text(["Ana", "Ben"])
    expect(page.locator("#marked del")).to_have_text(["Ana", "Monday"])
    page.locator("#options button").last.click()
    expect(page.locator("#result")).to_have_text("Ben, of ['Ana', 'Ben']")
    expect(page.locator("#question")).to_be_hidden()


def test_a_report_stands_alone_and_fits_a_phone(page, mender, tmp_path):
    write_report(tmp_path / "report.html", read_case(CHAT, SUMMARY), mender.fix(CHAT, SUMMARY))
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#form")).to_be_hidden()
    page.locator(".span").first.click()
    expect(page.locator("mark", has_text="I will book")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 340
