import gzip
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmend.errors import InputError
from factmend.readers.files import read_labelled, read_rows, read_text, write_rows
from factmend.text.rows import NotChecked
from factmend.text.sentences import split_sentences
from factmend.text.source import Case, Source
from factmend.text.spans import Evidence
from factmend.text.windows import plan_windows

CHAT = "Ana: Shall we meet at 10:30?\nBen: No.\nAna: Then the plan is this: we call."


def count_words(texts):
    return [len(text.split()) for text in texts]


@pytest.mark.parametrize(
    "written",
    [
        CHAT.replace("\n", "\r\n"),
        "\ufeff" + CHAT.replace("\n", "\n\n") + "\n",
        CHAT.replace("Then the", "Then\nthe"),
        CHAT.replace(": ", ":\u00a0", 1).replace("Ben: ", "  Ben : "),
        CHAT.replace("Ben: ", "Ben:\n"),
        CHAT.replace("Ana:", "[09:15] Ana:").replace("Ben:", "09:16:02 Ben:"),
        CHAT.replace("Ana:", "Ana (9:15 AM):").replace("Ben:", "Ben [09:16]:"),
        CHAT.replace("Ana:", "2024-03-04 09:15 Ana:").replace("Ben:", "[00:01.500 --> 00:03.000] Ben:"),
        CHAT.replace("Ana:", "**Ana:**").replace("Ben:", "**Ben**:"),
        CHAT.replace("Ana: ", "Ana   0:03\n").replace("Ben: ", "\nBen   0:09\n"),
        CHAT.replace("Ana: ", "[Ana] 09:15:00\n").replace("Ben: ", "Ben [9:16 AM]\n"),
    ],
)
def test_a_chat_reads_the_same_however_it_is_typed(written):
    assert Source.of(written).text == CHAT


def test_turns_keep_their_speaker_and_time():
    source = Source.of("10:30 Meeting: budget\n[10:31] Ana Diaz: Hello. See https://example.org\n#Person2#: Hi")
    assert source.speakers == ["Ana Diaz", "#Person2#"]
    assert source.passages[1] == Evidence("Hello.", "Ana Diaz", "10:31")


def test_prose_has_no_speakers():
    source = Source.of("The mayor had one thing to say: no.\nUpdate: she resigned.\n\nRain fell.\nIt was cold.")
    assert source.speakers == []
    assert len(source.turns) == 2
    assert "Lunch 12:30" in Source.of("Break 10:00\nLunch 12:30\nBreak 15:00\nAll are welcome.").text
    assert Source.of("LONDON: " + "Rain fell all day. " * 30).speakers == []


@pytest.mark.parametrize(
    ("source", "summary", "message"),
    [
        (" \n", "Hi.", "source is empty"),
        (CHAT, "...", "summary has no words"),
        (None, "Hi.", "source is missing"),
        (CHAT, 3, "summary is int"),
        ("Ana:\nBen:", "Hi.", "nothing was said"),
        (CHAT, "Hi \ud83d", "not valid Unicode"),
        pytest.param("a" * 1_000_001, "Hi.", "limit is 1,000,000", id="long"),
    ],
)
def test_bad_text_is_refused_by_name(source, summary, message):
    with pytest.raises(InputError, match=message):
        Case.of(source, summary)


def test_sentences():
    text = 'Dr. Li paid £4.56 at 5 p.m. on Monday. "Why?" he asked. Come at 6 p.m. Bring J. Doe\n1. Eat . sleep .'
    assert [sentence.text for sentence in split_sentences(text)] == [
        "Dr. Li paid £4.56 at 5 p.m. on Monday.",
        '"Why?"',
        "he asked.",
        "Come at 6 p.m.",
        "Bring J. Doe",
        "1. Eat .",
        "sleep .",
    ]


@given(st.text("ab A1.!?\n\t\"'é"), st.integers(3, 40))
def test_sentences_lose_nothing_and_stay_short(text, limit):
    sentences = split_sentences(text, limit)
    assert "".join("".join(sentence.text.split()) for sentence in sentences) == "".join(text.split())
    assert all(text[s.start : s.end] == s.text and len(s.text) <= limit for s in sentences)


@pytest.mark.parametrize("place", [0, 150, 300])
def test_a_long_source_is_searched_for_each_sentence(place):
    turns = [f"Cy: Filler remark number {nth} about nothing." for nth in range(300)]
    turns[place:place] = ["Ana: Will you repair the telescope?", "Ben: No."]
    summary = "Cy talks. " * 20 + "Ben will repair the telescope."
    windows = plan_windows(Case.of("\n".join(turns), summary), count_words, max_tokens=100, max_summary_tokens=20)
    assert " ".join(window.part.text for window in windows) == summary
    assert "Ana: Will you repair the telescope?\nBen: No." in windows[-1].source.text
    assert all(sum(count_words([window.source.text, window.part.text])) <= 100 for window in windows)


@pytest.mark.parametrize("place", [0, 100, 200])
def test_a_conversation_among_strangers_is_read_whole_and_alone(place):
    ours = ["Ana: Will you repair the telescope?", "Ben: No.", "Ana: Then I shall."]
    turns = [f"{('Cy', 'Di')[nth % 2]}{'xy'[nth >= place]}: Remark {nth} is about nothing." for nth in range(200)]
    turns[place:place] = ours
    (window,) = plan_windows(Case.of("\n".join(turns), "Ben will repair the telescope."), count_words, 100, 20)
    assert window.source.text.splitlines() == ours


def test_a_sentence_longer_than_the_window_is_still_covered():
    summary = " ".join(f"w{nth}" for nth in range(200))
    windows = plan_windows(Case.of(CHAT, summary), count_words, max_tokens=60, max_summary_tokens=20)
    assert " ".join(window.part.text for window in windows) == summary


def test_rows_survive_a_bom_blank_lines_and_bad_lines(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_bytes('\ufeff{"id": "a", "summary": "x\u2028y"}\r\n\r\n{oops\r\n[1]\r\n{}'.encode())
    first, broken, listed, nameless = read_rows(path)
    assert (first, nameless) == ({"id": "a", "summary": "x\u2028y"}, {"id": 5})
    assert "line 3 is not JSON" in broken.error
    assert listed == NotChecked(4, "line 4 is not one JSON object")


@given(st.lists(st.fixed_dictionaries({"id": st.text(), "source": st.text()}), max_size=4))
def test_rows_come_back_as_written(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "written.jsonl.gz"
    write_rows(path, rows)
    assert list(read_rows(path)) == rows


def test_a_pipe_or_a_link_is_written_through(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    (tmp_path / "link").symlink_to(tmp_path / "target")
    for name in ("pipe", "link"):
        write_rows(tmp_path / name, [{"id": 1}])
    assert os.read(reader, 99) == (tmp_path / "target").read_bytes() == b'{"id": 1}\n'
    os.close(reader)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.jsonl"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_rows(path, ({"id": 1 / n} for n in (1, 0)))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"\x89PNG\0\0", "not UTF-8"),
        ("a.txt", "café".encode("cp1252"), "not UTF-8"),
        ("a.txt", b"a" * 1001, "longer than the limit"),
        ("a.gz", gzip.compress(CHAT.encode())[:-12], "cannot read"),
    ],
    ids=["binary", "cp1252", "long", "cut"],
)
def test_unreadable_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / name, 1000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_every_unicode_encoding_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes(f"{CHAT} café".encode(encoding))
    assert read_text(tmp_path / "a.txt", 1000) == f"{CHAT} café"


@pytest.mark.parametrize(
    ("extra", "message"),
    [({}, "consistent: Field required"), ({"consistent": False, "spans": [{"start": 1, "end": 9}]}, "outside")],
)
def test_labelled_rows_are_validated(tmp_path, extra, message):
    write_rows(tmp_path / "gold.jsonl", [{"id": "r1", "source": CHAT, "summary": "Hi."} | extra])
    with pytest.raises(InputError, match=f"row r1: .*{message}"):
        read_labelled(tmp_path / "gold.jsonl")
