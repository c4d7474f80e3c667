"""The HTTP API, on a real server bound to loopback."""

import base64
import io
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from test_mending import WordList

from factmend import Mender

CHAT = "Ana: Could you book the room?\nBen: Sure, I will."
ROW = {"source": CHAT, "summary": "Ana will book the room."}


@pytest.fixture
def model():
    return WordList({"Ana": "Ben"})


@pytest.fixture
def client(serve, model):
    def connect(**settings):
        return httpx.Client(base_url=serve(Mender(model, model), None, **settings), trust_env=False, timeout=30)

    return connect


def test_it_gives_what_python_gives(client, model):
    http = client()
    for route in ("check", "fix"):
        expected = getattr(Mender(model, model), route)(**ROW)
        answer = http.post(f"/{route}", json=ROW | {"id": 7}).json()
        assert (answer["id"], answer["corrected"], answer["score"]) == (7, expected.corrected, expected.score)
        assert answer["spans"][0]["evidence"] == [vars(passage) for passage in expected.spans[0].evidence]
    assert http.get("/health").json()["status"] == "ok"
    assert http.get("/openapi.json").json()["paths"].keys() >= {"/check", "/fix", "/summarize", "/answer"}


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b'{"source": "Ana: Hi."}', 422, "summary: Field required"),
        (b'{"source": "", "summary": "Hi."}', 422, "source is empty"),
        (b'{"source": 3, "summary": "Hi."}', 422, "source is int"),
        (b'{"source": "Ana: \\ud800", "summary": "Hi."}', 422, "not valid Unicode"),
        (b"{nope", 422, "the body: JSON decode error"),
        (b" " * 2000, 413, "limit of 1,000 bytes"),
        (iter([b" " * 600] * 3), 413, "limit of 1,000 bytes"),
    ],
)
def test_a_bad_request_is_told_its_cause(client, body, status, message):
    response = client(max_body_bytes=1000).post("/fix", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == status
    assert message in response.json()["error"]


def test_another_site_cannot_use_it(client):
    http = client()
    for host, status in (("example.test", 400), ("localhost.example.test", 400), ("[::1]:80", 200), ("localhost", 200)):
        assert http.get("/health", headers={"Host": host}).status_code == status
    assert http.post("/fix", data=ROW).status_code == 415


def test_a_token_guards_every_post(client):
    http = client(token="open sesame")
    for header, status in (("", 401), ("Bearer open", 401), ("Bearer open sesame", 200)):
        assert http.post("/fix", json=ROW, headers={"Authorization": header}).status_code == status


def test_an_open_address_without_a_token_is_refused(run):
    status, _, errors = run("serve", "--host", "0.0.0.0")
    assert (status, "needs a token" in errors) == (2, True)


def test_waiting_requests_are_batched_and_the_queue_is_bounded(client, model):
    http, identify, sizes, go = client(max_queue=6), model.identify, [], threading.Event()
    model.identify = lambda cases: sizes.append(len(cases)) or (go.wait() and identify(cases))
    with ThreadPoolExecutor(9) as pool:
        sent = [pool.submit(http.post, "/fix", json=ROW | {"summary": f"Ana books {nth}."}) for nth in range(9)]
        while sum(request.done() for request in sent) < 3:
            time.sleep(0.01)
        assert http.get("/health").status_code == 200
        time.sleep(0.2)
        go.set()
    responses = dict(enumerate(request.result() for request in sent))
    assert sorted(response.status_code for response in responses.values()) == [200] * 6 + [503] * 3
    assert all(r.json()["corrected"] == f"Ben books {nth}." for nth, r in responses.items() if r.is_success)
    assert len(sizes) < sum(sizes) == 6


def test_a_fault_fails_one_request_and_logs_no_text(client, model, caplog):
    http, identify = client(), model.identify
    model.identify = lambda cases: [{}[case.summary] for case in cases if "secret" in case.summary] or identify(cases)
    summaries = ["A secret plan.", *["Ana books."] * 5]
    with ThreadPoolExecutor(6) as pool:
        statuses = list(pool.map(lambda text: http.post("/fix", json=ROW | {"summary": text}).status_code, summaries))
    assert statuses == [500, *[200] * 5]
    assert "KeyError" in caplog.text
    assert "secret plan" not in caplog.text


def test_an_uploaded_export_is_read_with_its_times(client):
    http, archive = client(), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("_chat.txt", "[14.08.2024, 21:00:10] Ana: Who pays?\n[14.08.2024, 21:01:00] Ben: I will pay.")
    turns = http.post("/read", json={"file": base64.b64encode(archive.getvalue()).decode()}).json()["turns"]
    (span,) = http.post("/fix", json={"source": {"turns": turns}, "summary": "Ana will pay."}).json()["spans"]
    assert span["evidence"][0] == {"text": "I will pay.", "speaker": "Ben", "time": "14.08.2024, 21:01:00"}
    assert http.post("/read", json={"file": "6Q=="}).json()["error"].startswith("the file is not UTF-8")
