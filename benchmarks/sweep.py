"""Times each feature through each interface, on a small input and one ten times larger, with peak memory.

    python benchmarks/sweep.py CONVERSATIONS.jsonl[.gz] [FEATURE ...]

The file has rows of `source` and a good `summary`. Python and CLI times are whole processes; HTTP times are those of a
server that is already up.
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import httpx
from timing import report, serving, timed

from factmend.models.checkpoint import SHIPPED, read_settings
from factmend.readers.files import read_rows, write_rows
from factmend.text.source import Source
from factmend.text.spans import Evidence

SMALL = {"prepare": 20, "train": 10, "eval": 10, "check": 10, "fix": 10, "summarize": 1}  # rows
SMALL_TRANSCRIPT = 1000  # turns
CALLS = {
    "check": "Mender.load().check_many(rows)",
    "fix": "Mender.load().fix_many(rows)",
    "summarize": "one = Summarizer.load(); [one.summarize(row['source']) for row in rows]",
}
FORMS: dict[str, Callable[[list[Evidence]], str]] = {
    "plain": lambda turns: "\n".join(map(str, turns)),
    "whatsapp": lambda turns: "\n".join(f"2/4/23, 10:35 - {turn}" for turn in turns),
    "vtt": lambda turns: "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{turn}\n\n" for turn in turns),
    "srt": lambda turns: "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{turn}\n\n" for turn in turns),
    "slack": lambda turns: json.dumps([{"ts": 1, "username": t.speaker, "text": t.text} for t in turns]),
    "messages": lambda turns: json.dumps([{"role": t.speaker, "content": t.text} for t in turns]),
}


def processes(feature: str, file: Path) -> Iterator[tuple[str, tuple[object, ...]]]:
    out = file.with_suffix(".out")
    if feature in CALLS:
        names = "Summarizer" if feature == "summarize" else "Mender"
        script = f"import json, sys; from factmend import {names}; rows = [*map(json.loads, open(sys.argv[1]))]; "
        yield "python", ("-c", script + CALLS[feature], file)
        yield "cli", ("-m", "factmend", feature, "--input", file, "--output", out)
    elif feature == "eval":
        yield "cli", ("-m", "factmend", "eval", f"file={file}", f"output={out}")
    elif feature in SMALL:
        quick = ["trainer.max_epochs=1", "trainer.enable_progress_bar=false"] if feature == "train" else []
        yield "cli", ("-m", "factmend", feature, f"data.dir={file}", f"output={out}", *quick)
    else:
        script = "import pathlib, sys; from factmend.readers.sources import read_source as read; "
        yield "python", ("-c", script + "read(pathlib.Path(sys.argv[1]))", file)
        yield "cli", ("-m", "factmend", "check", file, "--summary", "They agree to meet.")


def cold_start(folder: Path, row: dict[str, str]) -> None:
    base = read_settings(SHIPPED)
    loads = "; ".join(
        f"{auto}.from_pretrained({base.base!r}, revision={base.revision!r})" for auto in ("AutoTokenizer", "AutoModel")
    )
    floor = timed("-c", f"import torch; from transformers import AutoModel, AutoTokenizer; {loads}")[0]
    (folder / "one.txt").write_text(row["source"], encoding="utf-8")
    cold = timed("-m", "factmend", "fix", folder / "one.txt", "--summary", row["summary"])[0]
    help_seconds = timed("-m", "factmend", "--help")[0]
    report({"help_seconds": help_seconds, "cold_fix": cold, "bare_model": floor, "ratio": cold / floor})


def requests(client: httpx.Client, pid: int, route: str, bodies: list[dict[str, str]]) -> tuple[float, float]:
    """Seconds, and the server's peak gigabytes so far."""
    started = time.perf_counter()
    for body in bodies:
        client.post(route, json=body).raise_for_status()
    seconds = time.perf_counter() - started
    return seconds, int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 2**20


def sweep(every: list[dict[str, str]], features: list[str], folder: Path) -> None:
    turns = [turn for row in every for turn in Source.of(row["source"]).turns]
    with serving() as (client, pid):
        for feature, scale in product(features, (1, 10)):
            size, file = scale * SMALL.get(feature, SMALL_TRANSCRIPT), folder / f"{feature}{scale}.jsonl"
            if feature in FORMS:
                route, bodies = "/read", [{"source": FORMS[feature]((turns * 10)[:size])}]
                file.write_text(bodies[0]["source"], encoding="utf-8")
            else:
                route, bodies = f"/{feature}", every[:size]
                write_rows(file, bodies)
            costs = {interface: timed(*arguments)[:2] for interface, arguments in processes(feature, file)}
            if feature in CALLS or feature in FORMS:
                costs["http"] = requests(client, pid, route, bodies)
            shown = {interface: f"{seconds:.1f} s, {memory:.1f} GB" for interface, (seconds, memory) in costs.items()}
            report({"feature": feature, "size": size, **shown})


if __name__ == "__main__":
    rows = [
        {"source": row.get("source") or row["dialogue"], "summary": row["summary"], "consistent": True}
        for row in read_rows(Path(sys.argv[1]))
    ]
    with tempfile.TemporaryDirectory() as scratch:
        cold_start(Path(scratch), rows[0])
        sweep(rows, sys.argv[2:] or [*SMALL, *FORMS], Path(scratch))
