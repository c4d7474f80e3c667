"""The stages run on the default judges, since their meaning is under test. Only the writer is small or scripted."""

import io
import json

import httpx
import pytest
import torch
from test_mending import WordList
from transformers import BertConfig, BertForSequenceClassification

from conftest import EXAMPLES
from factmend import Mender, Summarizer
from factmend.errors import InputError, ModelError, SettingsError
from factmend.models.generation import Generated
from factmend.models.pretrained import EntailmentModel, Writer
from factmend.readers.files import read_rows, write_rows
from factmend.summarizing import drafting, sampling, settings
from factmend.summarizing.gate import uncertainty
from factmend.summarizing.questions import Answer, _asks_the_claim, read_answer, rival_wordings, write_choice
from factmend.summarizing.sampling import Candidate, deduplicate, split_source
from factmend.text.source import Source

ARTICLE = (EXAMPLES / "article.txt").read_text()
OPENING = "Eldermouth reopened its swing bridge on Monday. Shops on the east bank lost takings during the closure."
WRONG, RIGHT = "Repairs cost 7 million pounds.", "Repairs cost 3.2 million pounds."
SMALL_WRITER = "google/flan-t5-small"


@pytest.fixture(scope="module")
def default():
    return Summarizer.load(
        writer=SMALL_WRITER, dialogue_writer=SMALL_WRITER, instruction_model=SMALL_WRITER, check=False
    )


@pytest.fixture
def variant(default):
    def with_settings(preset="default", mender=None, **more):
        models = default.settings.model_dump(include={"check", "writer", "instruction_model", "entailment_model"})
        summarizer = Summarizer.load(mender, preset=preset, **models, **more)
        summarizer._judges, summarizer._writer = default._judges, default._writer
        return summarizer

    return with_settings


@pytest.fixture
def samples(monkeypatch):
    def script(*texts):
        monkeypatch.setattr(drafting, "draw", lambda *_: ([texts[0]], [Candidate(text, -1.0) for text in texts]))

    return script


def test_support_tells_true_from_false_and_unrelated(default):
    true, false, unrelated, mixed = default.support(ARTICLE, [RIGHT, WRONG, "Ana bakes bread.", f"{RIGHT} {WRONG}"])
    assert true > 0.8 > 0.2 > max(false, unrelated)
    assert mixed == false
    assert default.support(ARTICLE, []) == []
    with pytest.raises(InputError, match="list of sentences"):
        default.support(ARTICLE, RIGHT)


def test_a_model_without_named_labels_is_refused(tiny_bert, tmp_path):
    BertForSequenceClassification(BertConfig.from_pretrained(tiny_bert)).save_pretrained(tmp_path)
    for file in tiny_bert.glob("tokenizer*"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    with pytest.raises(ModelError, match="label_0"):
        EntailmentModel(str(tmp_path), torch.device("cpu"))


def test_paraphrases_merge_but_different_facts_do_not(default):
    texts = [f"{OPENING} {RIGHT}", f"{OPENING} Repairs came to 3.2 million pounds.", f"{OPENING} {WRONG}"]
    drawn = [Candidate(text, score) for text, score in zip(texts, (-2, -1, -3), strict=True)]
    embed = default._judges[1]
    assert deduplicate(drawn, embed, default.settings) == [Candidate(texts[1], -1, 2), drawn[2]]
    assert deduplicate(drawn, embed, settings.PRESETS["paper"]) == [Candidate(texts[1], -1, 3)]


def test_the_gates_uncertainty():
    pool, graph = [Candidate("a", -1), Candidate("b", -1)], torch.tensor([[1, 0.4], [0.4, 1]], dtype=torch.float64)
    assert uncertainty(pool, graph, normalise=False) == pytest.approx(-0.25 * 0.4)
    assert uncertainty(pool, graph, normalise=True) == pytest.approx(-0.4)
    assert uncertainty([Candidate("a", -1, copies=3), pool[1]], graph, normalise=True) == pytest.approx(-0.7)
    assert uncertainty(pool[:1], graph[:1, :1], normalise=True) == -1


def test_a_cut_sample_keeps_only_whole_sentences():
    assert sampling._candidate(Generated("It opened. It cost", [], [-1.0, -3.0], False)) == Candidate("It opened.", -2)
    assert sampling._candidate(Generated("It cost", [], [-1.0], False)) is None


def test_a_long_source_is_read_in_full(tiny_bart):
    writer, source = Writer(str(tiny_bart), torch.device("cpu")), Source.of("\n".join([ARTICLE] * 8))
    parts = split_source(source, writer, "{source}")
    assert len(parts) > 1
    assert [passage for part in parts for passage in part.passages] == source.passages
    assert max(writer.count([part.text for part in parts])) <= writer.window - 2


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        *(
            (reply, Answer(True))
            for reply in ("yes", "Y", "Yes, it is.", "that's right", "yes it is", "Yes, I checked", True)
        ),
        *((reply, Answer(False)) for reply in ("no", " No! ", "No, that's wrong", "not true", "no it isn’t", False)),
        *((reply, None) for reply in ("", "?", "I don't know", "I'm not sure", "b", None)),
        ("No, it was Ben.", Answer(False, "Ben")),
        ("no it was Ben", Answer(False, "Ben")),
        ("Yes, but it was Friday", Answer(False, "Friday")),
        ("Will", Answer(False, "Will")),
        ("she", Answer(False, "she")),
        ("Vincent", Answer(False, "Vincent")),
        ("2", Answer(False, "2")),
        ("No one was hurt in it", Answer(False, "No one was hurt in it")),
    ],
)
def test_answers(reply, answer):
    assert read_answer(reply) == answer


@pytest.mark.parametrize(
    ("question", "usable"),
    [
        ("Did repairs cost 7 million pounds?", True),
        ("Did repairs cost 9 million pounds?", False),
        ("Did repairs not cost 7 million pounds?", False),
        ("Did repairs cost more than 7 million pounds?", False),
        ("What did repairs cost?", False),
        ("Were there repairs?", False),
    ],
)
def test_a_written_question_must_ask_the_claim(question, usable):
    assert _asks_the_claim(question, WRONG) == usable


def test_a_supported_greedy_summary_needs_no_samples(default, monkeypatch):
    counts = []
    monkeypatch.setattr(drafting, "draw", lambda _w, _p, count, _s: counts.append(count) or ([RIGHT], []))
    summary = default.summarize(ARTICLE, ask=pytest.fail)
    assert (summary.text, summary.trace.parts[0].decision, counts) == (RIGHT, "supported", [0])


def test_a_two_line_chat_gets_a_short_true_summary():
    text = Summarizer.load().summarize("Ana: Could you book the room?\nBen: Sure, I'll book it today.").text
    assert "Ben will book the room" in text
    assert len(text.split()) <= 15


def test_the_best_supported_sample_is_returned_without_a_question(default, samples):
    samples(f"{OPENING} {WRONG}", f"{OPENING} {RIGHT}")
    summary = default.summarize(ARTICLE, ask=pytest.fail)
    assert (summary.text, summary.question, summary.trace.outcome) == (f"{OPENING} {RIGHT}", None, "not_asked")


@pytest.mark.parametrize(
    ("reply", "ending", "outcome"),
    [
        (None, WRONG, "unanswered"),
        ("yes", WRONG, "confirmed"),
        ("3.2", RIGHT, "repaired"),
        ("no, it was 4 million", "Repairs cost 4 million pounds.", "repaired"),
        ("the repairs were free of charge", "The repairs were free of charge.", "repaired"),
    ],
)
def test_the_answer_changes_only_the_sentence_asked_about(default, samples, reply, ending, outcome):
    samples(f"{OPENING} {WRONG}")
    asked = []
    summary = default.summarize(ARTICLE, ask=lambda question: asked.append(question) or reply)
    assert asked == [summary.question]
    assert (summary.question.claim, summary.text, summary.trace.outcome) == (WRONG, f"{OPENING} {ending}", outcome)
    assert "3.2 million" in summary.question.evidence[0].text


@pytest.mark.parametrize("drafted", [f"{OPENING} {WRONG}", WRONG])
def test_a_denied_claim_never_stays(default, samples, drafted):
    samples(drafted)
    text = default.summarize(ARTICLE, ask=lambda _: "no").text
    assert "7 million" not in text
    assert text.startswith(drafted.removesuffix(WRONG).strip())
    assert default.support(ARTICLE, [text])[0] > 0.5


def test_the_papers_keep_rule_rejects_a_repair_that_breaks_a_guardrail(variant, samples):
    samples(WRONG, "The bridge was painted green by volunteers last spring.")
    reply = "Nobody has yet been able to tell us what any of it finally came to in the end"
    summary = variant("paper").summarize(ARTICLE, ask=lambda _: reply)
    (part,) = summary.trace.parts
    assert (summary.text, summary.trace.outcome) == (part.direct, "repair_rejected")
    assert part.repairs[0].rejected_for == ("preservation", "length")


def test_the_paper_never_asks_about_a_single_candidate(variant, samples):
    samples(WRONG)
    assert variant("paper").summarize(ARTICLE, ask=pytest.fail).trace.parts[0].decision == "small_pool"


def test_a_mender_checks_the_output_but_cannot_undo_the_users_word_or_a_true_claim(variant, samples):
    samples(f"{OPENING} {WRONG}")
    model = WordList({"7": "3.2", "Monday": "Friday"})
    summarizer = variant(mender=Mender(model, model))
    checked = summarizer.summarize(ARTICLE)
    assert checked.text == f"{OPENING} {RIGHT}"
    assert [(span.text, span.replacement) for span in checked.checks[0].spans] == [("Monday", None), ("7", "3.2")]
    assert summarizer.summarize(ARTICLE, ask=lambda _: True).text == f"{OPENING} {WRONG}"


@pytest.mark.parametrize(
    ("reply", "number"), [("3.2", "3.2"), ("the second", "3.2"), ("No, 4 million", "4"), ("7", "7"), ("a", "7")]
)
def test_a_choice_can_be_answered_later_from_json(variant, samples, reply, number):
    samples(f"{OPENING} {WRONG}")
    unsure = WordList({"7": "3.2"}, sureness=0.1)
    open_summary = variant(mender=Mender(unsure, unsure)).summarize(ARTICLE)
    assert open_summary.question.text == '"Repairs cost ___ million pounds." Which is right: 7 or 3.2?'
    saved = json.loads(json.dumps(open_summary.to_dict()))
    answered = variant(mender=Mender(unsure, unsure)).answer(saved, reply)
    assert (answered.text, answered.pending) == (f"{OPENING} Repairs cost {number} million pounds.", None)
    assert answered.checks[0].spans == []
    assert variant().answer(saved, "I don't know").pending
    with pytest.raises(InputError, match="no open question"):
        variant().answer(answered, "7")
    saved["pending"]["part"] = 3
    with pytest.raises(InputError, match="damaged"):
        variant().answer(saved, "7")


def test_two_speakers_are_offered_by_name():
    claim = "Ana will book the room."
    (rival,) = rival_wordings(claim, ["Ben will book the room.", "Ana will reserve the room.", "Ben has a cold."])
    assert write_choice(claim, rival, (), ["Ana", "Ben Ito"]).text == "Who will book the room: Ana or Ben?"


def test_real_sampling_is_repeatable_and_leaves_the_global_seed_alone(variant):
    chat, state = (EXAMPLES / "chat.txt").read_text(), torch.get_rng_state()
    few = {"samples": 3, "attempts": 3, "keep_greedy_from": None}
    summarizers = (variant(dialogue_writer=SMALL_WRITER, **few, seed=seed) for seed in (0, 0, 1))
    first, again, other = (summarizer.summarize(chat) for summarizer in summarizers)
    assert first == again
    assert first.trace.parts[0].candidates != other.trace.parts[0].candidates
    assert "Idris" in first.text
    assert torch.equal(torch.get_rng_state(), state)


def test_an_unknown_preset_or_setting_is_refused():
    for options in ({"preset": "fast"}, {"top_q": 1}):
        with pytest.raises(SettingsError, match=r"fast|top_q"):
            Summarizer.load(**options)


def test_the_command_asks_in_the_terminal_and_takes_rows(run, variant, samples, monkeypatch, memorised, tmp_path):
    samples(f"{OPENING} {WRONG}")
    small = variant()
    monkeypatch.setattr(Summarizer, "load", lambda mender, **_: setattr(small, "mender", mender) or small)
    monkeypatch.setattr("sys.stdin", io.StringIO("3.2\n"))
    status, printed, asked = run("summarize", EXAMPLES / "article.txt")
    assert (status, printed) == (0, f"{OPENING} {RIGHT}\n")
    assert WRONG in asked

    models = ["--identifier", memorised("joint_identifier"), "--corrector", memorised("editor")]
    unanswered = json.loads(run("summarize", EXAMPLES / "article.txt", "--json", *models)[1])  # its input has ended
    assert (unanswered["question"]["claim"], unanswered["trace"]["outcome"]) == (WRONG, "unanswered")
    assert len(unanswered["checks"]) == 1

    write_rows(tmp_path / "in.jsonl", [{"id": "a", "source": ARTICLE}, {"id": "b"}])
    assert run("summarize", "--input", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl")[0] == 0
    written, failed = read_rows(tmp_path / "out.jsonl")
    assert (written["text"], failed) == (f"{OPENING} {WRONG}", {"id": "b", "error": "the source is missing"})

    write_rows(tmp_path / "open.json", [written])
    assert run("answer", tmp_path / "open.json", "3.2")[:2] == (0, f"{OPENING} {RIGHT}\n")


def test_the_server_summarizes_and_takes_the_answer(serve, default, samples):
    samples(f"{OPENING} {WRONG}")
    model = WordList({})
    with httpx.Client(base_url=serve(Mender(model, model), default), trust_env=False, timeout=120) as http:
        written = http.post("/summarize", json={"source": ARTICLE}).json()
        assert http.post("/answer", json={"summary": written, "answer": "3.2"}).json()["text"] == f"{OPENING} {RIGHT}"
        assert http.post("/answer", json={"summary": {}, "answer": "3.2"}).status_code == 422
