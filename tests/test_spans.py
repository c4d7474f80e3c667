from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factmend.text.diff import attach_edits, edits_between
from factmend.text.guidance import list_guidance, read_list, read_tags, tag_guidance
from factmend.text.layout import keep_layout
from factmend.text.reconciling import reconcile
from factmend.text.spans import Span, apply_edits, compose_edits, invert_edits
from factmend.text.words import bio_tags, split_words, tagged_spans, widened

PIECES = [
    "Ana",
    "Ben",
    "will",
    "£4.56",
    "café",
    "cafe\u0301",
    "👩‍🚀",
    ",",
    ".",
    " ",
    " ",
    "  ",
    "\n",
    "#Person1#",
    "'s",
]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def draw_edits(data, text):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
    places = zip(cuts[::2], cuts[1::2], strict=False)
    return [Span(start, end, text[start:end], replacement=data.draw(st.none() | texts)) for start, end in places]


@given(texts, st.data())
def test_inverted_edits_restore_the_text(text, data):
    edits = draw_edits(data, text)
    edited, undo = apply_edits(text, edits), invert_edits(text, edits)
    assert apply_edits(edited, undo) == text
    assert all(edited[span.start : span.end] == span.text for span in undo)


@given(texts, st.data())
def test_composed_edits_equal_one_round_after_the_other(text, data):
    first = draw_edits(data, text)
    second = draw_edits(data, between := apply_edits(text, first))
    composed = compose_edits(text, first, second)
    assert apply_edits(text, composed) == apply_edits(between, second)
    assert all(text[span.start : span.end] == span.text != span.replacement for span in composed)


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlaps"):
        apply_edits("Ana and Ben", [Span(0, 5, replacement="x"), Span(4, 7, replacement="y")])


@given(st.text())
def test_words_cover_everything_but_white_space(text):
    words = split_words(text)
    assert "".join(word.text for word in words) == "".join(text.split())
    assert all(text[word.start : word.end] == word.text for word in words)


def test_placeholders_times_and_negations_are_one_word():
    words = [word.text for word in split_words("#Person1#'s train won't leave at 10:30, he'll see.")]
    assert words == ["#Person1#", "'s", "train", "won't", "leave", "at", "10:30", ",", "he", "'ll", "see", "."]


def test_tags_lead_back_to_their_spans():
    text = "Ana flies to New York Friday."
    spans = [Span(13, 21, "New York", "entity"), Span(22, 28, "Friday", "entity")]
    words = split_words(text)
    assert bio_tags(words, spans) == ["O", "O", "O", "B-entity", "I-entity", "B-entity", "O"]
    assert tagged_spans(text, words, bio_tags(words, spans), [1.0] * len(words)) == spans


@given(texts, texts)
def test_edits_between_two_texts_give_the_second_ones_characters(before, after):
    edited = apply_edits(before, [edit for edit, _ in edits_between(before, after)])
    assert "".join(edited.split()) == "".join(after.split())


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Ana  paid £4.56 .", "Ben paid £4.56.", "Ben  paid £4.56 ."),
        ("Ana and Ben\nleft", "Ana left", "Ana\nleft"),
        ("Ana, Ben and Cy left", "Ana and Cy left", "Ana and Cy left"),
        ("Ana will come.", "Ana will not come.", "Ana will not come."),
        ("Ana left with Ben.", "Ana left.", "Ana left."),
        ("Then Ana left", "Ana left", "Ana left"),
        ("Ana left\n", "Ana left early", "Ana left early\n"),
    ],
)
def test_only_changed_words_are_touched(before, after, expected):
    assert apply_edits(before, [edit for edit, _ in edits_between(before, after)]) == expected


def test_edits_away_from_a_flag_or_far_past_it_are_dropped():
    text = "Tom told Tom about the long and very boring film."
    flagged = [Span(9, 12, "Tom", "entity"), Span(44, 48, "film", "noun")]
    edits = [edit for edit, _ in edits_between(text, "Tim told Ana about the play.")]
    assert attach_edits(text, flagged, edits) == [replace(flagged[0], replacement="Ana", edit_confidence=1), flagged[1]]


def test_guidance_marks_one_occurrence_and_no_tag_of_the_users():
    spans = [Span(9, 12, type="entity"), Span(12, 20, type="other")]
    assert tag_guidance("Tom told Tom and Ana <e>hi</e>", spans) == "Tom told <e>Tom</e> <d>and Ana</d> ‹e>hi‹/e>"


def test_written_guidance_maps_back_to_one_occurrence():
    summary, spans = "Tom told Tom about New  York.", [Span(9, 12, "Tom", "entity"), Span(19, 28, "New  York", "noun")]
    assert [span for span, _ in read_tags(summary, tag_guidance(summary, spans))] == spans
    assert list_guidance(summary, spans) == "Tom; New  York;"
    assert [(s.start, s.end) for s, _ in read_list(summary, "told; Tom; Rome; New York;")] == [
        (4, 8),
        (9, 12),
        (19, 28),
    ]


def test_a_paraphrase_or_a_broken_tag_marks_nothing():
    written = "<e>Tim</e> <v>told</p> Tom all about <d>it</d> <n>."
    assert [span.text for span, _ in read_tags("Tom told Tom about it.", written)] == ["it"]


@given(texts, st.lists(st.sampled_from([*PIECES, "<e>", "</e>", "<d>", "</d>", "<", ";"]), max_size=20).map("".join))
def test_any_output_gives_only_spans_of_the_summary(summary, written):
    for read in (read_tags, read_list):
        spans = [span for span, _ in read(summary, written)]
        assert all(summary[span.start : span.end] == span.text != "" for span in spans)
        assert apply_edits(summary, [replace(span, replacement=span.text) for span in spans]) == summary


@pytest.mark.parametrize(
    ("summary", "proposals", "expected"),
    [
        ("Ana asks Ben.", [("Ana", "Ben", 0.9), ("Ben", "Ana", 0.8)], "Ben asks Ana."),
        ("Ana asks Ben.", [("Ana", "Ben", 0.9), ("Ben", "Ana", 0.2)], "Ana asks Ben."),
        ("Ana asks Ben.", [("Ben", "Ana", 0.9)], "Ana asks Ben."),
        ("Ana asks Ben.", [("Ana", "Ben", 0.9)], "Ana asks Ben."),
        ("Ana lost Ben's keys.", [("Ben", "Ana", 0.9)], "Ana lost Ana's keys."),
        ("Ana left. Ben ran.", [("Ben", "Ana", 0.9)], "Ana left. Ana ran."),
        ("Ana and Hugo left.", [(" and", "", 0.9), ("Hugo", "Ben", 0.9)], "Ana left."),
    ],
)
def test_edits_do_not_break_a_sentence_together(summary, proposals, expected):
    spans = [
        Span(summary.index(old), summary.index(old) + len(old), old, "entity", 0.9, new, sureness)
        for old, new, sureness in proposals
    ]
    assert apply_edits(summary, [s for s in reconcile(spans, summary) if (s.edit_confidence or 0) > 0.5]) == expected


@pytest.mark.parametrize(
    ("summary", "wrong", "replacement", "expected"),
    [
        ("## Notes\n- Ana pays.\n- Ben waits.\n", "Ana pays.", "", "## Notes\n- Ben waits.\n"),
        ("- Ana pays.\r\n- [ ] **Ben** waits.", "Ben** waits", "", "- Ana pays."),
        ("- **Ana** pays.", "Ana", "Ben", "- **Ben** pays."),
        ("- **Ana** pays.", "Ana** pays", "Ben waits", "- **Ana** pays."),
        ("1. Ana pays.\n2. Ben waits.", "2", "3", "1. Ana pays.\n2. Ben waits."),
        ("Ana pays\nBen waits.", "pays\nBen", "never", "Ana pays\nBen waits."),
        ("Ana pays. Ben waits.", " Ben waits.", "", "Ana pays."),
    ],
)
def test_an_edit_keeps_the_layout(summary, wrong, replacement, expected):
    edit = Span(summary.index(wrong), summary.index(wrong) + len(wrong), wrong, replacement=replacement)
    assert apply_edits(summary, keep_layout([edit], summary)) == expected


@pytest.mark.parametrize(("room", "expected"), [(Span(0, 40), "flew to Peru, twice"), (Span(13, 40), "to Peru, twice")])
def test_a_flag_widens_over_doubtful_words_within_its_room_and_line(room, expected):
    text = "Hi\n- Ana flew to Peru, twice.\nBye"
    words = split_words(text)
    doubts = [0.01 if word.text == "Ana" else 0.2 for word in words]
    wide = widened(Span(17, 21, "Peru"), room, text, words, doubts, 0.1)
    assert wide.text == text[wide.start : wide.end] == expected
