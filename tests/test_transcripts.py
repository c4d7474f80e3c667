import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmend.errors import InputError
from factmend.readers.sources import read_source

PLAIN = "Ana Diaz: Is R&D at 10:30, Ben?\nBen: No. The plan is this: we call.\nAna Diaz: Fine"
ANDROID = """2/4/23, 10:34\u202fPM - Messages and calls are end-to-end encrypted.
2/4/23, 10:34\u202fPM - Ben changed the subject to "Plans: May"
2/4/23, 10:35\u202fPM - Ana Diaz: Is R&D at 10:30, Ben?
2/4/23, 10:36\u202fPM - Ben: No.
The plan is this: we call. <This message was edited>
2/4/23, 10:36\u202fPM - Ben: <Media omitted>
2/4/23, 10:37\u202fPM - Ana Diaz: Fine
"""
IOS = """[14.08.2024, 21:00:09] Plans: \u200eMessages and calls are end-to-end encrypted.\r
[14.08.2024, 21:00:10] ~\u202fAna Diaz: Is R&D at 10:30, Ben?\r
\u200e[14.08.2024, 21:00:11] Ben: \u200eimage omitted\r
[14.08.2024, 21:00:12] Ben: No. The plan is this: we call.\r
[14.08.2024, 21:00:13] Ana Diaz: Fine"""
CUES = ["Ana Diaz: Is R&amp;D at 10:30,\nBen?", "Ben: <i>No.</i>", "Ben: The plan is this: we call.", "Ana Diaz: Fine"]
SRT = "\n".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n" for n, cue in enumerate(CUES, 1))
ZOOM = "\ufeffWEBVTT\n\nNOTE by: a recorder\n\n" + SRT.replace(",000", ".000").replace(",900", ".900")
TEAMS = """WEBVTT

a1/1-0
00:01.000 --> 00:02.000
<v Ana Diaz>Is R&amp;D at 10:30, Ben?</v>
<v Ben>No.</v>

00:02.000 --> 00:03.000
<v Ben>The plan is
this: we call.</v>

00:03.000 --> 00:04.000
<v.loud Ana Diaz>Fine</v>
"""
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "name": "Ana Diaz", "content": [{"type": "image"}, {"text": "Is R&D at 10:30, Ben?"}]},
    {"role": "assistant", "content": None},
    {"role": "assistant", "name": "Ben", "content": "No.\nThe plan is this: we call."},
    {"role": "user", "name": "Ana Diaz", "content": "Fine"},
]
SLACK = {
    "users.json": [{"id": "U1", "name": "ana", "real_name": "Ana Diaz"}, {"id": "U2", "profile": {"real_name": "Ben"}}],
    "plans/2024-08-14.json": [
        {"ts": "1723600000.1", "user": "U2", "subtype": "channel_join", "text": "<@U2> has joined the channel"},
        {"ts": "1723600060.1", "user": "U1", "text": "Is R&amp;D at 10:30, <@U2>?"},
    ],
    "plans/2024-08-15.json": [
        {"ts": "1723700060", "user": "U1", "text": "Fine"},
        {"ts": "1723700000", "subtype": "bot_message", "username": "Ben", "text": "No. The plan is this: we call."},
    ],
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path


@pytest.mark.parametrize(
    ("written", "first_time"),
    [
        pytest.param(ANDROID, "2/4/23, 10:35 PM", id="android"),
        pytest.param(IOS, "14.08.2024, 21:00:10", id="ios"),
        pytest.param(SRT.replace("\n", "\r\n"), "00:00:01", id="srt"),
        pytest.param(ZOOM, "00:00:01", id="zoom"),
        pytest.param(TEAMS, "00:00:01", id="teams"),
        pytest.param(MESSAGES, None, id="list"),
        pytest.param(json.dumps({"messages": MESSAGES}, indent=2), None, id="json"),
    ],
)
def test_one_conversation_reads_the_same_in_every_form(written, first_time):
    source = read_source(written)
    assert (source.text, source.turns[0].time) == (PLAIN, first_time)


def test_exports_are_read_from_a_zip_or_a_folder(tmp_path):
    whatsapp = zipped(tmp_path / "chat.zip", {"_chat.txt": IOS, "notes.txt": "x", "__MACOSX/._chat.txt": "x"})
    slack = zipped(tmp_path / "slack.zip", SLACK)
    with zipfile.ZipFile(slack) as archive:
        archive.extractall(tmp_path / "slack")
    for path in (whatsapp, slack, tmp_path / "slack", tmp_path / "slack/plans"):
        assert read_source(path).text == PLAIN
    assert read_source(slack).turns[0].time == "2024-08-14 01:47 UTC"


def test_a_date_alone_does_not_make_a_whatsapp_export():
    assert read_source(f"5/1/2024 10:00 - Weekly call\n{PLAIN}").speakers == ["Ana Diaz", "Ben"]
    assert "board met" in read_source("5/1/2024 10:00 - The board met.\n6/1/2024 11:00 - It voted.").text


def test_a_string_is_never_taken_for_a_path():
    assert read_source(__file__).text == __file__


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (SLACK | {"random/2024-08-14.json": []}, r"several Slack channels \(plans, random\)"),
        ({"a.txt": "x", "b.txt": "y"}, "neither"),
        ({"_chat.txt": "a" * 20_000_001}, "over the limit"),
        ({"plans/2024-08-14.json": "[{"}, "2024-08-14.json begins like JSON"),
    ],
)
def test_an_unusable_export_names_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_source(zipped(tmp_path / "export.zip", files))


@pytest.mark.parametrize(
    ("written", "message"),
    [('[{"role": "user"', "begins like JSON"), ('[{"who": "Ana"}]', "0.role"), ("WEBVTT\n", "nothing was said")],
)
def test_a_damaged_transcript_is_not_read_as_prose(written, message):
    with pytest.raises(InputError, match=message):
        read_source(written)


@given(st.sampled_from([PLAIN, ANDROID, IOS, SRT, ZOOM, TEAMS, json.dumps(MESSAGES)]), st.data())
def test_any_damage_gives_whole_turns_or_a_clear_error(text, data):
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    with suppress(InputError):
        source = read_source(text[:start] + data.draw(st.text(max_size=5)) + text[end:])
        assert 0 < len(source.text.splitlines()) <= len(source.turns)


def test_a_speakers_consecutive_lines_read_the_same_as_merged_cues():
    lines = ["Ana: I can pay", "Ana: on Friday.", "Ben: Fine."]
    subtitles = "WEBVTT\n\n" + "".join(f"00:0{n}.000 --> 00:0{n}.900\n{line}\n\n" for n, line in enumerate(lines))
    assert read_source("\n".join(lines)).text == read_source(subtitles).text == "Ana: I can pay on Friday.\nBen: Fine."
